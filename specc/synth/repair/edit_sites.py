"""The places in a unit's code that a repair may edit, and the variables that it may use."""

import ast
from collections.abc import Iterator

from specc.pycode.mutations import Edit
from specc.pycode.nodes import Def, is_text, parameters
from specc.pycode.source import Source


def functions(tree: ast.AST) -> list[Def]:
    """Every function and method, with nested ones after the others."""
    return [node for node in ast.walk(tree) if isinstance(node, Def)]


def body_of(function: Def) -> list[ast.stmt]:
    """The statements after the docstring."""
    return function.body[1:] if is_text(function.body[0]) else function.body


def code_in(function: Def) -> Iterator[ast.AST]:
    """The nodes that may be edited. Signatures, messages, f-strings and nested functions are left out."""
    pending: list[ast.AST] = list(body_of(function))
    for node in pending:
        if not isinstance(node, Def | ast.ClassDef | ast.Raise | ast.Assert | ast.JoinedStr | ast.pattern):
            yield node
            annotation = getattr(node, "annotation", None)
            pending += (child for child in ast.iter_child_nodes(node) if child is not annotation)


def arguments_of(function: Def) -> list[str]:
    """The names of the parameters, other than the receiver."""
    return [each.arg for each in parameters(function.args) if each.arg not in ("self", "cls")]


def variables_of(function: Def) -> list[str]:
    """The parameters, and then the local variables."""
    names = (node for node in code_in(function) if isinstance(node, ast.Name) and node.id != "_")
    stored = (node.id for node in names if isinstance(node.ctx, ast.Store))
    return list(dict.fromkeys([*arguments_of(function), *stored]))


def inserted(
    source: Source, function: Def, statement: str, kind: str, *, last: bool = False
) -> Iterator[Edit]:
    """A one-line statement as the first or the last of a function."""
    if body := body_of(function):
        line = (body[-1].end_lineno or 0) if last else body[0].lineno - 1
        lines = [*source.lines[:line], source.indentation(body[0]) + statement, *source.lines[line:]]
        yield Edit(kind, line + 1, f"`{statement}` added", "\n".join(lines))
