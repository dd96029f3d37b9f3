"""Makes a new input by editing and splicing inputs that were valid."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any

from specc.contracts.values.plans import (
    Case,
    Recipe,
    Step,
    array_kind,
    is_scalar,
    map_plan,
    parts_of,
    walk_plan,
)
from specc.search.boundaries import Constants
from specc.search.mutate.scalars import ScalarMutator

Place = tuple[Any, ...]
"""A parameter, and the way into it."""


class Mutator:
    """An edit may raise, or give the wrong types. The search then tries another."""

    def __init__(self, random: Random, constants: Constants, optional: Sequence[str]) -> None:
        self._random = random
        self._tweaks = ScalarMutator(random, constants)
        self._optional = optional
        self._donors: defaultdict[Place, list[Any]] = defaultdict(list)

    def remember(self, case: Case) -> None:
        """Keep the pieces of an input, to put in the same places of others."""
        for key, value in case.items():
            self._keep((key,), value)

    def edited(self, case: Case, pinned: Sequence[str]) -> Case:
        """One edit, or a few. `pinned` parameters only take values that they had elsewhere."""
        random, case = self._random, dict(case)
        self._tweaks.around = _scalars_in(case)
        for _ in range(random.choice((1, 1, 1, 2, 2, 3, 5))):
            key = random.choice([*case, *(key for key in self._optional if key not in case)])
            if key in self._optional and key in case and random.random() < 0.1:
                del case[key]
            elif key in pinned or key not in case:
                case[key] = random.choice(self._donors[key,])
            elif len(case) > 1 and random.random() < 0.2:
                self._relate(case, key)
            else:
                case[key] = self._value((key,), case[key])
        return case

    def guided(self, case: Case, operands: Sequence[tuple[Any, Any]]) -> Case:
        """An edit that may turn one of the comparisons that this input led to."""
        random = self._random
        have, want = random.sample(random.choice(operands), 2)
        if type(want) is int:
            want += random.choice((0, 0, 1, -1))
        alike = [value for value in _scalars_in(case, lengths=False) if type(value) is type(have)]
        if type(have) is str:
            times = random.choice((1, -1))
            return _mapped(
                case, lambda value: value.replace(have, want, times) if type(value) is str else value
            )
        sized = [
            key for key, value in case.items() if type(value) in (str, list, tuple) and len(value) == have
        ]
        if sized and type(want) is int and 0 <= want <= 1000 and (not alike or random.random() < 0.7):
            return {
                **case,
                **{key: ((case[key] or random.choice(self._donors[key,])) * want)[:want] for key in sized},
            }
        chosen = have if have in alike else random.choice(alike)
        new = want if chosen == have else chosen + random.choice((1, -1)) * (want - have)
        everywhere = random.random() < 0.5
        return _mapped(
            case,
            lambda value: (
                new
                if type(value) is type(chosen) and value == chosen and (everywhere or random.random() < 0.7)
                else value
            ),
        )

    def _relate(self, case: Case, key: str) -> None:
        """Make two parameters equal, swapped or nested, or change both in the same way."""
        random = self._random
        other = random.choice([each for each in case if each != key])
        choice = random.random()
        if choice < 0.35 or _layouts(case[key]) != _layouts(case[other]):
            state = random.getstate()
            for each in (key, other):
                random.setstate(state)
                case[each] = self._value((each,), case[each])
        elif type(case[key]) is not type(case[other]):
            case[key] = random.choice(
                [each for each in walk_plan(case[other]) if type(each) is type(case[key])]
            )
        elif choice < 0.5:
            case[key], case[other] = case[other], case[key]
        else:
            case[key] = case[other] if choice < 0.65 else self._value((key,), case[other])

    def _value(self, place: Place, value: Any) -> Any:
        random = self._random
        if value is None and len(place) > 1 and self._donors[place[:1]] and random.random() < 0.3:
            return random.choice(self._donors[place[:1]])  # how a tree grows deeper than any that was drawn
        parts = parts_of(value)
        unchangeable = parts is None and (value is None or callable(value) or not is_scalar(value))
        if self._donors[place] and (unchangeable or random.random() < 0.08):
            return random.choice(self._donors[place])
        if type(value) in (int, float) and self._donors[place] and random.random() < 0.06:
            donor = random.choice(self._donors[place])
            if type(donor) is not type(value):
                return donor
            low, high = sorted((value, donor))  # both were valid
            return random.randint(low, high) if type(value) is int else round(random.uniform(low, high), 9)
        if parts is None:
            return self._tweaks.scalar(value)
        items, choice = parts.items, random.random()
        if type(value) is Recipe and choice < 0.6:
            return parts.rebuild([items[0], *self._tweaks.sequence(items[1:], lambda: self._step(place))])
        if items and (choice > 0.6 or not parts.resizable or (type(value) is tuple and choice > 0.2)):
            chosen = range(len(items)) if choice > 0.92 else [random.randrange(len(items))]
            state = random.getstate() if len(chosen) > 1 else None
            for index in chosen:
                if state:  # the same edit for every item keeps a matrix a matrix
                    random.setstate(state)
                items[index] = self._value(_inside(place, value, index), items[index])
            return parts.rebuild(items)
        return parts.rebuild(
            self._tweaks.sequence(items, lambda: self._item(_inside(place, value, 0), items))
        )

    def _item(self, place: Place, siblings: list[Any]) -> Any:
        random = self._random
        if siblings and random.random() < 0.7:
            return self._value(place, random.choice(siblings))
        return random.choice(self._donors[place])

    def _step(self, place: Place) -> Step:
        """Any call that was seen, often with an argument that this sequence already uses."""
        step: Step = self._random.choice(self._donors[*place, None])
        if not step.arguments or self._random.random() < 0.3:
            return Step(step.method, step.arguments)
        key = self._random.choice(list(step.arguments))
        alike = [value for value in self._tweaks.around if type(value) is type(step.arguments[key])]
        return Step(step.method, {**step.arguments, key: self._random.choice(alike or [step.arguments[key]])})

    def _keep(self, place: Place, value: Any) -> None:
        donors = self._donors[place]
        if len(donors) < 200:
            donors.append(value)
        else:
            donors[self._random.randrange(100, 200)] = value
        parts = parts_of(value)
        for index, item in enumerate(parts.items[:12] if parts else ()):
            self._keep(_inside(place, value, index), item)


def _inside(place: Place, container: Any, index: int) -> Place:
    """Items of a list share a place. Each field of a record or a short tuple has its own."""
    if type(container) is Step:
        return (container.method, list(container.arguments)[index])
    if type(container) is Recipe:
        return (*place, None if index else 0)
    positional = isinstance(container, tuple) or hasattr(container, "__dataclass_fields__")
    return (*place, min(index, 3) if positional else None)


def _layouts(plan: Any) -> set[str]:
    """The columns and dtypes of its arrays and frames, which each parameter keeps from its examples."""
    return {
        repr([dict(each.dtypes)] if kind == "DataFrame" else [each.dtype, each.shape[1:]])
        for each in walk_plan(plan)
        if (kind := array_kind(each))
    }


def _scalars_in(case: Case, *, lengths: bool = True) -> list[Any]:
    found = []
    for value in (each for plan in case.values() for each in walk_plan(plan)):
        if is_scalar(value):
            found.append(value)
    sizes = [
        len(value) for value in case.values() if lengths and type(value) in (str, list, tuple, dict, set)
    ]
    return found + sizes


def _mapped(case: Case, change: Any) -> Case:
    return {key: map_plan(value, change) for key, value in case.items()}
