"""Annotations for GitHub Actions, which it shows on the lines of a pull request."""

import os
from pathlib import Path

from specc.cli.formats import Output, label, location, plain, rank
from specc.findings import Finding
from specc.printable import printable
from specc.project.gitfiles import repository_root

_LEVELS = {"error": "error", "breaking": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = {ord(each): f"%{ord(each):02X}" for each in "%\r\n"}
_IN_PROPERTY = {ord(each): f"%{ord(each):02X}" for each in "%\r\n:,"}


def render(output: Output) -> str:
    """One command for each finding, and then the summary as plain text.

    The most severe come first, since GitHub shows only the first few of each level.
    """
    root = output.root.resolve()
    top = _top_of(root) if output.findings else root
    annotations = [_annotation(finding, root, top) for finding in sorted(output.findings, key=rank)]
    summary = [output.code, output.title, *(f"  {line}" for line in output.lines)]
    return "\n".join([*annotations, *(plain(each) for each in summary if each)])


def _annotation(finding: Finding, root: Path, top: Path) -> str:
    path = finding.path and _in_repository(root / finding.path, top)
    properties = {
        "file": path,
        "line": path and finding.line,
        "col": path and finding.line and finding.column,
        "title": f"specc {'breaking change' if finding.breaking else finding.check} ({finding.rule})",
    }
    listed = ",".join(
        f"{key}={printable(str(each)).translate(_IN_PROPERTY)}" for key, each in properties.items() if each
    )
    parts = [
        finding.message,
        finding.call and f"call: {finding.call}",
        finding.help and f"help: {finding.help}",
        location(finding) and f"at {location(finding)}",  # The log shows the message alone.
    ]
    message = printable("\n".join(filter(None, parts))).translate(_IN_MESSAGE)
    return f"::{_LEVELS[label(finding)]} {listed}::{message}"


def _top_of(root: Path) -> Path:
    top = repository_root(root)
    workspace = os.environ.get("GITHUB_WORKSPACE")
    # On a runner without git, the checkout is only the files.
    if workspace and not (top / ".git").exists() and root.is_relative_to(Path(workspace).resolve()):
        return Path(workspace).resolve()
    return top


def _in_repository(path: Path, top: Path) -> str | None:
    """From the top of the repository, or None for a file outside it."""
    file = Path(os.path.normpath(path))
    return file.relative_to(top).as_posix() if file.is_relative_to(top) else None
