"""Makes a failing input small, whichever source it came from."""

import contextlib
import datetime
import enum
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from specc.contracts.values.plans import Case, Parts, is_scalar, map_case, parts_of, walk_plan
from specc.contracts.values.records import record_of

Change = Callable[[], Any]
"""Builds one simpler value when it is called, and may raise. Most changes are skipped, and never built."""

_SIMPLEST_LETTERS = "abA01 "
_SIMPLEST_MOMENT = {"year": 2024, "month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0, "microsecond": 0}
"""The year is a leap year, so that every day of the year exists in it."""


def shrink(
    case: Case, fails: Callable[[Case], bool], optional: Sequence[str], tries: int, key: Callable[[Case], str]
) -> Case:
    """Return the smallest input that still `fails`, within `tries`. No `key` is tried twice, so it ends."""
    start = 0
    seen = {key(case)}
    while True:
        for index, change in itertools.islice(enumerate(_simpler_cases(case, optional)), start, None):
            if tries <= 0:
                return case
            try:
                smaller = change()
            except Exception:
                continue
            tries -= 1
            if (text := key(smaller)) in seen:
                continue
            seen.add(text)
            if fails(smaller):
                case, start = smaller, index  # The changes before this one have just been tried.
                break
        else:
            if start == 0:
                return case
            start = 0


def _simpler_cases(case: Case, optional: Sequence[str]) -> Iterator[Change]:
    for key in optional:
        if key in case:
            yield partial(dict, [(each, value) for each, value in case.items() if each != key])
    arguments = Parts(list(case.values()), lambda values: dict(zip(case, values, strict=True)))
    yield from _simpler_items(arguments)
    yield from _related_changes(case)


def _related_changes(case: Case) -> Iterator[Change]:
    """Change several pieces at once, so as to keep equal lengths, equal values, or a gap between numbers."""

    def without_item(index: int, size: int) -> Case:
        def cut(value: Any) -> Any:
            if type(value) not in (str, list, tuple):
                return value
            rest = value[:index] + value[index + 1 :] if len(value) == size else value
            return rest if type(value) is str else type(value)(map(cut, rest))

        return {key: cut(value) for key, value in case.items()}

    def replace_value(old: Any, change: Change) -> Case:
        new = change()
        return map_case(case, type(old), lambda value: new if value == old else value)

    def subtract(amount: int) -> Case:
        return map_case(case, int, lambda number: number - amount if number > amount else number)

    def replace_letter(old: str, new: str) -> Case:
        return map_case(case, str, lambda text: text.replace(old, new))

    pieces = [piece for value in case.values() for piece in walk_plan(value)]
    scalars = [(type(piece), piece) for piece in pieces if is_scalar(piece)]
    for size in sorted(_repeated([len(piece) for piece in pieces if type(piece) in (str, list, tuple)])):
        yield from (partial(without_item, index, size) for index in range(size))
    for _, old in _repeated(scalars):
        yield from (partial(replace_value, old, change) for change in _simpler(old))
    numbers = sorted(value for kind, value in scalars if kind is int and value > 1)
    for number in numbers[:-1][:4]:  # Take one of the lowest numbers to 1 or to its half, with all above it.
        yield from (partial(subtract, number - rest) for rest in (1, number // 2))
    for old in sorted(_repeated("".join(value for kind, value in scalars if kind is str))):
        yield from (partial(replace_letter, old, new) for new in _simpler_letters(old))


def _repeated(values: Sequence[Any]) -> list[Any]:
    return [value for value, count in Counter(values).items() if count > 1]


def _simpler(value: Any) -> Iterator[Change]:
    parts = parts_of(value)
    if parts is None:
        yield from map(_constant, _simpler_scalars(value))
        return
    for item in parts.items:  # A tree may be replaced by one of its subtrees.
        yield from (_constant(inner) for inner in walk_plan(item) if type(inner) is type(value))
    if parts.resizable:
        yield from (partial(parts.rebuild, shorter) for shorter in _shorter(parts.items))
    elif (record := record_of(type(value))) and (arguments := record.arguments(value)):
        for name in (name for name in arguments if name in record.omissible):
            yield partial(record.plan, {each: arguments[each] for each in arguments if each != name})
    yield from _simpler_items(parts)


def _simpler_items(parts: Parts) -> Iterator[Change]:
    def with_item(index: int, change: Change) -> Any:
        return parts.rebuild([*parts.items[:index], change(), *parts.items[index + 1 :]])

    for index, item in enumerate(parts.items):
        yield from (partial(with_item, index, change) for change in _simpler(item))


def _constant(value: Any) -> Change:
    return lambda: value


def _shorter(items: Any) -> Iterator[Any]:
    """Delete everything, then each half, each quarter and so on, and at last each pair and each item."""
    size = len(items)
    while size:
        starts = range(0, len(items), size) if size > 2 else range(len(items) - size + 1)
        yield from (items[:start] + items[start + size :] for start in starts)
        size = 2 if size == 3 else size // 2


def _simpler_scalars(value: Any) -> Iterator[Any]:
    kind: Any = type(value)
    if value is True:
        yield False
    elif kind is int:
        yield from _simpler_integers(value)
    elif kind in (float, Decimal, Fraction) and value == value and abs(value) != float("inf"):
        whole = int(value)
        yield from map(kind, _simpler_integers(whole))
        roundings = [kind(whole)]
        with contextlib.suppress(ArithmeticError):  # A `Decimal` refuses a result with too many digits.
            roundings += [round(value, digits) for digits in (1, 2, 4)]
        yield from (each for each in roundings if len(str(each)) < len(str(value)))
        if value != whole:
            yield from (value - whole + each for each in _simpler_integers(whole))
    elif kind is bytes:
        yield from _shorter(value)
    elif kind is str:
        yield from _shorter(value)
        for index, letter in enumerate(value):
            yield from (value[:index] + new + value[index + 1 :] for new in _simpler_letters(letter))
    elif isinstance(value, enum.Enum) and value in list(kind):
        yield from itertools.takewhile(lambda member: member is not value, kind)
    elif kind is datetime.timedelta and value.microseconds:
        yield kind(value.days, value.seconds)
    elif kind is datetime.timedelta:
        yield from (kind(seconds=each) for each in _simpler_integers(int(value.total_seconds())))
    elif kind in (datetime.date, datetime.datetime):
        for field, simplest in _SIMPLEST_MOMENT.items():
            if getattr(value, field, simplest) != simplest:
                yield value.replace(**{field: simplest})


def _simpler_integers(value: int) -> Iterator[int]:
    """Try the smallest numbers first, then fewer digits, and then ever smaller steps towards zero."""
    size = abs(value)
    yield from range(min(4, size))
    if value < 0:
        yield size
    steps = [size - (size >> shift) for shift in range(1, size.bit_length())]
    nearer = dict.fromkeys([*range(1, 21), size // 10**6, size // 1000, size // 10, *steps, size - 2])
    if value < 0:
        yield from (-each for each in nearer if 0 < each < size)
    else:
        yield from (each for each in nearer if 3 < each < size)


def _simpler_letters(letter: str) -> str:
    return _SIMPLEST_LETTERS.partition(letter)[0]
