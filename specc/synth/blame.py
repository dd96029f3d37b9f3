"""Finds the units that may have caused a rejection, and words the feedback for the model."""

from contextlib import suppress

from specc.findings import Finding
from specc.gate.checks import CHECKS
from specc.gate.results import Candidate, Report
from specc.spec.clause_id import ClauseId
from specc.spec.partial import units_named
from specc.spec.unit_code import unit_at

_MAX_STATIC_FINDINGS = 5


def suspects(candidate: Candidate, finding: Finding) -> list[str]:
    """The units that the failed clause names, the latest first. Empty if it is not known."""
    spec = candidate.spec
    names = {finding.unit}
    if finding.line and not finding.path and not finding.call:
        names.add(unit_at(spec, candidate.source, finding.line))
    elif (clause := ClauseId(finding.clause or "")).section or clause.is_in_law:
        with suppress(SyntaxError):  # a law that is only prose
            names.update(units_named(spec, spec.clauses()[clause].text))
    return [unit.name for unit in reversed(spec.units) if unit.name in names]


def feedback(candidate: Candidate, report: Report) -> str | None:
    """The smallest failure, in words. None for a failed holdout, which no model may see."""
    first = report.errors[0]
    if first.check == "holdout":
        return None
    shown = report.errors[:_MAX_STATIC_FINDINGS] if first.check == "static" else [first]
    return "\n".join(_describe(finding, candidate.source) for finding in shown)


def progress_rank(report: Report) -> tuple[int, int, int]:
    """A sort key: a candidate ranks higher if it failed at a later check, and then if it failed less."""
    failed, *others = (result for result in report.results if result.status == "failed")
    within = -len(report.errors) if failed.check == "static" else failed.count
    return list(CHECKS).index(failed.check), -len(others), within


def _describe(finding: Finding, source: str) -> str:
    if finding.line and not finding.path:
        line = source.split("\n")[finding.line - 1].strip()
        if finding.call:
            return f"{finding.call}\nfails: {finding.message}\nin the line `{line}`"
        advice = f" ({finding.help})" if finding.help else ""
        return f"In `{line}`: {finding.message}{advice}"
    return f"{finding.call}\nfails: {finding.message}" if finding.call else finding.message
