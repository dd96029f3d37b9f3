"""Putting the spec's signatures and docstrings on a unit's code."""

import ast
import itertools

from specc.emit.docstrings import docstring, documentation
from specc.pycode.nodes import Def, Definition, attribute_name, is_filler, is_text, last_name, parameters
from specc.pycode.parsing import parse, unparse
from specc.pycode.source import Piece, Source
from specc.spec.model import Class, Unit


def conform(unit: Unit, code: str) -> str:
    """`code` with the lines that the spec owns written from the spec."""
    source = Source(code)
    lines: list[str] = []
    for piece in source.pieces(source.tree.body):
        is_unit = isinstance(piece.node, Definition) and piece.node.name == unit.name
        lines += [*piece.above, _definition(source, piece, unit, "", 1) if is_unit else piece.text]
    return "\n".join(lines) + "\n"


def _definition(source: Source, piece: Piece, unit: Unit, indent: str, depth: int) -> str:
    node = piece.node
    assert isinstance(node, Definition)
    if isinstance(node, ast.ClassDef) != isinstance(unit, Class):
        return piece.text
    line, colon = source.colon(node)
    heading = _heading(source, node, unit, indent, colon)
    inner = indent + "    "
    if node.body[0].lineno > line:
        heading += source.text[colon + 1 :].partition("\n")[0].rstrip(" \\")
        inner = source.indentation(node.body[0])
    pieces = list(source.pieces(node.body, line, inner))
    body = list(itertools.dropwhile(lambda each: is_text(each.node), pieces))
    comments = [text for each in pieces[: len(pieces) - len(body)] for text in each.above if text.strip()]
    if isinstance(unit, Class):
        lines = _members(source, body, unit, inner)
    else:
        lines = [text for each in body for text in (*each.above, each.text)]
    written = docstring(documentation(unit), inner, depth=depth)
    lines = [written, *comments, *lines] if written else [*comments, *(lines or [f"{inner}pass"])]
    # Comments at the very end may be indented less than the last statement's own block.
    ending = source.lines[pieces[-1].last : piece.last]
    return "\n".join([heading, *lines, *ending])


def _heading(source: Source, node: Definition, unit: Unit, indent: str, colon: int) -> str:
    """The spec's decorators, any others that the code has, and the `def` or `class` line."""
    signature = Source(f"{unit.signature.text}: ...")
    declared = signature.tree.body[0]
    assert isinstance(declared, Definition)
    decorators = [signature.segment(each) for each in declared.decorator_list]
    replaced = set(map(_kind, declared.decorator_list))
    decorators += [unparse(each) for each in node.decorator_list if _kind(each) not in replaced]
    if _fits(node, declared):
        line = signature.text[signature.span(declared)[0] :].removesuffix(": ...")
    else:
        line = source.text[source.span(node)[0] : colon]
    return "".join(f"{indent}@{each}\n" for each in decorators) + f"{indent}{line}:"


def _kind(decorator: ast.expr) -> str:
    """Two decorators of one kind do not stack."""
    name = last_name(decorator)
    return {"cached_property": "property", "lru_cache": "cache"}.get(name, name)


def _fits(node: Definition, declared: Definition) -> bool:
    """Whether the body can stand under the declared line. If not, the static check is left to say why."""
    if isinstance(node, ast.ClassDef) or isinstance(declared, ast.ClassDef):
        return True
    if isinstance(node, ast.AsyncFunctionDef) and not isinstance(declared, ast.AsyncFunctionDef):
        return False
    return {arg.arg for arg in parameters(node.args)} == {arg.arg for arg in parameters(declared.args)}


def _members(source: Source, body: list[Piece], unit: Class, indent: str) -> list[str]:
    """The declared attributes in the spec's order, then the rest in the code's."""
    methods = {_role(method.node): method for method in unit.methods}
    computed = {piece.node.name for piece in body if isinstance(piece.node, Def)}
    attributes = {
        name: [f"{indent}{name}: {_one_line(annotation.text)}"]
        for name, annotation in unit.attributes
        if name not in computed
    }
    others: list[str] = []
    lines = others
    for piece in body:
        node = piece.node
        if is_text(node):
            lines += [*piece.above, piece.text]
        elif (name := attribute_name(node)) in attributes:
            lines = attributes[name] = _attribute(source, piece, dict(unit.attributes)[name].text, indent)
        elif not (is_filler(node) and attributes):
            method = methods.get(_role(node)) if isinstance(node, Def) else None
            lines = others
            lines += [*piece.above, _definition(source, piece, method, indent, 2) if method else piece.text]
    return [*itertools.chain.from_iterable(attributes.values()), *others]


def _attribute(source: Source, piece: Piece, annotation: str, indent: str) -> list[str]:
    """With the spec's annotation, and the code's value and comments."""
    node = piece.node
    assert isinstance(node, ast.Assign | ast.AnnAssign)
    line = f"{indent}{attribute_name(node)}: {_one_line(annotation)}"
    if node.value:
        value = source.segment(node.value)
        line += f" = ({value})" if "\n" in value and not _stands_alone(value) else f" = {value}"
    comment = piece.text[len(indent) + len(source.segment(node)) :]
    return [*(text for text in piece.above if text.strip()), line + comment]


def _stands_alone(expression: str) -> bool:
    try:
        return len(parse(expression).body) == 1
    except SyntaxError:
        return False


def _one_line(annotation: str) -> str:
    return unparse(parse(f"({annotation}\n)"))


def _role(node: Def) -> tuple[str, ...]:
    """A method's name, and what tells it from others of that name."""
    marks = map(last_name, node.decorator_list)
    return node.name, *(mark for mark in marks if mark in ("setter", "deleter", "overload"))
