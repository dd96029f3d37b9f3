"""The jobs of `audit`, which rule out most variants in milliseconds, long before the whole gate could."""

from collections.abc import Iterator, Sequence
from functools import partial

from specc.contracts.examples import run_example
from specc.contracts.exceptions import CheckFailure
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.jobs import screening
from specc.jobs.child.compare.calls import EXACT, ROUNDED, Strictness
from specc.jobs.child.compare.describe import confirmed_difference
from specc.jobs.child.compare.pool import Pool, Trial, Variant
from specc.jobs.child.handler import Context, handles
from specc.jobs.child.screening.screen import Screen
from specc.jobs.child.screening.variants import CrashedBefore, VariantLoader, run_examples
from specc.jobs.screening import Screened
from specc.search.seeds import Seeds

_MUTANT_BUDGET_DIVISOR, _MIN_MUTANT_INPUTS = 4, 200
"""Mutants are compared on fewer inputs. Most that survive screening are equivalent, and use all of them."""
_STRICTNESS_LEVELS = ROUNDED._replace(arguments=False), ROUNDED
"""Another result is a plainer difference than a changed argument."""


@handles(screening.SCREEN)
def screen(request: screening.ScreenRequest, context: Context) -> screening.ScreenReply:
    """A `CheckFailure` that escapes is one of the accepted code."""
    accepted = context.open_session()
    run_examples(accepted)
    loader, seeds = VariantLoader(context, accepted.spec), Seeds(accepted).cases
    pools = [Pool(context, accepted, unit, seeds) for unit in request.units]
    inputs = context.module.inputs
    if request.independent:
        variants = [Variant(loader, source, accepted) for source in request.variants]
        for pool in pools:
            pool.fill(inputs, request.counterexamples.get(pool.unit, ()), variants, EXACT)
        return screening.ScreenReply([_compared(variant, pools) for variant in variants])
    fewer = max(inputs // _MUTANT_BUDGET_DIVISOR, min(inputs, _MIN_MUTANT_INPUTS))
    for pool in pools:
        pool.fill(fewer, request.counterexamples.get(pool.unit, ()), (), EXACT)
    quick = Screen(context, seeds, pools, request.targets, request.counterexamples)

    def screened(source: str) -> Screened:
        survivor = quick.run(source)
        return _compared(survivor, pools) if isinstance(survivor, Variant) else Screened(survivor)

    return screening.ScreenReply([screened(source) for source in request.variants])


@handles(screening.TRY_EXAMPLES)
def try_examples(request: screening.TryExamplesRequest, context: Context) -> screening.TryExamplesReply:
    """An example that the accepted code fails is not tried on any variant."""
    accepted = context.open_session()
    loader = VariantLoader(context, accepted.spec)
    examples = [Example(code, raises) for code, raises in request.examples]
    sound = [index for index, example in enumerate(examples) if not _failure(accepted.fresh(), example)]

    def failed(source: str, own: int | None) -> Iterator[int]:
        try:
            session = loader.load(source)
        except CrashedBefore:
            return
        # Its own example comes first, because the first endless loop ends its turn.
        for index in sorted(sound, key=lambda index: index != own):
            if failure := _failure(session, examples[index]):
                yield index
                if failure.rule == "endless":
                    return

    pairs = zip(request.variants, request.own_examples, strict=True)
    return screening.TryExamplesReply([list(failed(source, own)) for source, own in pairs])


def _compared(variant: Variant, pools: Sequence[Pool]) -> Screened:
    status: screening.ScreenStatus = "same"
    for pool in pools:
        if not pool.trials:
            return Screened("undecided", reason=pool.obstacle)
        differing = [trial for trial in pool.trials if _differs(variant, EXACT, trial)]
        differing.sort(key=lambda trial: len(trial.stored.text))
        if any(map(variant.breaks_contract, differing)):
            return Screened("caught")
        for strictness in _STRICTNESS_LEVELS:
            differs = partial(_differs, variant, strictness)
            if shortest := next(filter(differs, differing), None):
                return _described(variant, pool, pool.smallest(shortest, differs), strictness)
        if differing:
            status = "rounding"
    return Screened(status)


def _differs(variant: Variant, strictness: Strictness, trial: Trial) -> bool:
    return variant.first_difference(trial, strictness) is not None


def _described(variant: Variant, pool: Pool, trial: Trial, strictness: Strictness) -> Screened:
    if variant.breaks_contract(trial):
        return Screened("caught")
    last = variant.first_difference(trial, strictness) or 0
    found = confirmed_difference(pool.built, variant.session, trial.calls[: last + 1])
    if isinstance(found, str):
        return Screened("undecided", reason=found)
    return Screened("differs", pool.unit, found)


def _failure(session: Session, example: Example) -> CheckFailure | None:
    try:
        run_example(session, "audit", example)
    except CheckFailure as failure:
        return failure
    return None
