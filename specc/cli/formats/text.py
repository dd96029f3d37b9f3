"""For people at a terminal."""

import os
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from unicodedata import combining, east_asian_width

from specc.cli.formats import Output, label, location, plain
from specc.findings import Finding

_COLOURS = {"error": "1;31", "breaking": "1;31", "warning": "1;33", "note": "1;36", "title": "1"}
_WIDEST_SOURCE = 200


def render(output: Output) -> str:
    """The code, then each finding at its source line, then the summary."""
    lines_of = cache(lambda path: _lines(output.root / path))
    parts = [textwrap.indent(plain(output.code.rstrip()), "    ")] if output.code else []
    for finding in output.findings:
        source = lines_of(finding.path) if finding.path and finding.line else (output.code or "").split("\n")
        parts.append("\n".join(_finding(finding, source, output)))
    summary = [
        _coloured(_hanging_indent(output.title, 2), "title", output),
        *(f"  {_hanging_indent(line, 4)}" for line in output.lines),
    ]
    lines = [f"{part}\n" for part in parts]
    return "\n".join([*lines, *filter(None, summary)])


def _finding(finding: Finding, source: list[str], output: Output) -> Iterator[str]:
    kind = label(finding)
    yield f"{_coloured(f'{kind}[{finding.rule}]', kind, output)}: {_hanging_indent(finding.message, 2)}"
    gutter = " " * len(str(finding.line or ""))
    if where := location(finding):
        yield f"{gutter or ' '}--> {plain(_from_here(output.root, where) if finding.path else where)}"
    line = source[finding.line - 1].replace("\t", " ") if finding.line and finding.line <= len(source) else ""
    if 0 < len(line) <= _WIDEST_SOURCE:
        yield from (f"{gutter} |", f"{finding.line} | {plain(line)}")
        if finding.column:
            margin = " " * _width(plain(line[: finding.column - 1]))
            yield f"{gutter} | {margin}{_coloured('^', kind, output)}"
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


def _hanging_indent(text: str, width: int) -> str:
    return plain(text).replace("\n", "\n" + " " * width)


def _width(text: str) -> int:
    """The width in a terminal, where an East Asian character fills two cells and an accent fills none."""
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text if not combining(each))


def _coloured(text: str, kind: str, output: Output) -> str:
    return f"\x1b[{_COLOURS[kind]}m{text}\x1b[0m" if output.colour and text else text


def _lines(path: Path) -> list[str]:
    """Empty for a file that is not UTF-8, whose findings then come without their lines."""
    with suppress(OSError, ValueError):
        return path.read_text("utf-8-sig").split("\n") if path.is_file() else []
    return []
