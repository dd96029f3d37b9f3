"""Which top-level names of some Python have changed, themselves or through the names that they read."""

import ast
from collections import defaultdict
from collections.abc import Collection, Set

from specc.pycode.canonical import canonical
from specc.pycode.nodes import Definition, is_text, names_in
from specc.pycode.parsing import parse, unparse
from specc.pycode.scopes import bindings
from specc.pycode.slicing import Dependencies

UNNAMED = ""
"""Stands for the statements that bind no name, and so may bear on any."""


class Definitions:
    """The top-level names of some code, ignoring docstrings, comments and layout. Raises `SyntaxError`."""

    def __init__(self, source: str) -> None:
        self.nodes: dict[str, ast.stmt] = {}
        """The last statement that binds each name, other than by an import."""
        self.meanings: defaultdict[str, list[str]] = defaultdict(list)
        self.in_unnamed: set[str] = set()
        """The names in the statements that bind none."""
        self.imports: dict[str, ast.Import | ast.ImportFrom] = {}
        statements = []
        for node in _without_docstrings(parse(source)).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node)
            elif not isinstance(node, ast.Pass):
                self._add_statement(node)
                statements.append(node)
        self._dependencies = Dependencies(statements)

    def differing(self, other: "Definitions") -> set[str]:
        """The names that only one of the two has, or that they define differently."""
        names = self.meanings.keys() | other.meanings.keys()
        return {name for name in names if self.meanings.get(name) != other.meanings.get(name)} - {"__all__"}

    def reach(self, names: Collection[str], stop: Set[str] = frozenset()) -> set[str]:
        """The names and all that they depend on, other than the names in `stop` and what those need."""
        return {*names, *(set(self._dependencies.slice(names, stop).names) - stop)}

    def _add_statement(self, node: ast.stmt) -> None:
        meaning = canonical(unparse(node))
        names = [name for name, _ in bindings([node])]
        if not names:
            self.in_unnamed |= names_in(node)
        for name in names or [UNNAMED]:
            self.nodes[name] = node
            self.meanings[name].append(meaning)

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        level, module = getattr(node, "level", 0), getattr(node, "module", None)
        if module == "__future__":
            return
        for name, alias in bindings(node.names):
            self.meanings[name].append(f"{level} {module} {ast.unparse(alias)}")
            self.imports[name] = node


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | Definition):
            node.body = [each for each in node.body if not is_text(each)] or [ast.Pass()]
    return tree
