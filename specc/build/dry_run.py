"""`specc build --dry-run`: what a build would do to a module, and the prompts that it would send."""

from collections.abc import Sequence

from specc.build.planning import Planner
from specc.build.results import ModuleResult
from specc.models import Model
from specc.spec.graph import needed_by
from specc.synth.attempts import prompt_of
from specc.synth.prompt import Retry


def describe(planner: Planner, name: str, models: Sequence[Model]) -> ModuleResult:
    specs = planner.specs
    plan = planner.plan(name, {used: (specs[used], "") for used in needed_by(specs, specs[name])})
    if plan.refusal:
        return ModuleResult(name, "refused", [plan.refusal])
    task = plan.task
    small = bool(models) and models[0].small
    reasons = [problem.message for problem in planner.project.states[name].problems]
    prompts = {}
    for unit in (unit.name for unit in task.spec.units):
        if unit in plan.reasons:
            reasons.append(f"{unit} would go to the model, because {plan.reasons[unit].value}")
            retry = Retry(task.starting_code[unit].code, "") if unit in task.starting_code else None
            prompt = prompt_of(task, task.spec, unit, planner.settings, small, retry)
            prompts[unit] = "\n\n".join(filter(None, [prompt.system, prompt.user, prompt.prefill]))
        else:
            then = "is supplied, so it is never replaced" if unit in task.fixed else "stays if it passes"
            reasons.append(f"the code of {unit} would be checked again, and {then}")
    return ModuleResult(name, "planned", reasons=reasons, prompts=prompts)
