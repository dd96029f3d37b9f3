"""The `complexity` check."""

from dataclasses import replace

from specc.gate.results import Result
from specc.gate.trial import Trial


def check_complexity(trial: Trial) -> list[Result]:
    """A result for each function or method that has a `complexity`. Its count is the number of bounds."""

    def check(name: str) -> Result:
        answer = trial.run("specc.gate.jobs.complexity:complexity", target=name)
        return replace(trial.result("complexity", _unit(name), answer), fatal={})  # sizes are not inputs

    bounded = [name for name, function in trial.spec.callables() if function.complexity]
    return trial.each(check, [name for name in bounded if _unit(name) in trial.targets])


def _unit(name: str) -> str:
    return name.partition(".")[0]
