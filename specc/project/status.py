"""Whether the output is up to date, from hashes of contents alone."""

import ast
import json
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from hashlib import sha256
from typing import NamedTuple

from specc.findings import Finding, SpeccError, errors_in
from specc.project import disk, evidence_files, journal, layout
from specc.project.cache import Cache, SpecSummary
from specc.project.evidence import Evidence, link, loads
from specc.project.modules import ProjectModules
from specc.project.packages import version_changes
from specc.project.settings import Settings
from specc.project.shadowing import HiddenModules
from specc.project.specs import select, summarise
from specc.spec.graph import build_order


class ModuleState:
    """The findings that say why one module is not up to date, and its evidence."""

    def __init__(self, name: str, problems: tuple[Finding, ...], data: bytes | None = None) -> None:
        self.name = name
        self.problems = problems
        self.warnings: list[Finding] = []
        """What `check` also says. They do not keep the module from being up to date."""
        self.imports: Collection[str] = ()
        """The project's own modules that its evidence lists."""
        self._data = data

    @property
    def current(self) -> bool:
        return not self.problems

    @property
    def needs_build(self) -> bool:
        """Whether `build` has work to do. It also checks a module again under a new version of a package."""
        return not self.current or any(each.rule == "dependency-changed" for each in self.warnings)

    @property
    def rules(self) -> set[str]:
        return {problem.rule for problem in self.problems}

    @cached_property
    def evidence(self) -> Evidence | None:
        """The evidence when the status was read, or None if it was absent or unreadable."""
        return None if self._data is None else loads(self._data.decode("utf-8-sig", "replace"))


class ProjectStatus(NamedTuple):
    """The specs that some names select, and whether their output is up to date."""

    paths: dict[str, str]
    """Every spec of the project."""
    selected: list[str]
    """The specs that were asked for, in build order."""
    order: list[str]
    """Those and all that they use, in build order. `uses` and `meanings` cover the same."""
    orphans: list[str]
    """The names that were asked for that have evidence and no spec."""
    uses: dict[str, list[str]]
    meanings: dict[str, str]
    states: dict[str, ModuleState]
    """For `order`, and then `orphans`."""


def read_status(settings: Settings, names: Sequence[str] = (), *, remember: bool = True) -> ProjectStatus:
    """Compare the named specs, or all, with their output. Raises `SpeccError` for bad names and bad specs.

    Without `remember`, the cache is read and not written.
    """
    selection = select(settings, names)
    parse_cache = Cache(settings)
    summaries = summarise(settings, selection, parse_cache)
    uses = {name: summary.uses for name, summary in summaries.items()}
    order = build_order(uses)
    reader = _StatusReader(settings, parse_cache)
    for name in order:
        reader.add(name, selection.paths[name], summaries[name])
    for name in selection.orphans:
        reader.add_orphan(name)
    if remember:
        parse_cache.save(set(selection.paths))
    asked = set(selection.specs)
    return ProjectStatus(
        paths=selection.paths,
        selected=[name for name in order if name in asked],
        order=order,
        orphans=selection.orphans,
        uses=uses,
        meanings={name: summary.meaning for name, summary in summaries.items()},
        states=reader.states,
    )


class _Record(NamedTuple):
    """The fields of valid evidence that say whether a module is up to date, and the file's bytes."""

    spec: str
    meaning: str
    uses: Mapping[str, str]
    module: str
    files: Mapping[str, str]
    imports: Mapping[str, str]
    packages: Mapping[str, str]
    requires_python: str
    data: bytes


class _StatusReader:
    """Finds the state of one module after another, each after those that it uses."""

    def __init__(self, settings: Settings, parse_cache: Cache) -> None:
        self.states: dict[str, ModuleState] = {}
        self._settings = settings
        self._validated = parse_cache.evidence
        self._links: dict[str, str] = {}
        self._digest = cache(lambda path: disk.digest_of(settings.root, path))
        modules = ProjectModules(settings)
        self._imported_digest = cache(modules.digest)
        self._hidden = HiddenModules(modules)
        self._listed = cache(lambda path: set(evidence_files.listings(settings, path)))
        interrupted = journal.pending(settings) or journal.Journal("", [])
        self._interrupted = interrupted.name
        self._pending = {change.path: change for change in interrupted.changes}

    def add(self, name: str, path: str, summary: SpecSummary) -> None:
        try:
            record = self._record(name)
        except SpeccError as error:
            self.states[name] = ModuleState(name, error.findings)
            return
        problems = list(self._file_problems(name, record)) if record else []
        problems += self._foreign(name, record)
        rebuild = f"run `specc build {name}`"
        if record:
            self._links[name] = link(summary.meaning, record.files[record.module])
            if why := self._why_stale(name, path, summary, record):
                problems.append(_problem("stale", f"{name} is stale: {why}", path, rebuild))
        else:
            problems.append(_problem("missing", f"{name} has not been built", path, rebuild))
        hiding = list(self._hidden.findings(name)) if record else []
        problems += errors_in(hiding)
        state = self.states[name] = ModuleState(name, tuple(problems), record.data if record else None)
        if record:
            state.imports = record.imports.keys()
            state.warnings += (each for each in hiding if each.severity == "warning")
            state.warnings += version_changes(self._settings, name, path, record.packages)

    def add_orphan(self, name: str) -> None:
        path = layout.evidence_path(self._settings, name)
        help = f"restore its spec, or run `specc build {name}` to remove its files"
        orphaned = _problem("orphaned", f"{name} was built from a spec that is gone", path, help)
        try:
            record = self._record(name)
        except SpeccError as error:
            self.states[name] = ModuleState(name, (orphaned, *error.findings))
        else:
            self.states[name] = ModuleState(name, (orphaned,), record.data if record else None)

    def _record(self, name: str) -> _Record | None:
        data = disk.read(self._settings.root, layout.evidence_path(self._settings, name))
        if data is None:
            return None
        hashed = sha256(data).hexdigest()
        if self._validated.get(name) != hashed:
            evidence_files.parse_evidence(self._settings, name, data)
            self._validated[name] = hashed
        found = json.loads(data.decode("utf-8-sig", "replace"))
        found = {"imports": {}, "packages": {}, "requires_python": "", **found, "data": data}
        return _Record(*(found[key] for key in _Record._fields))

    def _why_stale(self, name: str, path: str, summary: SpecSummary, record: _Record) -> str | None:
        if name == self._interrupted:
            return "a build has not finished writing it"
        if record.meaning != summary.meaning:
            return "its spec has changed"
        if record.spec != path:
            return f"its spec has moved from {record.spec}"
        if record.module != (module := layout.module_path(self._settings, name)):
            return f"it belongs at {module}, not {record.module}"
        for file in record.files:
            if not layout.is_output(self._settings, file):
                return f"{file} lies outside the output folders"
        for used in sorted(summary.sources.keys() - {name}):
            if not self.states[used].current:
                return f"it uses {used}, which is not up to date"
            if record.uses.get(used) != self._links[used]:
                return f"it uses {used}, which has changed"
        for imported, recorded in record.imports.items():
            if self._imported_digest(imported) != recorded:
                return f"it imports {imported}, which has changed"
        return self._why_not_for_target(record)

    def _why_not_for_target(self, record: _Record) -> str | None:
        target = self._settings.target_python
        if record.requires_python not in ("", target):
            return (
                f"it was checked for Python {record.requires_python}, and the project now starts at {target}"
            )
        # Evidence from the first release does not say, so the code itself is looked at.
        version = (3, int(target.partition(".")[2]))
        if not record.requires_python and version < sys.version_info[:2]:
            code = disk.read(self._settings.root, record.module) or b""
            try:
                with warnings.catch_warnings(action="ignore"):
                    ast.parse(code, feature_version=version)
            except (SyntaxError, ValueError):
                return f"its code is not valid in Python {target}, where the project now starts"
        return None

    def _file_problems(self, name: str, record: _Record) -> Iterator[Finding]:
        for path, recorded in record.files.items():
            found = self._digest(path)
            if found == recorded or self._half_written(path):
                continue
            if found is None:
                yield _problem("missing", f"{name} is missing {path}", path, f"run `specc build {name}`")
            elif path.endswith(layout.SHARED) and found in self._listed(path):
                continue  # Another module has since written a newer version of it.
            else:
                keep = "to keep the edit" if path == record.module else "to keep the module's code"
                help = f"undo the edit, or run `specc adopt {name}` {keep}"
                yield _problem("edited", f"{path} was edited after {name} was built", path, help)

    def _foreign(self, name: str, record: _Record | None) -> Iterator[Finding]:
        path = layout.module_path(self._settings, name)
        if record and path in record.files:
            return
        moved = record.files[record.module] if record else None
        if self._digest(path) not in (None, moved) and not self._half_written(path):
            message = f"{path} is where {name} belongs, but specc did not write it"
            help = f"run `specc adopt {name}` to check and keep it, or move it away"
            yield _problem("foreign", message, path, help)

    def _half_written(self, path: str) -> bool:
        """Whether the file holds what an unfinished build wrote."""
        return path in self._pending and self._digest(path) == self._pending[path].after


def _problem(rule: str, message: str, path: str, help: str) -> Finding:
    return Finding("status", rule, message, path=path, help=help)
