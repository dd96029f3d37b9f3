"""One pool of valid inputs for a unit, on which any number of variants are compared with the built code.

Generating an input costs far more than running it, so this is much cheaper than a search for each variant.
"""

import inspect
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted, Violation
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.session import Session
from specc.contracts.values.copying import clone
from specc.contracts.values.plans import Case, parts_of
from specc.jobs.child.compare.calls import NOT_PYTHON, RETURNS_FUNCTIONS, Strictness, agree, calls_of
from specc.jobs.child.compare.targets import target_with
from specc.jobs.child.compare.versions import Call, CallResult, LoadedVersion, constants_of
from specc.jobs.child.handler import Context
from specc.jobs.child.screening.variants import InputRunner, StoredInput, VariantLoader
from specc.jobs.compare import NO_VALID_INPUT
from specc.search.case_runner import QUICK_SECONDS, CaseRunner, CostTracker
from specc.search.engine import Budget, Search
from specc.search.shrinker import shrink
from specc.search.targets import targets_of

SHRINK_TRIES = 400  # Shrinking starts from one of the pool's short inputs, so it needs few.
SLOWDOWN, SPARE_STEPS = 50, 5000
"""A variant gets this many times the built code's steps, and this many more. Then it has no answer."""


@dataclass(eq=False)
class Trial:
    """A valid input, with what the built code made of each of its calls."""

    case: Case
    stored: StoredInput
    calls: list[Call] = field(default_factory=list)
    results: list[CallResult] = field(default_factory=list)
    features: list[set[tuple[int, int]]] = field(default_factory=list)
    """What the built code had reached by the end of each call, as `Meter.features` gives it."""
    steps: int = 0
    checked_steps: int = 0
    """With the conditions."""
    strange_records: Collection[str] = ()
    """The arguments that are records, such as dataclasses, and that no example passes."""

    def length(self, index: int) -> int:
        """About how many characters it takes to write the calls up to this one."""
        made = (call for call in self.calls[: index + 1] if call.contract)
        return sum(len(call.arguments or "") + 1 + sum(map(len, call.setup)) for call in made)


class Variant:
    """Another version of the module, loaded beside the built one."""

    def __init__(self, loader: VariantLoader, source: str, built: Session) -> None:
        """Raises a `CheckFailure` if it cannot be loaded."""
        self.session = loader.load(source)
        self.version = LoadedVersion(self.session, built)
        self.runner = InputRunner(self.session)
        self._loader = loader
        self._source = source
        self._costs = CostTracker(())
        self._differences: dict[tuple[Trial, Strictness], int | None] = {}
        self._answers: dict[tuple[Trial, int], CallResult] = {}
        """What it gave for the first call of each trial that it answered differently."""
        self._broken: dict[Trial, bool] = {}
        self._unfinished: set[Trial] = set()

    def announce(self) -> None:
        """Take the blame if the process ends now."""
        self._loader.announce(self._source)

    def first_difference(self, trial: Trial, strictness: Strictness) -> int | None:
        """The index of the first call that it answers differently. To be too slow is not to answer."""
        if (trial, strictness) not in self._differences:
            self._differences[trial, strictness] = self._compare(trial, strictness)
        return self._differences[trial, strictness]

    def answers_alike(self, trial: Trial, index: int, strictness: Strictness) -> bool:
        """Whether it gave the built code's answers up to and including this call."""
        differs_at = self.first_difference(trial, strictness)
        return trial not in self._unfinished if differs_at is None else differs_at > index

    def agrees_with(self, other: "Variant", trial: Trial, index: int, strictness: Strictness) -> bool:
        """For a call at which both first differ from the built code, whether they give the same answer."""
        return agree(
            trial.calls[index], self._answers[trial, index], other._answers[trial, index], strictness
        )

    def breaks_contract(self, trial: Trial) -> bool:
        """Whether the unit's own conditions refuse what it does on this input."""
        if trial not in self._broken:
            self.announce()
            self._broken[trial] = isinstance(self.runner.run(trial.stored), CheckFailure)
        return self._broken[trial]

    def _compare(self, trial: Trial, strictness: Strictness) -> int | None:
        self.version.restart(min(QUICK_STEPS, SLOWDOWN * trial.steps + SPARE_STEPS))
        if self._costs.should_skip(trial.case):
            self._unfinished.add(trial)
            return None
        self.announce()
        try:
            with self.session.run.meter.clock(QUICK_SECONDS, kill=True):
                for index, (call, built) in enumerate(zip(trial.calls, trial.results, strict=True)):
                    result = self.version.perform(call)
                    if result.stalled:
                        raise result.stalled
                    if not agree(call, built, result, strictness):
                        self._answers[trial, index] = result
                        return index
        except ResourceExhausted as why:
            self._unfinished.add(trial)
            self._costs.add(trial.case, why)
        return None


class Pool:
    """The valid inputs of one unit. Its methods raise a `Violation` if the built code breaks its contract."""

    def __init__(
        self,
        context: Context,
        built: Session,
        unit: str,
        seeds: Mapping[str, Sequence[Case]],
        longest: float = math.inf,
    ) -> None:
        """An input is left out if its stored form is longer than `longest`."""
        self.unit = unit
        self.trials: list[Trial] = []
        self.obstacle = NO_VALID_INPUT
        """Why there are no trials, if there are none."""
        self.target = targets_of(built)[unit]
        self.built = built
        self._version = LoadedVersion(built, built)
        sites = enumerate(built.run.meter.sites)
        self._own_sites = {number for number, site in sites if site.module == built.spec.name}
        self._context = context
        self._seeds = seeds
        self._longest = longest
        self._example_records = {
            text for seed in seeds.get(unit, ()) for text in self._records(seed).values()
        }
        self._runner = CaseRunner(target_with(built, unit, self._check), context.crashing_inputs)
        self._known: dict[str, Trial | None] = {}
        self._latest: Trial | None = None

    def fill(
        self, inputs: int, known: Sequence[str], guides: Sequence[Variant], strictness: Strictness
    ) -> None:
        """Search for inputs, after the `known` ones. The branches and literals of `guides` steer it too."""

        def check(case: Case) -> str:
            outcome = self._check(case)
            if trial := self._latest:
                for number, guide in enumerate(guides, 1):
                    guide.first_difference(trial, strictness)
                    guide.version.add_coverage_to(self.built, number)
            return outcome

        target = target_with(self.built, self.unit, check)
        constants = constants_of(self.built, *(guide.session for guide in guides))
        budget = Budget(inputs, self._context.module.seed)
        Search(target, self._seeds, budget, known, self._context.crashing_inputs, constants).run()
        self.trials = [trial for trial in self._known.values() if trial]

    def trial_of(self, case: Case) -> Trial | None:
        """Try one more input. None if it is invalid or too expensive."""
        stored = self.built.stored(case)
        if stored not in self._known:
            if isinstance(self._runner.run(case, stored), Violation):
                self._raise_smallest_failure(stored)
            self._known.setdefault(stored, None)
        return self._known[stored]

    def smallest(self, trial: Trial, wanted: Callable[[Trial], bool]) -> Trial:
        """Shrink an input as far as it stays valid and `wanted`. A record from an example stays as it is."""
        familiar = self._familiar(trial.case)

        def is_wanted(case: Case) -> bool:
            smaller = (
                self.trial_of(case) if self._familiar(case) >= familiar and self.target.fits(case) else None
            )
            return smaller is not None and wanted(smaller)

        case = shrink(trial.case, is_wanted, self.target.domain.optional, SHRINK_TRIES, self.built.stored)
        return self.trial_of(case) or trial

    def _raise_smallest_failure(self, stored: str) -> None:
        budget = Budget(1, self._context.module.seed)
        Search(self.target, self._seeds, budget, [stored], self._context.crashing_inputs).run()

    def _check(self, case: Case) -> str:
        """The calls are made without the contract first, so that a condition's own calls add no coverage."""
        stored = self.built.stored(case)
        if len(stored) > self._longest:
            raise InvalidInput(self.unit)
        self._latest = self._perform(Trial(case, StoredInput(self.unit, stored)))
        before = self.built.run.meter.spent
        self.target.check(case)
        if self._latest:
            self._latest.checked_steps = self.built.run.meter.spent - before
            self._latest.strange_records = self._records(case).keys() - self._familiar(case)
        self._known[stored] = self._latest
        return self.target.outcome

    def _records(self, case: Case) -> dict[str, str]:
        """The arguments that are records, each as it is stored."""
        keys = [key for key, plan in case.items() if (parts := parts_of(plan)) and not parts.resizable]
        return {key: self.built.stored({key: case[key]}) for key in keys}

    def _familiar(self, case: Case) -> set[str]:
        return {key for key, text in self._records(case).items() if text in self._example_records}

    def _perform(self, trial: Trial) -> Trial | None:
        run = self.built.run
        self._version.restart(run.steps)
        before = run.meter.spent
        for call in calls_of(self._version, self.unit, trial.case):
            result = self._version.perform(call)
            if result.stalled:
                result.stalled.culprit = self.unit
                raise result.stalled
            if not result.called or inspect.isfunction(result.result):
                self.obstacle = RETURNS_FUNCTIONS if result.called else NOT_PYTHON
                return None
            if self.unit in self.built.classes and not call.binds:  # A later call may change these.
                result = replace(result, result=clone(result.result), args=clone(result.args))
            trial.calls.append(call)
            trial.results.append(result)
            trial.features.append({each for each in run.meter.features() if each[0] in self._own_sites})
            if call.binds and not result.returned:
                break
        trial.steps = run.meter.spent - before
        return trial
