"""The `complexity` check."""

from dataclasses import replace

from specc.gate.results import Result
from specc.gate.run import GateRun


def check_complexity(trial: GateRun) -> list[Result]:
    """A result for each function or method that has a `complexity`. Its count is the number of bounds."""

    def check(name: str) -> Result:
        answer = trial.run("specc.jobs.child.complexity.job:complexity", target=name)
        return replace(trial.result("complexity", _unit(name), answer), fatal={})  # sizes are not inputs

    bounded = [name for name, function in trial.spec.callables() if function.complexity]
    return trial.each(check, [name for name in bounded if _unit(name) in trial.targets])


def _unit(name: str) -> str:
    return name.partition(".")[0]
