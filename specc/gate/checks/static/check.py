"""The `static` check, as the gate runs it."""

from specc.findings import errors_in
from specc.gate.checks.static import TypeCheckerError, check_rules, check_types
from specc.gate.replies import result_of
from specc.gate.results import Result
from specc.gate.run import GateRun
from specc.jobs.protocol import JobCrash
from specc.project.environment import interpreter_of


def check_static(run: GateRun) -> list[Result]:
    """The rules and then, if they all hold, the types. There is one result for the whole module."""
    source, used, python = run.candidate.source, run.candidate.used, run.settings.target_python
    findings = check_rules(run.spec, source, used=used, stdlib=run.settings.stdlib, python=python)
    if not errors_in(findings):
        try:
            own, interpreter = run.jobs.imported.files, interpreter_of(run.settings).executable
            checking = run.workers.submit(
                check_types, run.spec, source, used=used, python=python, own=own, interpreter=interpreter
            )
            findings += checking.result()
        except TypeCheckerError as error:
            return [result_of(run.spec, "static", "", JobCrash(str(error)))]
    return [Result.from_findings("static", findings)]
