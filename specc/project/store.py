"""The one place that changes a project's output."""

import re
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

from specc.findings import Finding, SpeccError
from specc.project import disk, evidence_files, journal, layout
from specc.project.evidence import Evidence, digest, dumps
from specc.project.journal import Change, Journal
from specc.project.settings import Settings

_writing = threading.RLock()
"""Modules share files and the journal, so threads write one at a time."""


@contextmanager
def lock(settings: Settings, progress: Callable[[str], object]) -> Iterator[None]:
    """Keep other builds of this project waiting. `progress` is told once if this one has to wait.

    SQLite has the only file lock in the standard library that works on every system. It is released when
    its process ends, and a forked child does not inherit it.
    """
    path = f"{layout.PRIVATE}/lock"
    layout.private_folder(settings)
    try:
        connection = _acquire(str(settings.root / path), progress)
    except sqlite3.Error as error:
        help = f"if no other specc is running, delete {path}"
        finding = Finding("status", "cannot-lock", f"cannot lock {path}: {error}", path=path, help=help)
        raise SpeccError(finding) from error
    with closing(connection):
        yield


def recover(settings: Settings) -> None:
    """Finish what an interrupted build was writing. Call it under the lock, before `read_status`."""
    with _writing:
        if interrupted := journal.pending(settings):
            journal.replay(settings, interrupted)


def publish(
    settings: Settings, evidence: Evidence, files: Mapping[str, str], *, overwrite: bool
) -> list[str]:
    """Write a module's `files` and its evidence, and return the paths that changed, sorted.

    Without `overwrite`, nothing is written if that would replace an edited file, a file that no evidence
    lists, or evidence that cannot be read. An edited file is never deleted.
    """
    _require_consistent(settings, evidence, files)
    name = evidence.name
    with _writing:
        recover(settings)
        listed = _listed(settings, name, overwrite=overwrite)
        changes = _differences(settings, files)
        if not overwrite and (refusals := list(_refusals(settings, name, changes, listed))):
            raise SpeccError(*refusals)
        dropped = {path: recorded for path, recorded in listed.items() if path not in files}
        changes += _deletions(settings, name, dropped)[0]
        path = layout.evidence_path(settings, name)
        changes += _differences(settings, {path: dumps(evidence)})
        if changes:
            journal.commit(settings, Journal(name, changes))
    return sorted(change.path for change in changes)


def blocking_files(settings: Settings, name: str) -> list[Finding]:
    """Errors for the user's files at the paths of a module's tests and page, which `publish` would raise."""
    paths = layout.test_path(settings, name), layout.docs_path(settings, name)
    changes = [Change(path, disk.digest_of(settings.root, path), None) for path in paths]
    return list(_refusals(settings, name, changes, _listed(settings, name, overwrite=False)))


def remove_orphan(settings: Settings, name: str) -> list[Finding]:
    """Delete the output of a spec that is gone, and report the files that were kept.

    An edited file becomes the user's, with a warning. Evidence that cannot be read stays, as an error.
    """
    path = layout.evidence_path(settings, name)
    with _writing:
        recover(settings)
        try:
            evidence = evidence_files.read_evidence(settings, name)
        except SpeccError:
            message = f"{name} has no spec, but its files were kept because its evidence cannot be read"
            help = f"delete {path} and the module's other files yourself"
            return [Finding("status", "unreadable", message, path=path, help=help)]
        if evidence is None:
            return []
        changes, kept = _deletions(settings, name, evidence.files)
        changes.append(Change(path, disk.digest_of(settings.root, path), None))
        journal.commit(settings, Journal(name, changes))
    return kept


def _acquire(path: str, progress: Callable[[str], object]) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=0.1, isolation_level=None)
    told = False
    while True:
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                connection.close()
                raise
        else:
            return connection
        if not told:
            progress("waiting for another specc to finish with this project")
            told = True


def _require_consistent(settings: Settings, evidence: Evidence, files: Mapping[str, str]) -> None:
    """Any mismatch here is a bug in the caller, and must not reach the disk."""
    if flaw := evidence_files.find_flaw(evidence, evidence.name):
        raise ValueError(f"cannot publish the evidence of {evidence.name}: {flaw}")
    if dict(evidence.files) != {path: digest(text) for path, text in files.items()}:
        raise ValueError(f"the evidence of {evidence.name} does not describe the files given")
    if not all(layout.is_output(settings, path) for path in files):
        raise ValueError(f"a file of {evidence.name} lies outside the output folders")


def _listed(settings: Settings, name: str, *, overwrite: bool) -> Mapping[str, str]:
    try:
        evidence = evidence_files.read_evidence(settings, name)
    except SpeccError:
        if not overwrite:
            raise
        return {}
    return evidence.files if evidence else {}


def _differences(settings: Settings, files: Mapping[str, str]) -> list[Change]:
    # A doubled CR is left, since dropping one would change the digest.
    changes = (
        Change(path, disk.digest_of(settings.root, path), re.sub(r"(?<!\r)\r\n", "\n", text))
        for path, text in sorted(files.items())
    )
    return [change for change in changes if change.before != change.after]


def _refusals(
    settings: Settings, name: str, changes: list[Change], listed: Mapping[str, str]
) -> Iterator[Finding]:
    for path, before, _ in changes:
        if before in (None, listed.get(path)):
            continue
        if before in evidence_files.listings(settings, path, besides=name):
            continue
        rule, why = ("edited", "was edited") if path in listed else ("foreign", "is not specc's")
        help = f"move it away, or replace it with `specc build --force {name}`"
        yield Finding("status", rule, f"{name} was not written, because {path} {why}", path=path, help=help)


def _deletions(settings: Settings, name: str, files: Mapping[str, str]) -> tuple[list[Change], list[Finding]]:
    """Of the `files` that `name` no longer needs, those to delete and warnings about those to keep."""
    changes, kept = [], []
    for path, recorded in sorted(files.items()):
        found = disk.digest_of(settings.root, path)
        if found is None or any(True for _ in evidence_files.listings(settings, path, besides=name)):
            continue
        if found == recorded and layout.is_output(settings, path):
            changes.append(Change(path, found, None))
            continue
        rule, why = "edited", "was edited"
        if found == recorded:
            rule, why = "foreign", "is outside the output folders"
        message = f"{name} has no spec, but {path} was kept because it {why}"
        help = "delete it if you do not need it; specc no longer tracks it"
        kept.append(Finding("status", rule, message, path=path, help=help, severity="warning"))
    return changes, kept
