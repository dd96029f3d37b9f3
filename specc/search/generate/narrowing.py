"""Turns what the preconditions say of a parameter into limits for its strategy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from specc.contracts.lowered import Hint


@dataclass
class Narrowing:
    """Limits on one part of a parameter."""

    low: Any = None
    high: Any = None
    low_is_open: bool = False
    high_is_open: bool = False
    shortest: int = 0
    longest: int | None = None
    among: list[Any] | None = None
    pattern: re.Pattern[str] | None = None
    prefix: str = ""
    suffix: str = ""
    multiple: int = 1
    remainder: int = 0
    contains: tuple[Any, ...] = ()
    rising: tuple[tuple[str, str], ...] = ()
    """Pairs of fields, the smaller first."""
    kinds: Any = object
    is_sorted: bool = False
    is_unique: bool = False
    is_descending: bool = False
    is_square: bool = False
    is_rectangular: bool = False

    def add(self, kind: str, value: Any) -> None:
        """Take in one hint. Raises if `value` makes no sense for it."""
        if kind.startswith("len "):
            self._add_length(kind.removeprefix("len "), value.__index__())
        elif kind in ("Gt", "GtE") and (self.low is None or value >= self.low):
            self.low, self.low_is_open = value, kind == "Gt"
        elif kind in ("Lt", "LtE") and (self.high is None or value <= self.high):
            self.high, self.high_is_open = value, kind == "Lt"
        elif kind == "In" and isinstance(value, range) and len(value) > 100:
            self.add("GtE", min(value[0], value[-1]))
            self.add("LtE", max(value[0], value[-1]))
        elif kind in ("In", "Eq"):
            options = [value] if kind == "Eq" else sorted(value, key=repr)
            self.among = [option for option in options if self.among is None or option in self.among]
        elif kind == "pattern":
            self.pattern = re.compile(*value)
        elif kind in ("prefix", "suffix"):
            setattr(self, kind, "" + (value[0] if isinstance(value, tuple) else value))
        elif kind == "multiple":
            self.multiple, self.remainder = abs(value[0].__index__()) or 1, value[1].__index__()
        elif kind in ("contains", "rising"):
            setattr(self, kind, (*getattr(self, kind), value))
        elif kind == "kinds":
            issubclass(int, value)  # This raises unless `value` is a class or several.
            self.kinds = value
        elif kind.startswith("is_"):
            setattr(self, kind, True)

    def _add_length(self, kind: str, length: int) -> None:
        if kind in ("Gt", "GtE", "Eq"):
            self.shortest = max(self.shortest, length + 1 if kind == "Gt" else length)
        if kind in ("Lt", "LtE", "Eq"):
            most = length - 1 if kind == "Lt" else length
            self.longest = most if self.longest is None else min(self.longest, most)


Narrowings = defaultdict[str, Narrowing]
"""The limits on each part of a parameter, by the path to that part."""


def narrowings(
    hints: Iterable[tuple[Hint, Any]], namespace: dict[str, Any], drawn: Mapping[str, Any]
) -> Narrowings:
    """Each hint comes with its compiled expression. One that cannot be used is left to the preconditions."""
    found: Narrowings = defaultdict(Narrowing)
    names = {**namespace, **drawn} if drawn else namespace
    for hint, code in hints:
        try:
            found[hint.path].add(hint.kind, eval(code, names))
        except Exception:
            continue
    return found
