"""Looks for an input that breaks the contract: every source of inputs, under one seeded budget."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from specc.contracts.examples import describe_exhaustion
from specc.contracts.exceptions import CheckFailure, EarlyExit, InvalidInput, ResourceExhausted, Violation
from specc.contracts.execution.meter import EXAMPLE_STEPS
from specc.contracts.values.plans import Case
from specc.search.boundaries import Constants, boundary_cases, constants_in
from specc.search.case_runner import CaseRunner, CostTracker
from specc.search.generate.draws import generate_cases, shrink_with_hypothesis
from specc.search.generate.strategies import Strategies, own_strategy
from specc.search.mutate.mutator import Mutator
from specc.search.shrinker import shrink
from specc.search.targets import ClassTarget, Target

SOURCES = ("examples", "boundaries", "draws", "edits", "feedback")
STEPS_PER_INPUT = 3000
"""On average. A search that has used this many for each input of its budget ends early."""


@dataclass(frozen=True)
class Budget:
    """How many different valid inputs to try for each target, and where to get them."""

    inputs: int = 2000
    seed: int = 0
    sources: Collection[str] = SOURCES


class Search:
    """`seeds` are the inputs of the examples, and `past` the stored counterexamples."""

    def __init__(
        self,
        target: Target,
        seeds: Mapping[str, Sequence[Case]],
        budget: Budget,
        past: Sequence[str] = (),
        fatal: Mapping[str, str] | None = None,
        constants: Constants | None = None,
    ) -> None:
        self.target = target
        self.tried = self.dropped = self.expensive = 0
        self.covered: set[int] = set()
        """The meter's sites that a valid input reached."""
        self.valid: list[Case] = []
        self._budget = budget
        self._goal = budget.inputs // 3 + 1 if isinstance(target, ClassTarget) else budget.inputs
        self._past = past
        self._seeds = list(seeds.get(target.name, ()))
        self._strategies = Strategies(target.session, seeds)
        self._trials = CaseRunner(target, fatal or {})
        self._costs = CostTracker(self._seeds)
        self._meter = target.session.run.meter
        self._random = Random(f"{budget.seed} {target.name}")
        self._constants = constants or constants_in(target.session)
        self._editor = Mutator(self._random, self._constants, target.domain.optional)
        self._batches = itertools.count(0, 1000)
        self._aside = 0
        """The steps that went into telling slow code from endless code."""
        self._seen: set[str] = set()
        self._features: set[tuple[int, int]] = set()
        self._novel: list[tuple[Case, list[tuple[Any, Any]]]] = []
        """The inputs that reached something new, with the operands of their comparisons."""

    def run(self) -> None:
        """Raise the smallest `CheckFailure` that it finds."""
        last_step = self._meter.spent + STEPS_PER_INPUT * self._budget.inputs
        for case in self._cases():
            self._offer(case)
            if self.tried >= self._goal or self._meter.spent - self._aside > last_step:
                return

    def _cases(self) -> Iterator[Case]:
        """Cheap sources first, since most wrong code fails at once."""
        target, sources, goal = self.target, self._budget.sources, self._goal
        yield from self._taught(
            case for text in self._past if (case := target.session.stored_case(text)) is not None
        )
        for seed in self._seeds:
            self._editor.remember(seed)
        if "examples" in sources:
            yield from self._seeds
        if "boundaries" in sources:
            edges = boundary_cases(target.domain, self._seeds, self._constants, self._random)
            yield from (case for case in edges if self.tried < goal // 4 and target.fits(case))
        share = 5 if target.domain.inputs else 25 if self.tried else 8
        if not self.tried:  # there is nothing to edit yet
            yield from self._draws(self._budget.inputs // 50)
        yield from self._edits(self.tried + goal // 6)
        before, count = (
            self.tried,
            self._budget.inputs // (share if {"edits", "feedback"} & set(sources) else 1),
        )
        yield from self._draws(count)
        fruitful = self.tried - before > count // 4
        yield from self._edits(goal)
        if fruitful and count < goal:  # edits keep leaving the domain, but draws do not
            yield from self._draws(min(goal - self.tried, 200))

    def _draws(self, count: int) -> Iterator[Case]:
        """In growing batches, each with its own seed, so that an early failure wastes few."""
        count, batch = max(10, count), 80
        while count > 0 and "draws" in self._budget.sources:
            seed = self._budget.seed + next(self._batches)
            yield from self._taught(generate_cases(self.target, self._strategies, min(count, batch), seed))
            count, batch = count - batch, batch * 4

    def _taught(self, cases: Iterable[Case]) -> Iterator[Case]:
        for case in cases:
            self.target.learn(case)
            if self.target.domain.inputs or self.target.fits(case):
                self._editor.remember(case)
                yield case

    def _edits(self, goal: int) -> Iterator[Case]:
        """Until `goal` inputs are tried, or edits stop giving new valid ones."""
        sources, idle = self._budget.sources, 0
        for _ in range(8 * (goal - self.tried) if {"edits", "feedback"} & set(sources) else 0):
            if self.tried >= goal or idle > 400 or not (self.valid or self._seeds):
                return
            before = self.tried
            try:
                case = self._edit("edits" in sources, "feedback" in sources)
                usable = self.target.fits(case) and self._costs.is_moderate(case)
            except (Exception, ResourceExhausted):
                usable = False
            if usable:
                yield case
            idle = idle + 1 if self.tried == before else 0

    def _edit(self, blind: bool, guided: bool) -> Case:
        random, pinned = self._random, list(self.target.domain.inputs)
        choice = random.random()
        if guided and self._novel and (choice < 0.5 or not blind):
            case, operands = random.choice(self._novel)
            if operands and random.random() < 0.25:
                return self._editor.guided(case, operands)
        else:
            case = random.choice((self._seeds if choice < 0.8 else self.valid) or self.valid or self._seeds)
        return self._editor.edited(case, pinned)

    def _offer(self, case: Case) -> None:
        key = self.target.session.stored(case)
        if key in self._seen:
            return
        self._seen.add(key)
        if self._costs.is_hopeless(case):
            self.expensive += 1
            return
        ending = self._trials.run(case, key)
        if isinstance(ending, ResourceExhausted):
            before = self._meter.spent
            ending = self._too_slow(case, ending)
            self._aside += self._meter.spent - before
        if isinstance(ending, CheckFailure):
            self.tried += 1
            raise self._smallest(case, ending)
        if isinstance(ending, InvalidInput):
            self.dropped += 1
        elif ending is None:
            self._keep(case)

    def _keep(self, case: Case) -> None:
        self.tried += 1
        self.valid.append(case)
        self.covered.update(self._meter.hits)
        features = self._meter.features()
        if not features <= self._features:
            self._features |= features
            self._novel.append((case, list(self._meter.operands.values())))
            self._editor.remember(case)
        elif self.tried < 100:
            self._editor.remember(case)

    def _too_slow(self, case: Case, why: ResourceExhausted) -> EarlyExit:
        """Drop an expensive input, unless the smallest one like it is small and never finishes."""
        self.expensive += 1
        if why.culprit and self._costs.is_worth_a_look(case, why):
            if why.resource != "time":
                case = self._shrunk(
                    case, lambda ending: isinstance(ending, ResourceExhausted) and bool(ending.culprit), 120
                )
            if why.endless or self._costs.is_small(case):
                ending = self._trials.run_as_example(case)
                if isinstance(ending, ResourceExhausted) and ending.culprit:
                    ending = Violation("endless", describe_exhaustion(ending), ending.culprit)
                    raise self._reported(case, ending)
                if isinstance(ending, CheckFailure):
                    raise self._reported(case, ending)
        self._costs.add(case, why)
        return why

    def _shrunk(self, case: Case, matches: Callable[[EarlyExit | None], bool], tries: int) -> Case:
        start = self._meter.spent

        met: set[str] = set()

        def fails(smaller: Case) -> bool:
            spent = self._meter.spent - start
            worthwhile = spent < EXAMPLE_STEPS // 20 or self._costs.is_small(smaller)
            affordable = worthwhile and spent < EXAMPLE_STEPS // 4 and not self._costs.is_hopeless(smaller)
            return affordable and self.target.fits(smaller) and matches(self._trials.run(smaller))

        def is_progress(smaller: Case) -> bool:
            if (stored := self.target.session.stored(smaller)) in met:
                return False
            met.add(stored)
            return fails(smaller)

        def fails_with(key: str, value: Any) -> bool:
            self.target.learn({key: value})
            return fails({**case, key: value})

        domain = self.target.domain
        for key in (key for key in domain.inputs if key in case):
            smallest = shrink_with_hypothesis(
                own_strategy(domain, key), functools.partial(fails_with, key), case[key]
            )
            case = {**case, key: smallest}
        met.add(self.target.session.stored(case))
        return shrink(case, is_progress, domain.optional, tries)

    def _smallest(self, case: Case, problem: CheckFailure) -> CheckFailure:
        def matches(ending: EarlyExit | None) -> bool:
            return isinstance(ending, CheckFailure) and (ending.rule, ending.clause) == (
                problem.rule,
                problem.clause,
            )

        if problem.rule != "exit":
            case = self._shrunk(case, matches, 3000)
        again = self._trials.run_in_new_module(case)
        if isinstance(again, CheckFailure):
            return self._reported(case, again)
        problem.message += ", though only after other calls"
        return self._reported(case, problem.with_help("the code keeps state between calls"))

    def _reported(self, case: Case, problem: CheckFailure) -> CheckFailure:
        problem.call, problem.case = self.target.written(case), self.target.session.stored(case)
        return problem
