"""The job that measures a spec's strength: how many wrong results its conditions and laws refuse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from specc.jobs.protocol import Job

_SHOWN = 200
"""A sentence shows so many characters of a value."""


@dataclass(frozen=True)
class StrengthRequest:
    """Alter the results of `unit`, which has passed the search."""

    unit: str
    samples: Mapping[str, Sequence[str]]
    """Valid inputs of the units and laws, as they are stored."""
    proposed: Sequence[str] = ()
    """The ids of clauses that do not count. Each is tried on the wrong results that the others allow."""


@dataclass(frozen=True)
class WrongResult:
    """An answer that the spec allows, and that is not the code's."""

    member: str
    """What the last line of `call` calls, such as `clamp` or `Cache.get`."""
    call: str
    """Python. Any lines before the last make instances."""
    changed: str
    """What was altered, if it is not the result: an argument, or a member such as `self.size`."""
    text: str
    """The wrong value, as Python."""
    actual: str
    """The code's own value in that place."""
    refused_by: Sequence[str] = ()
    """The proposed clauses that would refuse it."""

    def __str__(self) -> str:
        call = "; ".join(self.call.split("\n"))
        what = f"leave `{self.changed}` as" if self.changed else "return"
        text, actual = (
            each[:_SHOWN] + "..." if len(each) > _SHOWN else each for each in (self.text, self.actual)
        )
        return f"`{call}` could {what} {text} instead of {actual}"


@dataclass(frozen=True)
class StrengthReply:
    """`allowed` starts with the easiest to read. It has the others only if clauses were proposed."""

    tried: int = 0
    refused: int = 0
    allowed: Sequence[WrongResult] = ()


STRENGTH = Job("specc.jobs.child.strength.measuring:strength", StrengthRequest, StrengthReply)
