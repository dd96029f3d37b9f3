"""Turns an input that failed, or that cost too much, into a failure with a small input."""

import functools
from collections.abc import Callable
from typing import Any

from specc.contracts.examples import did_not_finish
from specc.contracts.exceptions import CheckFailure, EarlyExit, ResourceExhausted
from specc.contracts.execution.meter import EXAMPLE_STEPS
from specc.contracts.values.plans import Case
from specc.search.case_runner import CaseRunner, CostTracker
from specc.search.shrinker import shrink
from specc.search.sizes.handling import handling_steps
from specc.search.targets import Target

SHRINK_TRIES = 3000
EXPENSIVE_SHRINK_TRIES = 120  # Each try of an expensive input may use a call's whole budget.
SHRINK_STEPS = EXAMPLE_STEPS // 4
LARGE_SHRINK_STEPS = EXAMPLE_STEPS // 20  # After these steps, the shrinker only tries small inputs.


class FailureShrinker:
    """Works for one search, with its runner and with what it knows of the cost of inputs."""

    def __init__(self, target: Target, runner: CaseRunner, costs: CostTracker) -> None:
        self.warnings: list[CheckFailure] = []
        """At most one: a small input on which the code is sure to finish, but is too slow."""
        self._target = target
        self._runner = runner
        self._costs = costs
        self._meter = target.session.run.meter

    def examine_expensive(self, case: Case, why: ResourceExhausted) -> None:
        """Fail the candidate if the input shrinks to a small one that still does not finish."""

        def is_candidate_slow(ending: EarlyExit | None) -> bool:
            return isinstance(ending, ResourceExhausted) and bool(ending.culprit)

        if why.culprit and not self.warnings and self._costs.allow_examination(case, why):
            if why.resource != "time":
                # Results may be huge, and only the cost matters.
                with self._target.session.run.ignoring_results():
                    case = self._shrink(case, is_candidate_slow, EXPENSIVE_SHRINK_TRIES)
            if why.endless or self._costs.is_small(case):
                ending = self._runner.run_as_example(case)
                if isinstance(ending, ResourceExhausted) and ending.culprit:
                    ending = did_not_finish(self._target.session, ending)
                if isinstance(ending, CheckFailure):
                    if ending.rule != "too-slow":
                        raise self._with_input(ending, case)
                    self.warnings = self.warnings or [self._with_input(ending, case)]
        self._costs.add(case, why)

    def _shrink(self, case: Case, matches: Callable[[EarlyExit | None], bool], tries: int) -> Case:
        """Find the smallest input whose ending `matches`. Hypothesis shrinks the values under `inputs`."""
        start = self._meter.spent

        def fails(smaller: Case) -> bool:
            limit = SHRINK_STEPS if self._costs.is_small(smaller) else LARGE_SHRINK_STEPS
            if self._meter.spent - start >= limit or self._costs.should_skip(smaller):
                return False
            return self._target.fits(smaller) and matches(self._runner.run(smaller))

        def fails_with(key: str, value: Any) -> bool:
            self._target.learn({key: value})
            return fails({**case, key: value})

        domain = self._target.domain
        for key in domain.inputs:
            if key in case:
                from specc.search.generate.draws import shrink_with_hypothesis
                from specc.search.generate.strategies import own_strategy

                test = functools.partial(fails_with, key)
                case = {**case, key: shrink_with_hypothesis(own_strategy(domain, key), test, case[key])}
        return shrink(case, fails, domain.optional, tries, self._target.session.stored)

    def smallest(self, case: Case, failure: CheckFailure) -> CheckFailure:
        """The failure to report, with the smallest input that fails in the same way."""

        def is_same_failure(ending: EarlyExit | None) -> bool:
            if not isinstance(ending, CheckFailure):
                return False
            return ending.rule == failure.rule and ending.clause == failure.clause

        # Every try of an `exit` would end the process again. A long input reads best with its pattern intact.
        if failure.rule != "exit" and not self._costs.is_long(case):
            case = self._shrink(
                case, is_same_failure, min(SHRINK_TRIES, SHRINK_STEPS // handling_steps(case))
            )
        again = self._runner.run_in_new_module(case)
        if isinstance(again, CheckFailure):
            return self._with_input(again, case)
        failure.message += ", though only after other calls"
        return self._with_input(failure.with_help("the code keeps state between calls"), case)

    def _with_input(self, failure: CheckFailure, case: Case) -> CheckFailure:
        failure.call = self._target.written(case)
        failure.case = self._target.session.stored(case)
        return failure
