"""Whether the output is up to date, from hashes of contents alone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from hashlib import sha256
from typing import NamedTuple

from specc.findings import Finding, SpeccError
from specc.project import disk, evidence_files, journal, layout
from specc.project.cache import Cache, Summary
from specc.project.evidence import Evidence, link, loads
from specc.project.settings import Settings
from specc.project.sources import select, summarise
from specc.spec.graph import build_order


class State:
    """How one module stands."""

    def __init__(self, name: str, problems: tuple[Finding, ...], data: bytes | None = None) -> None:
        self.name = name
        self.problems = problems
        self._data = data

    @property
    def current(self) -> bool:
        """Whether there is nothing to do."""
        return not self.problems

    @property
    def rules(self) -> set[str]:
        """The kinds of problem that it has."""
        return {problem.rule for problem in self.problems}

    @cached_property
    def evidence(self) -> Evidence | None:
        """As it was at the time of the survey. None if absent or unreadable."""
        return None if self._data is None else loads(self._data.decode("utf-8-sig", "replace"))


class Survey(NamedTuple):
    """The specs that some names select, and how their output stands."""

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
    states: dict[str, State]
    """For `order`, and then `orphans`."""


def survey(settings: Settings, names: Sequence[str] = (), *, remember: bool = True) -> Survey:
    """Compare the named specs, or all, with their output. Raises `SpeccError` for bad names and bad specs.

    Without `remember`, the cache is read and not written.
    """
    selection = select(settings, names)
    remembered = Cache(settings)
    summaries = summarise(settings, selection, remembered)
    uses = {name: summary.uses for name, summary in summaries.items()}
    order = build_order(uses)
    surveyor = _Surveyor(settings, remembered)
    for name in order:
        surveyor.add(name, selection.paths[name], summaries[name])
    for name in selection.orphans:
        surveyor.add_orphan(name)
    if remember:
        remembered.save(set(selection.paths))
    asked = set(selection.specs)
    return Survey(
        paths=selection.paths,
        selected=[name for name in order if name in asked],
        order=order,
        orphans=selection.orphans,
        uses=uses,
        meanings={name: summary.meaning for name, summary in summaries.items()},
        states=surveyor.states,
    )


class _Record(NamedTuple):
    """The part of sound evidence that says whether a module is current, and all its bytes."""

    spec: str
    meaning: str
    uses: Mapping[str, str]
    module: str
    files: Mapping[str, str]
    data: bytes


class _Surveyor:
    """Finds the state of one module after another, each after those that it uses."""

    def __init__(self, settings: Settings, remembered: Cache) -> None:
        self.states: dict[str, State] = {}
        self._settings = settings
        self._sound = remembered.evidence
        self._links: dict[str, str] = {}
        self._digest = cache(lambda path: disk.digest_of(settings.root, path))
        self._listed = cache(lambda path: set(evidence_files.listings(settings, path)))
        interrupted = journal.pending(settings) or journal.Journal("", [])
        self._interrupted = interrupted.name
        self._under_way = {change.path: change for change in interrupted.changes}

    def add(self, name: str, path: str, summary: Summary) -> None:
        try:
            record = self._record(name)
        except SpeccError as error:
            self.states[name] = State(name, error.findings)
            return
        problems = [*self._file_problems(name, record), *self._foreign(name, record)]
        rebuild = f"run `specc build {name}`"
        if record:
            self._links[name] = link(summary.meaning, record.files[record.module])
            if why := self._why_stale(name, path, summary, record):
                problems.append(_problem("stale", f"{name} is stale: {why}", path, rebuild))
        else:
            problems.append(_problem("missing", f"{name} has not been built", path, rebuild))
        self.states[name] = State(name, tuple(problems), record.data if record else None)

    def add_orphan(self, name: str) -> None:
        path = layout.evidence_path(self._settings, name)
        help = f"restore its spec, or run `specc build {name}` to remove its files"
        orphaned = _problem("orphaned", f"{name} was built from a spec that is gone", path, help)
        try:
            record = self._record(name)
        except SpeccError as error:
            self.states[name] = State(name, (orphaned, *error.findings))
        else:
            self.states[name] = State(name, (orphaned,), record.data if record else None)

    def _record(self, name: str) -> _Record | None:
        data = disk.read(self._settings.root, layout.evidence_path(self._settings, name))
        if data is None:
            return None
        hashed = sha256(data).hexdigest()
        if self._sound.get(name) != hashed:
            evidence_files.parse_evidence(self._settings, name, data)
            self._sound[name] = hashed
        found = json.loads(data.decode("utf-8-sig", "replace"))
        return _Record(found["spec"], found["meaning"], found["uses"], found["module"], found["files"], data)

    def _why_stale(self, name: str, path: str, summary: Summary, record: _Record) -> str | None:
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
        return None

    def _file_problems(self, name: str, record: _Record | None) -> Iterator[Finding]:
        for path, recorded in record.files.items() if record else ():
            found = self._digest(path)
            if found == recorded or self._half_written(path):
                continue
            if found is None:
                yield _problem("missing", f"{name} has lost {path}", path, f"run `specc build {name}`")
            elif path.endswith(layout.SHARED) and found in self._listed(path):
                continue  # Another module has since written a newer version of it.
            else:
                keep = "to keep the edit" if record and path == record.module else "to keep the module's code"
                help = f"undo the edit, or run `specc adopt {name}` {keep}"
                yield _problem("edited", f"{path} was edited after {name} was built", path, help)

    def _foreign(self, name: str, record: _Record | None) -> Iterator[Finding]:
        path = layout.module_path(self._settings, name)
        if record and path in record.files:
            return
        moved = record.files[record.module] if record else None
        if self._digest(path) not in (None, moved) and not self._half_written(path):
            help = f"run `specc adopt {name}` to take it in, or move it away"
            yield _problem(
                "foreign", f"{path} is where {name} belongs, but specc did not write it", path, help
            )

    def _half_written(self, path: str) -> bool:
        """Whether an unfinished build explains the file as it is."""
        return path in self._under_way and self._digest(path) == self._under_way[path].after


def _problem(rule: str, message: str, path: str, help: str) -> Finding:
    return Finding("status", rule, message, path=path, help=help)
