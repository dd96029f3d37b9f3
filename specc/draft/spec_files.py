"""Where a draft may go, and writing it there. No file is ever replaced."""

import os
import tempfile
from pathlib import Path, PurePosixPath

from specc.findings import Finding, SpeccError
from specc.project import disk
from specc.project.settings import Settings
from specc.spec.files import find_specs

_HELP = "choose another name, with `--name` or `--package`"


def path_of(settings: Settings, name: str) -> str:
    """`specs/money/split.yaml`."""
    return PurePosixPath(settings.specs, f"{name.replace('.', '/')}.yaml").as_posix()


def obstacle(settings: Settings, name: str) -> Finding | None:
    """Why no new spec can have this name. It is tried among empty copies of the project's specs."""
    if not all(part.isidentifier() and len(part.encode()) < 200 for part in name.split(".")):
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
    """Raise the obstacle, if there is one."""
    if found := obstacle(settings, name):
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
