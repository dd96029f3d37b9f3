"""Tries one input within a budget, and remembers which inputs cost too much."""

from collections.abc import Mapping, Sequence

from specc.contracts.examples import EXAMPLE_SECONDS
from specc.contracts.exceptions import EarlyExit, ResourceExhausted, Violation, exhausted_by
from specc.contracts.execution.meter import EXAMPLE_STEPS, QUICK_STEPS
from specc.contracts.values.plans import Case, size_of, walk_plan
from specc.search.generate.scalars import LARGEST_FLOAT
from specc.search.targets import Target, targets_of

QUICK_SECONDS = 1.0
"""The backstop in CPU time for a generated input."""
SMALL = (100.0, 20)
"""An input with no larger number and no greater length is small, whatever the examples' size."""


class CaseRunner:
    """`fatal` has the stored inputs that ended an earlier process, with "time" or with how it ended."""

    def __init__(self, target: Target, fatal: Mapping[str, str]) -> None:
        self._target = target
        self._fatal = fatal

    def run(self, case: Case, key: str | None = None) -> EarlyExit | None:
        """How it ended, or None if it passed."""
        return self._try(self._target, case, key, QUICK_STEPS, QUICK_SECONDS)

    def run_as_example(self, case: Case) -> EarlyExit | None:
        """With the budget of an example."""
        return self._try(self._target, case, None, EXAMPLE_STEPS, EXAMPLE_SECONDS / 3)

    def run_in_new_module(self, case: Case) -> EarlyExit | None:
        """As the first call of a newly loaded module, which is how a pasted call runs."""
        ending = self.run(case)
        session = self._target.session.fresh()
        copy = session.stored_case(self._target.session.stored(case))
        if copy is None or type(self._target) is not type(
            target := targets_of(session).get(self._target.name)
        ):
            return ending
        assert target is not None
        return self._try(target, copy, None, EXAMPLE_STEPS, EXAMPLE_SECONDS / 3)

    def _try(
        self, target: Target, case: Case, key: str | None, steps: int, seconds: float
    ) -> EarlyExit | None:
        session, run = target.session, target.session.run
        key = key or session.stored(case)
        if (how := self._fatal.get(key)) == "time":
            why = ResourceExhausted("time")
            why.culprit = target.name
            return why
        if how:
            return Violation("exit", f"the code ended the process ({how})", target.name)
        if session.note:
            session.note(key)
        run.steps = steps
        run.meter.forget()
        try:
            with run.meter.clock(seconds, kill=session.note is not None):
                target.check(case)
        except EarlyExit as ending:
            return ending
        except (RecursionError, MemoryError) as error:
            return exhausted_by(error)
        finally:
            run.mode, run.steps = "raw", EXAMPLE_STEPS
            run.meter.grant(EXAMPLE_STEPS)
        return None


class CostTracker:
    """Sizes are by parameter: the largest number in it, and its greatest length."""

    def __init__(self, seeds: Sequence[Case]) -> None:
        self._small: dict[str, tuple[float, int]] = {}
        for key, value in (item for seed in seeds for item in seed.items()):
            (number, length), (most, longest) = size_of(value), self._small.get(key, SMALL)
            self._small[key] = max(number, most), max(length, longest)
        self._ceilings: list[dict[str, tuple[float, int]]] = []
        self._allowance = 25
        """How many more expensive inputs to run before skipping those that are as large as a known one."""
        self._looks = {True: 4, False: 2}

    def is_small(self, case: Case) -> bool:
        """Whether the code has no excuse for not finishing."""
        return all(_within(size_of(value), self._small.get(key, SMALL)) for key, value in case.items())

    def is_moderate(self, case: Case) -> bool:
        """Whether an edit has stayed within reason."""
        for key, value in case.items():
            (number, length), (most, longest) = size_of(value), self._small.get(key, SMALL)
            if number > max(1e30, most) or length > max(120, 2 * longest):
                return False
            limit = max(LARGEST_FLOAT, most)
            if number > limit and any(type(each) is float and abs(each) > limit for each in walk_plan(value)):
                return False
        return True

    def is_worth_a_look(self, case: Case, why: ResourceExhausted) -> bool:
        """Whether to spend a shrink and a patient run on an expensive input. Each yes is counted."""
        small = self.is_small(case)
        if not why.endless and (self._is_above_a_ceiling(case) or self._looks[small] <= 0):
            return False
        self._looks[small] -= 1
        return True

    def add(self, case: Case, why: ResourceExhausted) -> None:
        """Remember an expensive input. Only steps and stack are cheap to run out of."""
        self._allowance -= 1 if why.resource in ("steps", "stack") else 25
        if not self._is_above_a_ceiling(case):
            self._ceilings.append({key: size_of(value) for key, value in case.items()})

    def is_hopeless(self, case: Case) -> bool:
        """Whether to count an input as expensive without running it."""
        return self._allowance <= 0 and self._is_above_a_ceiling(case)

    def _is_above_a_ceiling(self, case: Case) -> bool:
        sizes = {key: size_of(value) for key, value in case.items()}
        return any(
            all(_within(size, sizes.get(key, (0, 0))) for key, size in ceiling.items())
            for ceiling in self._ceilings
        )


def _within(size: tuple[float, int], limit: tuple[float, int]) -> bool:
    return size[0] <= limit[0] and size[1] <= limit[1]
