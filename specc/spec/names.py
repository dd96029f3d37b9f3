"""Which names a piece of Python binds and reads, and which a spec offers to others."""

import ast
import symtable
from collections.abc import Iterator

from specc.spec.model import Spec


def bound_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, imports included."""
    table = symtable.symtable(source, "<spec>", "exec")
    return [symbol.get_name() for symbol in table.get_symbols() if symbol.is_local() and _real(symbol)]


def defined_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, other than by an import."""
    table = symtable.symtable(source, "<spec>", "exec")
    return [symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned() and _real(symbol)]


def mentioned_names(source: str) -> set[str]:
    """Every plain name in `source`, whatever its scope."""
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def exports(spec: Spec) -> list[str]:
    """The public names that a spec defines, which are in scope for the specs that use it."""
    names = [*defined_names(spec.types.text), *(unit.name for unit in spec.units)]
    return [name for name in names if not name.startswith("_")]


def parameters(arguments: ast.arguments) -> Iterator[ast.arg]:
    """Every parameter of a signature, in order."""
    yield from (*arguments.posonlyargs, *arguments.args)
    if arguments.vararg:
        yield arguments.vararg
    yield from arguments.kwonlyargs
    if arguments.kwarg:
        yield arguments.kwarg


def _real(symbol: symtable.Symbol) -> bool:
    """From Python 3.12 on, a comprehension's variables are listed with the scope around it."""
    return not getattr(symbol, "is_comp_iter", bool)()
