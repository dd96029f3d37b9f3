"""Docstrings from a spec's prose, which stays text whatever it holds."""

import re
import textwrap

from specc.emit.contract_text import sections
from specc.spec.model import Class, Unit

WIDTH = 88


def documentation(unit: Unit) -> str:
    """What a unit's or a method's docstring says."""
    if isinstance(unit, Class):
        return unit.description
    parts = [
        f"{title}:\n" + textwrap.indent("\n".join(clauses), "    ")
        for title, clauses in sections(unit).items()
        if title in ("Requires", "Raises")
    ]
    return "\n\n".join([unit.description.strip(), *parts]).strip()


def docstring(text: str, indent: str = "", *, depth: int = 0) -> str:
    """A docstring that holds `text`, with long lines wrapped to fit `depth` blocks in. Empty for no text."""
    width = WIDTH - 4 * depth - len('"""')
    lines = [part for line in text.strip().split("\n") for part in _wrapped(escaped(line.rstrip()), width)]
    if lines == [""]:
        return ""
    if len(lines) > 1 or len(lines[0]) + len('"""') > width:
        lines.append("")
    return textwrap.indent(quoted("\n".join(lines)), indent)


def quoted(text: str) -> str:
    """Text from `escaped`, between triple quotes that it cannot close."""
    body = re.sub(r'\A"|"\Z|"(?="")', r'\\"', text)
    return f'"""{body}"""'


def escaped(text: str) -> str:
    """On one line, with backslashes and all that cannot be printed written as Python's escapes."""
    return "".join(char if char.isprintable() and char != "\\" else ascii(char)[1:-1] for char in text)


def for_header(text: str) -> str:
    """Escaped for a comment on a file's first line, where Python would take `coding:` for an encoding."""
    return re.sub("(?<=coding)(?=[:=])", " ", escaped(text))


def _wrapped(line: str, width: int) -> list[str]:
    if len(line) <= width:
        return [line]
    margin = line[: len(line) - len(line.lstrip())]
    hanging = margin + "    " if margin else ""
    return textwrap.wrap(
        line, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
    )
