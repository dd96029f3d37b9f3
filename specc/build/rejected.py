"""The best code of a failed build, kept in `.specc/candidates/` for the next build or `adopt`."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from specc.build.backups import back_up
from specc.findings import SpeccError
from specc.project import disk, layout
from specc.project.evidence import decode, digest
from specc.project.settings import Settings
from specc.spec.fingerprint import contract, prose
from specc.spec.model import Spec
from specc.synth.task import Effort, Outcome, UnitCode


@dataclass(frozen=True)
class RejectedUnit:
    """A unit of a module that was not accepted. Its code is empty if no reply held any."""

    draft: UnitCode  # the field's name is a key of the saved JSON
    effort: Effort
    prose: str
    contract: str


def candidate_path(name: str) -> str:
    """The best module so far, for the author to fix and adopt."""
    return f"{layout.PRIVATE}/candidates/{name}.py"


def save(settings: Settings, spec: Spec, outcome: Outcome) -> None:
    units = {}
    for name, effort in outcome.efforts.items():
        if effort.attempts:
            code = outcome.units.get(name, UnitCode("", ""))
            units[name] = asdict(RejectedUnit(code, effort, prose(spec, name), contract(spec, name)))
    if not (units or outcome.source):
        return
    layout.private_folder(settings)
    path = candidate_path(spec.name)
    if disk.digest_of(settings.root, path) not in (None, _record(settings, spec.name).get("candidate")):
        back_up(settings, path)
    disk.write_atomic(settings.root / path, outcome.source)
    record = {"candidate": digest(outcome.source), "units": units}
    disk.write_atomic(settings.root / _record_path(spec.name), json.dumps(record, indent=1))


def load(settings: Settings, name: str) -> Mapping[str, RejectedUnit]:
    """The saved units of a module, by name. A damaged file counts as empty."""
    saved = _record(settings, name).get("units")
    try:
        return dict(decode(Mapping[str, RejectedUnit], saved, ""))
    except ValueError:
        return {}


def clear(settings: Settings, name: str) -> None:
    """Forget a module's failed builds. A candidate that the author has edited stays."""
    path = candidate_path(name)
    with disk.explained("delete", path):
        if disk.digest_of(settings.root, path) == _record(settings, name).get("candidate"):
            (settings.root / path).unlink(missing_ok=True)
        (settings.root / _record_path(name)).unlink(missing_ok=True)


def _record_path(name: str) -> str:
    return f"{layout.PRIVATE}/candidates/{name}.json"


def _record(settings: Settings, name: str) -> Mapping[str, object]:
    try:
        record = json.loads(disk.read(settings.root, _record_path(name)) or "{}")
    except (SpeccError, ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
