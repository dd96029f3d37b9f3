"""Makes symbolic values for type annotations."""

import datetime
import enum
import math
import typing
from collections import abc, deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args, get_origin

from specc.contracts.conditions.domain import Domain
from specc.contracts.exceptions import InvalidInput
from specc.contracts.session import Session
from specc.contracts.values.annotations import (
    class_annotations,
    filled_in,
    is_typed_dict,
    is_union,
    type_and_constraints,
    type_name,
)
from specc.contracts.values.constraints import Constraint
from specc.contracts.values.plans import Case, Recipe, Step, Stream, map_plan
from specc.contracts.values.records import Record, record_of
from specc.contracts.values.type_checks import TypeChecker
from specc.jobs.child.symbolic.paths import Solver
from specc.search.scalar_ranges import LARGEST_FLOAT

Maker = Callable[[Solver], Any]
"""Makes a new symbolic value of one type for each path."""

_EXACT = (int, str)
_APPROXIMATE = (bytes, datetime.date, datetime.timedelta)
_EXACT_CONSTRAINTS = ("gt", "ge", "lt", "le", "min_length", "max_length")
_COLLECTIONS: dict[Any, Callable[[list[Any]], Any]] = {
    # CrossHair sees a call only where Python makes it, hence the lambdas.
    **dict.fromkeys((list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable), lambda xs: xs),
    **dict.fromkeys((set, abc.Set, abc.MutableSet), lambda xs: set(xs)),
    **dict.fromkeys((dict, abc.Mapping, abc.MutableMapping), lambda pairs: dict(pairs)),
    tuple: lambda xs: (*xs,),
    frozenset: lambda xs: frozenset(xs),
    deque: lambda xs: deque(xs),
    abc.Iterator: lambda xs: Stream((*xs,)),
}


class UnsupportedType(Exception):
    """A type has no symbolic values. The message names it."""


class SymbolicValues:
    """Makers for the types of one session. With `lazy`, a list's length stays symbolic until it is read."""

    def __init__(self, session: Session, *, lazy: bool = False) -> None:
        self.complete = True
        """Whether the makers so far can make every value of their types, in finitely many paths."""
        self._session = session
        self._lazy = lazy
        self._open: list[Any] = []

    def case(self, domain: Domain) -> Callable[[Solver], Case]:
        """The arguments of a call."""
        makers = {}
        for key, parameter in domain.signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                self.complete = False
                makers[key] = _constant({})
                continue
            makers[key] = self.maker(domain.annotations[key], domain.namespace)
            if key in domain.optional:
                check = TypeChecker(domain.namespace, self._session.run.declared, is_input=True)
                self.complete &= check.fits(parameter.default, domain.annotations[key])
        return lambda solver: {key: make(solver) for key, make in makers.items()}

    def maker(self, annotation: Any, namespace: dict[str, Any]) -> Maker:
        """Values of one type."""
        annotation, constraints = type_and_constraints(annotation, namespace)
        if constraints:
            self.complete &= all(each.name in _EXACT_CONSTRAINTS for each in constraints)
            return _meeting(constraints, self.maker(annotation, namespace))
        if annotation in self._open:
            raise UnsupportedType(f"the recursive type {type_name(annotation)}")
        self._open.append(annotation)
        try:
            return self._maker(annotation, namespace)
        finally:
            self._open.pop()

    def _maker(self, annotation: Any, namespace: dict[str, Any]) -> Maker:
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if annotation is type(None):
            return _constant(None)
        if origin is typing.Literal:
            return _one_of([_constant(value) for value in arguments])
        if is_union(annotation):
            return _one_of([self.maker(option, namespace) for option in arguments])
        if annotation in (Any, object) or isinstance(annotation, typing.TypeVar):
            self.complete = False
            options = getattr(annotation, "__constraints__", ()) or [getattr(annotation, "__bound__", None)]
            return self.maker(options[0] or int, namespace)
        if not isinstance(origin, type):
            raise UnsupportedType(type_name(annotation))
        self.complete &= not self._has_subclass(origin)
        if origin.__name__ in self._session.classes and origin in self._session.run.inspectors:
            return self._instance(origin.__name__)
        if issubclass(origin, enum.Enum) and len(origin):
            self.complete &= not issubclass(origin, enum.Flag)
            return _one_of([_constant(member) for member in origin])
        if origin is bool:
            return _one_of([_constant(True), _constant(False)])
        if origin is float:
            self.complete = False
            return _float
        if origin in _EXACT or origin in _APPROXIMATE or (self._lazy and self._is_plain(annotation)):
            self.complete &= origin not in _APPROXIMATE
            return lambda solver: solver.symbolic(annotation)
        if is_typed_dict(origin):
            self.complete = False
            return self._named(filled_in(class_annotations(origin), annotation), dict, namespace)
        # pydantic validates in compiled code, which cannot take symbolic values.
        if (record := record_of(origin)) and record.style not in ("pydantic", "plain"):
            self.complete &= _is_plain_value(record)
            return self._named(filled_in(record.field_types, annotation), record.construct, namespace)
        if origin is tuple and arguments and arguments[-1] is not ...:
            items = [self.maker(argument, namespace) for argument in arguments]
            return lambda solver: (*[make(solver) for make in items],)
        if origin not in _COLLECTIONS:
            raise UnsupportedType(type_name(annotation))
        self.complete = False
        first, second, *_ = (*arguments, Any, Any)
        item = self.maker(tuple[first, second] if issubclass(origin, abc.Mapping) else first, namespace)  # type: ignore[valid-type]
        return lambda solver: _COLLECTIONS[origin](_any_number_of(solver, item))

    def _has_subclass(self, kind: type) -> bool:
        return any(each is not kind and kind in each.__mro__ for each in self._session.run.declared)

    def _is_plain(self, annotation: Any) -> bool:
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin in (list, tuple) and arguments:
            plain = all(each is ... or self._is_plain(each) for each in arguments)
        else:
            plain = origin in _EXACT
        return plain and not self._has_subclass(origin)

    def _named(
        self, fields: Mapping[str, Any], build: Callable[[Case], Any], namespace: dict[str, Any]
    ) -> Maker:
        makers = {name: self.maker(hint, namespace) for name, hint in fields.items()}

        def record(solver: Solver) -> Any:
            values = {name: make(solver) for name, make in makers.items()}
            try:
                return build(values)
            except Exception:
                raise InvalidInput("constructor") from None

        return record

    def _instance(self, name: str) -> Maker:
        """A construction, and then calls of the methods whose parameters can be modelled."""
        self.complete = False
        first, *methods = self._session.classes[name].methods
        construct = self._step(first.spec.name, first)
        later = []
        for method in methods:
            try:
                later.append(self._step(method.spec.name, method))
            except UnsupportedType:
                continue
        call = _one_of(later)
        return lambda solver: Recipe(
            name, (construct(solver), *(_any_number_of(solver, call) if later else ()))
        )

    def _step(self, method: str, domain: Domain) -> Maker:
        arguments = self.case(domain)
        return lambda solver: Step(method, arguments(solver))


def shaped_like(case: Case) -> Callable[[Solver], Case]:
    """Inputs shaped like `case`, whose integers and characters are symbolic but tend to be its own."""

    def symbolic(solver: Solver, value: Any) -> Any:
        if type(value) is int:
            number = solver.symbolic(int)
            solver.prefer(number == value)
            return number
        if type(value) is str:
            return solver.text([symbolic(solver, ord(character)) for character in value])
        return value

    return lambda solver: {
        key: map_plan(plan, lambda value: symbolic(solver, value)) for key, plan in case.items()
    }


def any_float(*, or_none: bool) -> Maker:
    """Any real number, NaN or infinity, which covers every float as far as comparisons can tell."""
    plain = [_constant(value) for value in (math.nan, math.inf, -math.inf)]
    if or_none:
        plain.append(_constant(None))
    return _one_of([lambda solver: solver.symbolic(float), *plain])


def _is_plain_value(record: Record) -> bool:
    """Only such a record is made in full: any other can be shared, or changed once it is made."""
    if record.style != "dataclass":
        return record.style == "tuple"
    options = record.kind.__dataclass_params__
    has_only_fields = record.field_types == record.attributes and not hasattr(record.kind, "__post_init__")
    return bool(options.frozen and options.eq and has_only_fields)


def _meeting(constraints: Sequence[Constraint], make: Maker) -> Maker:
    def constrained(solver: Solver) -> Any:
        value = make(solver)
        if not all(constraint.allows(value) for constraint in constraints):
            raise InvalidInput("constraint")
        return value

    return constrained


def _constant(value: Any) -> Maker:
    return lambda _: value


def _one_of(makers: Sequence[Maker]) -> Maker:
    def one(solver: Solver) -> Any:
        for index, make in enumerate(makers[:-1]):
            if solver.either(1 / (len(makers) - index)):
                return make(solver)
        return makers[-1](solver)

    return one


def _any_number_of(solver: Solver, make: Maker) -> list[Any]:
    """Lists of a few items are tried first, since they show most faults and cost little."""
    items: list[Any] = []
    while solver.either(0.7 if len(items) < 3 else 0.4):
        items.append(make(solver))
    return items


def _float(solver: Solver) -> Any:
    number = solver.symbolic(float)
    solver.assume(number >= -LARGEST_FLOAT)
    solver.assume(number <= LARGEST_FLOAT)
    return number
