"""Running the gate on code without changing it: `specc verify` and `specc check --full`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from specc.build.code_files import (
    load_candidate,
    read_code,
    shown_path,
    with_absolute_imports,
    with_code_path,
)
from specc.build.linting import require_valid_specs
from specc.findings import Finding, SpeccError
from specc.gate.checks import CHECKS
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report, Result
from specc.gate.strength import measure_strength
from specc.progress import Progress
from specc.project import disk, layout
from specc.project.imported import require_modules
from specc.project.settings import Settings, suggestion
from specc.project.specs import read_specs, select
from specc.project.status import ProjectStatus
from specc.spec.load import load_specs
from specc.spec.model import Spec


def verify(
    settings: Settings, spec: str, files: Sequence[str], only: Sequence[str] | None, progress: Progress
) -> Iterator[tuple[str, Report]]:
    """Each file with its report, in order."""
    checks = _checks(only)
    specs, candidate = specs_and_candidate(settings, spec)
    searches = len(files) * (len(candidate.spec.units) + len(candidate.spec.laws))
    with Gate(settings, is_for_one_search=searches == 1) as gate:
        gate.warm([], symbolic=False)  # A file that fails an earlier check never needs CrossHair.
        texts = [_read_or_reject(settings, file) for file in files]
        candidates = [replace(candidate, source=text) for text in texts if isinstance(text, str)]
        with _judging(gate, candidates, checks, progress) as reports:
            gate.disclose(progress.log)
            require_valid_specs(gate, specs, [candidate.spec.name], progress)
            for file, text in zip(files, texts, strict=True):
                report = next(reports) if isinstance(text, str) else text
                yield file, with_code_path(report, shown_path(settings, Path(file)))


def recheck(settings: Settings, project: ProjectStatus, progress: Progress) -> Iterator[tuple[str, Report]]:
    """Each module that is up to date, with a new report."""
    if not (names := [name for name in project.order if project.states[name].current]):
        return
    specs = read_specs(settings, names)
    require_modules(settings, specs.values())
    with Gate(settings) as gate:
        gate.warm([])
        gate.disclose(progress.log)
        candidates = [load_candidate(settings, specs, name) for name in names]
        with _judging(gate, candidates, None, progress) as reports:
            for name, report in zip(names, reports, strict=True):
                yield name, with_code_path(report, layout.module_path(settings, name))


def one_spec(settings: Settings, argument: str) -> str:
    """The name of the spec that an argument selects. Raises `SpeccError` unless there is exactly one."""
    selection = select(settings, [argument])
    if argument in selection.specs:
        return argument
    if len(selection.specs) == 1:
        return selection.specs[0]
    message = f"`{argument}` matches {len(selection.specs)} specs, and one is needed"
    help = f"name one of {', '.join(selection.specs[:10])}" if selection.specs else None
    raise SpeccError(*selection.findings or [Finding("spec", "not-one-spec", message, help=help)])


def specs_and_candidate(settings: Settings, argument: str) -> tuple[Mapping[str, Spec], Candidate]:
    """Load a spec of the project, or a spec file from elsewhere, which cannot use other specs."""
    path = Path(argument)
    if not path.is_file() or path.absolute().parent.resolve().is_relative_to(settings.root / settings.specs):
        name = one_spec(settings, argument)
        specs = read_specs(settings, [name])
        return specs, load_candidate(settings, specs, name, "")
    with disk.explained("read", path):
        specs, findings = load_specs({"spec": (shown_path(settings, path), path.read_bytes())})
    if not specs:
        raise SpeccError(*findings)
    return specs, Candidate(specs["spec"], "")


def _read_or_reject(settings: Settings, file: str) -> str | Report:
    """A file that Python could not decode is rejected, like any other that it could not parse."""
    try:
        return with_absolute_imports(settings, Path(file), read_code(Path(file)))
    except SpeccError as error:
        if not isinstance(error.__cause__, UnicodeError):
            raise
        finding = Finding("static", "syntax", f"the file is not Python text: {error.__cause__}")
        return Report("rejected", (Result("static", "failed", 1, findings=(finding,)),))


def _checks(only: Sequence[str] | None) -> Collection[str] | None:
    for check in only or ():
        if check not in CHECKS:
            help = suggestion(check, CHECKS, "checks")
            raise SpeccError(Finding("settings", "unknown-check", f"there is no check `{check}`", help=help))
    return only


@contextmanager
def _judging(
    gate: Gate, candidates: Sequence[Candidate], checks: Collection[str] | None, progress: Progress
) -> Iterator[Iterator[Report]]:
    """Start on the candidates at once, in other threads. Their reports come in order."""

    def judge(candidate: Candidate) -> Report:
        name = candidate.spec.name
        with progress.task(f"{name}: starting"):
            report = gate.judge(candidate, checks, lambda check: progress.status(f"{name}: {check}"))
            progress.status(f"{name}: measuring strength")
            return measure_strength(gate, candidate, report)

    pool = ThreadPoolExecutor(gate.cores + 1)
    try:
        yield pool.map(judge, candidates)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
