"""The evidence files of a project, which are the only record of what specc wrote there."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from specc.findings import Finding, SpeccError
from specc.project import disk, layout
from specc.project.evidence import Evidence, loads
from specc.project.settings import Settings


def built_names(settings: Settings) -> list[str]:
    """The names that have an evidence file, sorted."""
    top = f"{settings.root}/{layout.evidence_folder(settings)}"
    names = []
    for folder, _, files in os.walk(top):
        package = folder[len(top) :].split(os.sep)[1:]
        for file in files:
            parts = [*package, file.removesuffix(".json")]
            if file.endswith(".json") and all(part.isidentifier() for part in parts):
                names.append(".".join(parts))
    return sorted(names)


def read_evidence(settings: Settings, name: str) -> Evidence | None:
    """The evidence of a module, or None when it has none. Raises `SpeccError` when it cannot be trusted."""
    data = disk.read(settings.root, layout.evidence_path(settings, name))
    return None if data is None else parse_evidence(settings, name, data)


def parse_evidence(settings: Settings, name: str, data: bytes) -> Evidence:
    """Like `read_evidence`, from the bytes of the file."""
    path = layout.evidence_path(settings, name)
    evidence = loads(data.decode("utf-8-sig", "replace"), name, path)
    if flaw := find_flaw(evidence, name):
        message = f"the evidence of {name} cannot be trusted: {flaw}"
        help = f"run `specc adopt {name}` to check the module again and write new evidence"
        raise SpeccError(Finding("status", "unreadable", message, path=path, help=help))
    return evidence


def conflicting(settings: Settings, name: str) -> list[Evidence]:
    """Each side of a merge conflict in a module's evidence that can be read by itself."""
    data = disk.read(settings.root, layout.evidence_path(settings, name)) or b""
    sides: dict[bytes, list[bytes]] = {b"<": [], b"=": []}
    marker = b">"  # The latest conflict marker. After `>`, lines are outside a conflict and on both sides.
    for line in data.splitlines():
        if re.match(rb"([<|=>])\1{6}", line):
            marker = line[:1]
            continue
        for opening_marker, side in sides.items():
            if marker in (opening_marker, b">"):
                side.append(line)
    found = []
    for side in sides.values():
        with suppress(SpeccError):
            found.append(parse_evidence(settings, name, b"\n".join(side)))
    return found


def find_flaw(evidence: Evidence, name: str) -> str | None:
    """Why `evidence` does not show that the module `name` was accepted, or None if it does."""
    if evidence.name != name:
        return f"it is about {evidence.name!r}"
    if evidence.verdict != "accepted":
        return f"its verdict is {evidence.verdict!r}"
    for check in evidence.checks:
        if check.result not in ("proved", "passed", "skipped"):
            return f"the result of its check {check.name!r} is {check.result!r}"
    if all(check.result == "skipped" for check in evidence.checks):
        return "it records no check that ran"
    if evidence.module not in evidence.files:
        return "it does not list its own module"
    for path in evidence.files:
        if not layout.is_plain(path):
            return f"it lists {path!r}, which is not a path inside the output folders"
    return None


def listings(settings: Settings, path: str, *, besides: str = "") -> Iterator[str | None]:
    """The digest that each other module's evidence gives for `path`.

    Unreadable evidence that mentions the path gives None: it may still need the file.
    """
    quoted = json.dumps(path).encode()
    for name in built_names(settings):
        data = disk.read(settings.root, layout.evidence_path(settings, name))
        if name == besides or not data or quoted not in data:
            continue
        try:
            files = parse_evidence(settings, name, data).files
        except SpeccError:
            yield None
        else:
            if path in files:
                yield files[path]
