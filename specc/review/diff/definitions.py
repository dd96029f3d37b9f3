"""Which top-level names of some Python have changed, themselves or through the names that they read."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable

from specc.pycode.source import is_text
from specc.spec.fingerprint import canonical
from specc.spec.names import bindings

UNNAMED = ""
"""Stands for the statements that bind no name, and so may bear on any."""


class Definitions:
    """Docstrings, comments and layout do not count. Raises `SyntaxError`."""

    def __init__(self, source: str) -> None:
        self.nodes: dict[str, ast.stmt] = {}
        """The last statement that binds each name, other than by an import."""
        self.meanings: defaultdict[str, list[str]] = defaultdict(list)
        self.reads: defaultdict[str, set[str]] = defaultdict(set)
        self.imports: dict[str, ast.Import | ast.ImportFrom] = {}
        for node in _without_docstrings(ast.parse(source)).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node)
                continue
            meaning = canonical(ast.unparse(node))
            reads = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            for name in [name for name, _ in bindings([node])] or [UNNAMED] * (
                not isinstance(node, ast.Pass)
            ):
                self.nodes[name] = node
                self.meanings[name].append(meaning)
                self.reads[name] |= reads

    def differing(self, other: "Definitions") -> set[str]:
        """The names that only one of the two has, or that they define differently."""
        names = self.meanings.keys() | other.meanings.keys()
        return {name for name in names if self.meanings.get(name) != other.meanings.get(name)} - {"__all__"}

    def reach(self, names: Iterable[str], stops: Collection[str] = ()) -> set[str]:
        """The names, and all that they read, other than by way of `stops`."""
        reached = set(names)
        pending = list(reached)
        while pending:
            more = self.reads.get(pending.pop(), set()).difference(reached, stops)
            reached |= more
            pending += more
        return reached

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        level, module = getattr(node, "level", 0), getattr(node, "module", None)
        for name, alias in bindings(node.names) if module != "__future__" else ():
            self.meanings[name].append(f"{level} {module} {ast.unparse(alias)}")
            self.imports[name] = node


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [each for each in node.body if not is_text(each)] or [ast.Pass()]
    return tree
