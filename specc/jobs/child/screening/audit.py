"""The jobs of `audit`, which rule out most variants in milliseconds, long before the whole gate could."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specc.contracts.examples import run_example
from specc.contracts.exceptions import CheckFailure, ResourceExhausted, Violation
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.jobs import screening
from specc.jobs.child.handler import Context, handles
from specc.jobs.child.screening.variants import (
    CrashedBefore,
    InputRunner,
    StoredInput,
    VariantLoader,
    run_examples,
)
from specc.search.case_runner import CaseRunner, CostTracker
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import targets_of

INPUTS_PER_TARGET = 150
CHEAP_STEPS = QUICK_STEPS // 50
"""The accepted code takes no more on any input used, so a variant that runs out of steps is far slower."""
_INPUTS_BEFORE_EXAMPLES = 15
"""An input has a smaller budget than an example, so it shows an endless loop far sooner."""
_MAX_EXHAUSTED = 3
"""After a variant has run out of its budget this often, it gets only small inputs."""


class _Input(NamedTuple):
    stored: StoredInput
    small: bool


@handles(screening.SCREEN)
def screen(request: screening.ScreenRequest, context: Context) -> screening.ScreenReply:
    """A `CheckFailure` that escapes is one of the accepted code."""
    accepted = context.open_session()
    loader = VariantLoader(context, accepted.spec)
    run_examples(accepted)
    first, rest = [], []
    for target in request.targets:
        inputs = list(_cheap_inputs(accepted, target, request.counterexamples.get(target, ()), context))
        first += inputs[:_INPUTS_BEFORE_EXAMPLES]
        rest += inputs[_INPUTS_BEFORE_EXAMPLES:]

    def status(source: str) -> screening.ScreenStatus | None:
        try:
            session = loader.load(source)
            if _is_slow(session, first):
                return "slow"
            run_examples(session)
            return "slow" if _is_slow(session, rest) else None
        except CrashedBefore:
            return "slow"
        except CheckFailure:
            return "caught"

    return screening.ScreenReply([status(source) for source in request.variants])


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


def _cheap_inputs(accepted: Session, name: str, known: Sequence[str], context: Context) -> Iterator[_Input]:
    seeds, target = Seeds(accepted).cases, targets_of(accepted)[name]
    budget = Budget(min(INPUTS_PER_TARGET, context.module.inputs), context.module.seed)
    search = Search(target, seeds, budget, known, context.crashing_inputs)
    search.run()
    runner, costs, meter = CaseRunner(target, {}), CostTracker(seeds.get(name, ())), accepted.run.meter
    for case in search.valid:
        before = meter.spent
        if runner.run(case) is None and meter.spent - before <= CHEAP_STEPS:
            yield _Input(StoredInput(name, accepted.stored(case)), costs.is_small(case))


def _is_slow(session: Session, inputs: Sequence[_Input]) -> bool:
    """Whether a small input takes too long. Raises the `CheckFailure` of any that breaks the spec."""
    runner = InputRunner(session)
    exhausted = 0
    for stored, small in inputs:
        if exhausted >= _MAX_EXHAUSTED and not small:
            continue
        ending = runner.run(stored)
        if isinstance(ending, CheckFailure):
            raise ending
        if isinstance(ending, ResourceExhausted):
            if ending.endless:
                raise Violation("endless", "it loops for ever")
            if small and ending.culprit:
                return True
            exhausted += 1
    return False


def _failure(session: Session, example: Example) -> CheckFailure | None:
    try:
        run_example(session, "audit", example)
    except CheckFailure as failure:
        return failure
    return None
