"""Ways to grow a valid input to any size.

Nothing here reads the preconditions. Each value grows in several ways, such as sorted, distinct or with
repeats, so that one of them is likely to stay valid.
"""

import datetime
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from specc.contracts.values.plans import Case, Parts, Recipe, Step, array_kind, parts_of
from specc.search.pieces import Piece, PiecePath, first_of_each_role, pieces_of, with_pieces

Filling = Callable[[int], Any]
"""Makes a value of the given size. It may raise."""

MOST_GROWING_PIECES = 6
MOST_DIGITS = 300  # In a row. A longer number fits no float, so nearly any parser of numbers fails on it.
LAST_CALLS = 6  # So many of the valid input's own calls follow the many, to look at the state.
_COUNTABLE_NUMBERS = (int, float, Decimal, Fraction)
_SEPARATORS = "\n,; /."


class Growth(NamedTuple):
    """One way to grow an input."""

    role: Any
    """What grows. Growths of one role cost about the same."""
    rank: int
    """Its position among the growths of its role."""
    build: Callable[[int], Case]


def growths_of(case: Case, pinned: Collection[str]) -> list[Growth]:
    """Each piece grows alone, and then the arguments grow together, as those of equal length must."""
    pieces = first_of_each_role(pieces_of(case, pinned))
    pieces.sort(key=lambda piece: (type(piece.value) is int, len(piece.path)))
    growing = [(piece, fillings) for piece in pieces if (fillings := _fillings(piece))][:MOST_GROWING_PIECES]
    groups: list[list[tuple[Piece, list[Filling]]]] = [[each] for each in growing]
    arguments = [each for each in growing if len(each[0].path) == 1]
    sized = [each for each in arguments if type(each[0].value) is not int]
    groups += [group for group in (sized, arguments) if len(group) > 1 and group not in groups]

    growths = {}
    for group in groups:
        role = tuple(piece.role for piece, _ in group)
        for rank in range(max(len(fillings) for _, fillings in group)):
            chosen = {piece.path: fillings[rank % len(fillings)] for piece, fillings in group}
            growths[role, rank] = Growth(role, rank, partial(_grown, case, chosen))
    return list(growths.values())


def _grown(case: Case, fillings: dict[PiecePath, Filling], size: int) -> Case:
    return with_pieces(case, {path: filling(size) for path, filling in fillings.items()})


def _fillings(piece: Piece) -> list[Filling]:
    value = piece.value
    if type(value) is int:
        return [int]  # It may be a count.
    if type(value) is str and value:
        return [partial(_with_few_digits, each) for each in _text_fillings(value)]
    if type(value) is bytes and value:
        return [partial(_cycled, value), partial(_cycled, value[:1]), partial(_cycled, bytes(range(256)))]
    if type(value) is Recipe:
        return _call_fillings(value)
    parts = parts_of(value)
    is_entry = type(value) is tuple and (len(piece.path) > 1 and piece.role[-1] is None)
    if parts and parts.items and parts.resizable and not is_entry:
        return [partial(_refilled, parts, each) for each in _item_fillings(value, parts.items)]
    return []


def _refilled(parts: Parts, filling: Filling, size: int) -> Any:
    return parts.rebuild(filling(size))


def _cycled(items: Any, size: int) -> Any:
    return (items * (size // len(items) + 1))[:size]


def _item_fillings(container: Any, items: list[Any]) -> list[Filling]:
    rising = partial(_counted, items[0], False)
    new_ids = partial(_counted, items[0], True)
    if isinstance(container, set | frozenset):
        return [rising]
    if isinstance(container, dict):  # Other arguments may name the keys that it has.
        return [lambda size: _with_new_keys(items, new_ids(size), size), rising]
    fillings: list[Filling] = [
        rising,
        partial(_cycled, items),
        lambda size: rising(size)[::-1],
        partial(_cycled, items[:1]),
        lambda size: rising(size - 1) + rising(1),  # A repeat that comes long after the first.
    ]
    if parts_of(items[0]) and not array_kind(container):
        fillings.insert(1, new_ids)
    return fillings


def _with_new_keys(entries: list[Any], more: list[Any], size: int) -> list[Any]:
    known = dict(entries)
    return [*entries, *(entry for entry in more if entry[0] not in known)][:size]


def _counted(item: Any, only_first: bool, size: int) -> list[Any]:
    """Distinct items in rising order. All scalars of a record rise, or `only_first`, which may be an id."""
    scalars = [each for each in pieces_of({"item": item}) if _is_countable(each.value)]
    if only_first:
        scalars = scalars[:1]
    if not scalars:
        raise ValueError("the item has nothing to count with")
    # The numbers of one item may be the ends of an interval, and intervals may have to be disjoint.
    numbers = [math.ceil(each.value) for each in scalars if type(each.value) in _COUNTABLE_NUMBERS]
    stride = max(numbers) - min(numbers) + 1 if numbers and type(item) in (tuple, list) else 1
    columns = [_rising_from(each.value, stride, size) for each in scalars]
    if parts_of(item) is None:
        return list(columns[0])
    paths = [each.path for each in scalars]
    rows = (dict(zip(paths, row, strict=True)) for row in zip(*columns, strict=True))
    return [with_pieces({"item": item}, row)["item"] for row in rows]


def _is_countable(value: Any) -> bool:
    return type(value) in (*_COUNTABLE_NUMBERS, str, bytes, datetime.date, datetime.datetime)


def _rising_from(value: Any, stride: int, size: int) -> Iterator[Any]:
    kind = type(value)
    if kind in _COUNTABLE_NUMBERS:
        start = math.ceil(value)
        return map(kind, range(start, start + size * stride, stride))
    if kind is bytes:
        return (value + b"%06d" % index for index in range(size))
    if kind is str:  # The number joins the first word, so that the text keeps its form.
        word, *rest = re.split(r"(\W)", value, maxsplit=1)
        return (f"{word}{index:06}{''.join(rest)}" for index in range(size))
    return (value + datetime.timedelta(days=index) for index in range(size))


def _text_fillings(text: str) -> list[Filling]:
    """So many characters, so many of one character, one long word, or so many words or lines."""
    fillings: list[Filling] = [partial(_cycled, text), partial(_cycled, text[:1])]
    if (word := re.search(r"\w", text)) and not text.isalnum():
        before, after = text[: word.start()], text[word.start() :]
        fillings.append(lambda size: before + word[0] * (size - len(text)) + after)
    if separator := next((each for each in _SEPARATORS if each in text), None):
        first, *_, last = text.split(separator)
        fillings.append(lambda size: separator.join([first, *[last or first] * (size - 1)]))
    return fillings


def _with_few_digits(filling: Filling, size: int) -> str:
    text: str = filling(size)
    if re.search(f"(?<![0-9])[0-9]{{{MOST_DIGITS + 1}}}", text):
        raise ValueError("the text holds too long a number")
    return text


def _call_fillings(recipe: Recipe) -> list[Filling]:
    """So many calls of one method, of each method in turn, or of the whole sequence."""
    start, *steps = recipe.steps
    if not steps:
        return []
    each_method = list({step.method: step for step in reversed(steps)}.values())[::-1]
    groups = [[step] for step in each_method] + [each_method] * (len(each_method) > 1)
    calls: list[Filling] = [partial(_many_calls, group) for group in groups]
    calls.append(partial(_cycled, steps))
    capacities = [key for key, value in start.arguments.items() if type(value) is int]

    def sequence(filling: Filling, with_room: bool, size: int) -> Recipe:
        first = Step(start.method, start.arguments | dict.fromkeys(capacities if with_room else (), size))
        many = [first, *filling(size), *steps[-LAST_CALLS:]]
        return Recipe(recipe.cls, tuple(Step(step.method, step.arguments) for step in many))

    rooms = (True, False) if capacities else (False,)
    return [partial(sequence, filling, room) for filling, room in itertools.product(calls, rooms)]


def _many_calls(steps: Sequence[Step], size: int) -> list[Step]:
    calls: list[Step] = []
    for step in steps:
        can_count = any(_is_countable(piece.value) for piece in pieces_of(step.arguments))
        calls += _counted(step, False, size) if can_count else [step] * size
    return calls
