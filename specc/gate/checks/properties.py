"""The `properties` check."""

import functools
import threading

from specc.gate.checks.symbolic import start_symbolic
from specc.gate.results import Result
from specc.gate.run import GateRun


def check_properties(trial: GateRun) -> list[Result]:
    """The contracts and laws on generated inputs, starting with past counterexamples."""
    search = functools.partial(_search, trial)
    return trial.each(search, trial.targets, started=trial.ahead["properties"], meanwhile=start_symbolic)


def start_properties(trial: GateRun) -> None:
    """Begin on the cores that the checks before it leave idle."""
    for target in trial.targets[: trial.spare_cores()]:
        trial.start("properties", target, functools.partial(_search, trial, target))


def _search(trial: GateRun, target: str, cancel: threading.Event | None = None) -> Result:
    past = list(trial.subject.past.get(target, ()))
    answer = trial.run("specc.jobs.child.checks:properties", cancel=cancel, target=target, past=past)
    return trial.result("properties", target, answer)
