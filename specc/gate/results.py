"""What the gate is given, and what it finds."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from specc.findings import Finding, errors_in
from specc.spec.model import Spec

CheckName = Literal["static", "examples", "properties", "symbolic", "overfit", "complexity", "holdout"]
CHECKS: tuple[CheckName, ...] = get_args(CheckName)
"""In the order in which they run."""

Status = Literal["proved", "passed", "failed", "skipped", "incomplete"]
Verdict = Literal["accepted", "rejected", "incomplete", "partial"]


@dataclass(frozen=True)
class Candidate:
    """A module to judge."""

    spec: Spec
    source: str
    used: Mapping[str, tuple[Spec, str]] = field(default_factory=dict)
    """The spec and code of all that it uses, directly or not, in build order."""
    past: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Stored counterexamples, by target."""
    focus: Collection[str] | None = None
    """The only units and laws to check, if not all."""


@dataclass(frozen=True)
class Result:
    """One check on one target: a unit, a law, or with no name the whole module."""

    check: str
    status: Status
    count: int = 0
    target: str = ""
    reason: str = ""
    findings: tuple[Finding, ...] = ()
    dropped: int = 0
    expensive: int = 0
    reached: Mapping[str, int] = field(default_factory=dict)
    """How often each clause was put to the test."""
    branches: tuple[tuple[int, int, bool], ...] = ()
    """Each branch of the module: its id, its line, and whether it starts a block."""
    covered: frozenset[int] = frozenset()
    counterexample: str | None = None
    """The failing input, as it is stored."""
    fatal: Mapping[str, str] = field(default_factory=dict)
    """Stored inputs that a process did not survive."""


@dataclass(frozen=True)
class Report:
    """Everything that the gate found."""

    verdict: Verdict
    results: tuple[Result, ...]

    @property
    def findings(self) -> list[Finding]:
        """Errors first."""
        found = dict.fromkeys(finding for result in self.results for finding in result.findings)
        return sorted(found, key=lambda finding: finding.severity != "error")

    @property
    def errors(self) -> list[Finding]:
        """Why the verdict is not better."""
        return errors_in(self.findings)

    @property
    def blames_spec(self) -> bool:
        """Whether no code could pass."""
        return any(finding.check == "spec" for finding in self.errors)

    @property
    def reached(self) -> Counter[str]:
        """How often each clause was put to the test, by any check."""
        return sum((Counter(result.reached) for result in self.results), Counter())

    def by_check(self) -> list[Result]:
        """One result for each check: the worst status of its targets, and the sum of their counts."""
        merged = []
        for check in dict.fromkeys(result.check for result in self.results):
            results = [result for result in self.results if result.check == check]
            statuses = {result.status for result in results}
            order: tuple[Status, ...] = ("failed", "incomplete", "passed", "proved", "skipped")
            status = "passed" if statuses == {"proved", "skipped"} else min(statuses, key=order.index)
            reasons = dict.fromkeys(
                result.reason for result in results if result.status == status and result.reason
            )
            count, dropped, expensive = (
                sum(getattr(result, key) for result in results) for key in ("count", "dropped", "expensive")
            )
            merged.append(Result(check, status, count, "", "; ".join(reasons), (), dropped, expensive))
        return merged
