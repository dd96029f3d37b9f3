"""Chooses the path of a new spec and creates the file. No file is ever replaced."""

import os
import tempfile
from pathlib import Path, PurePosixPath

from specc.findings import Finding, SpeccError
from specc.project import disk
from specc.project.settings import Settings
from specc.spec.files import find_specs

_HELP = "choose another name, with `--name` or `--package`"
_MAX_NAME_BYTES = 200  # File systems allow 255, and the names of generated files add to it.


def path_of(settings: Settings, name: str) -> str:
    """`specs/money/split.yaml` for `money.split`."""
    return PurePosixPath(settings.specs, f"{name.replace('.', '/')}.yaml").as_posix()


def name_conflict(settings: Settings, name: str) -> Finding | None:
    """Why no new spec can have this name. The usual checks run on empty copies of the spec files."""
    if not all(part.isidentifier() and len(part.encode()) < _MAX_NAME_BYTES for part in name.split(".")):
        message = f"{name!r} cannot be the name of a module"
        return Finding("spec", "bad-name", message, help="give a dotted name, such as `money.split`")
    paths, _ = find_specs(settings.root, settings.specs)
    path = paths.get(name, path_of(settings, name))
    if os.path.lexists(settings.root / path):
        return Finding("spec", "spec-exists", f"{path} exists, and a draft never replaces a spec", help=_HELP)
    with tempfile.TemporaryDirectory(prefix="specc-") as folder:
        for each in (*paths.values(), path):
            Path(folder, each).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, each).touch()
        _, findings = find_specs(Path(folder), settings.specs)
    return next((Finding("spec", each.rule, each.message, help=_HELP) for each in findings), None)


def require_free(settings: Settings, name: str) -> None:
    """Raises `SpeccError` if no new spec can have this name."""
    if found := name_conflict(settings, name):
        raise SpeccError(found)


def create(settings: Settings, path: str, text: str) -> None:
    """Fails if the file has appeared in the meantime."""
    target = settings.root / path
    with disk.explained("write", path):
        target.parent.mkdir(parents=True, exist_ok=True)
        file = open(target, "xb")  # noqa: SIM115
        try:
            with file:
                file.write(text.encode())
        except BaseException:
            target.unlink()
            raise
