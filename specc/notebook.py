"""The `%%specc` cell magic. Each cell's spec is built in a small project of its own, under `.specc/`."""

import html
import os
import shlex
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand
from IPython.core.magic_arguments import MagicArgumentParser
from IPython.display import publish_display_data

from specc.build.code_files import built_code
from specc.build.pipeline import build
from specc.build.results import BuildOptions, BuildSummary
from specc.cli.formats import plain
from specc.cli.phrases import describe_author, unchecked_laws
from specc.findings import Finding, SpeccError
from specc.printable import counted
from specc.progress import Progress
from specc.project import disk, layout
from specc.project.evidence import Evidence
from specc.project.evidence_files import read_evidence
from specc.project.settings import FOLDERS, OPTIONS, Settings, load_settings
from specc.project.strength import describe_strength, measured_in
from specc.spec.fingerprint import meaning
from specc.spec.load import load_specs
from specc.spec.model import Spec
from specc.spec.names import exports

_NAME = "cell"
_FILE = f"{_NAME}.yaml"
_COLUMNS = ("check", "of", "result", "count", "note")


@magics_class
class SpeccMagics(Magics):
    """Registered by `%load_ext specc`."""

    @no_var_expand
    @cell_magic
    def specc(self, line: str, cell: str) -> None:
        """Build the spec in this cell, show the code and its evidence, and define its names.

        Takes `--force`, `--keep`, and the settings of `specc build`, such as `--model`.
        """
        args = _arguments(line)
        source = f"\n{cell}"  # its lines are then numbered as the cell's are
        try:
            settings = load_settings(Path.cwd(), vars(args), os.environ)
            spec = _read(source)
            settings = _project_of(settings, spec, source)
            summary = build(settings, BuildOptions([], args.force, args.keep), Progress(_log))
            (result,) = summary.modules
            findings = [*result.findings, *summary.findings]
            evidence = read_evidence(settings, _NAME) if result.status in ("accepted", "current") else None
            code = built_code(settings, _NAME) if evidence else result.candidate or ""
        except SpeccError as error:
            _show("could not run", "", error.findings, source, None)
            raise UsageError("specc could not run, so nothing was defined") from None
        _show(_title(summary), code, findings, source, evidence)
        if not evidence:
            raise UsageError(f"the code was not accepted, so nothing was defined. See {settings.root}")
        module = _imported(code, settings.root / evidence.module, f"specc_cell_{settings.root.name}")
        assert self.shell
        self.shell.user_ns.update({name: getattr(module, name) for name in exports(spec)})


def _arguments(line: str) -> Namespace:
    parser = MagicArgumentParser(prog="%%specc")  # type: ignore[no-untyped-call]
    for flag in ("--force", "--keep"):
        parser.add_argument(flag, action="store_true")
    for option in (each for each in OPTIONS.values() if each.name not in FOLDERS):
        parser.add_argument(option.flag, action="append" if option.name == "model" else "store")
    try:
        return parser.parse_args(shlex.split(line))
    except ValueError as error:
        raise UsageError(f"cannot read the arguments of %%specc: {error}") from None


def _read(source: str) -> Spec:
    specs, findings = load_specs({_NAME: (_FILE, source.encode(errors="replace"))})
    if not specs:
        raise SpeccError(*findings)
    return specs[_NAME]


def _project_of(settings: Settings, spec: Spec, source: str) -> Settings:
    """Each version of a spec has its own folder, which starts from the latest with the same first unit."""
    family = layout.private_folder(settings) / "notebook" / next((unit.name for unit in spec.units), _NAME)
    root = family / meaning(spec)[:16]
    with disk.explained("write", root):
        earlier = [each.parents[2] for each in family.glob(f"*/build/evidence/{_NAME}.json")]
        if earlier and not root.exists():
            latest = max(earlier, key=lambda each: (each / "specs" / _FILE).stat().st_mtime_ns)
            shutil.copytree(latest / "build", root / "build", dirs_exist_ok=True)
    disk.write_atomic(root / "specs" / _FILE, source)
    return replace(settings, root=root, specs="specs", out="build", artifacts="build")


def _imported(code: str, path: Path, name: str) -> ModuleType:
    """Run the code as its own module, so that the notebook's names cannot change what it does."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    return module


def _log(line: str) -> None:
    print(plain(line), file=sys.stderr, flush=True)


def _title(summary: BuildSummary) -> str:
    status, requests = summary.modules[0].status, summary.spent.requests
    asked = counted(requests, "request") if requests else "no model was called"
    return f"{'accepted earlier' if status == 'current' else status}, {asked}"


def _show(title: str, code: str, findings: Sequence[Finding], source: str, evidence: Evidence | None) -> None:
    """Display the result as plain text and as HTML. All text from a spec or a model is escaped."""
    problems = "\n\n".join(_problem(finding, source) for finding in findings)
    rows = []
    notes = ""
    if evidence:
        for check in evidence.checks:
            count = f"{check.count:,}" if check.count else ""
            rows.append((check.name, check.target, check.result, count, check.reason))
        notes = "\n".join(_notes(evidence))
    table = "\n".join(" ".join(filter(None, row)) for row in rows)
    words = "\n\n".join(filter(None, [f"specc: {title}", code.rstrip(), problems, table, notes]))
    cells = _row("th", _COLUMNS) + "".join(_row("td", row) for row in rows)
    parts = [_tag("strong", html.escape(f"specc: {title}"))]
    parts += [_tag("pre", html.escape(each)) for each in (code, problems) if each]
    if rows:
        parts += [_tag("table", cells), _tag("pre", html.escape(notes))]
    page = f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
    data = {"text/plain": plain(words), "text/html": page}
    publish_display_data(data)  # type: ignore[no-untyped-call]


def _problem(finding: Finding, source: str) -> str:
    lines = source.split("\n")
    text = f"{finding.severity}[{finding.rule}]: {finding.message}"
    if (finding.path or "").endswith(_FILE) and finding.line and finding.line <= len(lines):
        text += f"\n  in line {finding.line}: {lines[finding.line - 1].strip()}"
    if finding.call:
        text += f"\ncall: {finding.call}"
    if finding.help:
        text += f"\nhelp: {finding.help}"
    return text


def _notes(evidence: Evidence) -> Iterator[str]:
    yield from (describe_author(name, unit) for name, unit in evidence.units.items())
    yield from unchecked_laws(evidence)
    yield from describe_strength(measured_in(evidence), "")
    yield from (f"warning: {warning}" for warning in evidence.warnings)
    yield f"sandbox: {evidence.sandbox}"


def _row(kind: str, cells: Sequence[str]) -> str:
    return _tag("tr", "".join(_tag(kind, html.escape(each)) for each in cells))


def _tag(name: str, inside: str) -> str:
    return f"<{name}>{inside}</{name}>"
