"""Runs the type checker ty on a copy of the candidate, where nothing can configure or silence it."""

import ast
import io
import json
import os
import re
import subprocess
import tempfile
import tokenize
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ty import find_ty_bin

from specc.findings import Finding
from specc.gate.checks.static.candidate import ParsedModule, lines_of
from specc.gate.checks.static.caught_exceptions import is_handled
from specc.project.imported import SourceFile, importer_name
from specc.pycode.nodes import Definition
from specc.spec.names import declared_modules

TIMEOUT = 60.0  # This is only a backstop: a run takes a small fraction of a second.

_PROJECT = "project-code"
"""The folder for the project's own modules. ty searches it before the installed packages."""
_IGNORED = (
    "final-on-non-method",  # `no_type_check` is replaced by `final`
    "incompatible-mutable-override",
    "non-literal-typed-dict-key",
)
_RULES = {
    "unresolved-reference": ("undefined-name", "define or import the name, or correct its spelling"),
    "invalid-implicit-return": ("missing-return", "end every path with `return` or `raise`"),
    "invalid-implicit-return-in-function-with-stub-body": ("missing-return", "write the function's body"),
    "invalid-syntax": ("syntax", "use only syntax that the target version of Python has"),
}
_OTHER = ("type-error", "change the code so that each value has the type that is expected of it")
_ONLY_POSSIBLE = re.compile(r"`[^`\"]* \| [^`]*`| in union `|can implicitly return|^No overload of")
"""How ty's message shows that only some values or some paths fail. Its rule names do not tell."""
_NAME_OF_CALLBACK = re.compile(r"^Object of type `\(.*\) -> .*` has no attribute `__(name|qualname)__`")
"""Functions and classes have names, and only a few other callables do not."""
_ABSTRACT_ARGUMENT = re.compile(
    r"^Argument to [a-z ]*`(?P<callee>\w+)[\w.]*` is incorrect: .*, found "
    r"`(object|Iterable|Iterator|Collection|Sequence|Mapping)\b"
)
"""The value may well have the narrower type that is expected."""
_INFINITY = re.compile(r"\binf(inity)?\b", re.IGNORECASE)


class TypeCheckerError(Exception):
    """ty gave no verdict."""


def type_faults(
    candidate: ParsedModule,
    used: Mapping[str, str],
    python: str,
    own: Mapping[str, SourceFile],
    interpreter: str,
) -> list[Finding]:
    """What ty reports in the candidate's own statements. `used` holds module sources by spec name."""
    with tempfile.TemporaryDirectory(prefix="specc-ty-") as folder:
        root = Path(folder)
        for name, source in used.items():
            _write(root, name, source)
        path = _write(root, candidate.spec.name, _without_suppressions(candidate.source))
        unresolved = [f"{module}.**" for module in sorted(declared_modules(candidate.spec))]
        settings = f"[analysis]\nallowed-unresolved-imports = {json.dumps(unresolved)}\n"
        if own:
            _write_project(root / _PROJECT, own)
            settings += f'[environment]\nextra-paths = ["{_PROJECT}"]\n'
        (root / "ty.toml").write_text(settings, encoding="utf-8")
        reports = _run(root, path, python, interpreter)
    checked = [
        (report["check_name"], _finding(candidate, report))
        for report in reports
        if report["severity"] in ("major", "critical")
    ]
    checked.sort(key=lambda pair: (pair[1].line, pair[1].column))
    live = [stmt for stmt in candidate.own if stmt not in candidate.replaced]
    defined = {stmt.name for stmt in candidate.body if isinstance(stmt, Definition)}
    return list(dict.fromkeys(finding for stmt in live for finding in _graded(stmt, checked, defined)))


def _graded(stmt: ast.stmt, checked: list[tuple[str, Finding]], defined: set[str]) -> Iterator[Finding]:
    """The findings in one statement, as warnings where correct code can also cause them.

    `defined` names the module's own functions and classes, whose annotations Python does not enforce.
    """
    annotated = {node.lineno for node in ast.walk(stmt) if isinstance(node, ast.AnnAssign)}
    misled = False  # once a name is given a value of another type, ty goes on with the old type
    for check, finding in (pair for pair in checked if pair[1].line in lines_of(stmt)):
        misled |= check == "invalid-assignment" and finding.line not in annotated
        abstract = _ABSTRACT_ARGUMENT.search(finding.message)
        is_doubtful = (
            (misled and finding.rule == "type-error")
            or check in ("invalid-parameter-default", "invalid-type-form")
            or is_handled(stmt, check, finding.line or 0)
            or _ONLY_POSSIBLE.search(finding.message)
            or _NAME_OF_CALLBACK.search(finding.message)
            or (abstract and abstract["callee"] in defined)
            or ("found `float" in finding.message and _INFINITY.search(ast.unparse(stmt)))
        )
        yield replace(finding, severity="warning") if is_doubtful else finding


def _run(root: Path, path: Path, python: str, interpreter: str) -> list[dict[str, Any]]:
    command = [find_ty_bin(), "check", str(path), "--config-file=ty.toml", "--output-format=gitlab"]
    command += [f"--python={interpreter}", f"--python-version={python}", "--python-platform=linux"]
    command += [f"--ignore={rule}" for rule in _IGNORED]
    environment = {"TY_MAX_PARALLELISM": "1", "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}
    try:
        done = subprocess.run(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT
        )
    except subprocess.TimeoutExpired:
        raise TypeCheckerError(f"ty did not finish in {TIMEOUT:g} s") from None
    if done.returncode not in (0, 1) or not done.stdout:
        detail = done.stderr.decode(errors="replace").strip()
        raise TypeCheckerError(f"ty stopped with exit code {done.returncode}: {detail}")
    reports: list[dict[str, Any]] = json.loads(done.stdout)
    return reports


def _finding(candidate: ParsedModule, report: dict[str, Any]) -> Finding:
    rule, help = _RULES.get(report["check_name"], _OTHER)
    start = report["location"]["positions"]["begin"]
    message = report["description"].removeprefix(f"{report['check_name']}: ")
    line, column = start["line"], start["column"]
    return Finding("static", rule, message, line=line, column=column, help=help, unit=candidate.unit_at(line))


def _write(root: Path, name: str, source: str) -> Path:
    """Put a module under a parent package, so that its name cannot hide an installed one."""
    path = root.joinpath("vendored", *name.split(".")).with_suffix(".py")
    path.parent.mkdir(parents=True, exist_ok=True)
    for package in path.relative_to(root).parents[:-1]:
        (root / package / "__init__.py").touch()
    path.write_text(source, encoding="utf-8", newline="")
    return path


def _write_project(folder: Path, own: Mapping[str, SourceFile]) -> None:
    for name, file in own.items():
        path = folder.joinpath(*importer_name(name, file).split(".")).with_suffix(".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.path:
            path.write_text(file.text, encoding="utf-8", newline="")


def _without_suppressions(source: str) -> str:
    """The source without comments or `no_type_check`, and with everything else in its place."""
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT or token.string == "no_type_check":
            (row, start), (_, end) = token.start, token.end
            replacement = "" if token.type == tokenize.COMMENT else "final"
            lines[row - 1] = lines[row - 1][:start] + replacement.ljust(end - start) + lines[row - 1][end:]
    return "\n".join(lines)
