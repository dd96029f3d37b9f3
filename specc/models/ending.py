"""Where a reply may stop. A small model goes on after a function, with tests and others, for minutes."""

import re

_UNINDENTED = re.compile(r"^(?![\s#@)\]}]|import |from ).*\n", re.MULTILINE)
_DEFINED = re.compile(r"(?:(?:async )?def|class) +(\w+)|(\w+) *(?::.*)?=")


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
