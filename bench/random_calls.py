"""A sandbox job that writes out the valid calls that the gate's search makes of a function."""

from contextlib import suppress
from dataclasses import dataclass

from specc.contracts.exceptions import Violation
from specc.jobs.child.handler import Context, handles
from specc.jobs.protocol import Job
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import targets_of


@dataclass(frozen=True)
class CallsRequest:
    unit: str
    inputs: int


@dataclass(frozen=True)
class CallsReply:
    calls: list[str]


VALID_CALLS = Job("random_calls:valid_calls", CallsRequest, CallsReply)


@handles(VALID_CALLS)
def valid_calls(request: CallsRequest, context: Context) -> CallsReply:
    """The calls of the examples are left out."""
    session = context.open_session()
    target, seeds = targets_of(session)[request.unit], Seeds(session).cases
    search = Search(target, seeds, Budget(request.inputs, context.module.seed), (), context.crashing_inputs)
    with suppress(Violation):  # A reference can fail too. The calls before that one are enough.
        search.run()
    return CallsReply([target.written(case) for case in search.valid if case not in seeds[request.unit]])
