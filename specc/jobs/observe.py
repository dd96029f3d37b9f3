"""The jobs that learn what existing code answers to one call."""

from collections.abc import Sequence
from dataclasses import dataclass

from specc.jobs.protocol import Job


@dataclass(frozen=True)
class ObserveRequest:
    unit: str
    call: str


@dataclass(frozen=True)
class ObserveReply:
    literal: str | None
    """The result as a Python literal, or None if no short literal equals it."""


@dataclass(frozen=True)
class AnswerRequest:
    unit: str
    case: str
    """A valid input, as it is stored."""
    members: Sequence[str]
    """If the last call is a method's and has no result, the first of these that can be read is the answer."""


@dataclass(frozen=True)
class AnswerReply:
    member: str
    call: str
    text: str
    example: str | None
    """Python for an entry of `examples` that requires this answer."""


ANSWER = Job("specc.jobs.child.observe:answer", AnswerRequest, AnswerReply)
OBSERVE = Job("specc.jobs.child.observe:observe", ObserveRequest, ObserveReply)
