"""What the author is told when a module is not accepted."""

from specc.build import rejected
from specc.build.code_files import relocate
from specc.build.planning import Plan, Reason
from specc.build.results import ModuleResult, Status
from specc.findings import Finding
from specc.printable import counted
from specc.synth.task import Outcome


def failed_module(plan: Plan, outcome: Outcome, has_model: bool) -> ModuleResult:
    """The best candidates, how each failed, and what can be done next."""
    name = plan.task.spec.name
    findings = []
    for failure in outcome.failures:
        findings += relocate(failure.findings, failure.source, rejected.candidate_path(name), outcome.source)
        # If the code is not to blame, the findings already say what to do.
        if failure.rejected or not failure.findings:
            findings.append(
                _next_steps(plan, failure.unit, outcome.efforts[failure.unit].attempts, has_model)
            )
    status: Status = "rejected" if any(each.rejected for each in outcome.failures) else "incomplete"
    codes = [outcome.units[each.unit].code for each in outcome.failures if each.unit in outcome.units]
    return ModuleResult(name, status, findings, ["nothing was written"], candidate="\n\n".join(codes) or None)


def _next_steps(plan: Plan, unit: str, attempts: int, has_model: bool) -> Finding:
    spec = plan.task.spec
    adopt = f"specc adopt {spec.name}"
    if unit in plan.task.fixed:
        rule = "supplied"
        message = f"the supplied code of {unit} no longer passes, and only --force replaces it"
        steps = [f"fix the module, and run `{adopt}`", f"`specc build --force {spec.name}`"]
    elif not has_model:
        reason = plan.reasons.get(unit)
        why = reason.value if reason else "its code no longer passes"
        rule = "no-model"
        message = f"{unit} needs a model, because {why}, and the model is `none`"
        steps = ["build with another `--model`", f"write it yourself: `{adopt} FILE`"]
        if reason is Reason.DESCRIPTION_CHANGED:
            steps.append("if it was only reworded, build with `--keep`")
    else:
        rule = "gave-up"
        message = f"no code for {unit} was accepted in {counted(attempts, 'attempt')}"
        steps = [
            "if the spec is wrong, correct it; a clearer description or another example also helps a model",
            "build again for new attempts, with more `--attempts` or a stronger `--model`",
            f"finish the code in that file yourself: `{adopt} {rejected.candidate_path(spec.name)}`",
        ]
    help = "\n  - ".join(["you can do one of these:", *steps])
    line = spec.unit(unit).signature.line
    return Finding("build", rule, message, path=spec.path, line=line, help=help, unit=unit)
