"""One module for each `--format`, with `render(page)`. Markdown has `document(pages)` instead."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from specc.findings import Finding
from specc.printable import printable

RANKS = {"breaking": 0, "error": 1, "warning": 2, "note": 3}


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


def plain(text: str) -> str:
    """Text that gives no order to a terminal, nor to a CI runner that reads the log."""
    text = printable(text)
    if "::" in text:
        text = re.sub(r"^(\s*):(?=:)", r"\1\\:", text, flags=re.M)
    return text.replace("##[", "##\\x5b")


def place(finding: Finding) -> str:
    """`specs/a.yaml:3:7`, or as much of that as is known."""
    if finding.line and not finding.path:
        return f"line {finding.line} of the code"
    parts = (finding.path, finding.line, finding.line and finding.column) if finding.path else ()
    return ":".join(str(part) for part in parts if part)


def label(finding: Finding) -> str:
    """`error`, `warning`, `note` or `breaking`."""
    return "breaking" if finding.breaking else finding.severity


def rank(finding: Finding) -> int:
    """For sorting the gravest first."""
    return RANKS[label(finding)]
