"""Runs one call of existing code for `specc draft`, and reports what it returned."""

import ast
from contextlib import suppress

from specc.contracts.examples import run_example
from specc.contracts.lowered import Example
from specc.jobs.child.handler import Context, handles
from specc.jobs.observe import OBSERVE, ObserveReply, ObserveRequest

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
