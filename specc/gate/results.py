"""What the gate is given, and what it finds."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from specc.findings import Finding, errors_in
from specc.jobs.checks import Coverage
from specc.project.imported import ImportedCode
from specc.project.modules import ProjectModules
from specc.project.strength import Measured
from specc.spec.model import Spec

CheckName = Literal["static", "examples", "properties", "symbolic", "overfit", "complexity", "holdout"]
Status = Literal["proved", "passed", "failed", "skipped", "incomplete"]
Verdict = Literal["accepted", "rejected", "incomplete", "partial"]

_WORST_FIRST: tuple[Status, ...] = ("failed", "incomplete", "passed", "proved", "skipped")


@dataclass(frozen=True)
class Candidate:
    """A module to judge."""

    spec: Spec
    source: str
    used: Mapping[str, tuple[Spec, str]] = field(default_factory=dict)
    """The spec and code of all that it uses, directly or not, in build order."""
    counterexamples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Stored counterexamples, by target."""
    focus: Collection[str] | None = None
    """The only units and laws to check, if not all."""
    modules: ProjectModules | None = None
    """The version of the project's own code that it imports, if not the working tree."""


@dataclass(frozen=True)
class Result:
    """One check on one target: a unit, a law, or with no name the whole module."""

    check: CheckName
    status: Status
    count: int = 0
    target: str = ""
    reason: str = ""
    findings: tuple[Finding, ...] = ()
    dropped: int = 0
    expensive: int = 0
    coverage: Coverage = Coverage()
    counterexample: str | None = None
    """The failing input, as it is stored."""
    crashing_inputs: Mapping[str, str] = field(default_factory=dict)
    """The inputs that ended a process, as they are stored, each with the cause."""
    sample: Sequence[str] = ()
    """Some of the valid inputs, as they are stored."""
    corpus: Sequence[str] = ()
    """The valid inputs, as they are stored, that were chosen for the generated tests."""
    reached: int | None = None
    """The inputs of a search that reached the postconditions. The others had to raise."""
    too_few: bool = False
    """A search found only a few valid inputs, though there may be more."""

    @classmethod
    def from_findings(cls, check: CheckName, findings: Sequence[Finding], target: str = "") -> "Result":
        """The result of a check that only reads the code. It fails if any finding is an error."""
        return cls(check, "failed" if errors_in(findings) else "passed", 1, target, findings=tuple(findings))


@dataclass(frozen=True)
class Report:
    """Everything that the gate found."""

    verdict: Verdict
    results: tuple[Result, ...]
    strength: Mapping[str, Measured] = field(default_factory=dict)
    """For each unit, once `measure_strength` has been applied."""
    imported: ImportedCode = field(default_factory=ImportedCode, compare=False, repr=False)
    """The project's own code and the packages that the checks ran with."""

    @property
    def findings(self) -> list[Finding]:
        """Every finding once, with the errors first."""
        found = dict.fromkeys(finding for result in self.results for finding in result.findings)
        return sorted(found, key=lambda finding: finding.severity != "error")

    @property
    def errors(self) -> list[Finding]:
        """The findings that kept the candidate from being accepted."""
        return errors_in(self.findings)

    @property
    def blames_spec(self) -> bool:
        """Whether the spec is at fault, so that no code could pass."""
        return any(finding.check == "spec" for finding in self.errors)

    @property
    def reached(self) -> Counter[str]:
        """How often each clause was evaluated, by any check."""
        return times_reached(self.results)

    def by_check(self) -> list[Result]:
        """One result for each check: the worst status of its targets, and the sum of their counts."""
        merged = []
        for check in dict.fromkeys(result.check for result in self.results):
            results = [result for result in self.results if result.check == check]
            statuses = {result.status for result in results}
            if statuses == {"proved", "skipped"}:
                statuses = {"passed"}  # the module is not proved if one of its targets was skipped
            status = min(statuses, key=_WORST_FIRST.index)
            reasons = [result.reason for result in results if result.status == status and result.reason]
            reached = [result.reached for result in results if result.reached is not None]
            merged.append(
                Result(
                    check,
                    status,
                    count=sum(result.count for result in results),
                    reason="; ".join(dict.fromkeys(reasons)),
                    dropped=sum(result.dropped for result in results),
                    expensive=sum(result.expensive for result in results),
                    reached=sum(reached) if len(reached) == len(results) else None,
                )
            )
        return merged


def times_reached(results: Iterable[Result]) -> Counter[str]:
    """How often each clause was evaluated in these results, by its id."""
    return sum((Counter(result.coverage.clauses) for result in results), Counter())
