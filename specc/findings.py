"""Findings: the errors, warnings and notes that specc reports. `specc.cli` and `specc.notebook` show them."""

from collections.abc import Iterable, Sequence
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


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def syntax_finding(check: str, error: SyntaxError, path: str | None = None) -> Finding:
    """Without a `path` the finding has no line, because the user cannot see code that specc assembled."""
    line, column = (error.lineno, error.offset) if path else (None, None)
    return Finding(check, "syntax", f"the code has a syntax error: {error.msg}", None, path, line, column)


def is_setup_error(finding: Finding) -> bool:
    """Whether the finding kept specc from running: a bad spec, an unreachable model or an unusable file."""
    about_setup = finding.check in ("spec", "model") or finding.rule.startswith("cannot-")
    return about_setup and finding.severity == "error"


class SpeccError(Exception):
    """specc could not run: a bad spec, a bad setting, or no access to the model."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__("; ".join(finding.message for finding in findings))
        self.findings = findings


def raise_errors(findings: Sequence[Finding]) -> None:
    """Raise `SpeccError` with all the findings if any of them is an error."""
    if errors_in(findings):
        raise SpeccError(*findings)
