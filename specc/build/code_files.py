"""Reading built or supplied code for the gate, and pointing findings at the file that it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path

from specc.findings import Finding, SpeccError
from specc.gate.results import Candidate, Report
from specc.project import disk, evidence_files, layout
from specc.project.counterexamples import with_remembered
from specc.project.settings import Settings
from specc.spec.graph import needed_by
from specc.spec.model import Spec


def load_candidate(
    settings: Settings, specs: Mapping[str, Spec], name: str, source: str | None = None
) -> Candidate:
    """The built module, or `source` in its place, with the built code of all that it uses."""
    try:
        evidence = evidence_files.read_evidence(settings, name)
    except SpeccError:
        evidence = None
    return Candidate(
        specs[name],
        built_code(settings, name) if source is None else source,
        used_modules(settings, specs, name),
        with_remembered(settings, name, evidence.counterexamples if evidence else {}),
    )


def used_modules(settings: Settings, specs: Mapping[str, Spec], name: str) -> dict[str, tuple[Spec, str]]:
    """The spec and the built code of all that `name` uses, directly or not, in build order."""
    return {each: (specs[each], built_code(settings, each)) for each in needed_by(specs, specs[name])}


def built_code(settings: Settings, name: str) -> str:
    """Raises `SpeccError` if there is none."""
    path = layout.module_path(settings, name)
    if not (settings.root / path).exists():
        message = f"{name} has not been built"
        raise SpeccError(Finding("status", "missing", message, path=path, help=f"run `specc build {name}`"))
    return read_code(settings.root / path)


def read_code(path: Path) -> str:
    """A Python file, decoded as Python would."""
    with disk.explained("read", path):
        try:
            return decode_source(path.read_bytes())
        except (SyntaxError, LookupError) as error:  # a bad `coding:` line
            raise UnicodeError(error.args[0]) from error


def shown_path(settings: Settings, path: Path) -> str:
    """The path for a finding: relative to the project's root if it is inside, and otherwise absolute."""
    whole = path.resolve()
    return (whole.relative_to(settings.root) if whole.is_relative_to(settings.root) else whole).as_posix()


def with_code_path(report: Report, path: str) -> Report:
    """Set `path` on the findings that have none, which are those about the candidate's code."""

    def placed(finding: Finding) -> Finding:
        return finding if finding.path else replace(finding, path=path)

    results = (replace(each, findings=tuple(map(placed, each.findings))) for each in report.results)
    return replace(report, results=tuple(results))


def relocate(findings: Iterable[Finding], judged: str, path: str, text: str) -> list[Finding]:
    """Point findings in the `judged` code at the same lines of `text`, which is laid out differently."""
    judged_lines = [line.strip() for line in judged.split("\n")]
    text_lines = [line.strip() for line in text.split("\n")]

    def placed(finding: Finding) -> Finding:
        line = None
        if finding.line and (wanted := judged_lines[finding.line - 1]):
            occurrence = judged_lines[: finding.line].count(wanted)
            if matches := [number for number, each in enumerate(text_lines, 1) if each == wanted]:
                line = matches[min(occurrence, len(matches)) - 1]
        return replace(finding, path=path, line=line, column=None)

    return [finding if finding.path else placed(finding) for finding in findings]
