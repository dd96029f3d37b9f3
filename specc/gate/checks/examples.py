"""The `examples` and `holdout` checks."""

from specc.gate.results import Result
from specc.gate.run import GateRun


def check_examples(trial: GateRun) -> list[Result]:
    """Every example, in two orders."""
    return _listed(trial, "examples")


def check_holdout(trial: GateRun) -> list[Result]:
    """The examples that no model has seen."""
    return _listed(trial, "holdout")


def _listed(trial: GateRun, key: str) -> list[Result]:
    due = sum(f"/{key}/" in clause for clause in trial.spec.clauses())
    if not due:
        return [Result(key, "skipped", reason="none are declared")]

    def check(target: str) -> Result:
        answer = trial.run("specc.jobs.child.checks:examples", key=key)
        if not {"problem", "failure"} & answer.keys() and answer["count"] != due:
            answer = {"failure": f"{answer['count']} of {due} ran"}
        return trial.result(key, target, answer)

    return trial.each(check, [""])
