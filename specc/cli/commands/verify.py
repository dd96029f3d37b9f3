"""`specc verify`."""

from argparse import Namespace

from specc.build.verifying import verify
from specc.cli.console import Console, Exit
from specc.cli.words import checks_data, what_was_checked
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    worst = Exit.FINE
    only = None if args.only is None else [check.strip() for check in args.only.split(",")]
    for file, report in verify(settings, args.spec, args.files, only, console.voice):
        data = {"file": file, "verdict": report.verdict, "checks": checks_data(report)}
        lines = [what_was_checked(report) or "no check had anything to try"]
        console.emit(report.findings, title=f"{file}: {report.verdict}", lines=lines, data=data)
        worst = max(worst, Exit.of(report.findings), Exit(report.verdict in ("rejected", "incomplete")))
    return worst
