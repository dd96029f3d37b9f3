"""Reads the constraints of annotated-types, pydantic and attrs, without importing those libraries."""

import datetime
import inspect
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple


def _is_multiple(value: Any, step: Any) -> bool:
    if isinstance(value, float) or isinstance(step, float):  # 0.3 is meant to be a multiple of 0.1.
        return math.isclose(
            value, round(float(value) / float(step)) * float(step), rel_tol=1e-15, abs_tol=1e-9
        )
    return not value % step


def _has_zone(value: Any, zone: Any) -> bool:
    """`zone` is None for a naive time, `...` for any zone, or else a zone or its name."""
    if zone is None or zone is ...:
        return (value.utcoffset() is None) == (zone is None)
    return bool(value.tzinfo == zone or str(value.tzinfo) == zone)


def _decimal_places(value: Any) -> int:
    """The digits after the point, without trailing zeros."""
    number, places = Fraction(Decimal(str(value))), 0
    while (number * 10**places).denominator > 1:
        places += 1
    return places


def _whole_digits(value: Any) -> int:
    return len(str(abs(int(value))).lstrip("0"))


def _is_past(value: Any) -> bool:
    is_moment = isinstance(value, datetime.datetime)
    return bool(value < (datetime.datetime.now(value.tzinfo) if is_moment else datetime.date.today()))


def _is_accepted(value: Any, validator: Callable[[Any], Any]) -> bool:
    validator(value)
    return True


_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "gt": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "le": operator.le,
    "multiple_of": _is_multiple,
    "min_length": lambda value, length: len(value) >= length,
    "max_length": lambda value, length: len(value) <= length,
    "pattern": lambda value, pattern: re.search(pattern, value),
    "allow_inf_nan": lambda value, allowed: allowed or math.isfinite(value),
    "max_digits": lambda value, most: _whole_digits(value) + _decimal_places(value) <= most,
    "whole_digits": lambda value, most: _whole_digits(value) <= most,
    "decimal_places": lambda value, most: _decimal_places(value) <= most,
    "strip_whitespace": lambda value, wanted: not wanted or value == value.strip(),
    "to_lower": lambda value, wanted: not wanted or value == value.lower(),
    "to_upper": lambda value, wanted: not wanted or value == value.upper(),
    "ascii_only": lambda value, wanted: not wanted or value.isascii(),
    "uuid_version": lambda value, version: value.version == version,
    "tz": _has_zone,
    "past": lambda value, wanted: _is_past(value) == wanted,
    "among": lambda value, options: value in options,
    "predicate": lambda value, predicate: predicate(value),
    "validator": _is_accepted,
}
"""Most names are those that the libraries give to the attributes of their constraints."""
_NO_LIMIT = frozenset(
    {"strict", "fail_fast", "union_mode", "coerce_numbers_to_str", "discriminator"}
    | {"DocInfo", "Doc", "Unit", "Discriminator", "Tag", "Examples", "WithJsonSchema", "SkipJsonSchema"}
    | {"PlainSerializer", "WrapSerializer", "SerializeAsAny", "SkipValidation", "InstanceOf", "deprecated"}
)
"""Options and classes that say how a value is parsed, written or documented, and rule out no value."""
_CONSTRAINT_LIBRARIES = ("annotated_types", "pydantic", "typing_extensions", "warnings")
_ATTRS_COMPARISONS = {">": "gt", ">=": "ge", "<": "lt", "<=": "le"}


class Constraint(NamedTuple):
    """One limit on the values of a type. `name` is a key of `_TESTS`, or `unreadable`."""

    name: str
    limit: Any

    def allows(self, value: Any) -> bool:
        """None is always allowed, since a constraint on `int | None` is meant for the number."""
        if value is None or self.name == "unreadable":
            return True
        try:
            return bool(_TESTS[self.name](value, self.limit))
        except Exception:
            return False

    def __str__(self) -> str:
        limit = getattr(self.limit, "__name__", None) or repr(self.limit)
        return f"{self.name}={limit}"


PYDANTIC_TYPES: dict[str, tuple[type, Constraint]] = {
    "AwareDatetime": (datetime.datetime, Constraint("tz", ...)),
    "NaiveDatetime": (datetime.datetime, Constraint("tz", None)),
    "PastDate": (datetime.date, Constraint("past", True)),
    "FutureDate": (datetime.date, Constraint("past", False)),
    "PastDatetime": (datetime.datetime, Constraint("past", True)),
    "FutureDatetime": (datetime.datetime, Constraint("past", False)),
    "EmailStr": (str, Constraint("pattern", r"^[^@\s]+@[^@\s]+\.[^@\s]+$")),
}
"""Classes of pydantic that have no instances. Each stands for another type with a constraint."""


def constraints_from(metadata: Iterable[Any]) -> list[Constraint]:
    """The constraints that the items of an `Annotated` state."""
    found = [constraint for item in metadata for constraint in _read_metadata(item)]
    limits = dict(found)
    if "max_digits" in limits and "decimal_places" in limits:  # The places count even when they are unused.
        found.append(Constraint("whole_digits", limits["max_digits"] - limits["decimal_places"]))
    return found


def _read_metadata(item: Any) -> Iterator[Constraint]:
    kind = type(item)
    is_known = kind.__module__.partition(".")[0] in _CONSTRAINT_LIBRARIES
    if kind is Constraint:
        yield item
    elif item is None or kind is str or (is_known and kind.__name__ in _NO_LIMIT):
        return
    elif is_known and kind.__name__ == "FieldInfo":
        yield from constraints_from(item.metadata)
    elif getattr(item, "__is_annotated_types_grouped_metadata__", False):
        yield from constraints_from(item)
    elif is_known and kind.__name__ == "Predicate":
        yield Constraint("predicate", item.func)
    elif is_known and kind.__name__ == "Not":
        yield Constraint("predicate", item)
    elif is_known and kind.__name__ == "AfterValidator" and _takes_one_argument(item.func):
        yield Constraint("validator", item.func)
    elif is_known:
        yield from _read_options(item)
    else:
        yield Constraint("unreadable", item)


def _read_options(item: Any) -> Iterator[Constraint]:
    """The constraints of an object such as `Ge(0)`, each of whose attributes is one."""
    names = getattr(item, "__dataclass_fields__", None) or getattr(item, "__dict__", ())
    for name in names:
        limit = getattr(item, name)
        if name in _NO_LIMIT or (limit is None and name != "tz"):
            continue
        if name not in _TESTS or (name == "pattern" and not _is_python_pattern(limit)):
            yield Constraint("unreadable", item)
            return
        yield Constraint(name, limit)
    if not names:
        yield Constraint("unreadable", item)


def _is_python_pattern(pattern: Any) -> bool:
    """pydantic's patterns are Rust's, which has some syntax that Python lacks."""
    try:
        re.compile(pattern)
    except re.error:
        return False
    return True


def _takes_one_argument(validator: Any) -> bool:
    """Otherwise it also takes the state of a validation, which only pydantic can give."""
    return not inspect.isfunction(validator) or (
        validator.__code__.co_argcount - len(validator.__defaults__ or ()) <= 1
    )


def attrs_constraints(validator: Any) -> list[Constraint]:
    """What attrs's own validators demand. This only steers the search: the class runs them itself."""
    match type(validator).__name__:
        case "_AndValidator":
            return [each for part in validator._validators for each in attrs_constraints(part)]
        case "_OptionalValidator":
            return attrs_constraints(validator.validator)
        case "_NumberValidator" if validator.compare_op in _ATTRS_COMPARISONS:
            return [Constraint(_ATTRS_COMPARISONS[validator.compare_op], validator.bound)]
        case "_MinLengthValidator":
            return [Constraint("min_length", validator.min_length)]
        case "_MaxLengthValidator":
            return [Constraint("max_length", validator.max_length)]
        case "_MatchesReValidator":
            return [Constraint("pattern", validator.pattern)]
        case "_InValidator":
            return [Constraint("among", validator.options)]
    return []
