"""The job that `specc draft` uses to learn what a call of existing code returns."""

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


OBSERVE = Job("specc.jobs.child.observe:observe", ObserveRequest, ObserveReply)
