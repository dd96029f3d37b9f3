"""`specc check`."""

from argparse import Namespace

from specc.cli.console import Console, Exit
from specc.cli.words import checks_data, what_was_checked
from specc.printable import counted
from specc.project.settings import Settings
from specc.project.status import survey


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    found = survey(settings, args.names)
    findings = [problem for state in found.states.values() for problem in state.problems]
    modules: dict[str, dict[str, object]] = {
        name: {"name": name, "status": state.problems[0].rule if state.problems else "current"}
        for name, state in found.states.items()
    }
    lines = []
    if args.full:
        from specc.build.verifying import recheck

        for name, report in recheck(settings, found, console.voice):
            findings += report.errors
            lines.append(f"{name} {report.verdict}: {what_was_checked(report)}")
            modules[name] |= {"verdict": report.verdict, "checks": checks_data(report)}
            if report.verdict != "accepted":
                modules[name]["status"] = report.verdict
    behind, total = sum(each["status"] != "current" for each in modules.values()), len(modules)
    fine = f"{counted(total, 'module')} up to date{', and accepted again' * args.full}"
    title = f"{behind} of {counted(total, 'module')} not up to date" if behind else fine
    console.emit(findings, title=title, lines=lines, data={"modules": list(modules.values())})
    return max(Exit.of(findings), Exit(bool(behind)))
