"""The job that finds and ranks the calls of one unit whose answers the spec leaves open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from specc.jobs.protocol import Job

BUILT, MUTANT, ALTERED = "built", "a mutant", "an altered result"
"""The sources of an answer, besides the opinions."""
Reason = Literal["disagreement", "uncovered", "mutant"]


@dataclass(frozen=True)
class QuestionsRequest:
    """`opinions` and `mutants` are whole modules, with other code for `unit`."""

    unit: str
    opinions: Mapping[str, str]
    """Independent implementations, by the name to show. They need not meet the spec."""
    mutants: Sequence[str]
    targets: Sequence[str]
    """The units and laws whose contracts other code for `unit` could break."""
    counterexamples: Mapping[str, Sequence[str]]
    unspecified: Sequence[str]
    """The calls for which any answer will do."""
    limit: int


@dataclass(frozen=True)
class FoundAnswer:
    text: str
    sources: Sequence[str]
    example: str | None


@dataclass(frozen=True)
class FoundQuestion:
    """The fields mean what they do in `review.questions.results.Question`."""

    member: str
    call: str
    answers: Sequence[FoundAnswer]
    reason: Reason


@dataclass(frozen=True)
class QuestionsReply:
    """The most useful question comes first."""

    questions: Sequence[FoundQuestion] = ()
    unusable: Sequence[tuple[str, str]] = ()
    """Each opinion that could not be loaded, with the reason."""
    obstacle: str | None = None
    """Why no input could be tried."""


QUESTIONS = Job("specc.jobs.child.questions.job:questions", QuestionsRequest, QuestionsReply)
