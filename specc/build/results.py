"""The options and results of a build. An up-to-date build imports this, so it must stay quick to import."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from specc.findings import Finding
from specc.project.evidence import Evidence
from specc.usage import Usage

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
    refresh: bool = False


class ModuleResult(NamedTuple):
    """The result for one module. Only an `accepted` one was written, and has `report` and `evidence`."""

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


class BuildSummary(NamedTuple):
    """A whole run. `findings` are those that belong to no one module."""

    modules: Sequence[ModuleResult]
    findings: Sequence[Finding] = ()
    spent: Usage = Usage()
    sandbox: str | None = None
    """The sandbox's level, or None if no code ran."""
    protection: str = ""
