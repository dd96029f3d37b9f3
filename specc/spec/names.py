"""The names and modules that a spec's code may use, and the names that it offers to other specs."""

import ast

from specc.pycode.imports import imported_modules
from specc.pycode.parsing import parse
from specc.pycode.scopes import defined_names
from specc.spec.model import Class, Spec, Unit

AMBIENT_MODULES = ("math", "re", "itertools", "collections", "functools", "string")
"""In scope for conditions, examples and helpers with no import."""


def declared_modules(spec: Spec) -> frozenset[str]:
    """The modules in `dependencies`, and those that `types` imports."""
    imported = (name for name, _ in imported_modules(parse(spec.types.text)))
    return frozenset([*imported, *(code.text for code in spec.dependencies)])


def is_async(spec: Spec) -> bool:
    """Whether any function or method is, so that its code may import `asyncio`."""
    return any(isinstance(function.node, ast.AsyncFunctionDef) for _, function in spec.callables())


def exports(spec: Spec) -> list[str]:
    """The public names that a spec defines, which are in scope for the specs that use it."""
    names = [*defined_names(spec.types.text), *(unit.name for unit in spec.units)]
    return [name for name in names if not name.startswith("_")]


def members(unit: Unit) -> tuple[Unit, ...]:
    """A unit, and then its methods."""
    return (unit, *unit.methods) if isinstance(unit, Class) else (unit,)
