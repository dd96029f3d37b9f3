import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from specc.build.pipeline import build
from specc.build.results import BuildOptions, BuildSummary
from specc.cli.console import Console, Exit
from specc.cli.module_result import exit_code, show
from specc.cli.phrases import describe_usage
from specc.printable import counted
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    options = BuildOptions(args.names, args.force, args.keep, args.dry_run, args.shard, args.refresh)
    return build_and_show(options, settings, console)


def build_and_show(options: BuildOptions, settings: Settings, console: Console) -> Exit:
    started = time.monotonic()
    summary = build(settings, options, console.progress, lambda result: show(result, console))
    names = ["up to date" if each.status == "current" else each.status for each in summary.modules]
    statuses = Counter(sorted(names))
    title = counted(len(summary.modules), "module")
    if statuses:
        title += ": " + ", ".join(f"{count} {status}" for status, count in statuses.items())
    totals = {
        "modules": {result.name: result.status for result in summary.modules},
        "sandbox": summary.sandbox,
        **asdict(summary.spent),
    }
    lines = list(_lines(summary, time.monotonic() - started))
    console.emit(summary.findings, title=title, lines=lines, data={"summary": totals})
    return max(Exit.of(summary.findings), exit_code(summary.modules))


def _lines(summary: BuildSummary, seconds: float) -> Iterator[str]:
    spent = summary.spent
    if spent.requests:
        yield f"{describe_usage(spent)}, {seconds:.0f} s in all"
    else:
        yield "no model was called"
    if spent.replayed:
        yield f"replies reused from an unfinished build: {spent.replayed}"
    if summary.sandbox:
        yield f"sandbox: {summary.protection}"
