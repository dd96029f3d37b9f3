"""Rules out most mutants in milliseconds, on the examples and on a few cheap inputs of each target."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from specc.contracts.exceptions import CheckFailure, ResourceExhausted, Violation
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.values.plans import Case
from specc.jobs.child.compare.pool import Pool, Variant
from specc.jobs.child.handler import Context
from specc.jobs.child.screening.variants import CrashedBefore, StoredInput, VariantLoader, run_examples
from specc.search.case_runner import CaseRunner, CostTracker
from specc.search.engine import Budget, Search
from specc.search.targets import targets_of

INPUTS_PER_TARGET = 150
CHEAP_STEPS = QUICK_STEPS // 50
"""The accepted code takes no more on any input used, so a variant that runs out of steps is far slower."""
_INPUTS_BEFORE_EXAMPLES = 15
"""An input has a smaller budget than an example, so it shows an endless loop far sooner."""
_EXAMPLE_SLOWDOWN = 50
"""An example may take this many times the steps that the accepted code needs for all of them."""
_MAX_EXHAUSTED = 3
"""After a variant has run out of its budget this often, it gets only small inputs."""


class _Input(NamedTuple):
    stored: StoredInput
    small: bool


class Screen:
    """The inputs of a target come from its pool, or else from a short search."""

    def __init__(
        self,
        context: Context,
        seeds: Mapping[str, Sequence[Case]],
        pools: Sequence[Pool],
        targets: Sequence[str],
        counterexamples: Mapping[str, Sequence[str]],
        inputs: int = INPUTS_PER_TARGET,
    ) -> None:
        self.cases: dict[str, list[Case]] = {}
        """The valid inputs of each target."""
        self._inputs = inputs
        self._context = context
        self._seeds = seeds
        self._accepted = accepted = pools[0].built
        self._loader = VariantLoader(context, accepted.spec)
        before = accepted.run.meter.spent
        run_examples(accepted)
        self._example_steps = QUICK_STEPS + _EXAMPLE_SLOWDOWN * (accepted.run.meter.spent - before)
        self._first: list[_Input] = []
        self._rest: list[_Input] = []
        for pool in pools:
            self.cases[pool.unit] = [each.case for each in pool.trials if each.checked_steps <= CHEAP_STEPS]
        for name in targets:
            if name not in self.cases:
                self.cases[name] = self._search(name, counterexamples.get(name, ()))
            cheap = list(self._cheap_inputs(name, self.cases[name]))
            self._first += cheap[:_INPUTS_BEFORE_EXAMPLES]
            self._rest += cheap[_INPUTS_BEFORE_EXAMPLES:]

    def run(self, source: str) -> Variant | Literal["caught", "slow"]:
        """The loaded variant, if it survives."""
        try:
            variant = Variant(self._loader, source, self._accepted)
        except CrashedBefore:
            return "slow"
        except CheckFailure:
            return "caught"
        return self.status_of(variant) or variant

    def status_of(self, variant: Variant) -> Literal["caught", "slow"] | None:
        """None if it survives."""
        variant.announce()
        try:
            if _is_slow(variant, self._first):
                return "slow"
            run_examples(variant.session, self._example_steps)
            return "slow" if _is_slow(variant, self._rest) else None
        except CheckFailure:
            return "caught"

    def _search(self, name: str, known: Sequence[str]) -> list[Case]:
        module = self._context.module
        budget = Budget(min(self._inputs, module.inputs), module.seed)
        target = targets_of(self._accepted)[name]
        search = Search(target, self._seeds, budget, known, self._context.crashing_inputs)
        search.run()
        return search.valid

    def _cheap_inputs(self, name: str, cases: Sequence[Case]) -> Iterator[_Input]:
        accepted, meter = self._accepted, self._accepted.run.meter
        runner, costs = CaseRunner(targets_of(accepted)[name], {}), CostTracker(self._seeds.get(name, ()))
        for case in cases[:: max(1, len(cases) // self._inputs)]:
            before = meter.spent
            if runner.run(case) is None and meter.spent - before <= CHEAP_STEPS:
                yield _Input(StoredInput(name, accepted.stored(case)), costs.is_small(case))


def _is_slow(variant: Variant, inputs: Sequence[_Input]) -> bool:
    """Whether a small input takes too long. Raises the `CheckFailure` of any that breaks the spec."""
    exhausted = 0
    for stored, small in inputs:
        if exhausted >= _MAX_EXHAUSTED and not small:
            continue
        ending = variant.runner.run(stored)
        if isinstance(ending, CheckFailure):
            raise ending
        if isinstance(ending, ResourceExhausted):
            if ending.endless:
                raise Violation("endless", "it loops for ever")
            if small and ending.culprit:
                return True
            exhausted += 1
    return False
