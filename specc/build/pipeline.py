"""`specc build`. The gate and the models are imported only when there is work for them."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from specc.build.results import BuildOptions, BuildSummary, ModuleResult
from specc.progress import Progress
from specc.project import store
from specc.project.settings import Settings
from specc.project.status import ModuleState, read_status
from specc.project.strength import recorded_below_minimum
from specc.spec.graph import shard


def build(
    settings: Settings,
    options: BuildOptions,
    progress: Progress,
    done: Callable[[ModuleResult], None] = lambda result: None,
) -> BuildSummary:
    """Bring the output up to date. `done` is called as soon as each module that needed work is finished.

    Raises `SpeccError` for errors in the specs, before any model is called or any file is changed.
    """
    with nullcontext() if options.dry_run else store.lock(settings, progress.log):
        if not options.dry_run:
            store.recover(settings)
        project = read_status(settings, options.names)
        names = shard(project.uses, *options.shard) if options.shard else project.order
        forced = set(project.selected) if options.force else set()
        due = [name for name in names if name in forced or project.states[name].needs_build]
        if options.refresh:
            due = [name for name in names if name in due or name in project.selected]
            settings = replace(settings, model=("none",), repairs=False)
        summary = BuildSummary([])
        if due:
            from specc.build.scheduler import build_modules

            summary = build_modules(settings, options, project, due, progress, done)
        results = {result.name: result for result in summary.modules}
        removed = []
        if project.orphans:
            from specc.build.orphans import remove_orphans

            removed = remove_orphans(settings, project, results, options)
    for result in removed:
        done(result)
    modules = [results.get(name) or _current(settings, project.states[name], done) for name in names]
    return summary._replace(modules=[*modules, *removed])


def _current(settings: Settings, state: ModuleState, done: Callable[[ModuleResult], None]) -> ModuleResult:
    """A module that needed no work is shown only if `min-strength` has something to say of it."""
    result = ModuleResult(state.name, "current")
    evidence = state.evidence if settings.min_strength else None
    if evidence and (findings := recorded_below_minimum(settings, evidence)):
        result = result._replace(findings=findings)
        done(result)
    return result
