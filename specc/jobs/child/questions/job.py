"""Fills one pool of inputs, runs every variant on it, and picks the calls that settle the most."""

import math
from collections.abc import Iterable, Iterator, Sequence

from specc.contracts.examples import examples_of
from specc.contracts.exceptions import CheckFailure
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.jobs.child.compare.calls import Strictness
from specc.jobs.child.compare.pool import Pool, Variant
from specc.jobs.child.handler import Context, handles
from specc.jobs.child.questions.answers import Answers
from specc.jobs.child.questions.choosing import choose, spread
from specc.jobs.child.questions.options import OptionMaker
from specc.jobs.child.questions.ranking import Option, Settled
from specc.jobs.child.screening.screen import Screen
from specc.jobs.child.screening.variants import VariantLoader, run_examples
from specc.jobs.child.strength.measuring import Measurement
from specc.jobs.questions import QUESTIONS, QuestionsReply, QuestionsRequest
from specc.search.seeds import Seeds

BUDGET_DIVISOR, FEWEST_INPUTS = 2, 200
"""The pool gets this part of the gate's inputs, since each runs on every opinion."""
DIGITS = 6  # Floats that `approx` would take as equal are nothing to ask about.
LONGEST_INPUT = 100
"""In characters, as it is stored. Nobody would answer a longer one, unless the examples are as long."""
OPINION_FACTOR = 4  # A disagreement is worth asking about even if it shows only on a longer input.
CLASS_FACTOR = 6  # A sequence of calls is stored in many more characters than it is shown in.
SCREEN_INPUTS = 50  # A mutant is checked again on each input that it answers differently.
ALTERATION_SAMPLE = 20  # The results of these inputs serve as far wrong results of others.


@handles(QUESTIONS)
def questions(request: QuestionsRequest, context: Context) -> QuestionsReply:
    """A `CheckFailure` that escapes is one of the built code."""
    built, unit = context.open_session(), request.unit
    run_examples(built)
    seeds, loader = Seeds(built).cases, VariantLoader(context, built.spec)
    names, unusable = {}, []
    for name, source in request.opinions.items():
        try:
            names[Variant(loader, source, built)] = name
        except CheckFailure as failure:
            unusable.append((name, failure.message))

    longest = _longest(built, unit, seeds[unit])
    pool = Pool(context, built, unit, seeds, longest * OPINION_FACTOR if names else longest)
    strictness = _strictness(built, unit)
    inputs = max(context.module.inputs // BUDGET_DIVISOR, min(context.module.inputs, FEWEST_INPUTS))
    pool.fill(inputs, request.counterexamples.get(unit, ()), list(names), strictness)
    if not pool.trials:
        return QuestionsReply(unusable=unusable, obstacle=pool.obstacle)
    screen = Screen(context, seeds, [pool], request.targets, request.counterexamples, SCREEN_INPUTS)
    opinions = {opinion: screen.status_of(opinion) is None for opinion in names}
    mutants = [each for each in map(screen.run, request.mutants) if isinstance(each, Variant)]
    maker = OptionMaker(opinions, mutants, strictness)

    settled = Settled()
    examples = [*examples_of(built.spec), *examples_of(built.spec, "holdout")]
    for option in _options_of_examples(pool, maker, examples):
        settled.add(option)
    # A bare call is no example, since it checks nothing.
    unspecified = [(unit, Example(f"{call}\nTrue")) for call in request.unspecified]
    for option in _options_of_examples(pool, maker, unspecified):
        settled.add(option, any_answer=True)

    samples = {name: spread(cases, ALTERATION_SAMPLE) for name, cases in screen.cases.items()}
    alterations = Measurement(built, unit, samples, context.module.seed, context.crashing_inputs)
    answers = Answers(pool, maker, names, alterations, alone=len(request.targets) == 1)
    return QuestionsReply(choose(pool, maker, settled, answers, request.limit, longest), unusable)


def _longest(built: Session, unit: str, seeds: Sequence[Case]) -> float:
    """With no example, there is no telling how long a valid input must be."""
    shortest = min((len(built.stored(seed)) for seed in seeds), default=math.inf)
    return max(LONGEST_INPUT * (CLASS_FACTOR if unit in built.classes else 1), 2 * shortest)


def _strictness(built: Session, unit: str) -> Strictness:
    """What is left in the arguments is the answer only where there is no result."""
    contracts = built.classes[unit].methods if unit in built.classes else [built.contracts[unit]]
    in_place = any(each.spec.mutates and each.signature.return_annotation == "None" for each in contracts)
    return Strictness(DIGITS, in_place)


def _options_of_examples(
    pool: Pool, maker: OptionMaker, examples: Iterable[tuple[str, Example]]
) -> Iterator[Option]:
    for case in Seeds(pool.built, examples).cases.get(pool.unit, ()):
        if trial := pool.trial_of(case):
            yield from maker.options(trial, maker.mutants)
