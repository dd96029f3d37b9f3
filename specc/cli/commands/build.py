"""`specc build`."""

import time
from argparse import Namespace
from collections.abc import Iterator

from specc.build.outcomes import BuildOptions, Summary
from specc.build.pipeline import build
from specc.cli.built import exit_code, show
from specc.cli.console import Console, Exit
from specc.cli.words import tally, what_was_spent
from specc.printable import counted
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    started = time.monotonic()
    orders = BuildOptions(args.names, args.force, args.keep, args.dry_run, args.shard)
    summary = build(settings, orders, console.voice, lambda built: show(built, console))
    statuses = sorted(built.status.replace("current", "up to date") for built in summary.modules)
    title = ": ".join(filter(None, [counted(len(statuses), "module"), tally(statuses)]))
    totals = {
        "modules": {built.name: built.status for built in summary.modules},
        "sandbox": summary.sandbox,
        **summary.spent._asdict(),
    }
    lines = list(_lines(summary, time.monotonic() - started))
    console.emit(summary.findings, title=title, lines=lines, data={"summary": totals})
    return max(Exit.of(summary.findings), exit_code(summary.modules))


def _lines(summary: Summary, seconds: float) -> Iterator[str]:
    spent = summary.spent
    if spent.requests:
        yield f"{what_was_spent(spent)}, {seconds:.0f} s in all"
    else:
        yield "no model was called"
    if spent.replayed:
        yield f"replies reused from an unfinished build: {spent.replayed}"
    if summary.sandbox:
        yield f"sandbox: {summary.protection}"
