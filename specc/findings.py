"""What specc has to say, as data. Only `specc.cli` turns it into text."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    """One problem, at one place."""

    check: str
    """Who found it: a check of the gate, `spec`, `settings`, `model`, `status`, `audit` or `diff`."""
    rule: str
    """A stable id such as `yaml-colon`."""
    message: str
    call: str | None = None
    """Python that reproduces the problem when pasted."""
    path: str | None = None
    """Relative to the project, with `/`. A gate finding with a line and no path is in the code."""
    line: int | None = None
    column: int | None = None
    help: str | None = None
    unit: str | None = None
    """The function or class at fault, where there is one."""
    clause: str | None = None
    """The id of the clause at fault, as `Spec.clauses` gives it."""
    severity: Severity = "error"
    breaking: bool | None = None
    """Set by `diff` alone."""


def is_obstacle(finding: Finding) -> bool:
    """Whether specc could not run: a fault in a spec, in reaching a model or in using a file."""
    kind = finding.check in ("spec", "model") or finding.rule.startswith("cannot-")
    return kind and finding.severity == "error"


class SpeccError(Exception):
    """specc could not run: a bad spec, a bad setting, or no access to the model."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__("; ".join(finding.message for finding in findings))
        self.findings = findings
