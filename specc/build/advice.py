"""What the author is told when a module is not accepted."""

from collections.abc import Iterator
from dataclasses import replace

from specc.build import shelf
from specc.build.outcomes import Built
from specc.build.subjects import moved
from specc.build.tasks import Plan
from specc.findings import Finding
from specc.synth.task import Outcome, UnitFailure


def given_up(plan: Plan, outcome: Outcome, has_model: bool) -> Built:
    """The best candidates, how each failed, and what can be done next."""
    spec = plan.task.spec
    findings: list[Finding] = []
    for failure in outcome.failures:
        findings += moved(failure.findings, failure.source, shelf.candidate_path(spec.name), outcome.source)
        findings += _next_steps(plan, outcome, failure, has_model)
    codes = (outcome.units[each.unit] for each in outcome.failures if each.unit in outcome.units)
    rejected = any(each.rejected for each in outcome.failures)
    return Built(
        spec.name,
        "rejected" if rejected else "incomplete",
        findings,
        ["nothing was written"],
        candidate="\n\n".join(draft.code for draft in codes) or None,
    )


def _next_steps(plan: Plan, outcome: Outcome, failure: UnitFailure, has_model: bool) -> Iterator[Finding]:
    if failure.findings and not failure.rejected:
        return  # The fault is not the code's, and its finding says what to do.
    spec, unit = plan.task.spec, failure.unit
    attempts = outcome.efforts[unit].attempts
    adopt = f"`specc adopt {spec.name} {shelf.candidate_path(spec.name)}`"
    mend = f"finish the code in that file yourself: {adopt}"
    if unit in plan.task.fixed:
        rule, message = (
            "supplied",
            f"the supplied code of {unit} no longer passes, and is not replaced unasked",
        )
        steps = [f"mend the module, and run `specc adopt {spec.name}`", f"`specc build --force {spec.name}`"]
    elif not has_model:
        why = plan.reasons.get(unit, "its code no longer passes")
        rule, message = "no-model", f"{unit} needs a model, because {why}, and the model is `none`"
        steps = ["build with another `--model`", f"write it yourself: `specc adopt {spec.name} FILE`"]
        steps += ["if it was only reworded, build with `--keep`"] * why.endswith("has changed")
    else:
        rule, message = (
            "gave-up",
            f"no code for {unit} was accepted in {attempts} attempt{'s' * (attempts > 1)}",
        )
        steps = [
            "if the spec is wrong, correct it; a clearer description or another example also helps a model",
            "build again for new attempts, with more `--attempts` or a stronger `--model`",
            mend,
        ]
    at = spec.unit(unit).signature
    help = "".join(["you can do one of these:", *(f"\n  - {step}" for step in steps)])
    yield replace(Finding("build", rule, message, help=help, unit=unit), path=spec.path, line=at.line)
