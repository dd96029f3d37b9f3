"""What a draft runs in the sandbox, beyond the gate's own jobs."""

import ast
from contextlib import suppress

from specc.contracts.examples import run_example
from specc.contracts.lowered import Example
from specc.jobs.child.common import Answer, Payload, job, open_session
from specc.sandbox import Channel

_LONGEST = 200


@job
def observe(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Give the `value` of the payload's `call`, if a short literal can spell it."""
    session = open_session(payload, channel)

    def seen(value: object) -> bool:
        with suppress(ValueError, SyntaxError):
            if len(text := repr(value)) <= _LONGEST and ast.literal_eval(text) == value:
                answer["value"] = text
        return True

    session.scope.namespace["__seen__"] = seen
    run_example(session, payload["unit"], Example(f"__seen__({payload['call']})"))
