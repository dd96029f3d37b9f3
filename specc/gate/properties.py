"""The `properties` check."""

from specc.gate.results import Result
from specc.gate.symbolic import start_symbolic
from specc.gate.trial import Trial


def check_properties(trial: Trial) -> list[Result]:
    """The contracts and laws on generated inputs, starting with past counterexamples."""

    def check(target: str) -> Result:
        past = list(trial.subject.past.get(target, ()))
        return trial.result(
            "properties", target, trial.run("specc.gate.jobs.checks:properties", target=target, past=past)
        )

    return trial.each(check, trial.targets, start_symbolic if "symbolic" in trial.checks else None)
