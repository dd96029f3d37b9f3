"""Small random changes to numbers, text, dates and the order of items.

Each method picks evenly from a table of changes, so a change that is listed twice is twice as likely.
"""

import calendar
import datetime
import enum
import itertools
import re
import string
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any

from specc.contracts.values.long_values import LONGEST_IN_FULL
from specc.contracts.values.plans import Case, is_scalar, walk_plan
from specc.search.boundaries import EDGES
from specc.search.literals import Constants
from specc.search.scalar_ranges import ODD_CHARACTERS

_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits, " \t\n", string.punctuation)
_ZONE_HOURS = (0, 1, -5, 5.5, 14, -12)
_NUDGES = (0, 0, 1, -1)  # A limit itself matters as much as its two neighbours together.
DISTANT_CHANCE = 0.4  # Near and small numbers are more likely to be valid.
MOST_NEW_DIGITS = 20  # That is just past 64 bits.
NEW_ZONE_CHANCE = 0.3  # Other changes keep the zone, since times of one input usually share it.
SHIFT_CHANCE = 0.6  # A date moves a little this often, and otherwise jumps to the start or end of a month.
ODD_CHARACTER_CHANCE = 0.04  # Many preconditions rule such characters out, so more would waste mutations.
MOST_NEARBY = 300  # Reading all of a long input for each of its items would take quadratic time.
MOST_WALKED = 1000  # A mutation reuses values from only so many pieces of a huge argument.


def scalars_in(case: Case) -> list[Any]:
    pieces = (each for plan in case.values() for each in itertools.islice(walk_plan(plan), MOST_WALKED))
    return [each for each in pieces if is_scalar(each)]


class ScalarMutator:
    """A change may reuse the values of the input that was last given to `start`."""

    def __init__(self, random: Random, constants: Constants) -> None:
        self.random = random
        self.constants = constants
        self._case: Case = {}
        self._nearby: list[Any] | None = None
        self._characters: Sequence[str] = sorted({char for text in constants[str] for char in text}) or ["a"]

    def start(self, case: Case) -> None:
        """Begin to mutate another input."""
        self._case, self._nearby = case, None

    def nearby(self) -> list[Any]:
        """The scalars of that input, and the lengths of its arguments. Most mutations do not need them."""
        if self._nearby is None:
            sized = (value for value in self._case.values() if type(value) in (str, list, tuple, dict, set))
            self._nearby = [*scalars_in(self._case), *map(len, sized)]
        return self._nearby

    def scalar(self, value: Any) -> Any:
        """Another value of the same type, or `value` if there is no way to change it."""
        kind: Any = type(value)
        if isinstance(value, enum.Enum):
            return self.random.choice(list(kind))
        if kind in (float, Decimal, Fraction):
            return self._fractional(value)
        if kind is bytes:
            return self.text(value.decode("latin-1")).encode("latin-1", "replace")
        if kind in (datetime.date, datetime.datetime, datetime.timedelta):
            return self._moment(value)
        if kind is int:
            return self.integer(value)
        if kind is str:
            return self.text(value)
        return not value if kind is bool else value

    def known(self, kind: type) -> Any:
        """Pick a value from this input, from the literals, or from the boundary values of the type."""
        nearby = [value for value in self.nearby()[-MOST_NEARBY:] if type(value) is kind]
        pools = [pool for pool in (nearby, self.constants[kind], EDGES[kind]) if pool]
        return self.random.choice(self.random.choice(pools))

    def sequence(self, items: list[Any], new: Callable[[], Any]) -> list[Any]:
        """Change the order or the length of `items`. `new` makes an item."""
        random, size = self.random, len(items)
        if not items:
            return [new() for _ in range(random.choice((1, 1, 2, 3)))]
        at, start = random.randrange(size), random.randint(0, size)
        end = random.randint(start, size)
        changes: tuple[Callable[[], list[Any]], ...] = (
            lambda: items[:at] + items[at + 1 :],
            lambda: items[:start] + items[end:],
            lambda: items[start:end],
            lambda: items[: random.choice((1, 2, 3))],
            lambda: items[:start] + [new()] + items[start:],
            lambda: items[:start] + [new()] + items[start:],
            lambda: random.choice(([new(), *items], [*items, new()])),
            lambda: items[:at] + [new()] + items[at + 1 :],
            lambda: items[:at] + [random.choice(items)] + items[at + 1 :],
            lambda: items[:start] + [items[at]] + items[start:],
            lambda: items[:at] + [items[at]] * random.randint(1, 4) + items[at:],
            lambda: items[:end] + items[start:],
            lambda: items[:start] + items[start:end][::-1] + items[end:],
            lambda: items[at:] + items[:at],
            lambda: random.sample(items, size),
            lambda: sorted(items, reverse=random.random() < 0.3),
            lambda: items[::-1],
            lambda: items + items[::-1][random.randint(0, 1) :],
            lambda: [items[at]] * random.choice((2, 3, size)),
            lambda: random.choices(items, k=random.randint(1, size + 3)),
            lambda: [new() for _ in range(random.choice((1, 2, 3, 4, min(size, LONGEST_IN_FULL))))],
            lambda: items + [new() for _ in range(random.choice((2, 5, 10, 30)))],
            lambda: (items * 100)[: min(100, abs(self.known(int)) + random.randint(0, 1))],
        )
        return random.choice(changes)()

    def integer(self, value: int) -> int:
        """Pick a number near `value`, a small or a known number, or a distant one."""
        random = self.random
        if random.random() < DISTANT_CHANCE:
            return self.distant_integer(value)
        nudge = random.choice(_NUDGES)
        changes: tuple[Callable[[], int], ...] = (
            lambda: value + random.choice((1, -1)),
            lambda: value + random.randint(-5, 5),
            lambda: -value,
            lambda: random.randint(-3, 3),
            lambda: random.randint(-12, 12),
            lambda: random.randint(0, 30),
            lambda: self.known(int) + nudge,
            lambda: self.known(int) + nudge,
            lambda: value // random.choice((2, 3, 10)),
        )
        return random.choice(changes)()

    def distant_integer(self, value: int) -> int:
        """Pick a large number, one computed from `value`, or one near a power. These seldom repeat."""
        random = self.random
        nudge = random.choice(_NUDGES)
        changes: tuple[Callable[[], int], ...] = (
            lambda: random.randint(0, 10 ** random.choice((2, 2, 3, 4, 6))) * random.choice((1, 1, 1, -1)),
            lambda: value * random.choice((2, 3, 10, self.known(int))),
            lambda: value + random.choice((1, -1)) * self.known(int),
            lambda: random.choice((value, random.randint(-12, 40))) ** random.randint(2, 5) + nudge,
            lambda: random.choice((2, 2, 10)) ** random.randint(1, random.choice((9, 22))) + nudge,
            lambda: int(self._other_digits(str(abs(value)))),
        )
        return random.choice(changes)()

    def _other_digits(self, digits: str) -> str:
        changed = self.sequence(list(digits), lambda: self.random.choice(string.digits))
        return "".join(changed)[:MOST_NEW_DIGITS] or "0"

    def text(self, value: str) -> str:
        """Change some characters, some words, the case, or a number in the text."""
        random = self.random
        start = random.randint(0, len(value))
        end = random.randint(start, min(len(value), start + random.choice((1, len(value)))))
        case = random.choice((str.upper, str.lower, str.swapcase, str.title))
        changes: tuple[Callable[[], str], ...] = (
            *[lambda: self._respelled(value, value)] * 5,
            lambda: self._reworded(value),
            lambda: self._reworded(value),
            lambda: self._renumbered(value),
            lambda: value[:start] + case(value[start:end]) + value[end:],
            lambda: value[:start] + self._character(value[start : start + 1]) + value[start + 1 :],
            lambda: value[:start] + self.known(str) + value[random.choice((start, end)) :],
            lambda: random.choice(
                (value + self._character(value), self._character(value) + value, case(value))
            ),
            lambda: value.replace(random.choice(value or " "), self._character(value) * random.randint(0, 2)),
            lambda: self.known(str),
            lambda: "".join(random.sample((value, random.choice(self.constants[str] or [" "])), 2)),
        )
        return random.choice(changes)()

    def _respelled(self, text: str, context: str) -> str:
        return "".join(self.sequence(list(text), lambda: self._character(context)))

    def _character(self, text: str) -> str:
        random = self.random
        own = random.choice(text or "a")
        alike = next((each for each in _CLASSES if own in each), own)
        pools: tuple[Sequence[str], ...] = (
            text or "ab",
            text or "ab",
            alike,
            self._characters,
            self._characters,
            " ",
            random.choice(_CLASSES),
        )
        is_odd = random.random() < ODD_CHARACTER_CHANCE
        return random.choice(ODD_CHARACTERS if is_odd else random.choice(pools))

    def _reworded(self, text: str) -> str:
        random = self.random
        gap: str = random.choice(re.findall(r"\W+", text) or [" "])
        words = text.split(gap)

        def word() -> str:
            changed = self._respelled(random.choice(words), text)
            return random.choice((changed, changed, self.known(str)))

        return gap.join(self.sequence(words, word))

    def _renumbered(self, text: str) -> str:
        numbers = list(re.finditer(r"[0-9]{1,18}", text))
        if not numbers:
            return self._respelled(text, text)
        found = self.random.choice(numbers)
        digits = str(self.integer(int(found[0]))).zfill(self.random.choice((0, len(found[0]))))
        return text[: found.start()] + digits + text[found.end() :]

    def _fractional(self, value: Any) -> Any:
        random, kind = self.random, type(value)
        unit = kind(1) / random.choice((1, 2, 2, 4, 10, 100, 1000))
        changes: tuple[Callable[[], Any], ...] = (
            lambda: value + random.choice((unit, -unit)),
            lambda: -value,
            lambda: kind(round(value)) + random.choice((0, unit, -unit)),
            lambda: kind(self.integer(round(value))) * random.choice((1, unit)),
            lambda: random.randint(-20, 20) * unit,
            lambda: value * random.choice((2, 10, 1000, unit)),
            lambda: self.known(kind),
            lambda: (
                self.known(kind) + random.choice((1, -1)) * random.choice((self.known(kind), unit / 10**5))
            ),
        )
        changed = random.choice(changes)()
        if kind is Decimal and changed % Decimal("1e-6"):
            return round(changed, 6)
        return round(changed, 9) if kind is float else changed

    def _moment(self, value: Any) -> Any:
        random = self.random
        seconds = random.choice((1, 60, 3600, 86400, 86400, 7 * 86400, 30 * 86400, 365 * 86400))
        if getattr(value, "tzinfo", None) and random.random() < NEW_ZONE_CHANCE:
            return value.replace(
                tzinfo=datetime.timezone(datetime.timedelta(hours=random.choice(_ZONE_HOURS)))
            )
        if type(value) is datetime.timedelta or random.random() < SHIFT_CHANCE:
            return value + datetime.timedelta(seconds=seconds * random.randint(-3, 3))
        year = random.choice((value.year, value.year, 1900, 2000, 2023, 2024, 2100))
        month = random.choice((value.month, 1, 2, 12, random.randint(1, 12)))
        last = calendar.monthrange(year, month)[1]
        return value.replace(year, month, random.choice((1, last, last, min(last, value.day))))
