"""How `build` and `adopt` show the result for one module."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from specc.build.results import ModuleResult
from specc.cli.console import Console, Exit
from specc.cli.phrases import checks_data, describe_author, describe_checks, unchecked_laws
from specc.project.strength import describe_strength


def show(result: ModuleResult, console: Console) -> None:
    units = result.evidence.units if result.evidence else {}
    data = {
        "name": result.name,
        "status": result.status,
        "reasons": list(result.reasons),
        "checks": checks_data(result.report),
        "units": {name: asdict(record) for name, record in units.items()},
        "written": list(result.written),
        "candidate": result.candidate,
        "prompts": dict(result.prompts),
    }
    prompts = "\n\n".join(f"# The prompt for {unit}\n{text}" for unit, text in result.prompts.items())
    title = f"{result.name}: {result.status}"
    lines = [*result.reasons, *_lines(result)]
    console.emit(result.findings, title=title, lines=lines, data=data, code=result.candidate or prompts)


def exit_code(modules: Iterable[ModuleResult]) -> Exit:
    """The highest exit code of any module. One that was not accepted fails even without a finding."""
    worst = Exit.OK
    for result in modules:
        worst = max(worst, Exit.of(result.findings, result.status in ("rejected", "incomplete", "refused")))
    return worst


def _lines(result: ModuleResult) -> Iterator[str]:
    if not (result.report and result.evidence):
        return
    for name, record in result.evidence.units.items():
        yield describe_author(name, record) if name in result.new else f"{name}: kept"
    yield describe_checks(result.report)
    for check in result.evidence.checks:
        if check.unreached:
            lines = ", ".join(map(str, check.unreached))
            yield f"no input reached {result.evidence.module}:{lines}, in {check.target}"
    yield from unchecked_laws(result.evidence)
    yield from describe_strength(result.report.strength, result.name)
