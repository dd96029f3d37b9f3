"""`specc build`. The gate and the models are imported only when there is work for them."""

from collections.abc import Callable
from contextlib import nullcontext

from specc.build.outcomes import BuildOptions, Built, Summary
from specc.progress import Progress
from specc.project import store
from specc.project.settings import Settings
from specc.project.status import survey
from specc.spec.graph import shard


def build(
    settings: Settings, orders: BuildOptions, voice: Progress, done: Callable[[Built], None]
) -> Summary:
    """Bring the output up to date. `done` is given each module that needed work, as that ends.

    Raises `SpeccError` for faults in the specs, before any model is called or any file is changed.
    """
    with nullcontext() if orders.dry_run else store.lock(settings, voice.tell):
        if not orders.dry_run:
            store.recover(settings)
        found = survey(settings, orders.names)
        names = shard(found.uses, *orders.shard) if orders.shard else found.order
        forced = set(found.selected) if orders.force else set()
        due = [name for name in names if name in forced or not found.states[name].current]
        summary = Summary([])
        if due:
            from specc.build.scheduler import work

            summary = work(settings, orders, found, due, voice, done)
        worked = {built.name: built for built in summary.modules}
        removed = []
        if found.orphans:
            from specc.build.orphans import remove_orphans

            removed = remove_orphans(settings, found, worked, orders)
    for built in removed:
        done(built)
    modules = [worked.get(name) or Built(name, "current") for name in names]
    return summary._replace(modules=[*modules, *removed])
