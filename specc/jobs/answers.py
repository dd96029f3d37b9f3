"""The job that holds the author's answer about one call to the spec, before the answer is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from specc.jobs.protocol import Job, ProblemReport

ConditionKey = Literal["raises", "preconditions"]


@dataclass(frozen=True)
class CallRequest:
    """Run `setup`, and then look at the call of `callee` in the expression `last`."""

    setup: str
    last: str
    callee: str
    """The name of a function, class or method. It is empty if `last` calls none."""
    has_code: bool = True
    """False if the module is made of stubs, as for lint. Then no call gets past its preconditions."""
    value: str | None = None
    """An expression for what the call should return, to be held to the contract."""
    key: ConditionKey | None = None
    """The kind of condition that is to settle the call, if any."""
    condition: str | None = None
    """That condition, to be held to this call and to the examples. Without one, some are proposed."""


@dataclass(frozen=True)
class CallReply:
    """What the spec says of the call."""

    owner: str | None = None
    """The id of the function or method. None if the code did not get as far as calling it."""
    fault: ProblemReport | None = None
    """What is wrong with the call, the value or the condition."""
    must_raise: Sequence[str] = ()
    """The exceptions whose conditions under `raises` hold."""
    proposals: Sequence[str] = ()
    """Conditions that would settle the call and fit the examples, the most likely first."""


EXAMINE_CALL = Job("specc.jobs.child.answers.job:examine_call", CallRequest, CallReply)
