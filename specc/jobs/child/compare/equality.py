"""Compares values from two copies of a module, each of which has its own classes."""

import enum
import inspect
import math
from collections import deque
from collections.abc import Mapping
from typing import Any

from specc.contracts.values.compare import same, state_of
from specc.contracts.values.copying import ReplayIterator
from specc.contracts.values.plans import array_kind
from specc.contracts.values.records import declared_state, generic_class, record_of
from specc.jobs.child.project_imports import has_two_versions


def alike(one: Any, other: Any, *, digits: int = 0) -> bool:
    """Structural equality, with classes told apart by name. Floats are rounded to `digits`, if any."""
    if type(one) is type(other) and type(one) in (int, str, bool):  # The commonest answers, compared quickly.
        return bool(one == other)
    return same(_normalised(one, digits), _normalised(other, digits))


def is_own(kind: Any) -> bool:
    """Whether it is a class that each loaded version has its own copy of."""
    if not isinstance(kind, type):
        return False
    return kind.__module__.startswith(("_specc_", "_scope_")) or has_two_versions(kind.__module__)


class _Named:
    """An instance without its class. Of `shared` parts, only those that both have are compared."""

    def __init__(self, name: str, parts: Any = None, *, shared: bool = False) -> None:
        self.name = name
        self.parts = parts
        self.shared = shared

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Named) or self.name != other.name:
            return False
        if self.shared and other.shared:
            return all(same(part, other.parts[key]) for key, part in self.parts.items() if key in other.parts)
        return same(self.parts, other.parts)


def _normalised(value: Any, digits: int, enclosing: tuple[int, ...] = ()) -> Any:
    """`enclosing` holds the ids of the values that it is inside, to end a cycle."""

    def inner(part: Any) -> Any:
        return _normalised(part, digits, (*enclosing, id(value)))

    kind: Any = type(value)
    if kind in (int, str, bool, bytes) or value is None or array_kind(value):
        return value
    if id(value) in enclosing:
        return _Named("cycle", enclosing[::-1].index(id(value)))
    if isinstance(value, enum.Enum):
        return _Named(kind.__name__, value.name or inner(value.value))
    if isinstance(value, float) and math.isnan(value):
        return _Named("nan")
    if isinstance(value, float):
        # Rounding to decimal places as well makes 0.0 of a remainder such as 5.5e-17.
        return float(f"{round(value, digits + 3):.{digits}g}") if digits else value
    if hasattr(kind, "__specc_view__"):
        return _Named(kind.__name__, inner(_public(kind.__specc_view__(value))), shared=True)
    record = record_of(kind)
    if record and record.style != "plain" and (record.style != "tuple" or is_own(kind)):
        return _Named(generic_class(kind).__name__, inner(declared_state(value, compared_only=True)))
    if isinstance(value, Mapping):
        return {inner(key): inner(item) for key, item in value.items()}
    for container in (list, tuple, set, frozenset, deque):
        if isinstance(value, container):
            return container(map(inner, value))
    if isinstance(value, ReplayIterator):
        return _Named("iterator", inner(value.seen))
    if isinstance(value, type):
        return _Named(value.__name__)
    if inspect.isroutine(value) or hasattr(kind, "__next__"):
        return _Named("opaque")
    if is_own(kind) or kind.__eq__ is object.__eq__:
        state = getattr(value, "__dict__", None) or state_of(value) or {}
        return _Named(kind.__name__, inner(_public(state)))
    return value


def _public(state: Mapping[str, Any]) -> dict[str, Any]:
    return {key: part for key, part in state.items() if not key.startswith("_") or key.endswith("__")}
