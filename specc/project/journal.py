"""A write-ahead log, so that a change to several files can be finished after a crash.

The whole change goes into one journal file before any output is touched. New text is then written beside
each target, which works when the output is on another file system, and only then is anything renamed.
The evidence comes last. Every step is idempotent, so recovery simply does them again.
"""

import json
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from specc.findings import SpeccError
from specc.project import disk, layout
from specc.project.evidence import digest
from specc.project.settings import Settings

_PATH = f"{layout.PRIVATE}/journal"


class Change(NamedTuple):
    """A file with the digest that it has now and the text that it is to have. None stands for no file."""

    path: str
    before: str | None
    text: str | None

    @property
    def after(self) -> str | None:
        return None if self.text is None else digest(self.text)


class Journal(NamedTuple):
    """The changes to one module, in order."""

    name: str
    changes: list[Change]


def pending(settings: Settings) -> Journal | None:
    """The journal of a write that was interrupted, or is still going on."""
    data = disk.read(settings.root, _PATH)
    if data is None:
        return None
    checksum, _, body = data.partition(b"\n")
    if checksum != digest(body).encode():
        return None
    name, changes = json.loads(body)
    return Journal(name, [Change(*change) for change in changes])


def commit(settings: Settings, journal: Journal) -> None:
    """Make the changes. If there is no room for them, the output stays as it was."""
    body = json.dumps(journal)
    layout.private_folder(settings)
    disk.write_atomic(settings.root / _PATH, f"{digest(body)}\n{body}")
    try:
        _stage(settings, journal.changes)
    except BaseException:
        with suppress(SpeccError):
            _close(settings, journal)
        raise
    _apply(settings, journal.changes)
    _close(settings, journal)


def replay(settings: Settings, journal: Journal) -> None:
    """Finish an interrupted `commit`, skipping any file that something else has changed since."""
    now = {change.path: disk.digest_of(settings.root, change.path) for change in journal.changes}
    last = journal.changes[-1]
    # Unexpected evidence means that another commit was checked out, to which the changes do not apply.
    if now[last.path] in (last.before, last.after):
        due = [change for change in journal.changes if now[change.path] == change.before]
        _stage(settings, due)
        _apply(settings, due)
    _close(settings, journal)


def _temporary(settings: Settings, path: str) -> Path:
    return (settings.root / path).with_name(f".specc-{digest(path)[:16]}.tmp")


def _stage(settings: Settings, changes: list[Change]) -> None:
    for path, _, text in changes:
        if text is not None:
            with disk.explained("write", path):
                disk.write_beside(settings.root / path, _temporary(settings, path), text)


def _apply(settings: Settings, changes: list[Change]) -> None:
    for path, _, text in changes:
        if text is None:
            with disk.explained("delete", path):
                (settings.root / path).unlink(missing_ok=True)
        else:
            with disk.explained("write", path):
                os.replace(_temporary(settings, path), settings.root / path)


def _close(settings: Settings, journal: Journal) -> None:
    """Delete temporary files and emptied folders, and then the journal that lists them."""
    for change in journal.changes:
        with disk.explained("delete", change.path):
            if (temporary := _temporary(settings, change.path)).exists():
                temporary.unlink()
            _prune(settings, change.path)
    with disk.explained("delete", _PATH):
        (settings.root / _PATH).unlink()


def _prune(settings: Settings, path: str) -> None:
    """Remove the folders above `path` that hold nothing but bytecode, short of the output folders."""
    for parent in PurePosixPath(path).parents:
        folder = settings.root / parent
        if str(parent) in (".", settings.out, settings.artifacts) or folder.is_symlink():
            return
        if folder.is_dir():
            if not _only_bytecode(folder):
                return
            _clear(folder)


def _only_bytecode(folder: Path) -> bool:
    """Python would import such a folder as a namespace package. Git leaves them behind, also nested."""
    return all(
        entry.name == "__pycache__" or (entry.is_dir() and not entry.is_symlink() and _only_bytecode(entry))
        for entry in folder.iterdir()
    )


def _clear(folder: Path) -> None:
    from shutil import rmtree

    # Another user's bytecode may be impossible to delete, which is no reason to fail a build.
    rmtree(folder / "__pycache__", ignore_errors=True)
    for name in set(os.listdir(folder)) - {"__pycache__"}:
        _clear(folder / name)
    if not os.listdir(folder):
        folder.rmdir()
