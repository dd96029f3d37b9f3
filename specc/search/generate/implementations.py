"""Finds the classes and the values that can stand for a base class or a protocol."""

import enum
import inspect
from collections.abc import Iterable
from typing import Any

from specc.contracts.session import Session
from specc.contracts.values.annotations import is_protocol
from specc.contracts.values.plans import Case, Snapshot, is_scalar, walk_plan
from specc.contracts.values.records import generic_class, record_of
from specc.contracts.values.type_checks import implements


def example_objects(seeds: Iterable[Case]) -> list[Any]:
    """The objects in the examples' arguments, other than built-in values."""
    pieces = [piece for case in seeds for plan in case.values() for piece in walk_plan(plan)]
    pieces += [piece for each in pieces if type(each) is Snapshot for piece in walk_plan(each.value)]
    return [piece for piece in pieces if not is_scalar(piece) and type(piece).__module__ != "builtins"]


def implementations_of(base: type, session: Session, objects: Iterable[Any]) -> list[type]:
    """The classes that the spec names or its examples use which extend `base`, or meet it as a protocol."""
    named = [each for each in session.scope.namespace.values() if isinstance(each, type)]
    offered = [*named, *sorted(session.run.declared, key=lambda kind: kind.__qualname__), *map(type, objects)]
    offered += _subclasses_beside(base)
    return [
        kind
        for kind in dict.fromkeys(offered)
        if kind is not base and _has_instances(kind, session) and implements(kind, base)
    ]


def _subclasses_beside(base: type) -> list[type]:
    """Those in the same module as an imported class, which the spec need not import one by one."""
    if base.__module__.startswith("_specc_"):  # The candidate may have added its own there.
        return []
    direct = [kind for kind in type.__subclasses__(base) if kind.__module__ == base.__module__]
    own = [kind for kind in direct if not kind.__name__.startswith("_")]
    return [*own, *(kind for each in direct for kind in _subclasses_beside(each))]


def _has_instances(kind: type, session: Session) -> bool:
    if inspect.isabstract(kind) or is_protocol(kind) or generic_class(kind) is not kind:
        return False
    if issubclass(kind, enum.Enum):
        return len(kind) > 0
    return kind in session.run.inspectors or record_of(kind) is not None
