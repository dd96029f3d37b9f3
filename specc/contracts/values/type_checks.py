"""Checks a value, and everything inside it, against a type annotation."""

import contextlib
import inspect
import itertools
import types
import typing
from collections import Counter, OrderedDict, abc, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple, get_args, get_origin

from specc.contracts.values.annotations import (
    buffers_for,
    class_annotations,
    filled_in,
    is_protocol,
    is_typed_dict,
    is_union,
    optional_keys,
    protocol_members,
    type_and_constraints,
    type_name,
)
from specc.contracts.values.built_in_types import surely_fits
from specc.contracts.values.constraints import Constraint
from specc.contracts.values.copying import ReplayIterator
from specc.contracts.values.plans import SCALARS, Recipe, Snapshot, Stream, array_kind, parts_of
from specc.contracts.values.records import Record, generic_class, record_of

BUILT_INS = (int, float, complex, str, bytes, bytearray, list, tuple, dict, set, frozenset)
ITERATORS = (abc.Iterator, abc.Generator, abc.AsyncIterator, abc.AsyncGenerator)
ITERABLES = (*ITERATORS, abc.Iterable, abc.AsyncIterable)
_STANDARD_DICTS = (Counter, OrderedDict, defaultdict)
"""A result may be one of these where its type says `dict`. Any other subclass could redefine `==`."""


class Offender(NamedTuple):
    """A value that did not fit its type, or that had the type and broke one of its constraints."""

    value: Any
    annotation: Any
    constraint: Constraint | None = None

    @property
    def fault(self) -> str:
        """What is wrong, as words that follow the value."""
        if self.constraint:
            return f"breaks the constraint {self.constraint}"
        return f"has the type {type(self.value).__name__}, not {type_name(self.annotation)}"


class TypeChecker:
    """One check of values against types.

    A result may be an int where the type says float, and an input only if it `widens_numbers`. In an
    input, each type variable stands for one type, and a record is judged by its constructor's arguments.
    """

    def __init__(
        self, namespace: dict[str, Any], declared: Collection[type], *, is_input: bool = False
    ) -> None:
        self.namespace = namespace
        self.declared = declared
        self.is_input = is_input
        self.widens_numbers = not is_input
        self.variables: dict[Any, type] = {}
        self.callbacks: list[tuple[Any, Any]] = []
        """Each function that was met, with its `Callable` type. Only calling it can tell if it fits."""
        self.offender: Offender | None = None
        """The innermost value that did not fit."""
        self._assumed: dict[int, list[tuple[Any, Any]]] = {}
        """The values that are being checked or that fitted, with their types, by id. This ends a cycle."""

    def fits(self, value: Any, annotation: Any) -> bool:
        if type(value) is annotation and annotation in SCALARS:
            return True
        if type(value) is Snapshot:
            value = value.value
        annotation, constraints = type_and_constraints(annotation, self.namespace)
        if not (surely_fits(value, annotation) or self._has_type(value, annotation)):
            self.offender = self.offender or Offender(value, annotation)
            return False
        for constraint in constraints:
            if type(value) is not Recipe and not constraint.allows(value):
                self.offender = Offender(value, annotation, constraint)
                return False
        return True

    def _has_type(self, value: Any, annotation: Any) -> bool:
        kind = type(value)
        if kind is not annotation and is_union(annotation):
            return self._fits_union(value, get_args(annotation))
        if kind in SCALARS:
            return self._fits(value, annotation)
        assumed = self._assumed.setdefault(id(value), [])
        if assumed and any(annotation == each for _, each in assumed):
            return True
        assumed.append((value, annotation))
        # The first two cases are short cuts for the commonest values.
        if kind is list and type(annotation) is types.GenericAlias and annotation.__origin__ is list:
            fitting = self._all(value, annotation.__args__[0])
        elif kind is annotation and kind in self.declared and (record := record_of(kind)):
            fitting = self._fits_record(value, record, kind)
        else:
            fitting = self._fits(value, annotation)
        if fitting:
            return True
        assumed.pop()
        return False

    def _fits_union(self, value: Any, options: tuple[Any, ...]) -> bool:
        """If it fits none, a broken constraint says more than the union's name would."""
        broken = None
        for option in options:
            if self.fits(value, option):
                return True
            if self.offender and self.offender.constraint:
                broken = self.offender
            self.offender = None
        self.offender = broken
        return False

    def _all(self, values: Any, annotation: Any) -> bool:
        return all(map(self.fits, values, itertools.repeat(annotation)))

    def _fits(self, value: Any, annotation: Any) -> bool:
        kind, origin, arguments = type(value), get_origin(annotation) or annotation, get_args(annotation)
        if self._is_undeclared(kind):
            return False
        if origin is typing.Literal:
            return any(kind is type(option) and value == option for option in arguments)
        if origin in (typing.NoReturn, typing.Never):
            return False
        if isinstance(annotation, typing.TypeVar):
            return self._fits_variable(value, annotation)
        if origin is typing.TypeGuard or getattr(origin, "_name", "") == "TypeIs":
            return kind is bool
        if buffers := buffers_for(annotation):
            return kind in buffers
        if origin is Any or origin is object or not isinstance(origin, type):
            if self.is_input and kind not in (Recipe, Stream) and record_of(kind):
                return self.fits(value, kind)  # Its fields still have their own types.
            return self._all(_contents(value), Any)
        if kind is Recipe:
            return any(each.__name__ == value.cls and implements(each, origin) for each in self.declared)
        if kind is Stream or isinstance(value, ReplayIterator):
            if kind is Stream and value.is_async != origin.__name__.startswith("Async"):
                return False
            return origin in ITERABLES and self._all(_contents(value), arguments[0] if arguments else Any)
        if is_typed_dict(origin):
            keys = filled_in(class_annotations(origin), annotation)
            keys_fit = kind is dict and keys.keys() - optional_keys(origin) <= value.keys() <= keys.keys()
            return keys_fit and all(self.fits(value[key], keys[key]) for key in value)
        if not self._is_instance(value, origin):
            return False
        if origin is abc.Callable:  # type: ignore[comparison-overlap]
            self.callbacks.append((value, annotation))
        if is_protocol(origin):
            declared = filled_in(class_annotations(origin), annotation)
            if not all(self.fits(getattr(value, name), each) for name, each in declared.items()):
                return False
        # A subclass may have more fields. `Box(1)` has the fields of `Box[int]` if that is what is asked for.
        record = record_of(origin if generic_class(origin) is kind else kind)
        if record and not self._fits_record(value, record, annotation if kind is origin else kind):
            return False
        if annotation == tuple[()]:
            return not value
        return self._fits_inside(value, origin, arguments)

    def _fits_record(self, value: Any, record: Record, annotation: Any) -> bool:
        attributes = filled_in(record.attributes, annotation)
        if not self.is_input:
            return all(
                self._is_default(value, record, name) or self.fits(getattr(value, name, None), each)
                for name, each in attributes.items()
            )
        parameters = filled_in(record.field_types, annotation)
        for name, argument in (record.arguments(value) or {}).items():
            if name not in parameters or argument is record.fields[name].default:
                continue
            # An example's instance shows only what a converter made of the argument.
            is_converted = name in attributes and attributes[name] != parameters[name]
            if not (
                self.fits(argument, parameters[name])
                or (is_converted and self.fits(argument, attributes[name]))
            ):
                return False
        return True

    def _is_default(self, value: Any, record: Record, name: str) -> bool:
        """pydantic does not validate defaults, so `price: Decimal = 0` is common and harmless."""
        is_unchecked = record.style == "pydantic" and name in record.fields
        return is_unchecked and getattr(value, name, None) is record.fields[name].default

    def _fits_inside(self, value: Any, origin: Any, arguments: tuple[Any, ...]) -> bool:
        if array_kind(value) == "ndarray" and len(arguments) == 2:
            scalar = next(iter(get_args(arguments[1])), None)
            return not isinstance(scalar, type) or scalar is Any or issubclass(value.dtype.type, scalar)
        if origin is type:
            return not arguments or not isinstance(arguments[0], type) or issubclass(value, arguments[0])
        if origin.__module__ not in ("builtins", "collections", "collections.abc") or origin is abc.Callable:
            return True
        if origin is tuple and arguments and arguments[-1] is not ...:
            return len(value) == len(arguments) and all(map(self.fits, value, arguments))
        first, second, *_ = (*arguments, Any, Any)
        if isinstance(value, abc.Mapping):
            return self._all(value, first) and self._all(value.values(), second)
        if isinstance(value, str | bytes | bytearray | range):
            return not arguments or self._all(value[:1], first)
        return not isinstance(value, abc.Collection) or self._all(value, first)

    def _fits_variable(self, value: Any, variable: typing.TypeVar) -> bool:
        if self.is_input and self.variables.setdefault(variable, type(value)) is not type(value):
            return False
        if variable.__constraints__:
            return any(self.fits(value, option) for option in variable.__constraints__)
        return self.fits(value, variable.__bound__ or Any)

    def _is_instance(self, value: Any, origin: type) -> bool:
        kind = type(value)
        if origin is dict and kind in _STANDARD_DICTS:
            return self._is_plain_dict(value)
        if origin in BUILT_INS:
            wider = {float: (int,), complex: (int, float)}.get(origin, ()) if self.widens_numbers else ()
            return kind is origin or kind in wider or (kind in self.declared and issubclass(kind, origin))
        if is_protocol(origin):
            return all(hasattr(value, name) for name in protocol_members(origin))
        return isinstance(value, origin) or kind is generic_class(origin)

    def _is_plain_dict(self, value: Any) -> bool:
        """False if it hides a method behind an attribute, or answers a missing key with a foreign object."""
        if type(value) is not defaultdict:
            return not vars(value)
        with contextlib.suppress(Exception):  # Then a missing key raises, as it does in a dict.
            return not self._is_undeclared(type(value.default_factory()))  # type: ignore[misc]
        return True

    def _is_undeclared(self, kind: type) -> bool:
        """Whether the candidate defined this class itself, in a way that lets it pass for another."""
        if kind in SCALARS or kind in BUILT_INS or kind in self.declared:
            return False
        equality: object = kind.__eq__
        if generic_class(kind) in self.declared and equality is generic_class(kind).__eq__:
            return False
        home = getattr(equality, "__globals__", {}).get("__name__", "")
        if not kind.__module__.startswith("_specc_") and not home.startswith("_specc_"):
            return False
        bases = (base for base in kind.__mro__ if not inspect.isabstract(base) and not is_protocol(base))
        return equality is not object.__eq__ or any(
            base in BUILT_INS or base in self.declared for base in bases
        )


def implements(kind: type, base: type) -> bool:
    """Whether a class is a subclass of `base`, or its instances seem to have the members of that protocol."""
    if not is_protocol(base):
        return issubclass(kind, base)
    contract = getattr(kind, "__specc_contract__", None)
    assigned = getattr(getattr(kind.__init__, "__code__", None), "co_names", ())  # type: ignore[misc]
    attributes = {*class_annotations(kind), *assigned, *(contract.spec.attributes if contract else ())}
    return all(name in attributes or hasattr(kind, name) for name in protocol_members(base))


def _contents(value: Any) -> Collection[Any]:
    """What a value holds, where its annotation does not say."""
    if type(value) in SCALARS:
        return ()
    if isinstance(value, ReplayIterator):
        return value.seen
    if isinstance(value, dict):
        return [*value, *value.values()]
    if type(value) is Recipe or array_kind(value):
        return ()
    return parts.items if (parts := parts_of(value)) else ()
