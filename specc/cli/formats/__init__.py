"""One module for each `--format`, with `render(output)`. Markdown has `document(outputs)` instead."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from specc.findings import Finding
from specc.printable import printable

RANKS = {"breaking": 0, "error": 1, "warning": 2, "note": 3}


class Output(NamedTuple):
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
    """Escape whatever a terminal, or a CI runner that reads the log, would take for a command."""
    text = printable(text)
    if "::" in text:
        text = re.sub(r"^(\s*):(?=:)", r"\1\\:", text, flags=re.M)
    return text.replace("##[", "##\\x5b")


def location(finding: Finding) -> str:
    """`specs/a.yaml:3:7`, or as much of that as is known."""
    if not finding.line:
        return finding.path or ""
    if not finding.path:
        return f"line {finding.line} of the code"
    column = f":{finding.column}" if finding.column else ""
    return f"{finding.path}:{finding.line}{column}"


def label(finding: Finding) -> str:
    return "breaking" if finding.breaking else finding.severity


def rank(finding: Finding) -> int:
    """A sort key that puts the most severe first."""
    return RANKS[label(finding)]
