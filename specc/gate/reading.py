"""The checks that only read the code, as the gate runs them."""

from collections.abc import Sequence
from dataclasses import replace

from specc.findings import Finding, errors_in
from specc.gate.checks.overfit import check_overfit
from specc.gate.checks.properties import start_properties
from specc.gate.checks.static import TypeCheckerError, check_rules, check_types
from specc.gate.results import Result
from specc.gate.run import GateRun


def check_text(trial: GateRun) -> list[Result]:
    """The `static` check. No code runs unless it keeps the rules, but it may while its types are checked."""
    spec, source, used, settings = trial.spec, trial.subject.source, trial.subject.used, trial.settings
    rules = check_rules(spec, source, used=used, stdlib=settings.stdlib, python=settings.python)
    if errors_in(rules):
        return [_result("static", "", rules)]
    start_properties(trial)

    def check(target: str) -> Result:
        try:
            findings = check_types(spec, source, used=used, python=settings.python)
        except TypeCheckerError as error:
            return trial.result("static", target, {"failure": str(error)})
        return _result("static", target, [*rules, *findings])

    return trial.each(check, [""])


def check_literals(trial: GateRun) -> list[Result]:
    """The `overfit` check."""
    results = []
    for unit in (unit for unit in trial.spec.units if unit.name in trial.targets):
        if "overfit" in unit.skip:
            results.append(Result("overfit", "skipped", target=unit.name, reason="the spec skips it"))
        else:
            findings = check_overfit(trial.spec, unit.name, trial.subject.source)
            results.append(
                _result("overfit", unit.name, [replace(each, unit=unit.name) for each in findings])
            )
    return results


def _result(check: str, target: str, findings: Sequence[Finding]) -> Result:
    failed = bool(errors_in(findings))
    return Result(check, "failed" if failed else "passed", 1, target, findings=tuple(findings))
