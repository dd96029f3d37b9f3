"""Building the modules that need work, several at a time, each after the modules that it uses."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import CycleError, TopologicalSorter

from specc.build import dry_run
from specc.build.code_files import accepted_text
from specc.build.linting import require_valid_specs
from specc.build.module_builder import OVERWRITE_RULES, ModuleBuilder
from specc.build.planning import Planner
from specc.build.results import BuildOptions, BuildSummary, ModuleResult
from specc.findings import SpeccError
from specc.gate.gate import Gate
from specc.progress import Progress
from specc.project.imported import imported_code
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.project.status import ProjectStatus, read_status
from specc.spec.graph import shard
from specc.spec.names import members
from specc.synth.model_client import ModelClient


def build_modules(
    settings: Settings,
    options: BuildOptions,
    project: ProjectStatus,
    names: Sequence[str],
    progress: Progress,
    done: Callable[[ModuleResult], None],
) -> BuildSummary:
    """Build the named modules. One that fails holds up only those that use it."""
    results: dict[str, ModuleResult] = {}

    def build_one(name: str) -> ModuleResult:
        problems = planner.project.states[name].problems
        if hiding := [each for each in problems if each.rule == "hidden"]:
            return ModuleResult(name, "refused", hiding)
        refusals = [each for each in problems if each.rule in OVERWRITE_RULES]
        if refusals and not planner.is_forced(name):
            return ModuleResult(name, "refused", refusals, [f"`specc build --force {name}` would replace it"])
        if options.dry_run:
            return dry_run.describe(planner, name, client.models)
        failed = [
            used for used in project.uses[name] if used in results and results[used].status != "accepted"
        ]
        if failed:
            reason = f"it uses {', '.join(failed)}, which was not built"
            return ModuleResult(name, "waiting", reasons=[reason])
        with progress.task(f"{name}: starting"):
            return builder.build(name)

    # The pool closes last, so that no thread is still writing when the caller releases the lock.
    with (
        ThreadPoolExecutor(settings.jobs) as pool,
        Gate(settings, keeps_corpus=True) as gate,
        ModelClient(settings, progress.log) as client,
    ):
        gate.warm([], symbolic=False)
        specs = read_specs(settings, names)
        require_valid_specs(gate, specs, names, progress)
        functions = (each for name in names for unit in specs[name].units for each in members(unit))
        gate.warm([], symbolic=not options.dry_run and any("symbolic" not in each.skip for each in functions))
        planner = Planner(settings, specs, project, options)
        builder = ModuleBuilder(planner, gate, client, progress)
        try:
            if client.models:
                planner.load_similar_code(names)
            for _ in project.order:  # Each pass settles at least one more module.
                earlier = _built_earlier(gate, planner, names)
                for result in _in_dependency_order(pool, build_one, names, earlier):
                    results[result.name] = result
                    done(result)
                now = project if options.dry_run else _status_now(settings, options, project)
                if not (names := _made_stale(project, now, results, options)):
                    break
                planner.start_pass(read_specs(settings, names), now, options._replace(force=False))
        finally:
            builder.cancelled = True
            pool.shutdown(wait=False, cancel_futures=True)
            planner.knowledge.save(progress.log)
        level = None if options.dry_run else gate.sandbox.level
        return BuildSummary(
            list(results.values()), builder.run_errors(), client.budget.spent, level, gate.sandbox.protection
        )


def _built_earlier(gate: Gate, planner: Planner, names: Sequence[str]) -> dict[str, list[str]]:
    """For each module, the specs that it uses, and those whose modules it imports through hand-written code.

    Imports may form a cycle, as through an `__init__.py`. The one that would close it is left out.
    """
    earlier = {name: list(uses) for name, uses in planner.project.uses.items()}
    for name in names:
        code = accepted_text(gate.settings, planner.project.states[name].evidence)
        imported = imported_code(gate.modules, {name: (planner.specs[name], code)})
        for other in sorted(imported.built.intersection(names) - {name}):
            earlier[name].append(other)
            try:
                TopologicalSorter(earlier).prepare()
            except CycleError:
                earlier[name].pop()
    return earlier


def _status_now(settings: Settings, options: BuildOptions, before: ProjectStatus) -> ProjectStatus:
    """If a spec was edited during the build, this gives `before`, and the edit is left to the next build."""
    try:
        now = read_status(settings, options.names)
    except SpeccError:
        return before
    return now if now.meanings == before.meanings else before


def _made_stale(
    before: ProjectStatus, now: ProjectStatus, results: Mapping[str, ModuleResult], options: BuildOptions
) -> list[str]:
    """The modules that were up to date or accepted, and that import or use one that was written later."""
    names: list[str] = []
    if now is before:
        return names
    for name in shard(before.uses, *options.shard) if options.shard else before.order:
        was_good = results[name].status == "accepted" if name in results else before.states[name].current
        is_ready = all(used in names or now.states[used].current for used in before.uses[name])
        if was_good and is_ready and now.states[name].rules == {"stale"}:
            names.append(name)
    return names


def _in_dependency_order(
    pool: ThreadPoolExecutor,
    build: Callable[[str], ModuleResult],
    names: Sequence[str],
    uses: Mapping[str, Sequence[str]],
) -> Iterator[ModuleResult]:
    """Yield each result when it is ready. A module starts once those that it uses have been yielded."""
    selected = set(names)
    graph = TopologicalSorter({name: selected.intersection(uses[name]) for name in names})
    graph.prepare()
    running: set[Future[ModuleResult]] = set()
    while graph.is_active():
        running |= {pool.submit(build, name) for name in sorted(graph.get_ready())}
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        for future in finished:
            result = future.result()
            graph.done(result.name)
            yield result
