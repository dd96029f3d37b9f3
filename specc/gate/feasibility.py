"""Tells a postcondition that no code could meet from one that this code failed to meet."""

from specc.findings import Finding
from specc.gate.run import SYMBOLIC_PRELOAD, GateRun


def no_result(trial: GateRun, target: str, case: str) -> Finding | None:
    """The spec's fault, if it is certain that no result of the function `target` will do for `case`.

    `case` is a `Result.counterexample`.
    """
    if not any(function.name == target and function.postconditions for function in trial.spec.functions):
        return None
    answer = trial.run(
        "specc.jobs.child.symbolic.feasibility:feasibility", SYMBOLIC_PRELOAD, target=target, case=case
    )
    problem = answer.get("problem")
    return trial.finding("spec", problem, target) if problem and problem["rule"] == "no-result" else None
