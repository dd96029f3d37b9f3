"""The `symbolic` check: the contracts and laws along each path that CrossHair can follow."""

import re
from dataclasses import replace

from specc.gate.replies import result_of
from specc.gate.results import Result
from specc.gate.run import GateRun
from specc.jobs.checks import SYMBOLIC, SymbolicReply, SymbolicRequest
from specc.pycode.nodes import Definition
from specc.pycode.parsing import parse
from specc.pycode.slicing import Dependencies
from specc.spec.clause_id import ClauseId


def check_symbolic(run: GateRun) -> list[Result]:
    """A result for each unit and law. A class is skipped if any of its methods skips this check."""
    skipped = {ClauseId(name).unit for name, owner in run.spec.owners() if "symbolic" in owner.skip}
    unreached = {target: _unreached_sites(run, target) for target in run.targets}
    settled = {result.target for result in run.results if result.coverage.is_settled}

    def check(target: str) -> Result:
        if target in skipped:
            return Result("symbolic", "skipped", target=target, reason="the spec lists it under `skip`")
        reply = run.jobs.run(SYMBOLIC, SymbolicRequest(target, unreached[target], target in settled))
        if not isinstance(reply, SymbolicReply):
            return result_of(run.spec, "symbolic", target, reply)
        result = result_of(run.spec, "symbolic", target, reply.tested)
        if reply.skip_reason and not reply.tested.failure:
            return replace(result, status="skipped", reason=reply.skip_reason, findings=())
        if reply.proved and result.status == "passed":
            return replace(result, status="proved")
        return result

    return run.in_parallel(check, run.targets)


def _unreached_sites(run: GateRun, target: str) -> list[int] | None:
    """The branches that `target` could reach and no input has, or None if no code has run yet."""
    branches = {branch for result in run.results for branch in result.coverage.branches}
    if not branches:
        return None
    reached = {site for result in run.results for site in result.coverage.reached_sites}
    law = run.spec.laws.get(target)
    names = re.findall(r"\w+", law.holds.text) if law and law.holds else [target]
    lines: set[int] = set()
    for statement in Dependencies(parse(run.candidate.source).body).cautious_slice(names):
        if isinstance(statement, Definition):
            lines.update(range(statement.lineno, (statement.end_lineno or statement.lineno) + 1))
    return sorted(branch.site for branch in branches if branch.site not in reached and branch.line in lines)
