from argparse import Namespace

from specc.build.linting import lint
from specc.cli.console import Console, Exit
from specc.findings import errors_in
from specc.printable import counted
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    names, findings = lint(settings, args.names, console.progress)
    errors = len(errors_in(findings))
    title = counted(errors, "fault") if errors else f"No fault in {counted(len(names), 'spec')}"
    console.emit(findings, title=title, data={"specs": names})
    return Exit.FAILED if errors else Exit.OK
