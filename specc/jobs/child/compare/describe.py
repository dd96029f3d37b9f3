"""A difference in words: the calls to paste, both answers, and an example that pins the old one."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from specc.contracts.examples import run_example
from specc.contracts.exceptions import CheckFailure
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.copying import DRAIN_CAP, ReplayIterator
from specc.contracts.values.printing import ValuePrinter, brief
from specc.contracts.values.records import record_of
from specc.jobs.child.compare.calls import EXACT, Replay, agree, left_differently, replay
from specc.jobs.child.compare.versions import Call, CallResult
from specc.jobs.child.project_imports import importing_as
from specc.jobs.compare import Difference

MAX_ANSWER = 400
"""The characters of an answer that are shown. An example may be twice as long."""
_BEFORE_DIFFERENCE, _AFTER_DIFFERENCE = 40, 60
"""The characters that stay visible around the first one in which two long answers differ."""


class ShownAnswer(NamedTuple):
    """What one version made of the last of some calls."""

    call: str
    text: str
    example: str | None


def confirmed_difference(old: Session, new: Session, calls: list[Call]) -> Difference | str:
    """The difference that the last call shows in newly loaded modules, or why it shows none there."""
    before, after, again = replay(old, new, calls), replay(new, old, calls), replay(old, new, calls)
    last, results = calls[-1], (before.results[-1], after.results[-1])
    if not agree(last, results[0], again.results[-1], EXACT):
        return f"the old code does not repeat its own answer to {last.text}"
    if agree(last, *results, EXACT):
        return f"they differed on {last.text} only after other calls, so one of them keeps state"
    changed = left_differently(last, *results)
    as_list = all(isinstance(each.result, ReplayIterator) for each in results if each.returned)
    one, other = (shown_answer(each, changed, as_list=as_list) for each in (before, after))
    call = one.call if results[0].returned else other.call
    return Difference(call, *_abridged(one.text, other.text), one.example)


def shown_answer(replayed: Replay, arguments: Sequence[str], *, as_list: bool = True) -> ShownAnswer:
    """The answer includes what the call leaves in `arguments`. With `as_list`, an iterator is read."""
    session, call, outcome = replayed.session, replayed.calls[-1], replayed.results[-1]
    last, result = call.text, outcome.result
    if as_list and isinstance(result, ReplayIterator):
        endless = len(result.seen) >= DRAIN_CAP
        last = f"list(__import__('itertools').islice({last}, {DRAIN_CAP}))" if endless else f"list({last})"
        result = result.seen
    left = call.bound(outcome) if arguments and outcome.called else {}
    changed = {key: left[key] for key in arguments if key in left}
    assertions = _assertions(call, last, outcome, result, changed, ValuePrinter(session.run.spell, {}))
    run = session.run
    lines = [*_earlier_lines(replayed, example=True), *call.setup, *assertions]
    example = run.pasteable("\n".join(lines), in_spec=True)
    usable = assertions and len(example) < 2 * MAX_ANSWER and _holds(session, example)
    statements = run.pasteable("\n".join([*_earlier_lines(replayed, example=False), *call.setup, last]))
    answer = run.readable(_answer(session, outcome, result, changed))
    return ShownAnswer(statements, answer, example if usable else None)


def _earlier_lines(replayed: Replay, *, example: bool) -> Iterator[str]:
    """The statements before the last call. Reading an attribute changes nothing, so it is left out."""
    for call, outcome in zip(replayed.calls[:-1], replayed.results, strict=False):
        if not call.contract:
            continue
        yield from call.setup
        if outcome.error:
            exception = ValuePrinter(lambda _: None).name(type(outcome.error))
            yield f"try:\n    {call.text}\nexcept {exception}:\n    pass"
        elif call.binds:
            yield f"{call.binds} = {call.text}"
        elif isinstance(outcome.result, ReplayIterator):
            yield f"list(__import__('itertools').islice({call.text}, {DRAIN_CAP}))"
        else:
            yield f"not {call.text}" if example and outcome.result is False else call.text


def _answer(session: Session, outcome: CallResult, result: Any, changed: dict[str, Any]) -> str:
    if outcome.failure:
        return outcome.failure
    text = f"raises {session.run.show(outcome.error)}" if outcome.error else _shown(session, result)
    return text + "".join(f", and leaves {key} as {_shown(session, value)}" for key, value in changed.items())


def _shown(session: Session, value: Any) -> str:
    """An instance of a spec's class is shown by what it answers, which its `repr` may hide."""
    kind, printer = type(value), ValuePrinter(session.run.spell, {})
    session.run.meter.grant(session.run.steps)
    if hasattr(kind, "__specc_view__") and not record_of(kind):
        return f"<{kind.__name__} {printer.value(kind.__specc_view__(value))}>"
    return printer.value(value)


def _abridged(one: str, other: str) -> tuple[str, str]:
    common = len(os.path.commonprefix([one, other]))
    if common > MAX_ANSWER - _AFTER_DIFFERENCE:
        one, other = (f"...{text[common - _BEFORE_DIFFERENCE :]}" for text in (one, other))
    return brief(one, MAX_ANSWER), brief(other, MAX_ANSWER)


def _assertions(
    call: Call,
    last: str,
    outcome: CallResult,
    result: Any,
    changed: dict[str, Any],
    printer: ValuePrinter,
) -> list[str]:
    """Statements that hold of the answer. An exception needs a `raises` condition instead."""
    if not outcome.returned or call.binds:
        return []

    def assertion(text: str, value: Any) -> str:
        return f"{text} is None" if value is None else f"{text} == {printer.value(value)}"

    if not changed:
        return [assertion(last, result)]
    names = list(call.bound(outcome))
    if len(names) != len(outcome.args) or outcome.kwargs:
        return []
    variables = ", ".join(names)
    last = last.replace(f"{call.callee}({call.arguments})", f"{call.callee}({variables})")
    afterwards = [assertion(key, value) for key, value in changed.items()]
    return [f"{variables} = {call.arguments}", assertion(last, result), *afterwards]


def _holds(session: Session, example: str) -> bool:
    try:
        with importing_as(session):
            run_example(session.fresh(), "replay", Example(example))
    except (CheckFailure, SyntaxError):
        return False
    return True
