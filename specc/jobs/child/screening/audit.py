"""The jobs of `audit`, which rule out most variants in milliseconds, long before the whole gate could."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specc.contracts.examples import run_example
from specc.contracts.exceptions import CheckFailure, ResourceExhausted, Violation
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.jobs.child.common import IMPORT_SECONDS, Answer, Payload, job, open_session
from specc.jobs.child.screening.variants import (
    CrashedBefore,
    InputRunner,
    StoredInput,
    VariantLoader,
    run_examples,
)
from specc.sandbox import Channel
from specc.search.case_runner import CaseRunner, CostTracker
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import targets_of

INPUTS_PER_TARGET = 150
CHEAP_STEPS = QUICK_STEPS // 50
"""Only inputs this cheap for the accepted code are used, so a variant that runs out of steps is far slower."""
_INPUTS_BEFORE_EXAMPLES = 15
"""An input has a smaller budget than an example, so it shows an endless loop far sooner."""
_MAX_EXHAUSTED = 3
"""After a variant has run out of its budget this often, it gets only small inputs."""


class _Input(NamedTuple):
    stored: StoredInput
    small: bool


@job
def screen(payload: Payload, channel: Channel, answer: Answer) -> None:
    """For each of the `rivals`: `caught`, `slow`, or None. A `problem` is the accepted code's."""
    accepted = open_session(payload, channel)
    loader = VariantLoader(accepted.spec, accepted.sources, payload["fatal"], channel, IMPORT_SECONDS)
    run_examples(accepted)
    first, rest = [], []
    for target in payload["targets"]:
        inputs = list(_cheap_inputs(accepted, target, payload))
        first += inputs[:_INPUTS_BEFORE_EXAMPLES]
        rest += inputs[_INPUTS_BEFORE_EXAMPLES:]

    def status(source: str) -> str | None:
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

    answer["fates"] = [status(source) for source in payload["rivals"]]


@job
def settle(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Which of the `examples` each of the `rivals` fails, of those that the accepted code passes."""
    accepted = open_session(payload, channel)
    loader = VariantLoader(accepted.spec, accepted.sources, payload["fatal"], channel, IMPORT_SECONDS)
    examples = [Example(code, raises) for code, raises in payload["examples"]]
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

    answer["failed"] = [list(failed(*each)) for each in zip(payload["rivals"], payload["own"], strict=True)]


def _cheap_inputs(accepted: Session, name: str, payload: Payload) -> Iterator[_Input]:
    seeds, target = Seeds(accepted).cases, targets_of(accepted)[name]
    budget = Budget(min(INPUTS_PER_TARGET, payload["inputs"]), payload["seed"])
    search = Search(target, seeds, budget, payload["past"].get(name, ()), payload["fatal"])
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
