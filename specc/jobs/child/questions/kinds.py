"""Sorts inputs and results into the kinds that a tester would try, such as negative, empty or repeated."""

import enum
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from specc.contracts.values.plans import Case, Recipe, Step, is_scalar, parts_of

Kind = tuple[str, str]
"""A place, such as `words[]` for the items of the argument `words`, and what was found there."""

_NUMBERS = (int, float, Decimal, Fraction)
_EXACT_AS_FLOAT = 2**53
_SHORT_LENGTHS = "empty", "one item", "two items"
_DEEPEST = 4  # This ends the places of recursive types.
_TEXT_KINDS = {
    name: re.compile(pattern)
    for name, pattern in {
        "upper case": "[A-Z]",
        "lower case": "[a-z]",
        "digit": "[0-9]",
        "punctuation": r"[!-/:-@\[-`{-~]",
        "space": " ",
        "leading space": r"\A\s",
        "trailing space": r"\s\Z",
        "double space": r"\s\s",
        "line break or tab": r"[\n\t]",
        "beyond ASCII": r"[^\x00-\x7f]",
        "repeated": r"(\S).*\1",
        "doubled": r"(\S)\1",
        "mixed case": "[a-z][A-Z]|[A-Z][a-z]",
        "long number": "[0-9]{10}",
    }.items()
}


def input_kinds(case: Case) -> set[Kind]:
    """The kinds of each argument, and how the arguments relate to one another."""
    found = {kind for key, plan in case.items() for kind in kinds_of(plan, key)}
    for (one, left), (other, right) in itertools.combinations(case.items(), 2):
        found.update((f"{one}, {other}", relation) for relation in _relations(left, right))
    return found


def kinds_of(value: Any, place: str) -> Iterator[Kind]:
    """The kinds of a value or a plan, and of its parts."""
    if type(value) is Recipe:
        yield from (kind for step in value.steps for kind in kinds_of(step, place))
    elif type(value) is Step:
        yield value.method, "called"
        yield from ((f"{value.method}: {key}", kind) for key, kind in input_kinds(value.arguments))
    elif parts := parts_of(value):
        if parts.resizable:
            yield from ((place, kind) for kind in _collection_kinds(parts.items))
        is_record = not parts.resizable or (isinstance(value, tuple) and place.endswith("]"))
        for index, item in enumerate(parts.items if place.count("[") < _DEEPEST else ()):
            yield from kinds_of(item, f"{place}[{index if is_record else ''}]")
    else:
        yield from ((place, kind) for kind in _scalar_kinds(value))


def _scalar_kinds(value: Any) -> Iterator[str]:
    if value is None or isinstance(value, bool | enum.Enum):
        yield str(value)
    elif type(value) in _NUMBERS:
        yield from _number_kinds(value)
    elif type(value) is str:
        yield _length_kind(len(value))
        yield from (name for name, pattern in _TEXT_KINDS.items() if pattern.search(value))
    else:
        yield type(value).__name__


def _number_kinds(number: Any) -> Iterator[str]:
    if type(number) in (float, Decimal) and not math.isfinite(number):
        yield "not finite"
    elif number in (0, 1):
        yield str(int(number))
    else:
        sign = "negative" if number < 0 else "positive"
        yield sign
        if number != int(number):
            yield f"{sign} half" if 2 * number == int(2 * number) else f"{sign} fraction"
            if type(number) is Decimal:  # Amounts with more places are those that get rounded.
                yield from (
                    f"over {places} places" for places in range(3) if Fraction(number) * 10**places % 1
                )
        elif abs(number) > _EXACT_AS_FLOAT:
            yield "huge"
        else:
            yield f"{sign} odd" if int(number) % 2 else f"{sign} even"
            if abs(number) >= 10:
                yield f"{sign}, several digits"


def _length_kind(length: int) -> str:
    return _SHORT_LENGTHS[length] if length < len(_SHORT_LENGTHS) else "several items"


def _collection_kinds(items: list[Any]) -> Iterator[str]:
    yield _length_kind(len(items))
    if len(items) < 2 or not all(map(is_scalar, items)):
        return
    counts = Counter(map(repr, items))
    if len(counts) == 1:
        yield "all equal"
        return
    if len(counts) < len(items):
        yield "an item twice" if max(counts.values()) == 2 else "an item many times"
    if all(type(item) in (int, float) for item in items) or all(type(item) is str for item in items):
        if items == sorted(items):
            yield "ascending"
        else:
            yield "descending" if items == sorted(items, reverse=True) else "unordered"


def _relations(left: Any, right: Any) -> Iterator[str]:
    sizes = [len(each) if type(each) in (str, list, tuple, dict, set) else each for each in (left, right)]
    if all(type(size) in (int, float) for size in sizes):
        yield "same size" if sizes[0] == sizes[1] else "smaller" if sizes[0] < sizes[1] else "larger"
