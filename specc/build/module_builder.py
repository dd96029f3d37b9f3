"""Building one module: getting its code accepted, and then publishing it or keeping the best attempt."""

from dataclasses import replace

from specc.build import advice, backups, outputs, rejected
from specc.build.code_files import relocate, used_modules
from specc.build.planning import Plan, Planner
from specc.build.results import ModuleResult
from specc.findings import Finding, SpeccError
from specc.gate.gate import Gate
from specc.gate.generated_tests import generated_tests
from specc.gate.results import Candidate, Report
from specc.gate.strength import measure_strength
from specc.models import OverBudget
from specc.progress import Progress
from specc.project import store
from specc.project.strength import recorded_below_minimum
from specc.synth.attempts import topic_of
from specc.synth.loop import synthesize
from specc.synth.model_client import ModelClient
from specc.synth.task import Outcome

OVERWRITE_RULES = ("edited", "foreign", "unreadable")
"""The findings about a file that may hold the user's work. Only `--force` overwrites such a file."""


class ModuleBuilder:
    """Several threads may each build a module at once."""

    def __init__(self, planner: Planner, gate: Gate, client: ModelClient, progress: Progress) -> None:
        self.cancelled = False
        self._settings = gate.settings
        self._planner = planner
        self._gate = gate
        self._client = client
        self._progress = progress
        self._errors: list[Finding] = []
        self._over_budget: list[Finding] = []

    def build(self, name: str) -> ModuleResult:
        try:
            if not self._planner.is_forced(name) and (blocking := store.blocking_files(self._settings, name)):
                return ModuleResult(name, "refused", blocking)
            return self._synthesize(name)
        except OverBudget as error:
            help = "raise the limit and build again; replies that were paid for are not asked for twice"
            self._over_budget = [Finding("build", "over-budget", str(error), help=help)]
            return ModuleResult(name, "incomplete", reasons=["the budget ran out"])
        except SpeccError as error:
            if error.findings[0].rule in OVERWRITE_RULES:
                return ModuleResult(name, "refused", error.findings)
            self._errors += error.findings
            return ModuleResult(name, "incomplete", reasons=[str(error)])

    def run_errors(self) -> list[Finding]:
        """The errors that belong to the whole run, such as an unreachable model, each listed once."""
        return [*dict.fromkeys(self._errors), *self._over_budget]

    def _synthesize(self, name: str) -> ModuleResult:
        plan = self._planner.plan(name, used_modules(self._settings, self._planner.specs, name))
        if plan.refusal:
            return ModuleResult(name, "refused", [plan.refusal], ["nothing was written"])
        spec = plan.task.spec
        outcome = synthesize(plan.task, self._gate, self._client, self._progress)
        if self.cancelled:  # The gate was closed while it ran, so a failure says nothing about the code.
            return ModuleResult(name, "incomplete")
        if outcome.report:
            result = self._publish(plan, outcome, outcome.report)
            rejected.clear(self._settings, name)
        else:
            result = advice.failed_module(plan, outcome, bool(self._client.models))
            rejected.save(self._settings, spec, outcome)
        self._planner.knowledge.finish_module(spec, outcome)
        for unit in spec.units:
            self._client.budget.settle(topic_of(plan.task, unit.name))
        return result

    def _publish(self, plan: Plan, outcome: Outcome, report: Report) -> ModuleResult:
        settings, spec = self._settings, plan.task.spec
        state = self._planner.project.states[spec.name]
        forced = self._planner.is_forced(spec.name)
        candidate = Candidate(spec, outcome.source, plan.task.used, outcome.counterexamples)
        self._progress.status(f"{spec.name}: measuring strength")
        report = measure_strength(self._gate, candidate, report)
        new = [unit.name for unit in spec.units if outcome.units[unit.name] != plan.accepted.get(unit.name)]
        authors = {}
        for name, code in outcome.units.items():
            effort = outcome.efforts[name]
            if record := plan.records.get(name):
                judged = effort.holdout_judged + record.holdout_judged
                effort = replace(effort if name in new else outputs.effort_of(record), holdout_judged=judged)
            authors[name] = code, effort
        self._progress.status(f"{spec.name}: writing tests")
        tests = generated_tests(self._gate, candidate, report)
        if self.cancelled:  # The job may have been ended, and then nearly all the tests are missing.
            return ModuleResult(spec.name, "incomplete")
        evidence, files = outputs.render(
            settings, candidate, report, authors, self._gate.sandbox.level, tests
        )
        findings = [
            *outcome.notes,
            *relocate(report.findings, outcome.source, evidence.module, outcome.source),
            *recorded_below_minimum(settings, evidence),
        ]
        if forced:
            findings += backups.save_edited(settings, state, files)
        staying = [plan.old_names.get(name, name) for name in evidence.units if name not in new]
        findings += backups.save_accepted(settings, state.evidence, evidence, staying)
        written = store.publish(settings, evidence, files, overwrite=forced)
        self._gate.reread_project()
        reasons = [f"the model returned the same code for {name}" for name in plan.reasons if name not in new]
        for name, old_name in plan.old_names.items():
            if name != old_name and name not in new:
                reasons.append(f"{name} has taken over the code of {old_name}")
        return ModuleResult(spec.name, "accepted", findings, reasons, report, evidence, new, written)
