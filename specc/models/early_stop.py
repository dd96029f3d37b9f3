"""Stopping a reply early. A small model can go on for minutes, writing tests or repeating itself."""

import re

_UNINDENTED = re.compile(r"^(?![\s#@)\]}]|import |from ).*\n", re.MULTILINE)
_DEFINED = re.compile(r"(?:(?:async )?def|class) +(\w+)|(\w+) *(?::.*)?=")
_SHORTEST_REPEAT = 40
"""In characters. Real code may repeat a short line, such as a row of zeros."""
_REPEATS = 3


def first_unused_statement(start: str, written: str) -> int | None:
    """The index in `written` of the first top-level statement that the code before it does not use.

    None if there is none yet, or if `start` does not end inside a definition.
    """
    if not start.rpartition("\n")[2].startswith(" "):
        return None
    text = start + written
    for line in _UNINDENTED.finditer(text, len(start)):
        before = text[: line.start()]
        in_string = before.count('"""') % 2 or before.count("'''") % 2
        defined = _DEFINED.match(line[0])
        if not in_string and not (defined and (defined[1] or defined[2]) in re.findall(r"\w+", before)):
            return line.start() - len(start)
    return None


def is_repeating(written: str) -> bool:
    """Whether the text ends with the same block of whole lines, `_REPEATS` times in a row."""
    lines = [line for line in written.split("\n")[:-1] if line.strip()]
    for size in range(1, len(lines) // _REPEATS + 1):
        block = lines[-size:]
        is_long = len("".join({line.strip() for line in block})) >= _SHORTEST_REPEAT
        if is_long and lines[-_REPEATS * size :] == block * _REPEATS:
            return True
    return False
