"""Building the modules that need work, several at a time, each after the modules that it uses."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

from specc.build import dry_run
from specc.build.linting import require_valid_specs
from specc.build.module_builder import OVERWRITE_RULES, ModuleBuilder
from specc.build.planning import Planner
from specc.build.results import BuildOptions, BuildSummary, ModuleResult
from specc.gate.gate import Gate
from specc.progress import Progress
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.project.status import ProjectStatus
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
        refusals = [each for each in project.states[name].problems if each.rule in OVERWRITE_RULES]
        if refusals and not planner.is_forced(name):
            return ModuleResult(name, "refused", refusals, [f"`specc build --force {name}` would replace it"])
        if options.dry_run:
            return dry_run.describe(planner, name, client.models)
        failed = [used for used in project.uses[name] if used in names and results[used].status != "accepted"]
        if failed:
            reason = f"it uses {', '.join(failed)}, which was not built"
            return ModuleResult(name, "waiting", reasons=[reason])
        return builder.build(name)

    # The pool closes last, so that no thread is still writing when the caller releases the lock.
    with (
        ThreadPoolExecutor(settings.jobs) as pool,
        Gate(settings) as gate,
        ModelClient(settings, progress.log) as client,
    ):
        gate.warm([], symbolic=False)
        specs = read_specs(settings, names)
        require_valid_specs(gate, specs, names)
        functions = (each for name in names for unit in specs[name].units for each in members(unit))
        gate.warm([], symbolic=not options.dry_run and any("symbolic" not in each.skip for each in functions))
        planner = Planner(settings, specs, project, options)
        builder = ModuleBuilder(planner, gate, client, progress)
        try:
            if client.models:
                planner.load_similar_code(names)
            for result in _in_dependency_order(pool, build_one, names, project.uses):
                results[result.name] = result
                done(result)
        finally:
            builder.cancelled = True
            pool.shutdown(wait=False, cancel_futures=True)
            planner.knowledge.save(progress.log)
        level = None if options.dry_run else gate.sandbox.level
        return BuildSummary(
            list(results.values()), builder.run_errors(), client.budget.spent, level, gate.sandbox.protection
        )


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
