"""Makes wrong values from right ones. The caller checks that they still have the declared type."""

import copy
import datetime
import enum
import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any

from specc.contracts.values.compare import is_bool, same
from specc.contracts.values.copying import DRAIN_CAP, ReplayIterator
from specc.contracts.values.plans import Parts, array_kind, parts_of, walk_plan
from specc.contracts.values.records import stored_attributes
from specc.jobs.child.compare.equality import is_own
from specc.search.literals import Constants
from specc.search.mutate.mutator import Mutator

NEAR_CHANCE = 0.6  # Far values are the easiest to refuse, so they say the least.
ARGUMENT_CHANCE = 0.1  # Handing back an argument, or leaving it as it was, is the laziest wrong code.
REAL_CHANCE = 0.15  # The right value for another input meets every condition that ignores the input.
NONE_CHANCE = 0.1  # It only has the declared type where that is optional.
ITEM_CHANCE = 0.5  # A near miss of a container alters one item this often, and otherwise the arrangement.
ENDLESS_ITEMS = 5  # A condition can only read the start of an endless iterator, so only that is altered.
FLOAT_TOLERANCE = (1e-3, 1e-3)  # Floats this close may differ by rounding, which a spec is right to allow.

_INSTEAD_OF_NONE: tuple[Any, ...] = (0, 1, -1, 0.0, "", "a", False, True, [], (), {}, set(), b"")


class Alterer:
    """Alters one output of a function or a method: its result, an argument that it changes, or `self`."""

    def __init__(self, random: Random, constants: Constants, real_values: Sequence[Any]) -> None:
        """`real_values` are what the code gave for other inputs. They, and their pieces, are far misses."""
        self._random = random
        self._real_values = real_values
        self._mutator = Mutator(random, constants, ())
        for value in real_values:
            self._mutator.add_donor({"value": value})

    def altered(self, value: Any, arguments: Sequence[Any]) -> Any:
        """One near or far miss. It may raise, as when a container refuses its new items."""
        random = self._random
        if random.random() < ARGUMENT_CHANCE and arguments:
            return random.choice(arguments)
        if random.random() < REAL_CHANCE:
            return random.choice(self._real_values)
        if random.random() < NONE_CHANCE and value is not None:
            return None
        if random.random() < NEAR_CHANCE:
            return _near_miss(value, random)
        return self._mutator.mutate({"value": value}, pinned=())["value"]


def is_different(value: Any, other: Any) -> bool:
    """Whether a condition could be expected to tell the two apart."""
    if same(value, other):
        return False
    items = value.seen if isinstance(value, ReplayIterator) else value
    has_floats = any(isinstance(each, float | complex) for each in walk_plan(items))
    return not (has_floats and same(value, other, tolerance=FLOAT_TOLERANCE))


def near_misses(value: Any) -> Iterator[Any]:
    """Every near miss of a value. Some keep its length, its sum or its items, which mutation seldom does."""
    if not (parts := parts_of(value)):
        yield from _scalar_misses(value)
        return
    items = parts.items
    one_altered = (
        [*items[:index], each, *items[index + 1 :]]
        for index, item in enumerate(items)
        for each in near_misses(item)
    )
    for altered in itertools.chain(_arrangements(parts), one_altered):
        with suppress(Exception):  # the container refuses them
            yield parts.rebuild(altered)


def _near_miss(value: Any, random: Random) -> Any:
    """One near miss, at any depth. It also reaches inside iterators and the spec's own classes."""
    if value is None:
        return random.choice(_INSTEAD_OF_NONE)
    if not (parts := _live_parts(value)):
        return random.choice(_scalar_misses(value))
    items = parts.items
    if items and (random.random() < ITEM_CHANCE or not parts.resizable):
        index = random.randrange(len(items))
        return parts.rebuild([*items[:index], _near_miss(items[index], random), *items[index + 1 :]])
    if not items:
        return parts.rebuild([random.choice(_INSTEAD_OF_NONE)])
    return parts.rebuild(random.choice(_arrangements(parts)))


def _scalar_misses(value: Any) -> list[Any]:
    if is_bool(value):
        return [not value]
    if isinstance(value, enum.Enum):
        return list(type(value))
    if isinstance(value, Decimal) and value.is_finite():
        last_place = Decimal(1).scaleb(int(value.as_tuple().exponent))
        return [value + last_place, value - last_place, value + 1, -value, 2 * value, 0 * value]
    if isinstance(value, int | float | complex | Fraction) or _is_numpy_number(value):
        return [value + 1, value - 1, -value, 2 * value, 0 * value]
    if isinstance(value, str | bytes | bytearray):
        space: Any = " " if isinstance(value, str) else b" "
        text: Any = value
        return [text[::-1], text[1:], text[:-1], text.swapcase(), text + space, 2 * text, text[:0]]
    if isinstance(value, datetime.date | datetime.timedelta):
        return [value + datetime.timedelta(seconds=each) for each in (86400, -86400, 3600, 1)]
    if isinstance(value, datetime.time):
        return [value.replace(hour=(value.hour + 1) % 24), value.replace(minute=(value.minute + 1) % 60)]
    if isinstance(value, range):
        return [value[1:], value[:-1], value[::-1], range(value.start, value.stop + value.step, value.step)]
    return []


def _is_numpy_number(value: Any) -> bool:
    return type(value).__module__ == "numpy" and not array_kind(value) and value.dtype.kind in "iuf"


def _arrangements(parts: Parts) -> list[list[Any]]:
    """The same items, or nearly, in another order or number."""
    items = parts.items
    found = [items[::-1], items[1:] + items[:1]]
    if len(items) > 1 and type(items[0]) in (int, float) and type(items[-1]) in (int, float):
        found += ([items[0] + step, *items[1:-1], items[-1] - step] for step in (1, -1))
    if parts.resizable:
        found += (items[1:], items[:-1], items + items[-1:], items[:1] * len(items), [])
    return found


def _live_parts(value: Any) -> Parts | None:
    if isinstance(value, ReplayIterator):
        return _iterator_parts(value)
    if parts := parts_of(value):
        return parts
    if not is_own(type(value)) or isinstance(value, enum.Enum):
        return None
    fields = stored_attributes(value)

    def rebuild(items: list[Any]) -> Any:
        instance = copy.copy(value)
        for name, item in zip(fields, items, strict=True):
            object.__setattr__(instance, name, item)
        return instance

    return Parts(list(fields.values()), rebuild, resizable=False)


def _iterator_parts(value: ReplayIterator) -> Parts:
    count = ENDLESS_ITEMS if len(value.seen) >= DRAIN_CAP else len(value.seen)

    def rebuild(items: list[Any]) -> Any:
        rest = ReplayIterator(value.source, value.seen, count)
        return type(value)(itertools.chain(items, rest)).drain()

    return Parts(value.seen[:count], rebuild)
