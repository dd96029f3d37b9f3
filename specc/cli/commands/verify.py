import os
from argparse import Namespace

from specc.build.verifying import verify
from specc.cli.console import Console, Exit
from specc.cli.phrases import checks_data, describe_checks, strength_data
from specc.project.settings import Settings
from specc.project.strength import below_minimum, describe_strength


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    worst = Exit.OK
    only = None if args.only is None else [check.strip() for check in args.only.split(",")]
    for file, report in verify(settings, args.spec, args.files, only, console.progress):
        data: dict[str, object] = {"file": file, "verdict": report.verdict, "checks": checks_data(report)}
        data["units"] = strength_data(report)
        lines = [describe_checks(report) or "no check had anything to test"]
        name = "" if os.path.isfile(args.spec) else args.spec
        lines += describe_strength(report.strength, name)
        findings = [*report.findings, *below_minimum(settings, name, None, report.strength)]
        console.emit(findings, title=f"{file}: {report.verdict}", lines=lines, data=data)
        worst = max(worst, Exit.of(findings, report.verdict in ("rejected", "incomplete")))
    return worst
