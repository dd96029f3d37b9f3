"""The `examples` and `holdout` checks."""

from specc.gate.results import Result
from specc.gate.trial import Trial


def check_examples(trial: Trial) -> list[Result]:
    """Every example, in two orders."""
    return _listed(trial, "examples")


def check_holdout(trial: Trial) -> list[Result]:
    """The examples that no model has seen."""
    return _listed(trial, "holdout")


def _listed(trial: Trial, key: str) -> list[Result]:
    due = sum(f"/{key}/" in clause for clause in trial.spec.clauses())
    if not due:
        return [Result(key, "skipped", reason="none are declared")]

    def check(target: str) -> Result:
        answer = trial.run("specc.gate.jobs.checks:examples", key=key)
        if not {"problem", "failure"} & answer.keys() and answer["count"] != due:
            answer = {"failure": f"{answer['count']} of {due} ran"}
        return trial.result(key, target, answer)

    return trial.each(check, [""])
