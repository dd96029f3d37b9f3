"""The project's own functions, classes and constants that a spec imports, as stubs for a prompt."""

import ast
import copy
from collections.abc import Collection, Iterator
from contextlib import suppress

from specc.project.imported import importer_name, source_file
from specc.project.modules import ProjectModules
from specc.pycode.imports import absolute, imports_of
from specc.pycode.nodes import Def, Definition, is_text
from specc.pycode.parsing import parse, unparse
from specc.pycode.scopes import bindings
from specc.pycode.source import identifiers
from specc.spec.model import Spec

_MAX_VALUE_CHARS = 200
"""A longer value, such as a table, is shown as `...`."""


def imported_stubs(
    modules: ProjectModules, spec: Spec, words: Collection[str], everything: bool
) -> list[str]:
    """Stubs of what `types` and `dependencies` offer, those that `words` name first.

    Each is followed up with the names in its fields and signatures. Without `everything`, only what the words
    lead to is given. What `helpers` imports is never shown, since it may be the answer.
    """
    reader = _StubReader(modules)
    offered = [(each.text.rpartition(".")[2], each.text) for each in spec.dependencies]
    for node in parse(spec.types.text).body:
        offered += [(each.binds, each.origin if each.module else each.name) for each in imports_of(node)]
    names = [member for word, dotted in offered for member in reader.members(word, dotted)]
    pending = [dotted for word, dotted in names if word in words]
    if everything:
        pending += [dotted for _, dotted in names]
    stubs: dict[str, None] = {}
    for dotted in pending:  # It grows as the loop runs.
        text, mentioned = reader.stub(dotted)
        if text:
            stubs[text] = None
        pending += [each for each in mentioned if each not in pending]
    return list(stubs)


class _StubReader:
    def __init__(self, modules: ProjectModules) -> None:
        self._modules = modules

    def members(self, word: str, dotted: str) -> Iterator[tuple[str, str]]:
        """A name with its dotted name or, for a module, each public name that it defines or re-exports."""
        dotted = dotted.removesuffix(".*")
        if self._modules.locate(dotted) is None:
            yield word, dotted
            return
        is_package = (file := source_file(self._modules, dotted)) is not None and file.is_package
        for name, node in bindings(self._body(dotted)):
            if not name.startswith("_") and (is_package or not isinstance(node, ast.alias)):
                yield name, f"{dotted}.{name}"

    def stub(self, dotted: str) -> tuple[str, list[str]]:
        """The stub of a name, and the dotted names to show with it. For a re-export there are only those."""
        module, _, name = dotted.rpartition(".")
        file = source_file(self._modules, module) if module else None
        if file is None:
            return "", []
        importer = importer_name(module, file)
        starred = []
        for statement in reversed(self._body(module)):
            for each in imports_of(statement):
                if each.binds == name:
                    return "", [absolute(each.origin, importer)]
                if each.name == "*":
                    starred.append(f"{absolute(each.module, importer)}.{name}")
            if name in dict(bindings([statement])) and (stub := _stub_of(statement)):
                mentioned = [node.id for node in ast.walk(stub) if isinstance(node, ast.Name)]
                quoted = [word for node in _quoted_annotations(stub) for word in sorted(identifiers(node))]
                text = f"# in {module}\n{unparse(stub)}"
                return text, [f"{module}.{each}" for each in dict.fromkeys([*mentioned, *quoted])]
        return "", starred

    def _body(self, module: str) -> list[ast.stmt]:
        with suppress(SyntaxError):  # The gate reports it.
            if file := source_file(self._modules, module):
                return parse(file.text).body
        return []


def _stub_of(statement: ast.stmt) -> ast.stmt | None:
    """A definition without its code, or an assignment without a long value."""
    stub = copy.copy(statement)
    if isinstance(stub, Definition):
        docstring = [each for each in stub.body[:1] if is_text(each)]
        members = [] if isinstance(stub, Def) else [_stub_of(each) for each in stub.body if _is_public(each)]
        stub.body = [*docstring, *filter(None, members)] or [ast.Expr(ast.Constant(...))]
        return stub
    if isinstance(stub, ast.Assign | ast.AnnAssign):
        if stub.value and len(unparse(stub.value)) > _MAX_VALUE_CHARS:
            stub.value = ast.Constant(...)
        return stub
    return stub if type(stub).__name__ == "TypeAlias" else None


def _is_public(member: ast.stmt) -> bool:
    return any(not name.startswith("_") or name.endswith("__") for name, _ in bindings([member]))


def _quoted_annotations(stub: ast.stmt) -> Iterator[str]:
    for node in ast.walk(stub):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation is None:
            continue
        for part in ast.walk(annotation):
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                yield part.value
