"""Turns what a job sent into the result of a check, with each finding at its place in the spec."""

from dataclasses import replace

from specc.findings import Finding
from specc.gate.results import CheckName, Result, Status
from specc.jobs.checks import CheckReply
from specc.jobs.protocol import JobCrash, ProblemReport
from specc.spec.clause_id import ClauseId
from specc.spec.model import Spec

_NO_INPUT_HELP = "add an example that meets the preconditions, or a strategy under `inputs`"


def result_of(
    spec: Spec, check: CheckName, target: str, outcome: CheckReply | ProblemReport | JobCrash
) -> Result:
    """A check passes only if it tested something and nothing went wrong."""
    reply = outcome if isinstance(outcome, CheckReply) else CheckReply(failure=outcome)
    did_not_finish = f"`{check}` did not finish on {target}" if target else f"`{check}` did not finish"
    status: Status = "incomplete"
    reason = ""
    problem: ProblemReport | None = None
    match reply.failure:
        case ProblemReport(in_spec=True) as problem:
            reason = "the spec is at fault"
        case ProblemReport() as problem:
            status = "failed"
        case JobCrash(reason):
            problem = ProblemReport("crashed", f"{did_not_finish}: {reason}")
        case None if reply.count > 0:
            status = "passed"
        case None:
            reason = "it found no input to try"
            problem = ProblemReport("no-input", f"{did_not_finish}: {reason}", help=_NO_INPUT_HELP)
    findings = [finding_of(spec, check, problem, target)] if problem else []
    if problem and status == "failed" and check != "holdout":  # The author needs the holdout's own line.
        findings = [in_code(findings[0], problem)]
    findings += [
        replace(finding_of(spec, check, each, target), severity="warning") for each in reply.warnings
    ]
    return Result(
        check,
        status,
        reply.count,
        target,
        reason,
        findings=tuple(findings),
        dropped=reply.dropped,
        expensive=reply.expensive,
        coverage=reply.coverage,
        counterexample=problem.counterexample if problem and status == "failed" else None,
        crashing_inputs=reply.crashing_inputs,
        sample=reply.sample,
        corpus=reply.corpus,
        reached=reply.reached,
        too_few=reply.too_few,
    )


def in_code(finding: Finding, problem: ProblemReport) -> Finding:
    """The finding at the candidate's line, if the problem is an exception that was raised there."""
    return replace(finding, path=None, line=problem.line, column=None) if problem.line else finding


def finding_of(spec: Spec, check: str, problem: ProblemReport, target: str = "") -> Finding:
    """The problem at the line of its clause. If that clause is in a used spec, at the line of `target`."""
    clauses = spec.clauses()
    named = ClauseId(problem.clause or "")
    clause = next((each for each in (named, named.unit, ClauseId(target)) if each in clauses), None)
    unit = next((unit.name for unit in spec.units if clause and unit.name == clause.unit), None)
    return Finding(
        "spec" if problem.in_spec else check,
        problem.rule,
        problem.message,
        call=problem.call,
        path=spec.path,
        line=clauses[clause].line if clause else None,
        column=clauses[clause].column if clause else None,
        help=problem.help,
        unit=unit,
        clause=clause,
    )
