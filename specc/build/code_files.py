"""Reading built or supplied code for the gate, and pointing findings at the file that it came from."""

import ast
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path

from specc.emit.outer_comments import OuterComments, take_outer_comments
from specc.findings import Finding, SpeccError
from specc.gate.results import Candidate, Report
from specc.project import disk, evidence_files, layout
from specc.project.counterexamples import with_remembered
from specc.project.evidence import Evidence
from specc.project.modules import ProjectModules
from specc.project.settings import Settings
from specc.pycode.imports import absolute
from specc.pycode.parsing import parse
from specc.pycode.source import Source
from specc.spec.graph import needed_by
from specc.spec.model import Spec

_FROM = re.compile(r"from[\w. \t]+?\bimport\b")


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


def accepted_text(settings: Settings, evidence: Evidence | None) -> str:
    """The module that the evidence describes. It is empty if that file has changed, or cannot be parsed."""
    if not evidence or disk.digest_of(settings.root, evidence.module) != evidence.files[evidence.module]:
        return ""
    text = read_code(settings.root / evidence.module)
    try:
        parse(text)
    except SyntaxError:  # it was built for a newer Python
        return ""
    return text


def outer_comments(settings: Settings, spec: Spec, path: str) -> OuterComments:
    """Those of the file at `path`, edited or not. A missing or broken file has none."""
    try:
        return take_outer_comments(spec, read_code(settings.root / path))[0]
    except (SpeccError, SyntaxError):
        return OuterComments()


def read_code(path: Path) -> str:
    """A Python file, decoded as Python would."""
    with disk.explained("read", path):
        try:
            return decode_source(path.read_bytes())
        except (SyntaxError, LookupError) as error:  # a bad `coding:` line
            raise UnicodeError(error.args[0]) from error


def with_absolute_imports(settings: Settings, path: Path, text: str, *, of_specs: bool = False) -> str:
    """The text of a file in one of the project's packages, with its relative imports spelt in full.

    In a spec's code, a relative import means a spec in `uses`. Such imports stay, unless `of_specs` is set.
    """
    modules, shown = ProjectModules(settings), shown_path(settings, path)
    try:
        source = Source(text)
    except (SyntaxError, ValueError):  # The gate reports it.
        return text
    if Path(shown).is_absolute():
        return text
    importer = posixpath.relpath(shown, modules.root_of(shown)).removesuffix(".py").replace("/", ".")
    edits = []
    for node in ast.walk(source.tree):
        if isinstance(node, ast.ImportFrom) and 0 < node.level <= importer.count("."):
            module = absolute("." * node.level + (node.module or ""), importer)
            places = [modules.once_built.locate(each) for each in (module, f"{module}.{node.names[0].name}")]
            is_spec = any(place and place.path in modules.specs for place in places)
            written = _FROM.match(source.text, source.span(node)[0])
            if written and places[0] and (of_specs or not is_spec):
                edits.append((*written.span(), f"from {module} import"))
    return source.edited(edits) if edits else text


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
