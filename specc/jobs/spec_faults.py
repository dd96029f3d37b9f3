"""The jobs that look for faults in a spec, and not in a candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

from specc.jobs.protocol import Job, ProblemReport

UNREAD_METADATA = "unread-metadata"
"""The rule of the one fault that is only a warning."""


@dataclass(frozen=True)
class LintRequest:
    """Run the spec's own Python. The module under test is made of stubs."""


@dataclass(frozen=True)
class LintReply:
    """If `types` or `helpers` cannot be loaded, that is the only fault, and `line` counts from their top."""

    faults: Sequence[ProblemReport]
    line: int = 1


@dataclass(frozen=True)
class FeasibilityRequest:
    """Ask whether any result of `function` can meet its postconditions on a stored input."""

    function: str
    counterexample: str


@dataclass(frozen=True)
class FeasibilityReply:
    """There is a `fault` only if it is certain that no result can."""

    fault: ProblemReport | None


LINT = Job("specc.jobs.child.lint.job:lint", LintRequest, LintReply)
FEASIBILITY = Job(
    "specc.jobs.child.symbolic.feasibility:feasibility",
    FeasibilityRequest,
    FeasibilityReply,
    uses_crosshair=True,
)
