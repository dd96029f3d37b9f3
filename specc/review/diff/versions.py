"""Reads the specs, code and evidence of one version of the project: the work tree, or a commit."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from specc.findings import Finding, SpeccError
from specc.project import layout
from specc.project.evidence import Evidence
from specc.project.evidence_files import parse_evidence
from specc.project.modules import ProjectModules
from specc.project.settings import PYPROJECT, Settings, settings_at
from specc.review.diff.git import Commit
from specc.review.diff.messages import about_file
from specc.spec.graph import needed_by

if TYPE_CHECKING:
    from specc.spec.model import Spec

Read = Callable[[str], bytes | None]


@dataclass
class Version:
    """`paths` has every spec. Only those that `load` is asked for are parsed."""

    settings: Settings
    paths: Mapping[str, str]
    read: Read
    modules: ProjectModules
    specs: dict[str, "Spec"] = field(default_factory=dict)
    errors: list[Finding] = field(default_factory=list)
    _code: dict[str, str | None] = field(default_factory=dict)

    def spec_bytes(self, name: str) -> bytes | None:
        """The bytes of a spec file, with Unix line endings."""
        data = self.read(self.paths[name]) if name in self.paths else None
        return data and data.replace(b"\r\n", b"\n")

    def code(self, name: str) -> str | None:
        """The built module, if there is one."""
        if name not in self._code:
            data = self.read(layout.module_path(self.settings, name))
            self._code[name] = data.decode("utf-8-sig", "replace").replace("\r\n", "\n") if data else None
        return self._code[name]

    def evidence(self, name: str) -> Evidence | None:
        """None if absent or unreadable."""
        with suppress(SpeccError):
            if data := self.read(layout.evidence_path(self.settings, name)):
                return parse_evidence(self.settings, name, data)
        return None

    def load(self, names: Collection[str]) -> None:
        """Parse the named specs and all that they use. Those at fault are left out of `specs`."""
        from specc.spec.load import load_specs
        from specc.spec.reader import read_spec

        files: dict[str, tuple[str, bytes]] = {}
        pending = list(names)
        while pending:
            name = pending.pop()
            if name in self.paths and name not in files:
                path = self.paths[name]
                files[name] = path, self.read(path) or b""
                if spec := read_spec(files[name][1], name, path).spec:
                    pending += spec.used
        self.specs, self.errors = load_specs(files)

    def used(self, name: str) -> list[str]:
        """All that a loaded spec uses, in build order."""
        return needed_by(self.specs, self.specs[name])


def changed_imports(old: Version, new: Version, imported: Iterable[str]) -> list[str]:
    """Those of the project's own modules that differ between the versions."""
    return [name for name in sorted(imported) if old.modules.digest(name) != new.modules.digest(name)]


def version_at(commit: Commit, settings: Settings, present: Read) -> tuple[Version, list[Finding]]:
    """The old version, in the folders that its own settings name, and the settings that now ask for less."""

    def read(path: str) -> bytes | None:
        guess = None
        with suppress(SpeccError):
            guess = present(path)
        return commit.read(path, guess)

    findings: list[Finding] = []
    data = commit.read(PYPROJECT)
    if data != present(PYPROJECT):
        with tempfile.TemporaryDirectory() as folder, suppress(SpeccError):
            Path(folder, PYPROJECT).write_bytes(data or b"")
            old, new = settings_at(Path(folder), {}, {}), settings_at(settings.root, {}, {})
            if data is not None:
                findings += _lowered(old, new)
            moved = (key for key in ("specs", "out", "artifacts") if getattr(old, key) != getattr(new, key))
            settings = replace(settings, **{key: getattr(old, key) for key in moved})
    paths = {}
    for path in commit.files(settings.specs):
        stem, _, suffix = path.removeprefix(f"{settings.specs}/").rpartition(".")
        if suffix in ("yaml", "yml") and all(part.isidentifier() for part in stem.split("/")):
            paths[stem.replace("/", ".")] = path
    return Version(settings, paths, read, ProjectModules(settings, read, commit.names)), findings


def _lowered(old: Settings, new: Settings) -> Iterator[Finding]:
    changes = [
        f"`{key}` is down from {getattr(old, key):,} to {getattr(new, key):,}"
        for key in ("inputs", "paths")
        if getattr(new, key) < getattr(old, key)
    ]
    if new.min_strength < old.min_strength:
        changes.append(f"`min-strength` is down from {old.min_strength:g} to {new.min_strength:g}")
    if old.stdlib is not None and (new.stdlib is None or not set(new.stdlib) <= set(old.stdlib)):
        changes.append("`stdlib` lets code import more")
    if old.sandbox_confine and not new.sandbox_confine:
        changes.append("`sandbox-confine` is now off")
    return (about_file("warning", "setting-lowered", f"the setting {each}", PYPROJECT) for each in changes)
