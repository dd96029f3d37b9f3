"""Code that is not in the output, kept in `.specc/`: a failed build's best, and files that were replaced."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass

from specc.findings import Finding, SpeccError
from specc.project import disk, layout
from specc.project.evidence import Evidence, decode, digest
from specc.project.settings import Settings
from specc.project.status import State
from specc.spec.fingerprint import contract, prose
from specc.spec.model import Spec
from specc.synth.task import SUPPLIED, Effort, Outcome, UnitCode


@dataclass(frozen=True)
class Shelved:
    """A unit of a module that was not accepted. Without code, no reply held any."""

    draft: UnitCode
    effort: Effort
    prose: str
    contract: str


def candidate_path(name: str) -> str:
    """The best module so far, for the author to mend and adopt."""
    return f"{layout.PRIVATE}/candidates/{name}.py"


def shelve(settings: Settings, spec: Spec, outcome: Outcome) -> None:
    """Keep what the model wrote, so that the next build or `adopt` starts from it."""
    units = {
        name: asdict(
            Shelved(
                outcome.units.get(name, UnitCode("", "")), effort, prose(spec, name), contract(spec, name)
            )
        )
        for name, effort in outcome.efforts.items()
        if effort.attempts
    }
    if not (units or outcome.source):
        return
    layout.private_folder(settings)
    path = candidate_path(spec.name)
    if disk.digest_of(settings.root, path) not in (None, _record(settings, spec.name).get("candidate")):
        _set_aside(settings, path)
    disk.write_atomic(settings.root / path, outcome.source)
    record = {"candidate": digest(outcome.source), "units": units}
    disk.write_atomic(settings.root / _record_path(spec.name), json.dumps(record, indent=1))


def shelved(settings: Settings, name: str) -> Mapping[str, Shelved]:
    """By unit. A damaged record is an empty one."""
    try:
        units: Mapping[str, Shelved] = decode(Mapping[str, Shelved], _record(settings, name).get("units"), "")
    except ValueError:
        return {}
    return units


def clear(settings: Settings, name: str) -> None:
    """Forget a module's failed builds. A candidate that the author has edited stays."""
    path = candidate_path(name)
    with disk.explained("delete", path):
        if disk.digest_of(settings.root, path) == _record(settings, name).get("candidate"):
            (settings.root / path).unlink(missing_ok=True)
        (settings.root / _record_path(name)).unlink(missing_ok=True)


def keep_edits(settings: Settings, state: State, files: Mapping[str, str]) -> Iterator[Finding]:
    """Copy each file that specc did not write and that `files` will change."""
    listed = state.evidence.files if state.evidence else {}
    for path, text in files.items():
        shared = path.endswith(layout.SHARED) and path not in {each.path for each in state.problems}
        if not shared and disk.digest_of(settings.root, path) not in (None, listed.get(path), digest(text)):
            message = f"{path} was replaced; what it held is in {_set_aside(settings, path)}"
            yield Finding("build", "replaced", message, severity="note")


def keep_supplied(settings: Settings, old: Evidence | None, staying: Collection[str]) -> Iterator[Finding]:
    """Copy a module whose supplied code is about to go. The units in `staying` keep their code."""
    if old and disk.digest_of(settings.root, old.module) == old.files[old.module]:
        lost = [name for name, unit in old.units.items() if unit.origin == SUPPLIED and name not in staying]
        if lost:
            message = f"the supplied code of {', '.join(lost)} is now in {_set_aside(settings, old.module)}"
            yield Finding("build", "replaced", message, severity="note")


def _set_aside(settings: Settings, path: str) -> str:
    data = disk.read(settings.root, path) or b""
    copy = f"{layout.PRIVATE}/replaced/{digest(data)[:8]}-{path.rpartition('/')[2]}"
    with disk.explained("write", copy):
        (settings.root / copy).parent.mkdir(parents=True, exist_ok=True)
        (settings.root / copy).write_bytes(data)
    return copy


def _record_path(name: str) -> str:
    return f"{layout.PRIVATE}/candidates/{name}.json"


def _record(settings: Settings, name: str) -> Mapping[str, object]:
    try:
        record = json.loads(disk.read(settings.root, _record_path(name)) or "{}")
    except (SpeccError, ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
