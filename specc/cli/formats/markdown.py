"""For a pull-request comment or a job summary."""

import re

from specc.cli.formats import Page, label, place
from specc.emit.markdown import block, code, text
from specc.findings import Finding

LIMIT = 60_000
"""Bytes for a whole command. GitHub takes 65,536 characters in a comment, and 1 MiB in a job summary."""
_LONGEST = 2_000
_ORDER = ("breaking", "error", "warning", "note")


def render(page: Page) -> str:
    """The gravest findings come first, so that those that do not fit matter least."""
    if page.printed > LIMIT:
        return ""
    findings = sorted(page.findings, key=lambda finding: _ORDER.index(label(finding)))
    head = [
        page.title and f"### {text(page.title)}",
        "\n".join(f"- {_words(each)}" for each in page.lines[:50]),
    ]
    parts = [*filter(None, head), *map(_finding, findings), *([block(_cut(page.code))] if page.code else [])]
    room = LIMIT - page.printed
    for index, part in enumerate(parts):
        room -= len(part.encode()) + 2
        if room < 0:
            notice = f"{len(parts) - index} more did not fit, and nor does what follows. Use `--format text`."
            return "\n\n".join([*parts[:index], notice.ljust(LIMIT - page.printed - _size(parts[:index]))])
    return "\n\n".join(parts) + "\n" * bool(parts)


def _size(parts: list[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _finding(finding: Finding) -> str:
    first, _, rest = _cut(finding.message).partition("\n")
    where = place(finding)
    parts = [f"**{label(finding).capitalize()}:** {_words(first)}{where and f' ({code(where)})'}"]
    parts += [block(rest, "")] if rest.strip() else []
    parts += [block(_cut(finding.call))] if finding.call else []
    if finding.help:
        first, _, rest = _cut(finding.help).partition("\n")
        parts += [f"Help: {_words(first)}", *([block(rest, "")] if rest.strip() else [])]
    return "\n\n".join(parts)


def _words(line: str) -> str:
    """Messages put code between backticks."""
    pieces = re.split(r"(?<![^\s(])`([^`]+)`(?![^\s).,:;?])", _cut(line))
    return "".join(
        code(piece) if index % 2 else re.sub(r"\S(?:.*\S)?", lambda found: text(found[0]), piece, flags=re.S)
        for index, piece in enumerate(pieces)
    ).replace("\n", " ")


def _cut(words: str) -> str:
    return words if len(words) <= _LONGEST else f"{words[:_LONGEST]}..."
