"""Looks for an input that breaks a contract, taking inputs from each source in turn under one budget."""

import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any

from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.values.plans import Case
from specc.search.boundaries import boundary_cases
from specc.search.case_runner import CaseRunner, CostTracker, size_of
from specc.search.failures import FailureShrinker
from specc.search.literals import Constants, constants_in, size_limits_in
from specc.search.mutate.mutator import Mutator
from specc.search.outcomes import RETURNED, OutcomeShares
from specc.search.sizes.handling import STEPS_PER_CONTAINER, handling_steps
from specc.search.sizes.long_inputs import LongInputs
from specc.search.sweeps.schedule import aware_copies, choose_bases, sweep_cases
from specc.search.targets import ClassTarget, Target

if TYPE_CHECKING:
    from specc.search.generate.draws import Drawer

SOURCES = ("examples", "boundaries", "draws", "mutations")

STEPS_PER_INPUT = 3000  # A search of slow code ends early, at this many steps for each input of the budget.
SEQUENCE_COST = 3  # A sequence of calls on a class counts as this many inputs.

# Each stage's share of the budget. Mutation gets the rest, since a draw costs far more than a mutation.
BOUNDARY_SHARE = 1 / 4  # This is a limit. Most signatures have fewer boundary values.
STARTING_DRAW_SHARE = 1 / 50  # With no valid input yet, a few draws give mutation something to start from.
EARLY_MUTATION_SHARE = 1 / 6  # Most wrong code fails here, before any time has gone into draws.
SWEEP_SHARE = 1 / 2  # This is a limit too. Only inputs with many kinds of piece come near it.
DRAW_SHARE = 1 / 25
DRAW_SHARE_WITHOUT_SEEDS = 1 / 8  # When no example or boundary value was valid, only draws find the domain.
DRAW_SHARE_WITH_STRATEGIES = 1 / 5  # A parameter under `inputs` gets new values only from draws.
# With slow code, these two stages end at a share of the steps, so that the later stages still run.
EARLY_STEP_SHARE, SWEEP_STEP_SHARE = 1 / 3, 2 / 3

FEWEST_DRAWS = 10  # Hypothesis starts with the simplest values, so fewer draws would find nothing new.
FIRST_BATCH, BATCH_GROWTH = 80, 4  # Draws come in growing batches, so that an early failure wastes few.
LAST_DRAWS = 200  # These make up for mutations that kept leaving the domain.
USEFUL_DRAW_RATE = 1 / 4  # They are only made if more than this share of the earlier draws was valid.
MUTATIONS_PER_INPUT = 8  # Many mutations are invalid or repeated, so each wanted input gets several tries.
STUCK_MUTATIONS = 50  # After so many with no new valid input, any valid input may be mutated.
MOST_IDLE_MUTATIONS = 400  # So many in a row with no new valid input suggest that the domain is used up.
LONGEST_FREE_REPEAT = 500  # In characters. A longer input costs steps even when it has been tried before.
REPEAT_COST = 3  # It was mutated, type-checked and written, and each costs about what handling it does.
FIRST_DONORS = 100  # The first valid inputs give pieces to splice even if they reach nothing new.
COMPARISON_CHANCE = 0.25  # This share of mutations aims at a comparison, and the rest explore.
MOST_BUDGETS = 2  # While too few inputs reach the postconditions, a search goes on up to so many budgets.
FEWEST_INPUTS = 10  # Fewer valid inputs are too few to pass on, unless there are no others.
EXHAUSTING_DRAWS = 400  # Enough to draw all of a small domain, with its invalid and repeated inputs.


@dataclass(frozen=True)
class Budget:
    """How many different valid inputs to try for each target, and where to get them."""

    inputs: int = 2000
    seed: int = 0
    sources: Collection[str] = SOURCES
    has_long_inputs: bool = True


class Search:
    """One search of one target. `counterexamples` and `crashing_inputs` hold inputs in their stored form."""

    def __init__(
        self,
        target: Target,
        seeds: Mapping[str, Sequence[Case]],
        budget: Budget,
        counterexamples: Sequence[str] = (),
        crashing_inputs: Mapping[str, str] | None = None,
        constants: Constants | None = None,
    ) -> None:
        self.target = target
        self.tried = self.dropped = self.expensive = 0
        self.covered: set[int] = set()
        """The meter's sites that a valid input reached."""
        self.valid: list[Case] = []
        self.over_limit: list[Case] = []
        """The valid inputs on which the code reached a limit of Python's, such as that on recursion."""
        self.first_to_reach: list[Case] = []
        """The valid inputs that reached a site before any other did."""
        self._budget = budget
        self._goal = budget.inputs // SEQUENCE_COST + 1 if isinstance(target, ClassTarget) else budget.inputs
        self._counterexamples = counterexamples
        self._seeds = list(seeds.get(target.name, ()))
        self._all_seeds = seeds
        self._runner = CaseRunner(target, crashing_inputs or {})
        self._long_inputs = LongInputs(target, self._runner, budget.inputs)
        self._size_limits = constants[int] if constants else size_limits_in(target.session)
        self._costs = CostTracker(self._seeds)
        self._failures = FailureShrinker(target, self._runner, self._costs)
        self._meter = target.session.run.meter
        self._random = Random(f"{budget.seed} {target.name}")
        self._constants = constants or constants_in(target.session)
        self._mutator = Mutator(self._random, self._constants, target.domain.optional)
        self._uncounted_steps = 0
        """The steps before the search, and those that went into telling slow code from endless code."""
        self._handling_steps = 0
        """What specc's own work on very large inputs and results has cost, as a number of steps."""
        self._seen: set[str] = set()
        self._stored: dict[int, str] = {}
        """The stored form of each valid input, by its id."""
        self._features: set[tuple[int, int]] = set()
        self._shares = OutcomeShares(self._random)
        self._corpus: list[tuple[Case, list[tuple[Any, Any]]]] = [(seed, []) for seed in self._seeds]
        """The inputs to mutate: the seeds, and each that reached something new, with what it compared."""

    @property
    def corpus(self) -> list[Case]:
        """The seed inputs, and each valid input that reached something new."""
        return [case for case, _ in self._corpus]

    @property
    def warnings(self) -> list[CheckFailure]:
        return self._failures.warnings

    @property
    def returned(self) -> list[Case]:
        """The valid inputs that reached the postconditions."""
        return self._shares.returned

    @property
    def comparisons(self) -> dict[int, set[int]]:
        """For the site of each comparison that a valid input reached, how it has come out."""
        outcomes: dict[int, set[int]] = {}
        for site, outcome in self._features:
            if site not in self.covered:
                outcomes.setdefault(site, set()).add(outcome)
        return outcomes

    @functools.cached_property
    def _drawer(self) -> "Drawer":
        """Most wrong code fails before the first draw, in less time than it takes to import Hypothesis."""
        from specc.search.generate.draws import Drawer

        return Drawer(self.target, self._all_seeds, self._budget.seed)

    def stored(self, case: Case) -> str:
        """The stored form of an input. That of a valid one is not written a second time."""
        return self._stored.get(id(case)) or self.target.session.stored(case)

    def run(self) -> None:
        """Raise a `CheckFailure`, with a shrunk input, if any input fails."""
        self._uncounted_steps = self._meter.spent
        for case in itertools.chain(self._within_budget(), self._beyond_budget()):
            self._try(case)
            if not self._has_steps(1):
                break
        if not self._budget.has_long_inputs:
            return
        found = self._long_inputs.first_failure(self._bases(), self._size_limits)
        self.covered |= self._long_inputs.covered
        if found:
            self.tried += 1
            raise self._failures.smallest(*found)

    def make_up_shortfall(self) -> bool:
        """If `run` found few inputs, look for the rest. Return whether there are enough, or no more."""
        fewest = min(FEWEST_INPUTS, self._goal)
        if self.tried >= fewest:
            return True
        drawn, is_all = self._drawer.every_case(EXHAUSTING_DRAWS)
        for case in self._learned(drawn):
            self._try(case)
            if self.tried >= fewest:
                return True
        return is_all

    def _has_steps(self, share: float) -> bool:
        """Whether the search has used less than this share of its steps."""
        used = self._meter.spent + self._handling_steps - self._uncounted_steps
        return used <= share * STEPS_PER_INPUT * self._budget.inputs

    def _within_budget(self) -> Iterator[Case]:
        for case in self._schedule():
            yield case
            if self.tried >= self._goal:
                return

    def _beyond_budget(self) -> Iterator[Case]:
        """Inputs that must raise can use up the budget, since most changes to a valid input give one."""
        cases = self._mutations(MOST_BUDGETS * self._goal)
        while self._shares.is_behind(RETURNED, self._goal) and (case := next(cases, None)) is not None:
            yield case

    def _schedule(self) -> Iterator[Case]:
        """Yield the inputs of each stage. Cheap stages come first, since most wrong code fails at once."""
        target, sources, goal = self.target, self._budget.sources, self._goal
        stored = map(target.session.stored_case, self._counterexamples)
        for case in (case for case in stored if case is not None):
            if self._costs.is_long(case):
                self._try_long(case)
            else:
                yield from self._learned([case])
        for seed in self._seeds:
            self._mutator.add_donor(seed)
        if "examples" in sources:
            yield from self._seeds
        if "boundaries" in sources:
            for case in boundary_cases(target.domain, self._seeds, self._constants, self._random):
                if self.tried < int(goal * BOUNDARY_SHARE) and target.fits(case):
                    yield case
        draws = int(self._budget.inputs * self._draw_share())
        if not self.tried:
            yield from self._draws(int(self._budget.inputs * STARTING_DRAW_SHARE))
        early = self._mutations(self.tried + int(goal * EARLY_MUTATION_SHARE))
        yield from itertools.takewhile(lambda _: self._has_steps(EARLY_STEP_SHARE), early)
        yield from self._sweeps(self.tried + int(goal * SWEEP_SHARE))
        before = self.tried
        yield from self._draws(draws)
        draws_were_useful = self.tried - before > draws * USEFUL_DRAW_RATE
        yield from self._mutations(goal)
        if draws_were_useful and draws < goal:
            yield from self._draws(min(goal - self.tried, LAST_DRAWS))

    def _draw_share(self) -> float:
        if "mutations" not in self._budget.sources:
            return 1
        if self.target.domain.inputs:
            return DRAW_SHARE_WITH_STRATEGIES
        return DRAW_SHARE if self.tried else DRAW_SHARE_WITHOUT_SEEDS

    def _draws(self, count: int) -> Iterator[Case]:
        count, batch = max(FEWEST_DRAWS, count), FIRST_BATCH
        while count > 0 and "draws" in self._budget.sources:
            size = min(count, batch)
            if isinstance(self.target, ClassTarget):
                size = size // SEQUENCE_COST + 1
            drawn = self._drawer.batch(size)
            yield from self._learned([*drawn, *aware_copies(self.target, drawn)])
            count -= batch
            batch *= BATCH_GROWTH

    def _learned(self, cases: Iterable[Case]) -> Iterator[Case]:
        """Yield the drawn or stored inputs that fit, and let later mutations reuse their values."""
        for case in cases:
            self.target.learn(case)
            if self.target.domain.inputs or self.target.fits(case):
                self._mutator.add_donor(case)
                yield case

    def _bases(self) -> list[Case]:
        """The valid inputs that systematic changes start from."""
        if "boundaries" not in self._budget.sources:
            return []
        seeds = set(map(id, self._seeds))
        examples = [case for case in self.returned if id(case) in seeds]
        return choose_bases(self.target, examples, self.returned)

    def _sweeps(self, goal: int) -> Iterator[Case]:
        for case in sweep_cases(self.target, self._bases(), self._constants, self._random):
            if self.tried >= goal or not self._has_steps(SWEEP_STEP_SHARE):
                return
            if self.target.fits(case):
                yield case

    def _mutations(self, goal: int) -> Iterator[Case]:
        """Yield mutations until `goal` inputs have been tried, or they stop giving new valid inputs."""
        if "mutations" not in self._budget.sources or not self._corpus:
            return
        idle = 0
        for _ in range(MUTATIONS_PER_INPUT * (goal - self.tried)):
            if self.tried >= goal or idle > MOST_IDLE_MUTATIONS:
                return
            before = self.tried
            try:
                case = self._mutation(is_stuck=idle > STUCK_MUTATIONS)
                usable = self.target.fits(case) and self._costs.is_moderate(case)
            except (Exception, ResourceExhausted):
                usable = False
            if usable:
                yield case
            idle = idle + 1 if self.tried == before else 0

    def _mutation(self, is_stuck: bool) -> Case:
        if is_stuck and self.valid:
            return self._mutator.mutate(self._random.choice(self.valid), pinned=self.target.domain.inputs)
        if (parent := self._shares.parent(self.tried)) is not None:  # More changes would risk its outcome.
            return self._mutator.mutate(parent, pinned=self.target.domain.inputs, once=True)
        case, operands = self._random.choice(self._corpus)
        if operands and self._random.random() < COMPARISON_CHANCE:
            return self._mutator.flip_comparison(case, operands)
        return self._mutator.mutate(case, pinned=self.target.domain.inputs)

    def _try(self, case: Case) -> None:
        stored = self.target.session.stored(case)
        if stored in self._seen:
            if len(stored) > LONGEST_FREE_REPEAT:
                self._handling_steps += REPEAT_COST * handling_steps(case)
            return
        self._seen.add(stored)
        if self._costs.should_skip(case):
            self.expensive += 1
            return
        before = self._meter.spent
        ending = self._runner.run(case, stored)
        self._count_handling(case)
        if ending is None:
            self._stored[id(case)] = stored
            self._record_valid(case)
            self._costs.add_valid(case, self._meter.spent - before)
        elif isinstance(ending, InvalidInput):
            self.dropped += 1
        elif isinstance(ending, ResourceExhausted):
            self.expensive += 1
            if ending.error and ending.culprit:
                self.over_limit.append(case)
            before = self._meter.spent
            self._failures.examine_expensive(case, ending)
            self._uncounted_steps += self._meter.spent - before
        elif isinstance(ending, CheckFailure):
            self.tried += 1
            raise self._failures.smallest(case, ending)

    def _count_handling(self, case: Case) -> None:
        """Only a very large input or result counts. Inputs beyond one with a huge result are skipped."""
        copying = self.target.session.run.most_copied * STEPS_PER_CONTAINER
        if (steps := handling_steps(case) + copying) > STEPS_PER_INPUT:
            self._handling_steps += steps
        if copying > QUICK_STEPS:
            self._costs.add(case, ResourceExhausted("memory"))

    def _try_long(self, case: Case) -> None:
        """Try a long counterexample of an earlier search. It would make every mutation of it slow."""
        self.target.learn(case)
        ending = self._long_inputs.run(case, size_of(case).length) if self.target.fits(case) else None
        if isinstance(ending, CheckFailure):
            self.tried += 1
            raise self._failures.smallest(case, ending)

    def _record_valid(self, case: Case) -> None:
        self.tried += 1
        self.valid.append(case)
        if not self.covered.issuperset(self._meter.hits):
            self.first_to_reach.append(case)
        self.covered.update(self._meter.hits)
        features = self._meter.features()
        self._shares.add(self.target.outcome, case, features)
        new_features = features - self._features
        if new_features or not self._corpus:
            self._features |= new_features
            self._corpus.append((case, list(self._meter.operands.values())))
        if new_features or self.tried < FIRST_DONORS:
            self._mutator.add_donor(case)
