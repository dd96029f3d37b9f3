"""Selecting specs by the names that a user gives, and loading them with the specs that they use."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from specc.findings import Finding, SpeccError, raise_errors
from specc.project import disk, evidence_files
from specc.project.cache import Cache, SpecSummary
from specc.project.settings import Settings, nearest
from specc.spec.files import find_specs

if TYPE_CHECKING:
    from specc.spec.model import Spec

_EVERYTHING = "*"
"""The package that holds every spec."""


class Selection(NamedTuple):
    """The specs and the orphaned modules that some NAME arguments select."""

    paths: dict[str, str]
    """Every spec of the project."""
    specs: list[str]
    orphans: list[str]
    findings: list[Finding]
    """Errors for selected files that cannot be specs, such as `my-utils.yaml`."""


def select(settings: Settings, names: Sequence[str]) -> Selection:
    """Resolve names, packages and paths. With no names, the whole project is selected."""
    paths, findings = find_specs(settings.root, settings.specs)
    orphans = [name for name in evidence_files.built_names(settings) if name not in paths]
    if not (paths or orphans or findings):
        message = f"there are no specs in {settings.root / settings.specs}"
        raise SpeccError(Finding("spec", "no-specs", message, help="run `specc init` to write a first one"))
    for orphan in orphans:
        _require_deleted(settings, orphan, paths)
    if not names:
        return Selection(paths, sorted(paths), orphans, findings)

    owners = {path: name for name, path in paths.items()}
    owners |= {f.path: _name_at(settings, f.path) for f in findings if f.path}
    chosen: set[str] = set()
    unknown = []
    for argument in names:
        packages = [argument, *_names_of_path(settings, argument)]
        matches = (_within(package, [*owners.values(), *orphans]) for package in packages)
        if found := next(filter(None, matches), None):
            chosen.update(found)
        else:
            unknown.append(_unknown(argument, packages[-1], [*paths, *orphans]))
    findings = [f for f in findings if not f.path or owners[f.path] in chosen]
    if unknown:
        raise SpeccError(*unknown, *findings)
    return Selection(paths, sorted(chosen & paths.keys()), sorted(chosen.intersection(orphans)), findings)


def read_specs(settings: Settings, names: Sequence[str] = ()) -> dict[str, "Spec"]:
    """Load the named specs and all that they use. Raises `SpeccError` with every error."""
    specs, findings = lint_specs(settings, names)
    raise_errors(findings)
    return specs


def lint_specs(settings: Settings, names: Sequence[str] = ()) -> tuple[dict[str, "Spec"], list[Finding]]:
    """Like `read_specs`, but returns the errors and warnings instead of raising them."""
    selection = select(settings, names)
    specs, findings = _load(_SpecFiles(settings, selection.paths), selection.specs)
    return specs, [*selection.findings, *findings]


def summarise(settings: Settings, selection: Selection, cache: Cache) -> dict[str, SpecSummary]:
    """Summaries of the selected specs and all that they use, parsing only those that the cache lacks."""
    files = _SpecFiles(settings, selection.paths)
    unseen = [name for name in selection.specs if not files.match(cache.specs.get(name))]
    specs, findings = _load(files, unseen) if unseen else ({}, [])
    raise_errors([*selection.findings, *findings])
    if specs:
        cache.specs.update(_summaries(specs, files))
    reached = {used for name in selection.specs for used in cache.specs[name].sources}
    # A run on a used spec alone may have cached an edit to it that has since been undone.
    if replaced := [name for name in sorted(reached) if not files.match(cache.specs.get(name))]:
        cache.specs.update(_summaries(_load(files, replaced)[0], files))
    return {name: cache.specs[name] for name in sorted(reached)}


def _require_deleted(settings: Settings, name: str, paths: Mapping[str, str]) -> None:
    """Raise `SpeccError` if a module's spec seems to be out of reach, since `build` would delete its code."""
    top = settings.root / settings.specs
    folders = [top.joinpath(*name.split(".")[:depth]) for depth in range(name.count(".") + 1)]
    help = "nothing was deleted; restore the folder, or correct the setting `specs`"
    for folder in folders:
        if (folder == top or folder.is_symlink()) and not folder.is_dir():
            why = "is a link that leads to no folder" if folder.is_symlink() else "is not a folder"
            message = f"the spec of {name} cannot be looked for: {folder} {why}"
            if not folder.is_symlink():
                help += "; to remove all that was built, make the folder and leave it empty"
            raise SpeccError(Finding("spec", "no-specs", message, help=help))
    try:
        evidence = evidence_files.read_evidence(settings, name)
    except SpeccError:  # Its files are then never removed.
        return
    if evidence and not (settings.root / evidence.spec).is_relative_to(top):
        is_still_there = os.path.isfile(settings.root / evidence.spec)
        if is_still_there or not paths:
            message = f"{name} was built from {evidence.spec}, but specs are now looked for in {top}"
            help = f"nothing was deleted; correct the setting `specs`, or move that spec to {settings.specs}/"
            raise SpeccError(Finding("spec", "no-specs", message, help=help))


class _SpecFiles:
    """The spec files, each read once, so that a hash is always of the bytes that were parsed."""

    def __init__(self, settings: Settings, paths: Mapping[str, str]) -> None:
        self.root = settings.root
        self.paths = paths
        self.data = functools.cache(self._read)
        self.hash = functools.cache(lambda name: sha256(self.data(name)).hexdigest())

    def match(self, summary: SpecSummary | None) -> bool:
        """Whether `summary` was made from the files as they are now."""
        return summary is not None and all(
            name in self.paths and self.hash(name) == hashed for name, hashed in summary.sources.items()
        )

    def _read(self, name: str) -> bytes:
        path = self.paths[name]
        data = disk.read(self.root, path)
        if data is None:
            message = f"cannot read {path}: it leads to no file"
            raise SpeccError(Finding("spec", "cannot-read", message, path=path))
        return data


def _load(files: _SpecFiles, names: Sequence[str]) -> tuple[dict[str, "Spec"], list[Finding]]:
    from specc.spec.load import load_specs
    from specc.spec.reader import read_spec

    wanted, unread = set(names), list(names)
    while unread and len(wanted) < len(files.paths):
        name = unread.pop()
        spec = read_spec(files.data(name), name, files.paths[name]).spec
        if not spec:
            continue
        for use in spec.uses:
            # For a misspelt name, the nearest spec is loaded too, so that the error can suggest it.
            used = use.text if use.text in files.paths else nearest(use.text, files.paths.keys() - {name})
            if used and used not in wanted:
                wanted.add(used)
                unread.append(used)
    return load_specs({name: (files.paths[name], files.data(name)) for name in sorted(wanted)})


def _summaries(specs: Mapping[str, "Spec"], files: _SpecFiles) -> Iterator[tuple[str, SpecSummary]]:
    from specc.spec.fingerprint import meaning
    from specc.spec.graph import needed_by

    for name, spec in specs.items():
        sources = {used: files.hash(used) for used in [*needed_by(specs, spec), name]}
        yield name, SpecSummary(meaning(spec), spec.used, sources)


def _names_of_path(settings: Settings, argument: str) -> Iterator[str]:
    """The dotted names that `argument` may have as a path, from the working folder and from the root.

    The file need not exist, so that the path of a deleted spec names its orphan.
    """
    if not argument:
        return
    top = os.path.realpath(settings.root / settings.specs)
    for base in (Path.cwd(), settings.root):
        path = Path(os.path.abspath(base / argument))
        # Symbolic links that lead to the specs folder are followed. Those inside it are not.
        for folder in (*reversed(path.parents), path):
            if os.path.realpath(folder) == top:
                yield _dotted(path.relative_to(folder).parts)
                break
        else:
            if path == settings.root:
                yield _EVERYTHING


def _name_at(settings: Settings, path: str) -> str:
    return _dotted(Path(os.path.relpath(path, settings.specs)).parts)


def _dotted(parts: Sequence[str]) -> str:
    return ".".join(parts).removesuffix(".yaml").removesuffix(".yml") or _EVERYTHING


def _within(package: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if package in (_EVERYTHING, name) or name.startswith(f"{package}.")]


def _unknown(argument: str, dotted: str, names: Sequence[str]) -> Finding:
    packages = {name.rsplit(".", depth)[0] for name in names for depth in range(name.count(".") + 1)}
    endings = (name for name in sorted(packages) if name.endswith(f".{dotted}"))
    match = next(endings, None) or nearest(dotted, packages)
    help = f"did you mean `{match}`?" if match else "give a spec's name or path, or a package"
    return Finding("spec", "unknown-spec", f"there is no spec or package `{argument}`", help=help)
