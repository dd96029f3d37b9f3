"""For people at a terminal."""

import os
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from unicodedata import combining, east_asian_width

from specc.cli.formats import Page, label, place, plain
from specc.findings import Finding

_COLOURS = {"error": "1;31", "breaking": "1;31", "warning": "1;33", "note": "1;36", "title": "1"}
_WIDEST_SOURCE = 200


def render(page: Page) -> str:
    """The code, then each finding at its source line, then the summary."""
    lines_of = cache(lambda path: _lines(page.root / path))
    parts = [textwrap.indent(plain(page.code.rstrip()), "    ")] if page.code else []
    for finding in page.findings:
        source = lines_of(finding.path) if finding.path and finding.line else (page.code or "").split("\n")
        parts.append("\n".join(_finding(finding, source, page)))
    summary = [
        _painted(_hanging(page.title, 2), "title", page),
        *(f"  {_hanging(line, 4)}" for line in page.lines),
    ]
    ending = "\n".join(filter(None, summary))
    return "\n".join([*(f"{part}\n" for part in parts), *filter(None, [ending])])


def _finding(finding: Finding, source: list[str], page: Page) -> Iterator[str]:
    kind = label(finding)
    yield f"{_painted(f'{kind}[{finding.rule}]', kind, page)}: {_hanging(finding.message, 2)}"
    gutter = " " * len(str(finding.line or ""))
    if where := place(finding):
        yield f"{gutter or ' '}--> {plain(_from_here(page.root, where) if finding.path else where)}"
    line = source[finding.line - 1].replace("\t", " ") if finding.line and finding.line <= len(source) else ""
    if 0 < len(line) <= _WIDEST_SOURCE:
        yield from (f"{gutter} |", f"{finding.line} | {plain(line)}")
        if finding.column:
            margin = " " * _width(plain(line[: finding.column - 1]))
            yield f"{gutter} | {margin}{_painted('^', kind, page)}"
    if finding.call and "\n" in finding.call:
        yield from ("call:", textwrap.indent(plain(finding.call), "    "))
    elif finding.call:
        yield f"call: {plain(finding.call)}"
    if finding.help:
        yield f"help: {plain(finding.help)}"


def _from_here(root: Path, where: str) -> str:
    """Editors and terminals open a path from the working folder."""
    here = Path.cwd()
    inside = here != root and here.is_relative_to(root) and not os.path.isabs(where)
    return os.path.relpath(root / where) if inside else where


def _hanging(text: str, width: int) -> str:
    return plain(text).replace("\n", "\n" + " " * width)


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)


def _painted(text: str, kind: str, page: Page) -> str:
    return f"\x1b[{_COLOURS[kind]}m{text}\x1b[0m" if page.colour and text else text


def _lines(path: Path) -> list[str]:
    """Empty for a file that is not UTF-8, whose findings then come without their lines."""
    with suppress(OSError, ValueError):
        return path.read_text("utf-8-sig").split("\n") if path.is_file() else []
    return []
