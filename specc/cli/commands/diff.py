from argparse import Namespace
from dataclasses import asdict, replace

from specc.cli.console import Console, Exit
from specc.findings import SpeccError
from specc.printable import counted
from specc.project.settings import Settings
from specc.review.diff import review
from specc.review.diff.weakening import is_weakening


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    console.status("comparing the specs and their code")
    try:
        found = review(settings, args.ref, console.status)
    except SpeccError as error:
        raise SpeccError(*(replace(finding, breaking=False) for finding in error.findings)) from error
    data: dict[str, object] = {
        "ref": found.ref,
        "commit": found.commit,
        "breaking": found.breaking,
        "outdated": found.outdated,
    }
    strength = [asdict(change) for change in found.strength]
    weakenings = [finding.rule for finding in found.findings if is_weakening(finding)]
    lines = found.summary
    if weakenings and args.fail_on_weaker:
        rules = ", ".join(dict.fromkeys(weakenings))
        lines = [*lines, f"--fail-on-weaker refuses {counted(len(weakenings), 'change')}: {rules}."]
    data |= {"strength": strength, "weaker": bool(weakenings)}
    console.emit(found.findings, title=found.title, lines=lines, data=data)
    fails = (found.may_break and args.fail_on_breaking) or (weakenings and args.fail_on_weaker)
    return Exit.FINDINGS if fails else Exit.OK
