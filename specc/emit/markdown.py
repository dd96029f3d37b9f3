"""Markdown in which users' text stays text, on GitHub too."""

import html
import re
from collections.abc import Iterable, Sequence

from specc.printable import printable

_MARKUP = re.compile(r"[\\`*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])")
_REFERENCE = re.compile(r"([@#])(?=\w)")


def text(words: str) -> str:
    """One line of prose, safe in a paragraph, a heading or a table's cell."""
    line = _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", _one_line(words)))
    # GitHub finds `@name` and `#1` after it has undone escapes, so only a comment between them helps.
    return _REFERENCE.sub(r"\1<!-- -->", html.escape(line, quote=False)).replace("|", "&#124;")


def prose(words: str) -> str:
    """Paragraphs that keep their line breaks."""
    paragraphs = (part.strip().splitlines() for part in re.split(r"\n\s*\n", words))
    return "\n\n".join("\\\n".join(filter(None, map(text, lines))) for lines in paragraphs if lines)


def code(source: str) -> str:
    """A code span, on one line."""
    line = _one_line(source)
    ticks, gap = _ticks(line, 1), " " if "`" in line else ""
    return f"{ticks}{gap}{line}{gap}{ticks}" if line else ""


def block(source: str, language: str = "python") -> str:
    """A fenced block that nothing in `source` can close."""
    fence = _ticks(source, 3)
    return f"{fence}{language}\n{printable(source).rstrip()}\n{fence}"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose cells come from `text` and `code`."""
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(markdown: str) -> str:
    """A bar ends a cell even inside a code span."""
    return markdown.replace("|", "\\|")


def _ticks(source: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", source))])


def _one_line(words: str) -> str:
    return printable(" ".join(line.strip() for line in words.strip().splitlines()))
