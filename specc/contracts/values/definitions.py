"""Finds the code of the helpers, and of the examples' own classes, that a printed call refers to."""

import ast
import functools
from collections.abc import Callable, Collection, Iterable, Iterator

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class Definitions:
    """The top-level statements of some sources, by the names that they bind. They are read on first use.

    Assignments count only `with_constants`, since an example's variables change as it runs.
    """

    def __init__(self, sources: Callable[[], Iterable[str]], *, with_constants: bool = False) -> None:
        self._sources = sources
        self._kinds = (*_DEFINITIONS, ast.Assign, ast.AnnAssign) if with_constants else _DEFINITIONS

    def needed_by(self, code: str, bound: Collection[str] = ()) -> list[str]:
        """The statements that must run before `code`, in their own order, where the `bound` names exist."""
        if not any(name in code for name in self._statements):
            return []
        try:
            pending = [ast.parse(code)]
        except SyntaxError:  # It holds a value that is not Python.
            return []
        needed = {*bound, *_bound_names(pending[0])}
        found = []
        while pending:
            for name in _used_names(pending.pop()):
                if name in self._statements and name not in needed:
                    needed.add(name)
                    found.append(self._statements[name])
                    pending.append(ast.Module([self._statements[name]], []))
        return list(dict.fromkeys(ast.unparse(each) for each in self._statements.values() if each in found))

    @functools.cached_property
    def _statements(self) -> dict[str, ast.stmt]:
        """A name that two sources define differently is left out, as there is no telling which is meant."""
        statements: dict[str, ast.stmt] = {}
        ambiguous = set()
        for source in self._sources():
            own = (each for each in ast.parse(source).body if isinstance(each, self._kinds))
            latest = {name: each for each in own for name in _defined_names(each)}
            for name, statement in latest.items():
                first = statements.setdefault(name, statement)
                if first is not statement and ast.dump(first) != ast.dump(statement):
                    ambiguous.add(name)
        return {name: each for name, each in statements.items() if name not in ambiguous}


def _defined_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in statement.names]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]


def _bound_names(tree: ast.Module) -> Iterator[str]:
    return (name for statement in tree.body for name in _defined_names(statement))


def _used_names(tree: ast.Module) -> set[str]:
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - parameters
