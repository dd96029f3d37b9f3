"""specc from Python. What `__all__` names keeps working in later releases; the rest of the package may not.

Every function takes `root`, a folder in the project, and any setting of `[tool.specc]` by keyword. It raises
`SpeccError` where the command would exit with 2. Code that is not accepted is a `Result`, not an error.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

from specc.findings import Finding, SpeccError, is_setup_error, raise_errors
from specc.progress import Progress
from specc.project.settings import OPTIONS, Settings, load_settings, suggestion

if TYPE_CHECKING:
    from specc.build.results import ModuleResult
    from specc.gate.results import Report

__all__ = ["Check", "Finding", "Result", "Spec", "SpeccError", "build", "load", "verify"]

_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Spec:
    """A spec in which lint finds no error."""

    name: str
    path: Path
    description: str
    uses: tuple[str, ...]
    units: tuple[str, ...]
    """The names of its classes and functions."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """One check of the gate, over a whole module."""

    name: str
    result: str
    """`proved`, `passed`, `failed`, `skipped` or `incomplete`."""
    count: int
    """Examples, inputs or paths."""
    reason: str


@dataclass(frozen=True, kw_only=True)
class Result:
    """The result for one module."""

    name: str
    """The spec's name, or for `verify` the file as it was given."""
    status: str
    """As the command gives it in JSON. Later releases may add to its values, so prefer `accepted`."""
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...]
    path: Path | None
    """The file that was judged, or the built module. None when a build has no accepted one."""

    @property
    def accepted(self) -> bool:
        """Whether the code at `path` has passed the whole gate."""
        return self.status in ("accepted", "current")


def load(*names: _Path, root: _Path = ".", **settings: object) -> dict[str, Spec]:
    """Read and lint the named specs, or all, with those that they use. A name may be a path or a package."""
    from specc.build.linting import lint
    from specc.project.specs import read_specs

    chosen, wanted = _settings(root, settings), [os.fspath(name) for name in names]
    raise_errors(lint(chosen, wanted, Progress())[1])
    return {
        name: Spec(
            name=name,
            path=chosen.root / spec.path,
            description=spec.description,
            uses=tuple(spec.used),
            units=tuple(unit.name for unit in spec.units),
        )
        for name, spec in sorted(read_specs(chosen, wanted).items())
    }


def build(
    *names: _Path,
    root: _Path = ".",
    force: bool = False,
    keep: bool = False,
    progress: Callable[[str], object] | None = None,
    **settings: object,
) -> dict[str, Result]:
    """Bring the named modules, or all, up to date. `progress` is called with each line, from any thread."""
    from specc.build import pipeline
    from specc.build.results import BuildOptions

    def log(line: str) -> None:
        if progress:
            progress(line)

    options = BuildOptions([os.fspath(name) for name in names], force, keep)
    chosen = _settings(root, settings)
    summary = pipeline.build(chosen, options, Progress(log))
    _raise_setup_errors(
        [*summary.findings, *(each for module in summary.modules for each in module.findings)]
    )
    modules = (module for module in summary.modules if module.status != "removed")
    return {module.name: _result(chosen, module, summary.findings) for module in modules}


def verify(
    spec: _Path, file: _Path, *, root: _Path = ".", only: Sequence[str] | None = None, **settings: object
) -> Result:
    """Run the gate on a Python file as it is. `spec` is a spec's name, or the path of any spec file."""
    from specc.build import verifying
    from specc.project.strength import below_minimum

    checks = [only] if isinstance(only, str) else only
    chosen = _settings(root, settings)
    ((name, report),) = verifying.verify(chosen, os.fspath(spec), [os.fspath(file)], checks, Progress())
    _raise_setup_errors(report.findings)
    module = "" if os.path.isfile(spec) else os.fspath(spec)
    return Result(
        name=name,
        status=report.verdict,
        checks=_checks(report),
        findings=(*report.findings, *below_minimum(chosen, module, None, report.strength)),
        path=Path(file).absolute(),
    )


def _settings(root: _Path, given: Mapping[str, object]) -> Settings:
    for name in given.keys() - OPTIONS.keys():
        help = suggestion(name, OPTIONS, "settings")
        raise SpeccError(Finding("settings", "unknown-setting", f"there is no setting `{name}`", help=help))
    if not os.path.isdir(root):
        message = f"`root` must be a folder, not {os.fspath(root)!r}"
        raise SpeccError(Finding("settings", "bad-value", message))
    flags = {name: _as_flag(value) for name, value in given.items()}
    return load_settings(Path(root), flags, os.environ)


def _as_flag(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _result(settings: Settings, module: "ModuleResult", run_errors: Sequence[Finding]) -> Result:
    """An accepted module's checks are those of its evidence, whichever build wrote that."""
    from specc.gate import results
    from specc.project.evidence_files import read_evidence

    findings = tuple(module.findings)
    if module.status == "incomplete":
        findings += tuple(run_errors)
    evidence = read_evidence(settings, module.name) if module.status == "current" else module.evidence
    records = evidence.checks if evidence else ()
    recorded = (
        results.Result(cast(results.CheckName, c.name), cast(results.Status, c.result), c.count, "", c.reason)
        for c in records
    )
    checks = _checks(results.Report("accepted", tuple(recorded)))
    path = settings.root / evidence.module if evidence else None
    return Result(name=module.name, status=module.status, checks=checks, findings=findings, path=path)


def _checks(report: "Report") -> tuple[Check, ...]:
    return tuple(
        Check(name=each.check, result=each.status, count=each.count, reason=each.reason)
        for each in report.by_check()
    )


def _raise_setup_errors(findings: Sequence[Finding]) -> None:
    if any(map(is_setup_error, findings)):
        raise SpeccError(*findings)
