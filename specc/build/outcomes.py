"""What a build is asked for, and what came of it. A build with nothing to do loads this, so it is light."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from specc.findings import Finding
from specc.project.evidence import Evidence

if TYPE_CHECKING:
    from specc.gate.results import Report

Status = Literal["current", "accepted", "rejected", "incomplete", "refused", "waiting", "removed", "planned"]


class BuildOptions(NamedTuple):
    """The arguments of `specc build`."""

    names: Sequence[str] = ()
    force: bool = False
    keep: bool = False
    dry_run: bool = False
    shard: tuple[int, int] | None = None


class Built(NamedTuple):
    """What became of one module. Only an `accepted` one was written, and has `report` and `evidence`."""

    name: str
    status: Status
    findings: Sequence[Finding] = ()
    reasons: Sequence[str] = ()
    report: "Report | None" = None
    evidence: Evidence | None = None
    new: Sequence[str] = ()
    """The units whose code has changed."""
    written: Sequence[str] = ()
    candidate: str | None = None
    """The best code for the units that failed."""
    prompts: Mapping[str, str] = MappingProxyType({})


class Spent(NamedTuple):
    """The requests of a whole run. The cost is None when a price is unknown."""

    requests: int = 0
    replayed: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0.0


class Summary(NamedTuple):
    """A whole run. `findings` are those that belong to no one module."""

    modules: Sequence[Built]
    findings: Sequence[Finding] = ()
    spent: Spent = Spent()
    sandbox: str | None = None
    """Its level, if any code ran."""
    protection: str = ""
