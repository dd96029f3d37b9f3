"""Where a reply may stop. A small model goes on for minutes, with tests or with the same lines."""

import re

_UNINDENTED = re.compile(r"^(?![\s#@)\]}]|import |from ).*\n", re.MULTILINE)
_DEFINED = re.compile(r"(?:(?:async )?def|class) +(\w+)|(\w+) *(?::.*)?=")
_SHORTEST_CIRCLE = 40
"""Characters. Real code may repeat a short line, such as a row of zeros."""


def needless_from(start: str, written: str) -> int | None:
    """Where in `written` the first statement begins that the definition in `start` has no use for.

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


def goes_in_circles(written: str) -> bool:
    """Whether its last whole lines are the same few, three times over."""
    lines = [line for line in written.split("\n")[:-1] if line.strip()]
    periods = (lines[-count:] for count in range(1, len(lines) // 3 + 1))
    return any(
        lines[-3 * len(period) :] == 3 * period
        and len("".join({*map(str.strip, period)})) >= _SHORTEST_CIRCLE
        for period in periods
    )
