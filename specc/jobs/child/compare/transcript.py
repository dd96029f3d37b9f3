"""A difference in words: the calls to paste, both answers, and an example that pins the old one."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from specc.contracts.examples import run_example
from specc.contracts.exceptions import Problem
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.compare import DRAIN_CAP, Reader
from specc.contracts.values.printing import Writer, brief
from specc.jobs.child.common import Answer
from specc.jobs.child.compare.equality import alike
from specc.jobs.child.compare.versions import Call, Reply

LONGEST = 400
"""Characters of an answer. Two longer ones are shown from just before they part."""


class Exchange(NamedTuple):
    """A call, and what each version made of it."""

    call: Call
    old: Reply
    new: Reply


def left_differently(call: Call, old: Reply, new: Reply, digits: int = 0) -> dict[str, tuple[Any, Any]]:
    """The arguments that differ after the call, by name."""
    if not (call.contract and old.called and new.called) or old.trouble or new.trouble:
        return {}
    if alike((old.args, old.kwargs), (new.args, new.kwargs), digits=digits):
        return {}
    ones, others = (call.contract.signature.bind(*each.args, **each.kwargs).arguments for each in (old, new))
    return {key: (ones[key], others[key]) for key in ones if not alike(ones[key], others[key], digits=digits)}


def described(exchanges: Sequence[Exchange], old: Session, new: Session) -> Answer:
    """The fields of a `Difference`, for exchanges of which only the last is in dispute."""
    *earlier, (call, before, after) = exchanges
    last, results = call.text, [before.result, after.result]
    readers = [result for result in results if isinstance(result, Reader)]
    if readers and len(readers) == before.returned + after.returned:
        endless = any(len(reader.seen) >= DRAIN_CAP for reader in readers)
        last = f"list(__import__('itertools').islice({last}, {DRAIN_CAP}))" if endless else f"list({last})"
        results = [result.seen if isinstance(result, Reader) else result for result in results]
    changed = left_differently(call, before, after)
    answers = [
        _answer(session, reply, result, {key: values[index] for key, values in changed.items()})
        for index, (session, reply, result) in enumerate(
            zip((old, new), (before, after), results, strict=True)
        )
    ]
    pins = _pins(call, last, before, results[0], changed, Writer(old.run.spell, {}))
    example = "\n".join([*_lines(earlier, example=True), *call.setup, *pins])
    return {
        "call": "\n".join([*_lines(earlier, example=False), *call.setup, last]),
        **dict(zip(("old", "new"), _abridged(*answers), strict=True)),
        "example": example if pins and len(example) < 2 * LONGEST and _holds(old, example) else None,
    }


def _lines(exchanges: Sequence[Exchange], *, example: bool) -> Iterator[str]:
    for call, reply, _ in (each for each in exchanges if each.call.contract):
        yield from call.setup
        if reply.error:
            kind = type(reply.error)
            yield from (
                "try:",
                f"    {call.text}",
                f"except {Writer(lambda _: None).name(kind)}:",
                "    pass",
            )
        elif call.binds:
            yield f"{call.binds} = {call.text}"
        elif isinstance(reply.result, Reader):
            yield f"list(__import__('itertools').islice({call.text}, {DRAIN_CAP}))"
        else:
            yield f"not {call.text}" if example and reply.result is False else call.text


def _answer(session: Session, reply: Reply, result: Any, changed: dict[str, Any]) -> str:
    if reply.trouble:
        return reply.trouble
    text = f"raises {session.run.show(reply.error)}" if reply.error else _shown(session, result)
    return text + "".join(f", and leaves {key} as {_shown(session, value)}" for key, value in changed.items())


def _shown(session: Session, value: Any) -> str:
    """An instance of a spec's class is shown by what it answers, which its `repr` may hide."""
    kind, writer = type(value), Writer(session.run.spell, {})
    session.run.meter.grant(session.run.steps)
    if hasattr(kind, "__specc_view__") and not dataclasses.is_dataclass(kind):
        return f"<{kind.__name__} {writer.value(kind.__specc_view__(value))}>"
    return writer.value(value)


def _abridged(one: str, other: str) -> tuple[str, str]:
    parting = next((i for i, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), None)
    parting = min(len(one), len(other)) if parting is None else parting
    if parting > LONGEST - 60:
        one, other = (f"...{text[parting - 40 :]}" for text in (one, other))
    return brief(one, LONGEST), brief(other, LONGEST)


def _pins(
    call: Call, last: str, reply: Reply, result: Any, changed: dict[str, tuple[Any, Any]], writer: Writer
) -> list[str]:
    """Statements that hold of the old answer. An exception needs a `raises` condition instead."""
    if not reply.returned or call.binds:
        return []

    def pinned(text: str, value: Any) -> str:
        return f"{text} is None" if value is None else f"{text} == {writer.value(value)}"

    if not changed:
        return [pinned(last, result)]
    assert call.contract
    names = list(call.contract.signature.bind(*reply.args, **reply.kwargs).arguments)
    if len(names) != len(reply.args) or reply.kwargs:
        return []
    return [
        f"{', '.join(names)} = {call.arguments}",
        pinned(
            last.replace(f"{call.callee}({call.arguments})", f"{call.callee}({', '.join(names)})"), result
        ),
        *(pinned(key, value) for key, (value, _) in changed.items()),
    ]


def _holds(session: Session, example: str) -> bool:
    try:
        run_example(session.fresh(), "replay", Example(example))
    except (Problem, SyntaxError):
        return False
    return True
