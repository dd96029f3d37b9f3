"""From a rejection to the units that may be at fault, and to what their model is told."""

from contextlib import suppress

from specc.emit.module import unit_at
from specc.findings import Finding
from specc.gate.results import CHECKS, Candidate, Report
from specc.spec.partial import units_named

_MOST_FINDINGS = 5


def suspects(subject: Candidate, finding: Finding) -> list[str]:
    """The units that the failed clause names, the latest first. Empty if it is not known."""
    spec = subject.spec
    names = {finding.unit}
    if finding.line and not finding.path:
        names.add(unit_at(spec, subject.source, finding.line))
    elif finding.clause and "/" in finding.clause:
        with suppress(SyntaxError):  # a law that is only prose
            names.update(units_named(spec, spec.clauses()[finding.clause].text))
    return [unit.name for unit in reversed(spec.units) if unit.name in names]


def feedback(subject: Candidate, report: Report) -> str | None:
    """The smallest failure, in words. None if it is a holdout's, which no model may learn of."""
    first = report.errors[0]
    if first.check == "holdout":
        return None
    told = report.errors[:_MOST_FINDINGS] if first.check == "static" else [first]
    return "\n".join(_in_words(finding, subject.source) for finding in told)


def distance(report: Report) -> tuple[int, int, int]:
    """Larger for a candidate that came further before it failed, and then for one with fewer failures."""
    failed, *others = (result for result in report.results if result.status == "failed")
    within = -len(report.errors) if failed.check == "static" else failed.count
    return CHECKS.index(failed.check), -len(others), within


def _in_words(finding: Finding, source: str) -> str:
    if finding.line and not finding.path:
        line = source.split("\n")[finding.line - 1].strip()
        return f"In `{line}`: {finding.message}{f' ({finding.help})' if finding.help else ''}"
    return f"{finding.call}\nfails: {finding.message}" if finding.call else finding.message
