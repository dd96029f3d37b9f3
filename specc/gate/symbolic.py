"""The `symbolic` check."""

from specc.gate.results import Result
from specc.gate.trial import Trial
from specc.spec.model import Unit

SYMBOLIC_PRELOAD = ("specc.gate.jobs.symbolic",)


def check_symbolic(trial: Trial) -> list[Result]:
    """The contracts and laws along each path that CrossHair can follow."""
    owners: list[tuple[str, Unit]] = [
        *((cls.name, cls) for cls in trial.spec.classes),
        *trial.spec.callables(),
    ]
    left_out = {name.partition(".")[0] for name, owner in owners if "symbolic" in owner.skip}
    covered = sorted({site for result in trial.results for site in result.covered})

    def check(target: str) -> Result:
        if target in left_out:
            return Result("symbolic", "skipped", target=target, reason="the spec lists it under `skip`")
        answer = trial.run(
            "specc.gate.jobs.symbolic:symbolic", SYMBOLIC_PRELOAD, target=target, covered=covered
        )
        return trial.result("symbolic", target, answer, answer.get("status", "passed"))

    return trial.each(check, trial.targets)
