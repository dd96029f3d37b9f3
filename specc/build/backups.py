"""Copying code to `.specc/replaced/` before a build overwrites or deletes it."""

from collections.abc import Collection, Iterator, Mapping

from specc.findings import Finding
from specc.project import disk, layout
from specc.project.evidence import Evidence, digest
from specc.project.settings import Settings
from specc.project.status import ModuleState
from specc.synth.task import SUPPLIED


def save_edited(settings: Settings, state: ModuleState, files: Mapping[str, str]) -> Iterator[Finding]:
    """Back up each file that specc did not write and that `files` will change."""
    listed = state.evidence.files if state.evidence else {}
    for path, text in files.items():
        shared = path.endswith(layout.SHARED) and path not in {each.path for each in state.problems}
        if not shared and disk.digest_of(settings.root, path) not in (None, listed.get(path), digest(text)):
            message = f"{path} was replaced; its old contents are in {back_up(settings, path)}"
            yield Finding("build", "replaced", message, severity="note")


def save_accepted(
    settings: Settings, old: Evidence | None, new: Evidence | None, staying: Collection[str]
) -> Iterator[Finding]:
    """Back up a module that is about to change or, with no `new` evidence, to be deleted.

    The units in `staying` keep their code. The note is for code that a model could not simply write again.
    """
    if not old or disk.digest_of(settings.root, old.module) != old.files[old.module]:
        return
    if new and new.files[new.module] == old.files[old.module]:
        return
    copy = back_up(settings, old.module)
    lost = [name for name in old.units if name not in staying]
    if supplied := [name for name in lost if old.units[name].origin == SUPPLIED]:
        message = f"the supplied code of {', '.join(supplied)} is now in {copy}"
        yield Finding("build", "replaced", message, severity="note")
    elif removed := [name for name in lost if not new or name not in new.units]:
        yield Finding(
            "build", "replaced", f"the code of {', '.join(removed)} is now in {copy}", severity="note"
        )


def back_up(settings: Settings, path: str) -> str:
    """Copy a file, and return the path of the copy."""
    data = disk.read(settings.root, path) or b""
    copy = f"{layout.PRIVATE}/replaced/{digest(data)[:8]}-{path.rpartition('/')[2]}"
    with disk.explained("write", copy):
        (settings.root / copy).parent.mkdir(parents=True, exist_ok=True)
        (settings.root / copy).write_bytes(data)
    return copy
