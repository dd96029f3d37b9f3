"""Counterexamples that were met after a module was built. Its next build copies them into the evidence."""

import json
from collections.abc import Mapping, Sequence

from specc.findings import SpeccError
from specc.project import disk, layout
from specc.project.evidence import decode
from specc.project.settings import Settings

Counterexamples = Mapping[str, Sequence[str]]
"""Stored inputs by unit or law, the newest first."""

MAX_COUNTEREXAMPLES = 20
"""How many counterexamples are kept for each unit or law. The oldest are dropped."""


def remember(settings: Settings, name: str, target: str, stored: str) -> None:
    """Have the gate try this input from now on."""
    known = _joined({target: [stored]}, _read(settings, name))
    layout.private_folder(settings)
    disk.write_atomic(settings.root / _path(name), json.dumps(known, indent=1))


def with_remembered(settings: Settings, name: str, in_evidence: Counterexamples) -> Counterexamples:
    """All that the gate should try first on a module."""
    return _joined(_read(settings, name), in_evidence)


def _joined(newer: Counterexamples, older: Counterexamples) -> Counterexamples:
    return {
        target: list(dict.fromkeys([*newer.get(target, ()), *older.get(target, ())]))[:MAX_COUNTEREXAMPLES]
        for target in {**older, **newer}
    }


def _read(settings: Settings, name: str) -> Counterexamples:
    """A damaged file counts as empty."""
    try:
        saved = json.loads(disk.read(settings.root, _path(name)) or "{}")
        return dict(decode(Mapping[str, tuple[str, ...]], saved, ""))
    except (SpeccError, ValueError, RecursionError):
        return {}


def _path(name: str) -> str:
    return f"{layout.PRIVATE}/counterexamples/{name}.json"
