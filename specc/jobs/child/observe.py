"""Runs one call of existing code, and reports its answer."""

import ast
from contextlib import suppress

from specc.contracts.examples import run_example
from specc.contracts.execution.meter import EXAMPLE_STEPS
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.jobs.child.compare.calls import calls_of, replay
from specc.jobs.child.compare.describe import shown_answer
from specc.jobs.child.compare.versions import Call, LoadedVersion
from specc.jobs.child.handler import Context, handles
from specc.jobs.observe import ANSWER, OBSERVE, AnswerReply, AnswerRequest, ObserveReply, ObserveRequest

_MAX_LITERAL_CHARS = 200  # A longer value makes an unreadable example.


@handles(OBSERVE)
def observe(request: ObserveRequest, context: Context) -> ObserveReply:
    session = context.open_session()
    literal = None

    def record(value: object) -> bool:
        nonlocal literal
        with suppress(ValueError, SyntaxError):
            if len(text := repr(value)) <= _MAX_LITERAL_CHARS and ast.literal_eval(text) == value:
                literal = text
        return True

    session.scope.namespace["__seen__"] = record
    run_example(session, request.unit, Example(f"__seen__({request.call})"))
    return ObserveReply(literal)


@handles(ANSWER)
def answer(request: AnswerRequest, context: Context) -> AnswerReply:
    session = context.open_session()
    version = LoadedVersion(session, session)
    version.restart(EXAMPLE_STEPS)
    calls = []
    for call in calls_of(version, request.unit, session.stored_case(request.case) or {}):
        version.perform(call)
        if call.contract:
            calls.append(call)
    contract = calls[-1].contract
    assert contract
    member, changed = contract.name, [name for name in contract.spec.mutates if name != "self"]
    if contract.is_bound and contract.signature.return_annotation == "None":
        readings = ((name, _reading(session, request.unit, calls[0].binds, name)) for name in request.members)
        for name, reading in readings:
            if reading:
                member, changed = f"{request.unit}.{name}", []
                calls.append(reading)
                break
    return AnswerReply(member, *shown_answer(replay(session, session, calls), changed))


def _reading(session: Session, cls: str, instance: str, name: str) -> Call | None:
    """Reads an attribute of an instance, or calls a method that needs no argument."""
    if name in session.classes[cls].spec.attributes:
        return Call(f"{instance}.{name}")
    method = session.contracts.get(f"{cls}.{name}")
    if method is None or method.annotations:
        return None
    return Call(f"{instance}.{name}", None if method.is_property else "", contract=method)
