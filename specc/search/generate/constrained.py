"""Steers a strategy towards the values that meet the constraints of an `Annotated` type."""

import contextlib
import copy
import datetime
import re
import string
import uuid
import zoneinfo
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from specc.contracts.values.constraints import Constraint
from specc.search.generate.composites import built_from
from specc.search.generate.narrowing import Narrowing, Narrowings
from specc.search.generate.scalars import Strategy

_HINT_KINDS = {
    "gt": "Gt",
    "ge": "GtE",
    "lt": "Lt",
    "le": "LtE",
    "min_length": "len GtE",
    "max_length": "len LtE",
    "among": "In",
}
_PREDICATE_ALPHABETS: dict[Any, str] = {
    str.isdigit: string.digits,
    str.isdecimal: string.digits,
    str.isalpha: string.ascii_letters,
    str.isalnum: string.ascii_letters + string.digits,
    str.islower: string.ascii_lowercase + "0 ",
    str.isupper: string.ascii_uppercase + "0 ",
}
_PAST_YEAR, _FUTURE_YEAR = 2024, 2400
"""Inputs must not depend on today's date. Both are leap years, so every day exists in them."""


def narrowed_by(constraints: Sequence[Constraint], limits: Narrowings, path: str) -> Narrowings:
    """A copy of `limits`, in which the part at `path` is limited by the constraints too."""
    narrowed = defaultdict(Narrowing, {key: copy.copy(each) for key, each in limits.items()})
    own = narrowed[path]
    for name, limit in constraints:
        with contextlib.suppress(TypeError, ValueError):  # What is not a hint is left to `meeting`.
            if name in _HINT_KINDS:
                is_aware = getattr(limit, "tzinfo", None) is not None
                own.add(_HINT_KINDS[name], limit.replace(tzinfo=None) if is_aware else limit)
            elif name == "multiple_of" and type(limit) is int:
                own.add("multiple", (limit, 0))
            elif name == "pattern":
                own.pattern = re.compile(limit)
            elif name in ("max_digits", "whole_digits"):
                own.add("Lt", 10**limit)
                own.add("Gt", -(10**limit))
            elif name == "predicate" and limit in _PREDICATE_ALPHABETS:
                narrowed[path + "*"].add("In", _PREDICATE_ALPHABETS[limit])
                own.add("len GtE", 1)
    return narrowed


def meeting(constraints: Sequence[Constraint], values: Strategy) -> Strategy:
    """The values that meet the constraints, after a change such as rounding where that helps."""

    def adapted(value: Any) -> Any:
        for constraint in constraints:
            if not constraint.allows(value):
                value = _adapted(value, *constraint)
        if not all(constraint.allows(value) for constraint in constraints):
            raise ValueError("the value breaks a constraint")
        return value

    return built_from(values, adapted)


def _adapted(value: Any, name: str, limit: Any) -> Any:
    match name:
        case "multiple_of":
            step = Decimal(str(limit))
            return type(value)(round(Decimal(str(value)) / step) * step)
        case "decimal_places":
            return round(value, limit)
        case "strip_whitespace":
            return value.strip()
        case "to_lower":
            return value.lower()
        case "to_upper":
            return value.upper()
        case "uuid_version":
            return uuid.UUID(int=value.int, version=limit)
        case "past":
            return value.replace(year=_PAST_YEAR if limit else _FUTURE_YEAR)
        case "tz" if isinstance(limit, str):
            return value.replace(tzinfo=zoneinfo.ZoneInfo(limit))
        case "tz":
            return value.replace(tzinfo=datetime.UTC if limit is ... else limit)
        case "gt" | "ge" | "lt" | "le" if isinstance(limit, datetime.datetime):
            return value.replace(tzinfo=limit.tzinfo)
    return value
