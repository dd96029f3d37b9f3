"""Chooses the inputs of a search that go into the generated tests.

The tests must catch mistakes in code that does not exist yet, so coverage of the present code is not enough.
Each input is described by its traits, and the inputs with the rarest traits are taken first.
"""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from specc.contracts.values.plans import Case, Step, is_scalar, parts_of
from specc.search.engine import Search
from specc.search.targets import ClassTarget

INPUTS_PER_KEPT = 10  # One input is kept for so many of the search's budget.
INPUTS_PER_KEPT_SEQUENCE = 100  # A sequence of calls takes a line for each call.
FEWEST_KEPT = 5
LONGEST_KEPT, LONGEST_KEPT_SEQUENCE = 250, 1000  # In characters, so that a person can read them.
TYPICAL_LENGTH = 100  # An input of so many characters needs twice the new traits of a very short one.
NEW_COVERAGE_WEIGHT = 5  # Reaching something new in the code or the spec counts as so many new traits.
RETURNING_WEIGHT = 3  # Inputs that must raise test little, so the others count for more.

Trait = tuple[Any, ...]
_NUMBERS = (int, float, Decimal, Fraction)


def corpus_of(search: Search, budget: int) -> list[str]:
    """A varied choice of the valid inputs, as they are stored, the shortest first."""
    is_class = isinstance(search.target, ClassTarget)
    count = max(FEWEST_KEPT, budget // (INPUTS_PER_KEPT_SEQUENCE if is_class else INPUTS_PER_KEPT))
    cases = {search.stored(case): case for case in search.valid}
    longest = LONGEST_KEPT_SEQUENCE if is_class else LONGEST_KEPT
    texts = [text for text in cases if len(text) <= longest] or sorted(cases, key=len)[:FEWEST_KEPT]
    novel, returned = set(map(id, search.corpus)), set(map(id, search.returned))
    traits, weights = [], []
    for text in texts:
        own = list(dict.fromkeys(traits_of(cases[text])))
        if id(cases[text]) in novel:
            own += [(text, index) for index in range(NEW_COVERAGE_WEIGHT)]
        has_returned = id(cases[text]) in returned
        traits.append([(has_returned, trait) for trait in own])
        weights.append((RETURNING_WEIGHT if has_returned else 1) / (1 + len(text) / TYPICAL_LENGTH))
    return sorted((texts[index] for index in most_varied(traits, weights, count)), key=len)


def most_varied(traits: Sequence[Sequence[Trait]], weights: Sequence[float], count: int) -> list[int]:
    """The indexes of up to `count` inputs. A trait is worth less each time that an input with it is taken."""
    taken: Counter[Trait] = Counter()

    def worth(index: int) -> float:
        return weights[index] * sum(1 / (1 + taken[trait]) ** 2 for trait in traits[index])

    heap = sorted((-worth(index), index) for index in range(len(traits)))
    chosen: list[int] = []
    while heap and len(chosen) < count:
        _, index = heapq.heappop(heap)
        entry = (-worth(index), index)
        if heap and entry > heap[0]:  # Worth only falls, so the other entries need no update yet.
            heapq.heappush(heap, entry)
        else:
            chosen.append(index)
            taken.update(traits[index])
    return chosen


def traits_of(case: Case) -> Iterator[Trait]:
    """The shape of each argument, and how each pair of arguments is related."""
    for name, value in case.items():
        yield from _traits(value, name)
    for (name, value), (other_name, other) in itertools.combinations(case.items(), 2):
        yield name, other_name, _kind(value), _kind(other)
        yield name, other_name, _order(_magnitude(value), _magnitude(other)), _order(value, other)


def _traits(value: Any, path: str) -> Iterator[Trait]:
    yield path, _kind(value)
    if type(value) is Step:
        yield from ((value.method, trait) for trait in traits_of(value.arguments))
    elif type(value) is int:
        yield path, "last digit", value % 10, value < 0
        yield path, "bits", _rounded(value.bit_length()), value < 0
    elif type(value) is str:
        yield from _sequence_traits(value, [_character_kind(each) for each in value], path)
        yield from ((path, "has", each) for each in value if each.isascii())
        yield path, "words", _rounded(len(value.split()))
    elif parts := parts_of(value):
        yield from _sequence_traits(parts.items, [_kind(item) for item in parts.items], path)
        for index, item in enumerate(parts.items):
            yield from _traits(item, f"{path}[]" if parts.resizable else f"{path}.{index}")


def _sequence_traits(items: Sequence[Any], kinds: list[Any], path: str) -> Iterator[Trait]:
    """What is at its ends, what stands next to what, and what is repeated."""
    yield path, "length", _rounded(len(items)), len(items) % 2
    if not items:
        return
    yield path, "first", kinds[0], len(items) == 1
    yield path, "last", kinds[-1]
    yield path, "kinds", frozenset(kinds) if len(set(kinds)) <= 2 else "many"
    yield from ((path, "neighbours", *pair) for pair in itertools.pairwise(kinds))
    orders = [_order(*pair) for pair in itertools.pairwise(items)]
    yield path, "order", frozenset(orders), _order(items[0], items[-1])
    if len(orders) <= 3:
        yield path, "exact order", *orders
    scalars = [item for item in items if is_scalar(item) and item == item]
    yield path, "repeats", _rounded(len(scalars) - len(set(scalars))), _rounded(len(set(scalars)))
    for kind, run in itertools.groupby(kinds):
        yield path, "run", kind, _rounded(len(list(run)))


def _kind(value: Any) -> Trait:
    """A coarse description, such as "a negative int of two digits"."""
    name = type(value).__name__
    if type(value) in _NUMBERS and value == value and abs(value) != math.inf:
        if abs(value) <= 2 and value == int(value):
            return name, int(value)
        whole = int(abs(value))
        digits = len(str(whole)) if 0 < whole < 1000 else min(whole, 4)
        return name, value < 0, digits, value == int(value), value * 2 == int(value * 2)
    if type(value) is Step:
        return name, value.method
    if isinstance(value, str | bytes | list | tuple | dict | set | frozenset):
        return name, min(len(value), 3)
    return name, repr(value) if value is None or type(value) in (bool, float) else getattr(
        value, "_name_", ""
    )


def _character_kind(character: str) -> str:
    if not character.isascii():
        return "other letter" if character.isalpha() else "other"
    if character.isalpha():
        return "upper" if character.isupper() else "lower"
    if character.isdigit():
        return "digit"
    return character if character.isspace() else "punctuation"


def _magnitude(value: Any) -> Any:
    """The length of a container, so that it can be compared with a number."""
    return len(value) if isinstance(value, str | bytes | list | tuple | dict | set) else value


def _order(left: Any, right: Any) -> str:
    if type(left) is not type(right) or type(left) not in (*_NUMBERS, str) or left != left or right != right:
        return ""
    if left == right:
        return "="
    near = " by one" if type(left) is int and abs(left - right) == 1 else ""
    return f"<{near}" if left < right else f">{near}"


def _rounded(count: int) -> int:
    """Small counts differ from each other, and large ones only by their number of bits."""
    return count if count < 4 else count.bit_length() + 1
