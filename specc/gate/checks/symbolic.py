"""The `symbolic` check."""

import ast
import functools
import re
import threading

from specc.gate.results import Result
from specc.gate.run import SYMBOLIC_PRELOAD, GateRun
from specc.pycode.slicing import statements_behind
from specc.spec.clause_id import ClauseId
from specc.spec.names import Definition


def check_symbolic(trial: GateRun) -> list[Result]:
    """The contracts and laws along each path that CrossHair can follow."""
    aims = {target: _unreached(trial, target) for target in trial.targets}
    started = trial.ahead["symbolic"]
    for target in [target for target in started if aims[target] != []]:
        started.pop(target).drop()
    return trial.each(lambda target: _follow(trial, target, aims[target]), trial.targets, started=started)


def start_symbolic(trial: GateRun) -> None:
    """Begin on the guess that no branch will be left to aim at. The work is used only if that comes true."""
    for target in trial.targets:
        trial.start("symbolic", target, functools.partial(_follow, trial, target, []))


def _follow(
    trial: GateRun, target: str, aims: list[int] | None, cancel: threading.Event | None = None
) -> Result:
    if target in _left_out(trial):
        return Result("symbolic", "skipped", target=target, reason="the spec lists it under `skip`")
    job = "specc.jobs.child.symbolic.job:symbolic"
    answer = trial.run(job, SYMBOLIC_PRELOAD, cancel=cancel, target=target, aims=aims)
    return trial.result("symbolic", target, answer, answer.get("status", "passed"))


def _left_out(trial: GateRun) -> set[str]:
    return {name.partition(".")[0] for name, owner in trial.spec.owners() if "symbolic" in owner.skip}


def _unreached(trial: GateRun, target: str) -> list[int] | None:
    """The branches that `target` could reach and no input has, or None if no code has run yet."""
    if not (branches := {branch for result in trial.results for branch in result.branches}):
        return None
    covered = {site for result in trial.results for site in result.covered}
    names = re.findall(
        r"\w+", trial.spec.clauses()[ClauseId(target)].text if target in trial.spec.laws else target
    )
    behind = statements_behind(names, ast.parse(trial.subject.source).body)
    spans = [(each.lineno, each.end_lineno or each.lineno) for each in behind if isinstance(each, Definition)]
    missed = ((site, line) for site, line, _ in branches if site not in covered)
    return sorted(site for site, line in missed if any(first <= line <= last for first, last in spans))
