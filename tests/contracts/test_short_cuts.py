"""The quick ways to check, copy and write common values must agree with the general ones."""

import copy
import enum
import threading
from dataclasses import dataclass, field
from typing import Annotated

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specc.contracts.values import type_checks
from specc.contracts.values.built_in_types import is_built_in, surely_fits
from specc.contracts.values.copying import clone
from specc.contracts.values.printing import ValuePrinter

TYPES = [
    int,
    float | None,
    list[int | str],
    list[list[bool]] | str,
    tuple[()],
    tuple[int, str],
    tuple[float, ...],
    dict[str, list[int]],
    set[int],
    frozenset[bytes],
]


@given(value=st.one_of([st.from_type(each) for each in TYPES if each != tuple[()]]) | st.just(()))
@settings(max_examples=150, database=None, derandomize=True, deadline=None)
def test_a_value_that_surely_fits_passes_the_whole_check(value):
    fitting = [annotation for annotation in TYPES if surely_fits(value, annotation)]
    assert fitting
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type_checks, "surely_fits", lambda *_: False)
        assert all(type_checks.TypeChecker({}, (), is_input=True).fits(value, each) for each in fitting)


class Items(list):
    pass


@pytest.mark.parametrize(
    ("value", "annotation"),
    [
        ([True], list[int]),
        (Items([1]), list[int]),
        ((1, "a", 2), tuple[int, str]),
        ({"a": [1, None]}, dict[str, list[int]]),
        ([-1], list[Annotated[int, []]]),
    ],
)
def test_other_values_are_left_to_the_whole_check(value, annotation):
    assert not surely_fits(value, annotation)


def test_a_type_is_built_in_only_if_all_its_parts_are():
    assert all(map(is_built_in, TYPES))
    assert not any(map(is_built_in, [list, list["int"], list[Items], dict[str, object], int | complex]))


class Colour(enum.Enum):
    RED = 1


@dataclass(eq=False)
class Node:
    label: object = Colour.RED
    children: list = field(default_factory=list)


@dataclass
class Shared(Node):
    def __deepcopy__(self, memo):
        return self


@dataclass
class Slotted:
    __slots__ = ("items",)
    items: list


_NO_NODE = Node()


@pytest.mark.parametrize("other", [1, {1, 2}, threading.Lock()], ids=["plain", "set", "lock"])
def test_a_copy_keeps_shared_parts_and_cycles(other):
    row, node = [1], Node()
    node.children += [node, {"row": row}]
    first, second, copied, _ = clone([row, row, node, other])
    assert first == row and first is not row
    assert first is second is copied.children[1]["row"]
    assert copied is not node and copied.children[0] is copied
    assert copied.label is Colour.RED


def test_a_dataclass_is_copied_in_its_own_way():
    shared, slotted = Shared(), Slotted([1])
    copies = clone([shared, slotted, _NO_NODE])
    assert copies[0] is copy.deepcopy(shared)
    assert copies[1] == slotted and copies[1].items is not slotted.items
    assert copies[2] is _NO_NODE


@pytest.mark.parametrize(
    "value",
    [[0.0] * 100 + [-0.0] * 100, [1.5, float("inf")] * 100, [float("nan")] * 200, [1] * 99 + [True] * 99],
)
def test_equal_items_of_a_long_list_are_not_taken_for_each_other(value):
    assert repr(eval(ValuePrinter(lambda _: None).value(value))) == repr(value)
