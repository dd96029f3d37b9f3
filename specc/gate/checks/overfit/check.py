"""The `overfit` check, as the gate runs it."""

from specc.gate.checks.overfit import overfit_findings
from specc.gate.results import Result
from specc.gate.run import GateRun


def check_overfit(run: GateRun) -> list[Result]:
    """A result for each unit."""
    results = []
    for unit in run.spec.units:
        if unit.name not in run.targets:
            continue
        if "overfit" in unit.skip:
            results.append(Result("overfit", "skipped", target=unit.name, reason="the spec skips it"))
        else:
            findings = overfit_findings(run.spec, unit.name, run.candidate.source)
            results.append(Result.from_findings("overfit", findings, unit.name))
    return results
