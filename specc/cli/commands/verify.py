from argparse import Namespace

from specc.build.verifying import verify
from specc.cli.console import Console, Exit
from specc.cli.phrases import checks_data, describe_checks
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    worst = Exit.OK
    only = None if args.only is None else [check.strip() for check in args.only.split(",")]
    for file, report in verify(settings, args.spec, args.files, only, console.progress):
        data = {"file": file, "verdict": report.verdict, "checks": checks_data(report)}
        lines = [describe_checks(report) or "no check had anything to test"]
        console.emit(report.findings, title=f"{file}: {report.verdict}", lines=lines, data=data)
        worst = max(worst, Exit.of(report.findings, report.verdict in ("rejected", "incomplete")))
    return worst
