"""Picks the best open call, shrinks it, and goes on with what that call leaves unsettled."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from specc.jobs.child.compare.pool import Pool, Trial, Variant
from specc.jobs.child.questions.answers import Answers
from specc.jobs.child.questions.kinds import input_kinds, kinds_of
from specc.jobs.child.questions.options import OptionMaker
from specc.jobs.child.questions.ranking import Option, Settled
from specc.jobs.questions import FoundQuestion

T = TypeVar("T")

SAMPLE = 250  # Mutants run on so many inputs of the pool, and only those can be asked about.
PER_DIVISION = 15  # So can the shortest inputs of each way in which the opinions divide.
MOST_FIXED_CALLS, MOST_FIXED_ALIKE = 40, 3
"""How many calls may prove to have one allowed answer: in all, and for one path and kind of result."""


def spread(items: Sequence[T], count: int) -> Sequence[T]:
    """Up to `count` of the items, evenly spaced."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def choose(
    pool: Pool, maker: OptionMaker, settled: Settled, answers: Answers, limit: int, longest: float
) -> list[FoundQuestion]:
    """Only a disagreement is asked about on an input whose stored form is longer than `longest`."""
    options = [option for trial in _sample(pool, maker) for option in maker.options(trial, maker.mutants)]
    options = [each for each in options if each.opinions or len(each.trial.stored.text) <= longest]
    found: dict[str, FoundQuestion] = {}
    fixed: Counter[object] = Counter()
    while len(found) < limit and options:
        options = sorted((each for each in options if not settled.repeats(each)), key=settled.rank)
        while options:
            best = options.pop()
            alike = best.path, frozenset(kinds_of(best.trial.results[best.index].result, ""))
            is_likely_fixed = fixed.total() >= MOST_FIXED_CALLS or fixed[alike] >= MOST_FIXED_ALIKE
            if is_likely_fixed and not answers.is_shown_open(best):
                continue
            if not answers.is_open(best):
                fixed[alike] += 1
                continue
            smallest = _smallest(pool, maker, settled, answers, best)
            settled.add(smallest)
            if question := answers.question(smallest):
                found.setdefault(question.call, question)
            break
    return list(found.values())


def _sample(pool: Pool, maker: OptionMaker) -> list[Trial]:
    """The shortest of each set of inputs that look alike, and of those that divide the opinions alike."""
    distinct: dict[object, Trial] = {}
    divisions: dict[object, list[Trial]] = {}
    for trial in sorted(pool.trials, key=lambda trial: len(trial.stored.text)):
        distinct.setdefault((frozenset(trial.features[-1]), frozenset(input_kinds(trial.case))), trial)
        divisions.setdefault(maker.division(trial), []).append(trial)
    shortest = [trial for trials in divisions.values() for trial in trials[:PER_DIVISION]]
    return list(dict.fromkeys([*shortest, *spread(list(distinct.values()), SAMPLE)]))


def _smallest(pool: Pool, maker: OptionMaker, settled: Settled, answers: Answers, best: Option) -> Option:
    """The smallest open call that settles as much. A disagreement is shrunk for its own sake alone."""
    topics = frozenset() if settled.is_new_dispute(best) else settled.new_topics(best)
    mutants = [each for each in maker.mutants if ("mutant", each) in topics]

    def matching(trial: Trial, mutants: Sequence[Variant] = mutants) -> Option | None:
        for option in maker.options(trial, mutants):
            if option.keeps_dispute_of(best) and option.topics >= topics and not settled.repeats(option):
                return option if answers.is_open(option) else None
        return None

    trial = pool.smallest(best.trial, lambda each: matching(each) is not None)
    return matching(trial, maker.mutants) or best
