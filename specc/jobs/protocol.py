"""What all jobs have in common: how one is declared, what it is given, and how it can end without a reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

RequestT = TypeVar("RequestT")
ReplyT = TypeVar("ReplyT")

IMPORT_NOTE = "import"
"""The note that a job leaves while it imports the candidate, in case the import ends its process."""
TIMED_OUT = "time"
"""The cause of a crash in `Context.crashing_inputs`, when a timer ended the process."""


@dataclass(frozen=True)
class Job(Generic[RequestT, ReplyT]):
    """Ties a function in the sandbox to its request and reply, so that mypy can check both sides.

    The parent calls `JobClient.run(job, request)`, and the function is decorated with `@handles(job)`.
    """

    handler: str
    """The function, as "module:function". It is named in a string because the parent must not import it."""
    request: type[RequestT]
    reply: type[ReplyT]
    uses_crosshair: bool = False


@dataclass(frozen=True)
class ProjectFile:
    """One of the project's own modules. `path` is absolute, or empty for a namespace package."""

    path: str
    text: str
    is_package: bool


@dataclass(frozen=True)
class ModuleUnderTest:
    """A candidate with its spec, and the budgets for testing it. Every job gets one with its request."""

    spec: str
    """The Python expression that `specc.lower.lowering.lower` wrote."""
    sources: Mapping[str, str]
    """The code of each module by its name, in the order of loading. The candidate is last."""
    inputs: int
    paths: int
    seed: int
    project: Mapping[str, ProjectFile] = field(default_factory=dict)
    """The project's own modules that the spec and the code import, by name."""


@dataclass(frozen=True)
class ProblemReport:
    """The job found a violation of the spec or, with `in_spec`, a fault in the spec itself."""

    rule: str
    message: str
    clause: str | None = None
    call: str | None = None
    help: str | None = None
    counterexample: str | None = None
    """The input, in the form in which it is stored."""
    in_spec: bool = False
    line: int | None = None
    """The candidate's line that raised an exception."""


@dataclass(frozen=True)
class JobCrash:
    """The job gave no usable reply. That says nothing about the candidate, and it is never a pass."""

    reason: str


def describe_death(cause: str) -> str:
    """What some code did to its process, given a cause from `Context.crashing_inputs`."""
    return "does not finish" if cause == TIMED_OUT else f"ends the process ({cause})"
