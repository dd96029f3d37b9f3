"""A difference in words: the calls to paste, both answers, and an example that pins the old one."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from specc.contracts.examples import run_example
from specc.contracts.exceptions import CheckFailure
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.copying import DRAIN_CAP, ReplayIterator
from specc.contracts.values.printing import ValuePrinter, brief
from specc.jobs.child.compare.equality import alike
from specc.jobs.child.compare.versions import Call, CallResult
from specc.jobs.compare import Difference

MAX_ANSWER = 400
"""The characters of an answer that are shown. An example may be twice as long."""
_BEFORE_DIFFERENCE, _AFTER_DIFFERENCE = 40, 60
"""The characters that stay visible around the first one in which two long answers differ."""


class ComparedCall(NamedTuple):
    """A call, and what each version made of it."""

    call: Call
    old: CallResult
    new: CallResult


def left_differently(
    call: Call, old: CallResult, new: CallResult, digits: int = 0
) -> dict[str, tuple[Any, Any]]:
    """The arguments that differ after the call, by name."""
    if not (call.contract and old.called and new.called) or old.failure or new.failure:
        return {}
    if alike((old.args, old.kwargs), (new.args, new.kwargs), digits=digits):
        return {}
    ones, others = (call.contract.signature.bind(*each.args, **each.kwargs).arguments for each in (old, new))
    return {key: (ones[key], others[key]) for key in ones if not alike(ones[key], others[key], digits=digits)}


def described(calls: Sequence[ComparedCall], old: Session, new: Session) -> Difference:
    """The difference that some calls show. The two versions agree on all of them but the last."""
    *earlier, (call, before, after) = calls
    last, results = call.text, [before.result, after.result]
    readers = [result for result in results if isinstance(result, ReplayIterator)]
    if readers and len(readers) == before.returned + after.returned:
        endless = any(len(reader.seen) >= DRAIN_CAP for reader in readers)
        last = f"list(__import__('itertools').islice({last}, {DRAIN_CAP}))" if endless else f"list({last})"
        results = [result.seen if isinstance(result, ReplayIterator) else result for result in results]
    changed = left_differently(call, before, after)
    old_answer = _answer(old, before, results[0], {key: value for key, (value, _) in changed.items()})
    new_answer = _answer(new, after, results[1], {key: value for key, (_, value) in changed.items()})
    assertions = _assertions(call, last, before, results[0], changed, ValuePrinter(old.run.spell, {}))
    example = "\n".join([*_lines(earlier, example=True), *call.setup, *assertions])
    usable = assertions and len(example) < 2 * MAX_ANSWER and _holds(old, example)
    statements = "\n".join([*_lines(earlier, example=False), *call.setup, last])
    return Difference(statements, *_abridged(old_answer, new_answer), example if usable else None)


def _lines(calls: Sequence[ComparedCall], *, example: bool) -> Iterator[str]:
    """The statements that repeat the calls. Reading an attribute changes nothing, so it is left out."""
    for call, outcome, _ in calls:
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
    if hasattr(kind, "__specc_view__") and not dataclasses.is_dataclass(kind):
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
    changed: dict[str, tuple[Any, Any]],
    printer: ValuePrinter,
) -> list[str]:
    """Statements that hold of the old answer. An exception needs a `raises` condition instead."""
    if not outcome.returned or call.binds:
        return []

    def assertion(text: str, value: Any) -> str:
        return f"{text} is None" if value is None else f"{text} == {printer.value(value)}"

    if not changed:
        return [assertion(last, result)]
    assert call.contract
    names = list(call.contract.signature.bind(*outcome.args, **outcome.kwargs).arguments)
    if len(names) != len(outcome.args) or outcome.kwargs:
        return []
    variables = ", ".join(names)
    last = last.replace(f"{call.callee}({call.arguments})", f"{call.callee}({variables})")
    afterwards = [assertion(key, value) for key, (value, _) in changed.items()]
    return [f"{variables} = {call.arguments}", assertion(last, result), *afterwards]


def _holds(session: Session, example: str) -> bool:
    try:
        run_example(session.fresh(), "replay", Example(example))
    except (CheckFailure, SyntaxError):
        return False
    return True
