"""One module for each `--format`, with `render(page) -> str`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from specc.findings import Finding

_CONTROL = "[\0-\b\v-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


class Page(NamedTuple):
    """One result of a command."""

    findings: Sequence[Finding]
    title: str
    lines: Sequence[str]
    data: Mapping[str, object]
    code: str | None
    root: Path
    """What the paths of findings are relative to."""
    colour: bool
    printed: int
    """Bytes that the command has printed before."""


def plain(text: str) -> str:
    """Text that gives no order to a terminal, nor to a CI runner that reads the log."""
    if not text.isprintable():
        text = re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text)
    if "::" in text:
        text = re.sub(r"^(\s*):(?=:)", r"\1\\:", text, flags=re.M)
    return text.replace("##[", "##\\x5b")


def place(finding: Finding) -> str:
    """`specs/a.yaml:3:7`, or as much of that as is known."""
    parts = (finding.path, finding.line, finding.line and finding.column) if finding.path else ()
    return ":".join(str(part) for part in parts if part)


def label(finding: Finding) -> str:
    """`error`, `warning`, `note` or `breaking`."""
    return "breaking" if finding.breaking else finding.severity
