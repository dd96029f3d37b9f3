"""Inputs that pass only after many steps must not use up the search."""

import gc
import weakref
from unittest import mock

import pytest

from specc.search import engine
from specc.search.case_runner import COSTLY_ALLOWANCE, CaseRunner, CostTracker
from specc.search.mutate.mutator import Mutator
from specc.search.targets import targets_of
from tests.contracts.support import check_function, function_spec, open_session, parsed


def tracker_after(case, steps):
    costs = CostTracker([])
    costs.add_valid(case, steps)
    return costs


def test_mutations_stay_below_a_costly_input_once_enough_were_tried():
    assert tracker_after({"n": 5000}, COSTLY_ALLOWANCE - 1).is_moderate({"n": 6000})
    costs = tracker_after({"n": 5000}, COSTLY_ALLOWANCE)
    assert not costs.is_moderate({"n": 6000})
    assert costs.is_moderate({"n": 4999})
    assert not costs.should_skip({"n": 6000})  # A boundary value or a sweep may still give it.


def test_small_inputs_are_tried_however_costly():
    assert tracker_after({"n": 20}, COSTLY_ALLOWANCE).is_moderate({"n": 30})


def test_making_long_inputs_again_uses_up_the_search(monkeypatch):
    """Chains differ only in their length, so nearly every mutation of one has been tried before."""
    types = "from dataclasses import dataclass\n@dataclass\nclass Cell:\n    following: 'Cell | None'\n"

    def mutations():
        with mock.patch.object(Mutator, "mutate", autospec=True, side_effect=Mutator.mutate) as mutate:
            check_function(
                "def is_last(cell: Cell) -> bool", "return not cell.following", types=types
            ).passes(20)
        return mutate.call_count

    charged = mutations()
    monkeypatch.setattr(engine, "REPEAT_COST", 0)
    assert charged < mutations() / 2


@pytest.mark.parametrize("ending", ["while True: n += 1", "return list(iter(range(n)))"])
def test_code_that_is_stopped_leaves_its_memory_free(ending):
    code = f"def grow(n):\n    built = set()\n    watch(built)\n    {ending}\n"
    session = open_session(parsed(function_spec("def grow(n: int) -> list[int]")), code)
    watched = []
    session.contracts["grow"].function.__globals__["watch"] = lambda built: watched.append(weakref.ref(built))
    gc.disable()
    try:
        why = CaseRunner(targets_of(session)["grow"], {}).run({"n": 2**62})
        assert why.culprit == "grow"
        assert [reference() for reference in watched] == [None]
    finally:
        gc.enable()
