"""How `build` and `adopt` show what became of one module."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from specc.build.outcomes import Built
from specc.cli.console import Console, Exit
from specc.cli.words import checks_data, what_was_checked, who_wrote


def show(built: Built, console: Console) -> None:
    """Print one result."""
    units = built.evidence.units if built.evidence else {}
    data = {
        "name": built.name,
        "status": built.status,
        "reasons": list(built.reasons),
        "checks": checks_data(built.report),
        "units": {name: asdict(record) for name, record in units.items()},
        "written": list(built.written),
        "candidate": built.candidate,
        "prompts": dict(built.prompts),
    }
    prompts = "\n\n".join(f"# The prompt for {unit}\n{text}" for unit, text in built.prompts.items())
    title, lines = f"{built.name}: {built.status}", [*built.reasons, *_lines(built)]
    console.emit(built.findings, title=title, lines=lines, data=data, code=built.candidate or prompts)


def exit_code(modules: Iterable[Built]) -> Exit:
    """The worst of them. A module that was not accepted never counts as fine."""
    failed = ("rejected", "incomplete", "refused")
    codes = (max(Exit.of(built.findings), Exit(built.status in failed)) for built in modules)
    return max(codes, default=Exit.FINE)


def _lines(built: Built) -> Iterator[str]:
    if not (built.report and built.evidence):
        return
    for name, record in built.evidence.units.items():
        yield who_wrote(name, record) if name in built.new else f"{name}: kept"
    yield what_was_checked(built.report)
    for check in built.evidence.checks:
        if check.unreached:
            lines = ", ".join(map(str, check.unreached))
            yield f"no input reached {built.evidence.module}:{lines}, in {check.target}"
    yield from (f"not checked, since it is only prose: {law}" for law in built.evidence.unchecked)
