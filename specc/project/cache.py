"""A cache of the results of slow parsing and linting, keyed by the hashes of what they depend on."""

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


class SpecSummary(NamedTuple):
    """What is needed of a valid spec to tell whether its module is up to date."""

    meaning: str
    uses: list[str]
    sources: dict[str, str]
    """The hashes of this spec and of every spec that it uses. A change to any can make it invalid."""


class Cache:
    """The file `.specc/cache`. It is never needed: a damaged one is empty, and a failed save is ignored."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._program = _program_hash()
        self._saved = b"[{}, {}, {}]"
        with suppress(SpeccError):
            checksum, _, body = (disk.read(settings.root, _PATH) or b"").partition(b"\n")
            if checksum == self._checksum(body).encode():
                self._saved = body
        specs, evidence, linted = json.loads(self._saved)
        self.specs: dict[str, SpecSummary] = {name: SpecSummary(*entry) for name, entry in specs.items()}
        self.evidence: dict[str, str] = evidence
        """Module names, with the hash of an evidence file that has already been validated."""
        self.linted: dict[str, str] = linted
        """Spec names, with the hash of a lint job that found no fault."""

    def save(self, names: set[str]) -> None:
        """Keep the entries of `names`, writing only if something has changed."""
        tables = (self.specs, self.evidence, self.linted)
        kept = [{name: table[name] for name in table.keys() & names} for table in tables]
        body = json.dumps(kept, sort_keys=True)
        if body.encode() != self._saved:
            with suppress(SpeccError, OSError):
                layout.private_folder(self._settings)
                disk.write_atomic(self._settings.root / _PATH, f"{self._checksum(body.encode())}\n{body}")

    def _checksum(self, body: bytes) -> str:
        return sha256(self._program + body).hexdigest()


def _program_hash() -> bytes:
    """A hash of the Python version and of the code that validates specs and evidence."""
    hashed = sha256(sys.version.encode())
    package = os.path.dirname(os.path.dirname(__file__))
    for folder in ("spec", "project"):
        for entry in sorted(os.scandir(os.path.join(package, folder)), key=lambda entry: entry.name):
            if entry.name.endswith((".py", ".json")):
                with open(entry, "rb") as file:
                    hashed.update(file.read())
    return hashed.digest()
