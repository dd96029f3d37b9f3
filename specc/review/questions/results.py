"""The questions for the author of a spec."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from specc.findings import Finding
from specc.jobs import questions

BUILT = questions.BUILT
"""The source of the built code's answer."""

Reason = Literal["disagreement", "uncovered", "mutant", "condition"]
"""Why a call is asked: another implementation answers it differently, no example is like it, a mutant
that meets the spec answers it differently, or the built code breaks a proposed condition on it."""


@dataclass(frozen=True)
class Answer:
    """An answer that the spec allows today."""

    text: str
    """For people: a value such as `'AB'`, or `raises ...`, and then any argument that the call changes."""
    sources: Sequence[str]
    """Who gave it: `built`, `opinion 1`, the path of a file, `a mutant` or `an altered result`."""
    example: str | None
    """Python for an entry of `examples` that requires this answer. None if none can be written."""


@dataclass(frozen=True)
class Question:
    """A valid call whose result the spec leaves open. The built code's answer comes first."""

    unit: str
    """The function or class."""
    member: str
    """What the last line calls or reads, such as `initials`, `Cache.get` or `Cache.size`."""
    call: str
    """Python. The last line is the expression that is asked about, and any lines before it make instances."""
    answers: Sequence[Answer]
    reason: Reason
    note: str = ""
    """A sentence to show with it, such as the proposed condition that the built code breaks."""


@dataclass(frozen=True)
class ModuleQuestions:
    """One module's questions, the most useful first. An error in `findings` says why there may be none."""

    name: str
    questions: Sequence[Question] = ()
    findings: Sequence[Finding] = ()
