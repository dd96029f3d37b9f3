"""Tries one input within a budget, and remembers which inputs cost too much."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from specc.contracts.examples import EXAMPLE_SECONDS
from specc.contracts.exceptions import EarlyExit, ResourceExhausted, Violation, exhausted_by
from specc.contracts.execution.meter import EXAMPLE_STEPS, QUICK_STEPS
from specc.contracts.values.long_values import LONGEST_IN_FULL
from specc.contracts.values.plans import Case, items_of, walk_plan
from specc.search.scalar_ranges import LARGEST_FLOAT
from specc.search.targets import Target, targets_of


class Size(NamedTuple):
    """The largest number in an argument, and the greatest length in it."""

    number: float
    length: int

    def is_within(self, limit: "Size") -> bool:
        return self.number <= limit.number and self.length <= limit.length


QUICK_SECONDS = 1.0  # This limits the CPU time of a generated input, for work that steps do not count.
SMALL = Size(100, 20)  # Code must finish on inputs up to this size, and up to the size of the examples.
MODERATE = Size(1e30, LONGEST_IN_FULL)  # Mutations of mutations would otherwise grow without limit.
EXPENSIVE_RUNS = 25  # After so many expensive inputs, those as large as a known one are skipped.
COSTLY_STEPS = QUICK_STEPS // 4  # Inputs that finish only after so many steps would soon use up a search.
COSTLY_ALLOWANCE = 20 * QUICK_STEPS  # Once they have taken this many, no mutation as large as one is tried.
SMALL_EXAMINATIONS, LARGE_EXAMINATIONS = 4, 2  # Examining an expensive input costs millions of steps.
_BUILT_IN_NUMBERS = frozenset({int, float})
_NUMBERS = _BUILT_IN_NUMBERS | {Decimal, Fraction}
_LARGEST_MEASURED = 10**300  # A larger int may not fit a float.


class CaseRunner:
    """`crashing_inputs` maps each stored input that ended an earlier process to "time", or how it ended."""

    def __init__(self, target: Target, crashing_inputs: Mapping[str, str]) -> None:
        self._target = target
        self._crashing_inputs = crashing_inputs

    def run(self, case: Case, stored: str | None = None) -> EarlyExit | None:
        """Return how the input ended, or None if it passed. Pass its `stored` form if that is at hand."""
        return self._run(self._target, case, stored, QUICK_STEPS, QUICK_SECONDS)

    def run_within(self, case: Case, steps: int, seconds: float) -> EarlyExit | None:
        """Run it with its own limits."""
        return self._run(self._target, case, None, steps, seconds)

    def run_as_example(self, case: Case) -> EarlyExit | None:
        """Run it with as many steps as an example gets."""
        return self._run(self._target, case, None, EXAMPLE_STEPS, EXAMPLE_SECONDS / 3)

    def run_in_new_module(self, case: Case) -> EarlyExit | None:
        """Run it as the first call of a newly loaded module, which is how a pasted call runs."""
        ending = self.run(case)
        session = self._target.session.fresh()
        copy = session.stored_case(self._target.session.stored(case))
        target = targets_of(session).get(self._target.name)
        if copy is None or target is None or type(target) is not type(self._target):
            return ending
        return self._run(target, copy, None, EXAMPLE_STEPS, EXAMPLE_SECONDS / 3)

    def _run(
        self, target: Target, case: Case, stored: str | None, steps: int, seconds: float
    ) -> EarlyExit | None:
        session, run = target.session, target.session.run
        stored = stored or session.stored(case)
        if (how := self._crashing_inputs.get(stored)) == "time":
            why = ResourceExhausted("time")
            why.culprit = target.name
            return why
        if how:
            return Violation("exit", f"the code ended the process ({how})", target.name)
        if session.note:
            session.note(stored)
        run.steps = steps
        run.most_copied = 0
        run.meter.forget()
        try:
            with run.meter.clock(seconds, kill=session.note is not None):
                target.check(case)
        except ResourceExhausted as why:
            _drop_tracebacks(why, why.error)
            return why
        except EarlyExit as ending:
            return ending
        except (RecursionError, MemoryError) as error:
            _drop_tracebacks(error)
            return exhausted_by(error)
        finally:
            run.mode, run.steps = "raw", EXAMPLE_STEPS
            run.meter.grant(EXAMPLE_STEPS)
        return None


def _drop_tracebacks(*errors: BaseException | None) -> None:
    """A traceback keeps what the stopped code had built, which could leave later inputs no memory."""
    for error in errors:
        if error is not None:
            error.__traceback__ = None


class CostTracker:
    """Decides from the sizes of an input's arguments whether it is worth running."""

    def __init__(self, seeds: Sequence[Case]) -> None:
        self._small: dict[str, Size] = {}
        for seed in seeds:
            for key, value in seed.items():
                size, small = size_of(value), self._small.get(key, SMALL)
                self._small[key] = Size(max(size.number, small.number), max(size.length, small.length))
        self._expensive: list[dict[str, Size]] = []
        self._costly: list[dict[str, Size]] = []
        self._costly_steps_left = COSTLY_ALLOWANCE
        self._runs_left = EXPENSIVE_RUNS
        self._examinations_left = {"small": SMALL_EXAMINATIONS, "large": LARGE_EXAMINATIONS}

    def is_small(self, case: Case) -> bool:
        """Whether the code must finish on this input."""
        return all(size_of(value).is_within(self._small.get(key, SMALL)) for key, value in case.items())

    def is_long(self, case: Case) -> bool:
        """Whether it is longer than any mutation may be."""
        return any(size_of(value).length > self._longest(key) for key, value in case.items())

    def _longest(self, key: str) -> int:
        return max(MODERATE.length, 2 * self._small.get(key, SMALL).length)

    def is_moderate(self, case: Case) -> bool:
        """Whether a mutation is small enough to try."""
        for key, value in case.items():
            size, small = size_of(value), self._small.get(key, SMALL)
            if size.number > max(MODERATE.number, small.number) or size.length > self._longest(key):
                return False
            most = max(LARGEST_FLOAT, small.number)
            if size.number > most and any(
                type(each) is float and abs(each) > most for each in walk_plan(value)
            ):
                return False
        return self._costly_steps_left > 0 or not _exceeds_any(case, self._costly)

    def add_valid(self, case: Case, steps: int) -> None:
        """Remember an input that passed, if it is large and took many steps."""
        if steps > COSTLY_STEPS and not self.is_small(case):
            self._costly_steps_left -= steps
            if not _exceeds_any(case, self._costly):
                self._costly.append(_sizes(case))

    def allow_examination(self, case: Case, why: ResourceExhausted) -> bool:
        """Whether to shrink an expensive input and run it for longer. Only a few are allowed."""
        kind = "small" if self.is_small(case) else "large"
        if not why.endless and (_exceeds_any(case, self._expensive) or self._examinations_left[kind] <= 0):
            return False
        self._examinations_left[kind] -= 1
        return True

    def add(self, case: Case, why: ResourceExhausted) -> None:
        """Remember an expensive input. Running out of time or memory costs too much to risk again."""
        self._runs_left -= 1 if why.resource in ("steps", "stack") else EXPENSIVE_RUNS
        if not _exceeds_any(case, self._expensive):
            self._expensive.append(_sizes(case))

    def should_skip(self, case: Case) -> bool:
        """Whether to count an input as expensive without running it."""
        return self._runs_left <= 0 and _exceeds_any(case, self._expensive)


def _exceeds_any(case: Case, others: Sequence[Mapping[str, Size]]) -> bool:
    """Whether the input is at least as large, in every argument, as one of the others."""
    sizes = _sizes(case)
    return any(
        all(size.is_within(sizes.get(key, Size(0, 0))) for key, size in other.items()) for other in others
    )


def _sizes(case: Case) -> dict[str, Size]:
    return {key: size_of(value) for key, value in case.items()}


def size_of(plan: Any) -> Size:
    largest, longest = 0.0, 0
    pending = [plan]
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind in _NUMBERS:
            if value == value:
                largest = max(largest, float(min(abs(value), _LARGEST_MEASURED)))
        elif kind is str or kind is bytes:
            longest = max(longest, len(value))
        elif items := items_of(value):
            longest = max(longest, len(items))
            if _BUILT_IN_NUMBERS.issuperset(map(type, items)):
                # The commonest large values, so they are measured without a loop. `max` keeps 0 for NaN.
                pending.append(max([0, *map(abs, items)]))
            else:
                pending += items
    return Size(largest, longest)
