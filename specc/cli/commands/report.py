from argparse import Namespace
from pathlib import Path

from specc.cli.console import Console, Exit
from specc.printable import counted
from specc.project.settings import Settings
from specc.review.report import gather, render, save


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    """Stale or broken modules are shown on the page, and do not make this command fail."""
    with console.progress.task("making the report"):
        overview = gather(settings, args.names)
        page = render(overview)
    if args.output == "-":
        print(page, end="", flush=True)
        return Exit.OK
    path = save(settings, page, None if args.output is None else Path(args.output)).resolve()
    counts = ", ".join(f"{count} {level}" for level, count in overview.counts.items())
    lines = [f"{counted(len(overview.modules), 'module')}: {counts}"]
    lines += [f"{module.name}: {module.status}" for module in overview.modules if not module.evidence]
    modules = [
        {"name": each.name, "status": each.status, "units": {one.id: one.level for one in each.targets}}
        for each in overview.modules
    ]
    data = {"file": str(path), "counts": overview.counts, "modules": modules}
    console.emit([], title=f"Wrote {path.as_uri()}", lines=lines, data=data)
    return Exit.OK
