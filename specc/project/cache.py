"""What earlier runs learnt from slow parsing, filed under the hashes of the bytes that they parsed."""

import json
import os
import sys
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from specc.findings import SpeccError
from specc.project import disk, layout
from specc.project.settings import Settings

_PATH = f"{layout.PRIVATE}/cache"


class Summary(NamedTuple):
    """All that a survey needs of a spec that has no fault."""

    meaning: str
    uses: list[str]
    sources: dict[str, str]
    """The hash of this spec and of every spec that it reaches, since a change to any can put it at fault."""


class Cache:
    """The file `.specc/cache`. It is never needed: a damaged one is empty, and a failed save is ignored."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._program = _program_hash()
        self._saved = b"[{}, {}]"
        with suppress(SpeccError):
            seal, _, body = (disk.read(settings.root, _PATH) or b"").partition(b"\n")
            if seal == self._seal(body).encode():
                self._saved = body
        specs, evidence = json.loads(self._saved)
        self.specs: dict[str, Summary] = {name: Summary(*entry) for name, entry in specs.items()}
        self.evidence: dict[str, str] = evidence
        """Module names, with the hash of an evidence file that was found sound."""

    def save(self, names: set[str]) -> None:
        """Keep the entries of `names`, writing only if something has changed."""
        tables = [
            {name: table[name] for name in table.keys() & names} for table in (self.specs, self.evidence)
        ]
        body = json.dumps(tables, sort_keys=True)
        if body.encode() != self._saved:
            with suppress(SpeccError, OSError):
                layout.private_folder(self._settings)
                disk.write_atomic(self._settings.root / _PATH, f"{self._seal(body.encode())}\n{body}")

    def _seal(self, body: bytes) -> str:
        return sha256(self._program + body).hexdigest()


def _program_hash() -> bytes:
    """A hash of the Python version and of the code that judges specs and evidence."""
    hashed = sha256(sys.version.encode())
    package = os.path.dirname(os.path.dirname(__file__))
    for folder in ("spec", "project"):
        for entry in sorted(os.scandir(os.path.join(package, folder)), key=lambda entry: entry.name):
            if entry.name.endswith((".py", ".json")):
                with open(entry, "rb") as file:
                    hashed.update(file.read())
    return hashed.digest()
