"""Makes a failing input small, whichever source it came from."""

import datetime
import enum
import itertools
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from specc.contracts.values.plans import Case, is_scalar, map_plan, parts_of, walk_plan


def shrink(case: Case, fails: Callable[[Case], bool], optional: Sequence[str], tries: int) -> Case:
    """The smallest input that still `fails`, within so many `tries`."""
    position = idle = 0
    while tries > 0 and idle < 2:
        # After a success, go on from about the same place: the changes before it have just failed.
        start, position, idle = position, 0, idle + 1
        for index, make in itertools.islice(enumerate(_simpler_cases(case, optional)), start, None):
            try:
                smaller = make()
            except Exception:
                continue
            tries -= 1
            if fails(smaller):
                case, position, idle = smaller, index, 0
                break
            if tries <= 0:
                break
        idle += idle == 1 and not start
    return case


Maker = Callable[[], Any]


def _simpler_cases(case: Case, optional: Sequence[str]) -> Iterator[Maker]:
    for key in (key for key in optional if key in case):
        yield lambda key=key: {each: value for each, value in case.items() if each != key}  # type: ignore[misc]
    for key, value in case.items():
        for make in _simpler(value):
            yield lambda key=key, make=make: {**case, key: make()}  # type: ignore[misc]
    yield from _together(case)


def _together(case: Case) -> Iterator[Maker]:
    """Changes that keep a relation: the same length, equal values, or the gap between two numbers."""
    whole = list(case.values())

    def rebuilt(values: list[Any]) -> Case:
        return dict(zip(case, values, strict=True))

    def without(index: int, size: int) -> Case:
        def cut(value: Any) -> Any:
            if type(value) not in (str, list, tuple):
                return value
            rest = value[:index] + value[index + 1 :] if len(value) == size else value
            return rest if type(value) is str else type(value)(map(cut, rest))

        return rebuilt([cut(value) for value in whole])

    def replaced(old: Any, make: Maker) -> Case:
        new = make()
        return rebuilt(
            map_plan(whole, lambda value: new if type(value) is type(old) and value == old else value)
        )

    def lowered(amount: int) -> Case:
        return rebuilt(
            map_plan(
                whole, lambda value: value - amount if type(value) is int and value > amount > 0 else value
            )
        )

    def respelt(old: str, new: str) -> Case:
        return rebuilt(
            map_plan(whole, lambda value: value.replace(old, new) if type(value) is str else value)
        )

    pieces = [piece for value in whole for piece in walk_plan(value)]
    sizes = [len(piece) for piece in pieces if type(piece) in (str, list, tuple)]
    for size in sorted({size for size in sizes if sizes.count(size) > 1}):
        yield from (lambda index=index, size=size: without(index, size) for index in range(size))
    scalars = [(type(piece), piece) for piece in pieces if is_scalar(piece)]
    for _, old in (each for each in dict.fromkeys(scalars) if scalars.count(each) > 1):
        yield from (lambda old=old, make=make: replaced(old, make) for make in _simpler(old))
    numbers = sorted(value for kind, value in scalars if kind is int and value > 1)
    for floor in numbers[: len(numbers) - 1][:4]:
        yield from (lambda less=floor - each: lowered(less) for each in (1, floor // 2))
    letters = "".join(value for kind, value in scalars if kind is str)
    for old in sorted({letter for letter in letters if letters.count(letter) > 1}):
        yield from (lambda old=old, new=new: respelt(old, new) for new in _simpler_letters(old))


def _simpler(value: Any) -> Iterator[Maker]:
    parts = parts_of(value)
    if parts is None:
        yield from (lambda each=each: each for each in _simpler_scalars(value))
        return
    items = parts.items
    for inner in (each for item in items for each in walk_plan(item) if type(each) is type(value)):
        yield lambda inner=inner: inner  # type: ignore[misc]
    for shorter in _shorter(items) if parts.resizable else ():
        yield lambda shorter=shorter: parts.rebuild(shorter)  # type: ignore[misc]
    for index, item in enumerate(items):
        for make in _simpler(item):
            yield lambda index=index, make=make: parts.rebuild([*items[:index], make(), *items[index + 1 :]])  # type: ignore[misc]


def _shorter(items: Any) -> Iterator[Any]:
    size = len(items)
    while size:
        starts = range(0, len(items), size) if size > 2 else range(len(items) - size + 1)
        yield from (items[:start] + items[start + size :] for start in starts)
        size = 2 if size == 3 else size // 2


def _simpler_scalars(value: Any) -> Iterator[Any]:
    kind: Any = type(value)
    if kind is bool:
        yield from [False] * value
    elif kind is int:
        yield from _simpler_integers(value)
    elif kind in (float, Decimal, Fraction) and value == value and abs(value) != float("inf"):
        whole = int(value)
        yield from (kind(each) for each in _simpler_integers(whole))
        roundings = (kind(whole), round(value, 1), round(value, 2), round(value, 4))
        yield from (each for each in roundings if len(str(each)) < len(str(value)))
        yield from (value - whole + each for each in _simpler_integers(whole) if value != whole)
    elif kind in (str, bytes):
        yield from _shorter(value)
        for index, letter in enumerate(value if kind is str else ""):
            yield from (value[:index] + new + value[index + 1 :] for new in _simpler_letters(letter))
    elif isinstance(value, enum.Enum):
        yield from (
            itertools.takewhile(lambda member: member is not value, kind) if value in list(kind) else ()
        )
    elif kind is datetime.timedelta and not value.microseconds:
        yield from (kind(seconds=each) for each in _simpler_integers(int(value.total_seconds())))
    elif kind in (datetime.date, datetime.datetime, datetime.timedelta):
        plainest = {"year": 2024, "month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0, "microsecond": 0}
        if kind is datetime.timedelta:
            yield kind(value.days, value.seconds)
        else:
            yield from (
                value.replace(**{key: each})
                for key, each in plainest.items()
                if getattr(value, key, each) != each
            )


def _simpler_integers(value: int) -> Iterator[int]:
    size, sign = abs(value), -1 if value < 0 else 1
    yield from (each for each in (0, 1, 2, 3) if each < size)
    yield from [size] * (value < 0)
    steps = itertools.takewhile(bool, (size >> shift for shift in itertools.count(1)))
    nearer = (
        *range(1, 21),
        size // 10**6,
        size // 1000,
        size // 10,
        *(size - step for step in steps),
        size - 2,
    )
    yield from (sign * each for each in dict.fromkeys(nearer) if 0 < each < size and (each > 3 or sign < 0))


def _simpler_letters(letter: str) -> str:
    order = "abA01 "
    return order[: order.index(letter)] if letter in order else order
