from argparse import Namespace

from specc.cli.console import Console, Exit
from specc.cli.phrases import checks_data, describe_checks
from specc.findings import errors_in
from specc.printable import counted
from specc.project.settings import Settings
from specc.project.status import ProjectStatus, read_status
from specc.project.strength import below_minimum, measured_in
from specc.spec.graph import shard


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    project = read_status(settings, args.names)
    if args.shard:
        project = _shard_of(project, *args.shard)
    findings = [
        problem for state in project.states.values() for problem in (*state.problems, *state.warnings)
    ]
    modules: dict[str, dict[str, object]] = {
        name: {"name": name, "status": state.problems[0].rule if state.problems else "current"}
        for name, state in project.states.items()
    }
    lines = []
    remeasured = {}
    if args.full:
        from specc.build.verifying import recheck

        for name, report in recheck(settings, project, console.progress):
            findings += report.errors
            remeasured[name] = report.strength
            lines.append(f"{name} {report.verdict}: {describe_checks(report)}")
            modules[name] |= {"verdict": report.verdict, "checks": checks_data(report)}
            if report.verdict != "accepted":
                modules[name]["status"] = report.verdict
    weak = 0
    for name, state in project.states.items():
        if settings.min_strength and state.current and state.evidence:
            units = remeasured.get(name, measured_in(state.evidence))
            refusals = below_minimum(settings, name, state.evidence.spec, units)
            findings += refusals
            weak += bool(errors_in(refusals))
    outdated = sum(each["status"] != "current" for each in modules.values())
    total = counted(len(modules), "module")
    if outdated:
        title = f"{outdated} of {total} not up to date"
    else:
        title = f"{total} up to date, and accepted again" if args.full else f"{total} up to date"
    if weak:
        title += f"; `min-strength` refuses {weak}"
    console.emit(findings, title=title, lines=lines, data={"modules": list(modules.values())})
    return Exit.of(findings, outdated > 0)


def _shard_of(project: ProjectStatus, index: int, count: int) -> ProjectStatus:
    """Output whose spec is gone belongs to no group, so the first one reports it."""
    order = shard(project.uses, index, count)
    orphans = project.orphans if index == 1 else []
    states = {name: project.states[name] for name in (*order, *orphans)}
    return project._replace(order=order, orphans=orphans, states=states)
