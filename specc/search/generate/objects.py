"""Strategies for instances of classes: records, and whatever can stand for a base class or a protocol."""

import contextlib
import enum
import functools
import inspect
import types
from collections.abc import Callable, Iterable
from typing import Any, get_origin

from hypothesis import strategies as st

from specc.contracts.session import Session
from specc.contracts.values.annotations import (
    class_annotations,
    filled_in,
    is_protocol,
    protocol_members,
    type_name,
)
from specc.contracts.values.plans import Case, Snapshot, is_scalar, walk_plan
from specc.contracts.values.records import REQUIRED, Record, constructed, generic_class, record_of
from specc.contracts.values.type_checks import TypeChecker, implements
from specc.search.generate.composites import from_fields
from specc.search.generate.narrowing import Narrowing
from specc.search.generate.scalars import Strategy

_BUILT_IN_SAMPLES: tuple[tuple[Any, Any], ...] = ((0, int), ("", str), ([], list[int]))
"""A protocol that the sample meets is taken to be met by its whole type."""


class NoStrategy(Exception):
    """Nothing is known about how to make this type."""


class ObjectStrategies:
    """`strategy_for` takes a type and a path, such as `.x` for a field. `limits` are the object's own."""

    def __init__(
        self,
        session: Session,
        seeds: Iterable[Case],
        strategy_for: Callable[[Any, str], Strategy],
        limits: Narrowing,
    ) -> None:
        self._session = session
        self._example_classes = _classes_in(seeds)
        self._strategy_for = strategy_for
        self._limits = limits

    def instances(self, annotation: Any) -> Strategy:
        """Instances of a class itself, and of the classes that extend it or meet it as a protocol."""
        origin = get_origin(annotation) or annotation
        others = [kind for kind in self._offered(origin) if kind is not origin and implements(kind, origin)]
        options = []
        for kind in others:
            with contextlib.suppress(NoStrategy):
                record = None if kind in self._session.run.inspectors else record_of(kind)
                if record is None:
                    options.append(self._strategy_for(kind, ""))
                elif not self._is_only_a_base(record, others):
                    options.append(self._records(record, kind))
        if is_protocol(origin):
            options += self._stand_ins(annotation, has_others=bool(options))
            options = [each.filter(lambda value: self._fits(value, annotation)) for each in options]
        record = None if inspect.isabstract(origin) else record_of(origin)
        if record and not self._is_only_a_base(record, others) and not _is_filled_later(record):
            options.insert(0, self._records(record, annotation))
        if not options:
            raise NoStrategy(type_name(annotation))
        return st.one_of(options)

    def _offered(self, base: type) -> list[type]:
        """The classes that the spec names or its examples use, if they can have instances."""
        session = self._session
        named = [each for each in session.scope.namespace.values() if isinstance(each, type)]
        declared = sorted(session.run.declared, key=lambda kind: kind.__qualname__)
        offered = dict.fromkeys([*named, *declared, *self._example_classes, *_subclasses_beside(base)])
        return [kind for kind in offered if self._has_instances(kind)]

    def _has_instances(self, kind: type) -> bool:
        if inspect.isabstract(kind) or is_protocol(kind) or generic_class(kind) is not kind:
            return False
        if issubclass(kind, enum.Enum):
            return len(kind) > 0
        return kind in self._session.run.inspectors or record_of(kind) is not None

    def _is_only_a_base(self, record: Record, others: list[type]) -> bool:
        """A plain class with subclasses often has methods that only raise, unless an example uses it."""
        has_subclass = any(kind is not record.kind and issubclass(kind, record.kind) for kind in others)
        return record.style == "plain" and has_subclass and record.kind not in self._example_classes

    def _records(self, record: Record, annotation: Any) -> Strategy:
        """Half have every field. A field with a default is always left out if its type cannot be made."""
        fields = {}
        for name, declared in filled_in(record.field_types, annotation).items():
            is_required = record.fields[name].default is REQUIRED
            try:
                strategy = self._strategy_for(declared, f".{name}")
            except NoStrategy:
                if is_required:
                    raise
                continue
            if is_required or not strategy.is_empty:
                fields[name] = strategy
        whole = from_fields(fields, self._limits, record.plan)
        optional = [name for name in record.omissible if name in fields]
        return whole | from_fields(fields, self._limits, record.plan, optional) if optional else whole

    def _stand_ins(self, protocol: Any, *, has_others: bool) -> list[Strategy]:
        """Built-in values that meet a protocol, or else namespaces, if it asks only for attributes."""
        for sample, kind in _BUILT_IN_SAMPLES:
            if self._fits(sample, protocol) and (kind is int or not has_others):
                return [self._strategy_for(kind, "")]
        origin = get_origin(protocol) or protocol
        attributes = filled_in(class_annotations(origin), protocol)
        if has_others or set(protocol_members(origin)) != set(attributes):
            return []
        fields = {name: self._strategy_for(declared, f".{name}") for name, declared in attributes.items()}
        return [from_fields(fields, self._limits, functools.partial(constructed, types.SimpleNamespace))]

    def _fits(self, value: Any, annotation: Any) -> bool:
        check = TypeChecker(self._session.scope.namespace, self._session.run.declared, is_input=True)
        return check.fits(value, annotation)


def _is_filled_later(record: Record) -> bool:
    """Whether `__init__` takes no field, as a stack's does. One empty instance would test almost nothing."""
    return record.style == "plain" and not record.fields and record.kind.__init__ is not object.__init__


def _classes_in(seeds: Iterable[Case]) -> list[type]:
    pieces = [piece for case in seeds for plan in case.values() for piece in walk_plan(plan)]
    pieces += [piece for each in pieces if type(each) is Snapshot for piece in walk_plan(each.value)]
    return list(dict.fromkeys(type(piece) for piece in pieces if not is_scalar(piece)))


def _subclasses_beside(base: type) -> list[type]:
    """Those in the same module as an imported class, which the spec need not import one by one."""
    if base.__module__.startswith("_specc_"):  # The candidate may have added its own there.
        return []
    subclasses: list[type] = type.__subclasses__(base)
    direct = [kind for kind in subclasses if kind.__module__ == base.__module__]
    public = [kind for kind in direct if not kind.__name__.startswith("_")]
    return [*public, *(kind for each in direct for kind in _subclasses_beside(each))]
