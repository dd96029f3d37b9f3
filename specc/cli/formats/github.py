"""Annotations for GitHub Actions, which it shows on the lines of a pull request."""

import os
from pathlib import Path

from specc.cli.formats import Page, label, plain
from specc.findings import Finding
from specc.project.gitfiles import repository_root

_LEVELS = {"error": "error", "breaking": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = {ord(each): f"%{ord(each):02X}" for each in "%\r\n"}
_IN_PROPERTY = {ord(each): f"%{ord(each):02X}" for each in "%\r\n:,"}


def render(page: Page) -> str:
    """One command for each finding, and then the summary as plain text."""
    top = repository_root(page.root) if page.findings else page.root
    annotations = [_annotation(finding, page.root, top) for finding in page.findings]
    summary = [page.code, page.title, *(f"  {line}" for line in page.lines)]
    return "\n".join([*annotations, *(plain(each) for each in summary if each)])


def _annotation(finding: Finding, root: Path, top: Path) -> str:
    path = finding.path and Path(os.path.relpath(root / finding.path, top)).as_posix()
    properties = {
        "file": path,
        "line": path and finding.line,
        "col": path and finding.line and finding.column,
        "title": f"specc {'breaking change' if finding.breaking else finding.check} ({finding.rule})",
    }
    listed = ",".join(
        f"{key}={str(each).translate(_IN_PROPERTY)}" for key, each in properties.items() if each
    )
    parts = [
        finding.message,
        finding.call and f"call: {finding.call}",
        finding.help and f"help: {finding.help}",
    ]
    message = plain("\n".join(filter(None, parts))).translate(_IN_MESSAGE)
    return f"::{_LEVELS[label(finding)]} {listed}::{message}"
