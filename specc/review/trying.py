"""`specc try`: runs one call under the contract, on the built code or on a file."""

from dataclasses import dataclass, replace
from pathlib import Path

from specc.build.code_files import built_code, read_code, shown_path, with_absolute_imports
from specc.build.verifying import specs_and_candidate
from specc.findings import Finding, SpeccError, syntax_finding
from specc.gate.gate import Gate
from specc.gate.replies import finding_of, in_code
from specc.jobs.protocol import JobCrash, ProblemReport
from specc.jobs.trying import TRY_CALL, CallVerdict, TriedCall, TryReply, TryRequest
from specc.progress import Progress
from specc.project import layout
from specc.project.imported import require_modules
from specc.project.settings import Settings
from specc.pycode.parsing import parse
from specc.review.answers.calls import parse_given, require_units
from specc.spec.model import Spec


@dataclass(frozen=True)
class Tried:
    """How a call came out on the code at `path`."""

    name: str
    path: str
    verdict: CallVerdict
    call: TriedCall | None
    findings: list[Finding]


def try_call(settings: Settings, argument: str, text: str, file: str | None, progress: Progress) -> Tried:
    """Raises `SpeccError` if the call cannot be tried."""
    specs, candidate = specs_and_candidate(settings, argument)
    spec = candidate.spec
    code = _read_statements(spec, text)
    path = shown_path(settings, Path(file)) if file else layout.module_path(settings, spec.name)
    source = read_code(Path(file)) if file else built_code(settings, spec.name)
    try:
        parse(source)
    except SyntaxError as error:
        raise SpeccError(syntax_finding("try", error, path)) from None
    candidate = replace(candidate, source=with_absolute_imports(settings, settings.root / path, source))
    require_modules(settings, specs.values())
    with Gate(settings) as gate:
        gate.disclose(progress.log)
        reply = gate.jobs(candidate).run(TRY_CALL, TryRequest(code))
    if isinstance(reply, JobCrash):
        raise SpeccError(Finding("try", "not-tried", f"the call could not be tried: {reply.reason}"))
    if isinstance(reply, ProblemReport):
        reply = TryReply("bad-call" if reply.in_spec else "broken", problem=reply)
    findings = [_finding(spec, reply.problem, path)] if reply.problem else []
    if reply.verdict == "bad-call":
        raise SpeccError(*findings)
    return Tried(spec.name, path, reply.verdict, reply.call, findings)


def _read_statements(spec: Spec, text: str) -> str:
    try:
        code, _ = parse_given(text, "the call")
        require_units(spec, code)
    except SpeccError as error:
        raise SpeccError(*(replace(each, check="try") for each in error.findings)) from None
    return code


def _finding(spec: Spec, problem: ProblemReport, path: str) -> Finding:
    """It is at the code's line or at the clause. A problem of the call alone has no place."""
    finding = replace(finding_of(spec, "try", problem), call=None)
    if problem.line:
        return replace(in_code(finding, problem), path=path)
    return finding if finding.clause else replace(finding, check="try", path=None)
