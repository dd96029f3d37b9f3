"""Tries inputs whose sizes are around the literals and the usual limits, for as long as they stay cheap."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from specc.contracts.exceptions import CheckFailure, EarlyExit, InvalidInput, InvalidSpec, ResourceExhausted
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.values.plans import Case
from specc.search.case_runner import CaseRunner
from specc.search.sizes.growth import Growth, growths_of
from specc.search.sizes.handling import handling_steps
from specc.search.targets import Target

USUAL_SIZES = (33, 256, 257, 1025, 4097, 65_537)
"""One past a limit is also past the limits below it, such as 1,000. The fifth shows what the last costs."""
SMALLEST_LIMIT = 8  # Random changes reach the sizes below this.
LARGEST_LIMIT = 2**17
LARGEST_CHEAP_SIZE = 2100  # Above this, fewer sizes are tried for a literal, and fewer growths otherwise.

# Work is counted in steps, of the code and of specc's own handling of an input.
USUAL_WORK = 200  # For each input of the search's budget.
LITERAL_WORK = 750  # A literal is far more likely to be a limit, so it gets more.

STEPS_PER_SIZE = 30  # One call may take this many for each item, on top of an ordinary input's steps.
LITERAL_STEPS = 300_000  # And this many more for a literal, which lets a quadratic condition reach 257 items.
LONG_SECONDS = 2.0  # The limit on one input, for work that steps do not count.
MOST_INVALID_SIZES = 4  # After so many in a row, a growth is taken to break the preconditions.
_DIGIT_LIMIT_MESSAGE = "for integer string conversion"


@dataclass
class Allowance:
    """The work that is left for some sizes, and the extra steps and the time for one input."""

    work: int
    steps: int
    seconds: float


@dataclass
class GrowthRecord:
    """What the largest valid input of one growth cost, for each unit of its size."""

    growth: Growth
    work: float = 0
    steps: float = 0
    seconds: float = 0
    invalid_sizes: int = 0


class LongInputs:
    """They are not counted as tried or kept to be mutated. One that is too expensive only ends its growth."""

    def __init__(self, target: Target, runner: CaseRunner, inputs: int) -> None:
        self._target = target
        self._runner = runner
        self._meter = target.session.run.meter
        self._usual = Allowance(USUAL_WORK * inputs, 0, LONG_SECONDS / 2)
        self._literal = Allowance(LITERAL_WORK * inputs, LITERAL_STEPS, LONG_SECONDS)
        self._too_expensive: set[Any] = set()
        """The roles that must not grow any further."""
        self.covered: set[int] = set()

    def first_failure(self, bases: Sequence[Case], limits: Sequence[int]) -> tuple[Case, CheckFailure] | None:
        """Grow each input through the sizes, and return the shortest failing one of the first to fail."""
        if self._has_async_generator():
            return None
        growths: dict[Any, Growth] = {}
        for base in bases:
            for growth in growths_of(base, self._target.domain.inputs):
                growths.setdefault((growth.role, growth.rank), growth)
        records = [GrowthRecord(each) for each in sorted(growths.values(), key=lambda each: each.rank)]
        around_literals = {size for limit in limits for size in _sizes_around(limit)}
        for size in sorted({*around_literals, *USUAL_SIZES}):
            allowance = self._literal if size in around_literals else self._usual
            for record in self._affordable(records, size, allowance):
                if found := self._try(record, size, allowance):
                    return self._shortest(record.growth, size, *found)
        return None

    def run(self, case: Case, size: int, steps: int = LITERAL_STEPS) -> EarlyExit | None:
        """Run a long input. A fault in the spec is no failure, since a spec need not allow for such sizes."""
        steps += QUICK_STEPS + STEPS_PER_SIZE * size
        ending = self._runner.run_within(case, steps, LONG_SECONDS)
        is_digit_limit = isinstance(ending, CheckFailure) and _DIGIT_LIMIT_MESSAGE in ending.message
        if isinstance(ending, InvalidSpec) or is_digit_limit:
            return InvalidInput(self._target.name)
        return ending

    def _has_async_generator(self) -> bool:
        """Only the first items of one are read, so a right answer to a long input would look too short."""
        returns = (each.signature.return_annotation for each in self._target.session.contracts.values())
        return any("AsyncIter" in text or "AsyncGenerator" in text for text in map(str, returns))

    def _affordable(
        self, records: list[GrowthRecord], size: int, allowance: Allowance
    ) -> Iterator[GrowthRecord]:
        """The cost is predicted to grow with the size. One size may use half of the work that is left."""
        reserve = allowance.work // 2
        roles: set[Any] = set()
        for record in records:
            role = record.growth.role
            is_open = role not in self._too_expensive and record.invalid_sizes < MOST_INVALID_SIZES
            is_wanted = size <= LARGEST_CHEAP_SIZE or (
                record.work > 0 and (allowance is self._literal or role not in roles)
            )
            is_cheap = (
                record.work * size < allowance.work - (reserve if roles else 0)
                and record.steps * size < QUICK_STEPS + allowance.steps + STEPS_PER_SIZE * size
                and record.seconds * size < allowance.seconds
            )
            if is_open and is_wanted and is_cheap:
                yield record
                if not record.invalid_sizes:
                    roles.add(role)

    def _try(self, record: GrowthRecord, size: int, allowance: Allowance) -> tuple[Case, CheckFailure] | None:
        case = self._built(record.growth, size)
        if case is None:
            record.invalid_sizes += 1
            return None
        steps_before, started = self._meter.spent, time.process_time()
        ending = self.run(case, size, allowance.steps)
        steps, seconds = self._meter.spent - steps_before, time.process_time() - started
        work = steps + handling_steps(case)
        allowance.work -= work
        if isinstance(ending, CheckFailure):
            return case, ending
        if isinstance(ending, ResourceExhausted):
            self._too_expensive.add(record.growth.role)
        elif ending is None:
            self.covered.update(self._meter.hits)
            record.work, record.steps, record.invalid_sizes = work / size, steps / size, 0
            record.seconds = seconds / size if size > LARGEST_CHEAP_SIZE else 0  # Short times are noise.
        else:
            record.invalid_sizes += 1
        return None

    def _built(self, growth: Growth, size: int) -> Case | None:
        try:
            case = growth.build(size)
            return case if self._target.fits(case) else None
        except (Exception, ResourceExhausted):
            return None

    def _shortest(
        self, growth: Growth, size: int, case: Case, failure: CheckFailure
    ) -> tuple[Case, CheckFailure]:
        """Step back by growing distances, since a limit is usually near, and then bisect."""
        passing, distance = 0, 1
        while size - passing > 1 and failure.rule != "exit":
            middle = max(size - distance, (passing + size) // 2)
            shorter = self._built(growth, middle)
            ending = shorter and self.run(shorter, middle)
            if shorter and isinstance(ending, CheckFailure):
                size, case, failure, distance = middle, shorter, ending, distance * 4
            else:
                passing = middle
        return case, failure


def _sizes_around(limit: int) -> tuple[int, ...]:
    """Up to two whole batches and one more item."""
    if not SMALLEST_LIMIT <= limit <= LARGEST_LIMIT:
        return ()
    if limit > LARGEST_CHEAP_SIZE:
        return limit, limit + 1
    return limit - 1, limit, limit + 1, 2 * limit, 2 * limit + 1
