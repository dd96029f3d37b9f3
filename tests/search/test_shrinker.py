"""The shrinker's result still fails and is no larger, and the shrinker ends."""

import math
import sys
import zlib
from decimal import Decimal

from hypothesis import example, given, settings
from hypothesis import strategies as st

from specc.contracts.values.plans import walk_plan
from specc.contracts.values.printing import ValuePrinter
from specc.search.case_runner import size_of
from specc.search.shrinker import shrink
from tests.contracts.plans import CASES, SEEDED

written = ValuePrinter(lambda kind: None).value


def is_chosen(case, rarity):
    """An arbitrary test that one input in `rarity` meets."""
    return zlib.crc32(written(case).encode()) % rarity == 0


def measures(case):
    """Rounding may take a number up to the next whole one."""
    size = size_of(case)
    return math.ceil(size.number), size.length, len(list(walk_plan(case)))


@SEEDED
@given(CASES, st.integers(1, 8), st.integers(0, 100))
@example({"a": Decimal("1E+30")}, 10**9, 1000)
def test_the_result_still_fails_and_is_no_larger(case, rarity, tries):
    before, calls = written(case), []

    def is_failing(other):
        return written(other) == before or is_chosen(other, rarity)

    def fails(other):
        calls.append(other)
        return is_failing(other)

    result = shrink(case, fails, ["b"], tries, written)
    assert is_failing(result)
    assert all(new <= old for new, old in zip(measures(result), measures(case), strict=True))
    assert len(calls) <= tries
    assert written(case) == before


@settings(SEEDED, max_examples=60)
@given(CASES, st.integers(1, 3))
@example({"a": {0: [], 1: []}}, 1)
def test_it_ends_by_itself_and_never_returns_to_an_earlier_input(case, rarity):
    accepted = [written(case)]

    def fails(other):
        assert written(other) not in accepted
        if is_chosen(other, rarity):
            accepted.append(written(other))
        return is_chosen(other, rarity)

    assert written(shrink(case, fails, ["b"], sys.maxsize, written)) == accepted[-1]


@SEEDED
@given(st.lists(st.integers(), max_size=6), st.integers(1, 10**6), st.integers(0, 10**9))
def test_a_list_that_fails_for_one_large_item_shrinks_to_the_least_such_item(others, least, more):
    def fails(case):
        return any(item >= least for item in case["items"])

    assert shrink({"items": [*others, least + more]}, fails, [], 100_000, written) == {"items": [least]}
