"""Runs in the sandbox: many rivals in one process, so that most cost milliseconds."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from specc.contracts.examples import examples_of, run_example
from specc.contracts.exceptions import CheckFailure, ResourceExhausted, Violation
from specc.contracts.execution.meter import QUICK_STEPS, Meter
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.jobs.child.common import IMPORT_SECONDS, Answer, Payload, job, open_session
from specc.sandbox import Channel
from specc.search.case_runner import CaseRunner, CostTracker
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import targets_of

INPUTS = 150
"""For each target."""
CHEAP_STEPS = QUICK_STEPS // 50
_BEFORE_EXAMPLES = 15
"""Inputs. They show an endless loop far sooner than an example does."""


class _Input(NamedTuple):
    """One on which the accepted code takes at most `CHEAP_STEPS`."""

    target: str
    stored: str
    small: bool


@job
def screen(payload: Payload, channel: Channel, answer: Answer) -> None:
    """For each of the `rivals`: `caught`, `slow`, or None. A `problem` is the accepted code's."""
    accepted = open_session(payload, channel)
    _run_examples(accepted)
    inputs = [list(_inputs(accepted, target, payload)) for target in payload["targets"]]
    first = [each for listed in inputs for each in listed[:_BEFORE_EXAMPLES]]
    rest = [each for listed in inputs for each in listed[_BEFORE_EXAMPLES:]]

    def fate(load: Callable[[], Session]) -> str | None:
        try:
            session = load()
            if _stalls(session, first):
                return "slow"
            _run_examples(session)
            return "slow" if _stalls(session, rest) else None
        except CheckFailure:
            return "caught"

    answer["fates"] = [fate(load) if load else "slow" for load in _rivals(accepted, payload, channel)]


@job
def settle(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Which of the `examples` each of the `rivals` fails, of those that the accepted code passes."""
    accepted = open_session(payload, channel)
    examples = [Example(code, raises) for code, raises in payload["examples"]]
    sound = [index for index, example in enumerate(examples) if not _problem(accepted.fresh(), example)]

    def failed(session: Session, own: int | None) -> Iterator[int]:
        for index in sorted(sound, key=lambda index: index != own):
            if problem := _problem(session, examples[index]):
                yield index
                if problem.rule == "endless":
                    return

    rivals = zip(_rivals(accepted, payload, channel), payload["own"], strict=True)
    answer["failed"] = [list(failed(load(), own)) if load else [] for load, own in rivals]


def _rivals(accepted: Session, payload: Payload, channel: Channel) -> Iterator[Callable[[], Session] | None]:
    """A way to load each, or None for one that an earlier process did not survive."""
    for index, source in enumerate(payload["rivals"]):

        def load(name: str = f"rival {index}", source: str = source) -> Session:
            channel.note(name)
            channel.attempts.clear()
            sources = {**accepted.sources, accepted.spec.name: source}
            with Meter().clock(IMPORT_SECONDS, kill=True):
                return Session(accepted.spec, sources, effects=channel.attempts, note=lambda _: None)

        yield None if f"rival {index}" in payload["fatal"] else load


def _inputs(session: Session, name: str, payload: Payload) -> Iterator[_Input]:
    seeds, target = Seeds(session).cases, targets_of(session)[name]
    budget = Budget(min(INPUTS, payload["inputs"]), payload["seed"])
    search = Search(target, seeds, budget, payload["past"].get(name, ()), payload["fatal"])
    search.run()
    trials, costs, meter = CaseRunner(target, {}), CostTracker(seeds.get(name, ())), session.run.meter
    for case in search.valid:
        before = meter.spent
        if trials.run(case) is None and meter.spent - before <= CHEAP_STEPS:
            yield _Input(name, session.stored(case), costs.is_small(case))


def _stalls(session: Session, inputs: Sequence[_Input]) -> bool:
    """Whether a small input takes too long. Raises the `CheckFailure` of any that breaks the spec."""
    trials = {name: CaseRunner(target, {}) for name, target in targets_of(session).items()}
    patience = 3
    for each in inputs:
        case = session.stored_case(each.stored) if each.small or patience > 0 else None
        ending = None if case is None else trials[each.target].run(case, each.stored)
        if isinstance(ending, CheckFailure):
            raise ending
        if isinstance(ending, ResourceExhausted):
            if ending.endless:
                raise Violation("endless", "it loops for ever")
            if each.small and ending.culprit:
                return True
            patience -= 1
    return False


def _run_examples(session: Session) -> None:
    for id, example in (*examples_of(session.spec), *examples_of(session.spec, "holdout")):
        run_example(session, id, example)


def _problem(session: Session, example: Example) -> CheckFailure | None:
    try:
        run_example(session, "audit", example)
    except CheckFailure as problem:
        return problem
    return None
