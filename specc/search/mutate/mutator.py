"""Makes a new input by changing a valid one, and by splicing in pieces of others."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from random import Random
from typing import Any

from specc.contracts.values.long_values import LONGEST_IN_FULL
from specc.contracts.values.plans import (
    Case,
    Recipe,
    Step,
    array_kind,
    is_scalar,
    map_case,
    parts_of,
    walk_plan,
)
from specc.contracts.values.records import record_of
from specc.search.literals import Constants
from specc.search.mutate.scalars import ScalarMutator, scalars_in

Place = tuple[Any, ...]
"""A parameter's name, followed by the path to a piece of its value."""

# No weight here is finely tuned. Small changes are the commonest, since they tend to keep an input valid.
CHANGES_PER_MUTATION = (1, 1, 1, 2, 2, 3, 5)
OMIT_CHANCE = 0.1  # Leaving out an optional argument can only give one new value, its default.
RELATE_CHANCE = 0.2  # Two arguments that change separately are hardly ever equal or related.
NEST_CHANCE = 0.3  # A whole argument in place of a `None` makes a tree deeper than any that was drawn.
SPLICE_CHANCE = 0.08  # A donor has been tried before, so it only adds a new combination.
INTERPOLATE_CHANCE = 0.06  # A number between two valid ones is likely to be valid, even in a narrow range.
REARRANGE_CHANCE = 0.6  # A container changes its order or length this often, and otherwise an item.
TUPLE_REARRANGE_CHANCE = 0.2  # Most tuples have a fixed length.
EVERY_ITEM_CHANCE = 0.08  # The same change to every item keeps the rows of a matrix equally long.
SIBLING_CHANCE = 0.7  # A new item is usually made from another in its container, so that they are alike.
UNCHANGED_CALL_CHANCE = 0.3  # Other added calls reuse an argument, since state depends on repeated keys.
EVERYWHERE_CHANCE, OCCURRENCE_CHANCE = 0.5, 0.7  # Equal values may need to stay equal, or to come apart.
RESIZE_CHANCE = 0.7  # An operand that equals the length of an argument usually is that length.
LONGEST_RESIZE = 1000  # A comparison with a larger number is not taken to be about a length.
RETRIES_OF_INTEGERS = 3  # Small integers are soon used up, and a retry is cheaper than another mutation.
MOST_DONORS = 200  # For each place. The first half stays, so that the examples' pieces are never lost.
DONOR_ITEMS = 12  # Only the first items of a container become donors, so that one input cannot fill a place.


class Mutator:
    """A mutation may raise, or give a value of the wrong type. The search then tries another."""

    def __init__(self, random: Random, constants: Constants, optional: Sequence[str]) -> None:
        self._random = random
        self._scalars = ScalarMutator(random, constants)
        self._optional = optional
        self._donors: defaultdict[Place, list[Any]] = defaultdict(list)
        self._made: set[tuple[int, ...]] = set()
        """The inputs of integers alone that it has made."""

    def add_donor(self, case: Case) -> None:
        """Keep the pieces of an input, to put in the same places of others."""
        for key, value in case.items():
            self._keep((key,), value)

    def mutate(self, case: Case, pinned: Collection[str], *, once: bool = False) -> Case:
        """Make a few random changes. A `pinned` parameter only takes values that it had in other inputs."""
        self._scalars.start(case)
        random, case = self._random, dict(case)
        for _ in range(1 if once else random.choice(CHANGES_PER_MUTATION)):
            key = random.choice([*case, *(key for key in self._optional if key not in case)])
            if key in self._optional and key in case and random.random() < OMIT_CHANCE:
                del case[key]
            elif key in pinned or key not in case:
                case[key] = random.choice(self._donors[key,])
            elif len(case) > 1 and random.random() < RELATE_CHANCE:
                self._relate(case, key)
            else:
                case[key] = self._value((key,), case[key])
        if case and not pinned and all(type(value) is int for value in case.values()):
            self._avoid_repeat(case)
        return case

    def flip_comparison(self, case: Case, operands: Sequence[tuple[Any, Any]]) -> Case:
        """Pick a comparison that this input led to, and move one of its operands to the other."""
        random = self._random
        have, want = random.sample(random.choice(operands), 2)
        if type(want) is int:
            want += random.choice((0, 0, 1, -1))
        if type(have) is str:
            count = random.choice((1, -1))  # The first occurrence, or all of them.
            return map_case(case, str, lambda text: text.replace(have, want, count))
        alike = [value for value in scalars_in(case) if type(value) is type(have)]
        sized = [key for key in case if type(case[key]) in (str, list, tuple) and len(case[key]) == have]
        may_be_length = sized and type(want) is int and 0 <= want <= LONGEST_RESIZE
        if may_be_length and (not alike or random.random() < RESIZE_CHANCE):
            resized = dict(case)
            for key in sized:
                items = case[key] or random.choice(self._donors[key,])
                resized[key] = (items * want)[:want]
            return resized
        old, new = have, want
        if (
            have not in alike
        ):  # The operand was computed, so guess that it is a sum or a multiple of a number.
            old = random.choice(alike)
            scaled = type(have)(old * want / (have or 1))
            new = random.choice((old + (want - have), old - (want - have), scaled))
        everywhere = random.random() < EVERYWHERE_CHANCE

        def change(value: Any) -> Any:
            return new if value == old and (everywhere or random.random() < OCCURRENCE_CHANCE) else value

        return map_case(case, type(old), change)

    def _avoid_repeat(self, case: Case) -> None:
        for _ in range(RETRIES_OF_INTEGERS):
            if tuple(case.values()) not in self._made:
                break
            key = self._random.choice(list(case))
            case[key] = self._scalars.distant_integer(case[key])
        self._made.add(tuple(case.values()))

    def _relate(self, case: Case, key: str) -> None:
        """Change two arguments in the same way, or make one a part of the other, swapped, equal or close."""
        random = self._random
        other = random.choice([each for each in case if each != key])
        [how] = random.choices(("change both", "swap", "equal", "close"), weights=(35, 15, 15, 35))
        if how == "change both" or _layouts(case[key]) != _layouts(case[other]):
            state = random.getstate()
            for each in (key, other):
                random.setstate(state)
                case[each] = self._value((each,), case[each])
        elif type(case[key]) is not type(case[other]):
            pieces = [each for each in walk_plan(case[other]) if type(each) is type(case[key])]
            case[key] = random.choice(pieces)
        elif how == "swap":
            case[key], case[other] = case[other], case[key]
        else:
            case[key] = case[other] if how == "equal" else self._value((key,), case[other])

    def _value(self, place: Place, value: Any) -> Any:
        random, donors = self._random, self._donors[place]
        if value is None and len(place) > 1 and self._donors[place[:1]] and random.random() < NEST_CHANCE:
            return random.choice(self._donors[place[:1]])
        parts = parts_of(value)
        unchangeable = parts is None and (value is None or callable(value) or not is_scalar(value))
        if donors and (unchangeable or random.random() < SPLICE_CHANCE):
            return random.choice(donors)
        if type(value) in (int, float) and donors and random.random() < INTERPOLATE_CHANCE:
            donor = random.choice(donors)
            if type(donor) is not type(value):
                return donor
            low, high = sorted((value, donor))
            return random.randint(low, high) if type(value) is int else round(random.uniform(low, high), 9)
        if parts is None:
            return self._scalars.scalar(value)
        items, roll = parts.items, random.random()
        rearrange = roll < (TUPLE_REARRANGE_CHANCE if type(value) is tuple else REARRANGE_CHANCE)
        if type(value) is Recipe and rearrange:  # `__init__` stays first.
            return parts.rebuild([items[0], *self._scalars.sequence(items[1:], lambda: self._step(place))])
        if not items or (rearrange and parts.resizable):
            items = self._scalars.sequence(items, lambda: self._item(_inside(place, value, 0), parts.items))
            return parts.rebuild(items)
        if roll > 1 - EVERY_ITEM_CHANCE and len(items) <= LONGEST_IN_FULL:
            state = random.getstate()
            for index, item in enumerate(items):
                random.setstate(state)
                items[index] = self._value(_inside(place, value, index), item)
        else:
            index = random.randrange(len(items))
            items[index] = self._value(_inside(place, value, index), items[index])
        return parts.rebuild(items)

    def _item(self, place: Place, siblings: list[Any]) -> Any:
        if siblings and self._random.random() < SIBLING_CHANCE:
            return self._value(place, self._random.choice(siblings))
        return self._random.choice(self._donors[place])

    def _step(self, place: Place) -> Step:
        """Pick any call that was seen, and usually give it an argument that this sequence already uses."""
        step: Step = self._random.choice(self._donors[*place, None])
        if not step.arguments or self._random.random() < UNCHANGED_CALL_CHANCE:
            return Step(step.method, step.arguments)
        key = self._random.choice(list(step.arguments))
        alike = [value for value in self._scalars.nearby() if type(value) is type(step.arguments[key])]
        return Step(step.method, {**step.arguments, key: self._random.choice(alike or [step.arguments[key]])})

    def _keep(self, place: Place, value: Any) -> None:
        donors = self._donors[place]
        if len(donors) < MOST_DONORS:
            donors.append(value)
        else:
            donors[self._random.randrange(MOST_DONORS // 2, MOST_DONORS)] = value
        if parts := parts_of(value):
            for index, item in enumerate(parts.items[:DONOR_ITEMS]):
                self._keep(_inside(place, value, index), item)


def _inside(place: Place, container: Any, index: int) -> Place:
    """The items of a list share a place. A record's fields and a tuple's first items have their own."""
    if type(container) is Step:
        return (container.method, list(container.arguments)[index])
    if type(container) is Recipe:
        return (*place, None if index else 0)
    if record_of(type(container)):
        return (*place, index)
    return (*place, min(index, 3) if isinstance(container, tuple) else None)


def _layouts(plan: Any) -> set[str]:
    """The columns and dtypes of its arrays and frames, which each parameter keeps from its examples."""
    return {
        repr([dict(each.dtypes)] if kind == "DataFrame" else [each.dtype, each.shape[1:]])
        for each in walk_plan(plan)
        if (kind := array_kind(each))
    }
