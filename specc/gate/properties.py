"""The `properties` check."""

import functools
import threading

from specc.gate.results import Result
from specc.gate.symbolic import start_symbolic
from specc.gate.trial import Trial


def check_properties(trial: Trial) -> list[Result]:
    """The contracts and laws on generated inputs, starting with past counterexamples."""
    search = functools.partial(_search, trial)
    return trial.each(search, trial.targets, started=trial.ahead["properties"], meanwhile=start_symbolic)


def start_properties(trial: Trial) -> None:
    """Begin on the cores that the checks before it leave idle."""
    for target in trial.targets[: trial.spare_cores()]:
        trial.start("properties", target, functools.partial(_search, trial, target))


def _search(trial: Trial, target: str, cancel: threading.Event | None = None) -> Result:
    past = list(trial.subject.past.get(target, ()))
    answer = trial.run("specc.gate.jobs.checks:properties", cancel=cancel, target=target, past=past)
    return trial.result("properties", target, answer)
