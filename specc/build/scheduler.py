"""The modules of a build that need work, each after those that it uses, several at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, replace
from graphlib import TopologicalSorter

from specc.build import advice, orphans, recording, shelf, tasks
from specc.build.linting import require_sound
from specc.build.outcomes import BuildOptions, Built, Spent, Summary
from specc.build.subjects import moved, used_by
from specc.findings import Finding, SpeccError
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.models import OverBudget
from specc.progress import Progress
from specc.project import store
from specc.project.evidence import Evidence
from specc.project.settings import Settings
from specc.project.sources import read_specs
from specc.project.status import Survey
from specc.spec.graph import needed_by
from specc.spec.model import Spec
from specc.spec.names import members
from specc.synth.attempts import prompt_of, topic_of
from specc.synth.knowledge import ProjectKnowledge
from specc.synth.loop import synthesize
from specc.synth.model_client import ModelClient
from specc.synth.prompt import Retry
from specc.synth.task import Outcome, Task

_NOT_OURS = ("edited", "foreign", "unreadable")


def work(
    settings: Settings,
    orders: BuildOptions,
    found: Survey,
    due: Sequence[str],
    voice: Progress,
    done: Callable[[Built], None],
) -> Summary:
    """Build the `due` modules. One that fails holds up only those that use it."""
    # The pool closes last, so that no thread is still writing when the caller gives up the lock.
    with (
        ThreadPoolExecutor(settings.jobs) as pool,
        Gate(settings) as gate,
        ModelClient(settings, voice.tell) as client,
    ):
        gate.warm([], symbolic=False)
        specs = read_specs(settings, due)
        require_sound(gate, specs, due)
        units = (each for name in due for unit in specs[name].units for each in members(unit))
        gate.warm([], symbolic=not orders.dry_run and any("symbolic" not in each.skip for each in units))
        workshop = _Workshop(gate, client, specs, found, orders, voice)
        try:
            for built in workshop.each(due, pool):
                done(built)
        finally:
            workshop.closing = True
            pool.shutdown(wait=False, cancel_futures=True)
            workshop.knowledge.save(voice.tell)
        spent = Spent(**asdict(client.ledger.spent))
        level = None if orders.dry_run else gate.sandbox.level
        stops = [*dict.fromkeys(workshop.stops), *workshop.over_budget]
        return Summary(list(workshop.built.values()), stops, spent, level, gate.sandbox.protection)


class _Workshop:
    def __init__(
        self,
        gate: Gate,
        client: ModelClient,
        specs: Mapping[str, Spec],
        found: Survey,
        orders: BuildOptions,
        voice: Progress,
    ) -> None:
        self.settings = gate.settings
        self.gate = gate
        self.client = client
        self.specs = specs
        self.found = found
        self.orders = orders
        self.voice = voice
        self.predecessors = orphans.predecessors(gate.settings, found, specs.values())
        self.knowledge = ProjectKnowledge(gate.settings, specs, read_only=orders.dry_run)
        self.built: dict[str, Built] = {}
        self.stops: list[Finding] = []
        """Why no more requests could be made."""
        self.over_budget: list[Finding] = []
        self.closing = False

    def each(self, due: Sequence[str], pool: ThreadPoolExecutor) -> Iterator[Built]:
        if self.client.models:
            self._choose_examples(due)
        names = set(due)
        graph = TopologicalSorter({name: names.intersection(self.found.uses[name]) for name in due})
        graph.prepare()
        running: set[Future[Built]] = set()
        while graph.is_active():
            running |= {pool.submit(self._module, name) for name in sorted(graph.get_ready())}
            ended, running = wait(running, return_when=FIRST_COMPLETED)
            for built in (future.result() for future in ended):
                self.built[built.name] = built
                graph.done(built.name)
                yield built

    def _choose_examples(self, due: Sequence[str]) -> None:
        """Before anything is written, so that a build that is resumed makes the requests that this would."""
        for spec in (self.specs[name] for name in due):
            if (similar_code := self.knowledge.add_to(Task(spec)).similar_code) and spec.units:
                similar_code(spec.units[0].name)

    def _module(self, name: str) -> Built:
        state = self.found.states[name]
        forced = self.orders.force and name in self.found.selected
        if not forced and (refusals := [each for each in state.problems if each.rule in _NOT_OURS]):
            return Built(name, "refused", refusals, [f"`specc build --force {name}` would replace it"])
        if self.orders.dry_run:
            return self._planned(name, forced)
        used = [self.built[each] for each in self.found.uses[name] if each in self.built]
        if failed := [each.name for each in used if each.status != "accepted"]:
            return Built(name, "waiting", reasons=[f"it uses {', '.join(failed)}, which was not built"])
        try:
            if not forced and (obstacles := store.obstacles(self.settings, name)):
                return Built(name, "refused", obstacles)
            return self._made(name, forced)
        except OverBudget as error:
            help = "raise the limit and build again; replies that were paid for are not asked for twice"
            self.over_budget = [Finding("build", "over-budget", str(error), help=help)]
            return Built(name, "incomplete", reasons=["the budget ran out"])
        except SpeccError as error:
            if error.findings[0].rule in _NOT_OURS:
                return Built(name, "refused", error.findings)
            self.stops += error.findings
            return Built(name, "incomplete", reasons=[str(error)])

    def _evidence(self, name: str) -> Evidence | None:
        return self.found.states[name].evidence or self.predecessors.get(name)

    def _plan(self, name: str, used: Mapping[str, tuple[Spec, str]], forced: bool) -> tasks.Plan:
        spec, evidence = self.specs[name], self._evidence(name)
        plan = tasks.plan(self.settings, spec, used, evidence, force=forced, keep=self.orders.keep)
        return replace(plan, task=self.knowledge.add_to(plan.task))

    def _made(self, name: str, forced: bool) -> Built:
        settings, spec = self.settings, self.specs[name]
        plan = self._plan(name, used_by(settings, self.specs, name), forced)
        outcome = synthesize(plan.task, self.gate, self.client, self.voice)
        if self.closing:  # The gate was closed under it, so its failure says nothing.
            return Built(name, "incomplete")
        if outcome.report:
            built = self._published(plan, outcome, forced)
            shelf.clear(settings, name)
        else:
            built = advice.given_up(plan, outcome, bool(self.client.models))
            shelf.shelve(settings, spec, outcome)
        self.knowledge.finish_module(spec, outcome)
        for unit in spec.units:
            self.client.ledger.settle(topic_of(plan.task, unit.name))
        return built

    def _published(self, plan: tasks.Plan, outcome: Outcome, forced: bool) -> Built:
        assert outcome.report
        settings, spec = self.settings, plan.task.spec
        subject = Candidate(spec, outcome.source, plan.task.used, outcome.counterexamples)
        new = [unit.name for unit in spec.units if outcome.units[unit.name] != plan.accepted.get(unit.name)]
        authors = {}
        for name, draft in outcome.units.items():
            effort, record = outcome.efforts[name], plan.records.get(name)
            judged = effort.holdout_judged + (record.holdout_judged if record else 0)
            effort = recording.effort_of(record) if record and name not in new else effort
            authors[name] = draft, replace(effort, holdout_judged=judged)
        units = recording.unit_records(subject, authors)
        evidence, files = recording.output(settings, subject, outcome.report, units, self.gate.sandbox.level)
        findings = [
            *outcome.notes,
            *moved(outcome.report.findings, subject.source, evidence.module, subject.source),
        ]
        findings += shelf.keep_edits(settings, self.found.states[spec.name], files) if forced else ()
        staying = units.keys() - new
        findings += shelf.keep_supplied(settings, self.found.states[spec.name].evidence, staying)
        written = store.publish(settings, evidence, files, overwrite=forced)
        same = [f"the model gave back the same code for {name}" for name in plan.reasons if name not in new]
        return Built(spec.name, "accepted", findings, same, outcome.report, evidence, new, written)

    def _planned(self, name: str, forced: bool) -> Built:
        used = {each: (self.specs[each], "") for each in needed_by(self.specs, self.specs[name])}
        plan = self._plan(name, used, forced)
        task, small = plan.task, any(model.small for model in self.client.models[:1])
        reasons = [problem.message for problem in self.found.states[name].problems]
        prompts = {}
        for unit in (unit.name for unit in task.spec.units):
            if unit in plan.reasons:
                reasons.append(f"{unit} would go to the model, because {plan.reasons[unit]}")
                retry = Retry(task.present[unit].code, "") if unit in task.present else None
                prompt = prompt_of(task, task.spec, unit, self.settings, small, retry)
                prompts[unit] = "\n\n".join(filter(None, [prompt.system, prompt.user, prompt.prefill]))
            else:
                fate = "is supplied, so it is never replaced" if unit in task.fixed else "stays if it passes"
                reasons.append(f"the code of {unit} would be checked again, and {fate}")
        return Built(name, "planned", reasons=reasons, prompts=prompts)
