from argparse import Namespace
from dataclasses import asdict, replace

from specc.cli.console import Console, Exit
from specc.findings import SpeccError
from specc.project.settings import Settings
from specc.review.diff import review


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    try:
        found = review(settings, args.ref, console.status)
    except SpeccError as error:
        raise SpeccError(*(replace(finding, breaking=False) for finding in error.findings)) from error
    data = {"ref": found.ref, "commit": found.commit, "breaking": found.breaking, "outdated": found.outdated}
    strength = [asdict(change) for change in found.strength]
    console.emit(found.findings, title=found.title, lines=found.summary, data={**data, "strength": strength})
    return Exit.FINDINGS if found.breaking and args.fail_on_breaking else Exit.OK
