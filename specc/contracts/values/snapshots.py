"""Values that no call of a constructor makes: cyclic ones, and objects with a state of their own."""

import ast
import enum
import inspect
import sys
from typing import Any

from specc.contracts.values.compare import same
from specc.contracts.values.copying import clone, is_iterator
from specc.contracts.values.plans import Snapshot, array_kind, is_scalar, parts_of, walk_plan
from specc.contracts.values.records import record_of, stored_attributes

_SELF_DESCRIBING = sys.stdlib_module_names | {"numpy", "pandas", "pydantic", "pydantic_core"}
"""Packages whose objects are written by their `repr`."""


def plan_for(value: Any) -> Any:
    """A plan of a value that the spec's own code made: a copy of it, or else a `Snapshot`."""
    if is_scalar(value):
        return value
    try:
        plan = _rebuilt(value)
        if same(plan, value, strict=True) and not any(map(is_opaque, walk_plan(plan))):
            return plan
    except Exception:  # A cycle raises `RecursionError`, and a constructor may refuse its own attributes.
        pass
    return Snapshot(clone(value))


def is_opaque(value: Any) -> bool:
    """Whether it is an object that can be written only attribute by attribute."""
    kind: Any = type(value)
    if isinstance(value, ast.AST):  # Unlike most of the standard library's objects, it has no usable `repr`.
        return True
    if kind.__module__.partition(".")[0] in _SELF_DESCRIBING or is_iterator(value):
        return False
    if isinstance(value, enum.Enum | type) or inspect.isroutine(value) or kind.__new__ is not object.__new__:
        return False
    record = record_of(kind)
    if record is None:
        return bool(stored_attributes(value))
    return record.arguments(value) is None or not record.is_rebuilt_by_arguments(value)


def _rebuilt(value: Any) -> Any:
    parts = None if array_kind(value) else parts_of(value)
    return parts.rebuild([_rebuilt(item) for item in parts.items]) if parts else clone(value)
