"""Inputs that pass only after many steps must not use up the search."""

from specc.search.case_runner import COSTLY_ALLOWANCE, CostTracker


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
