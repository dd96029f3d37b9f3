"""Splits a reply into Markdown blocks, and a block into top-level statements. Either may be malformed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_FENCE = re.compile(r"(?:`{3,}+|~{3,}+)[ \t]*+([\w+#.-]*+)[^`]*+$")
_TOKEN = re.compile(
    r"""
      \#[^\n]*+
    | (?P<long>\"\"\"|''') (?>(?:\\.|(?!(?P=long)).)*) (?P<closed>(?P=long))?
    | (?P<short>["']) (?>(?:\\.|(?!(?P=short))[^\n])*) (?P=short)?
    | \\\n | [][(){}\n]
    """,
    re.VERBOSE | re.DOTALL,
)
_CODE = re.compile(
    r"[@#]|(?:async|def|class|import|from|for|while|if|try|with|type)\b"
    r"""|[rRbBuU]?(?:\"\"\"|''')|[^\W\d][\w.]*+(?:[(\[]|(?>(?:, *+\w++)*) *+(?:[-+*|]?=|:[^=\n]*+=))"""
)
_CONTINUES = re.compile(r"(?>(?:[ \t]*+(?:#[^\n]*+)?\n)*)(?:[ \t]++[^\s#]|(?:else|elif|except|finally)\b.*:)")
_DEFINITION = re.compile(r"(?:async +)?(?:def|class) ")


@dataclass(frozen=True)
class Block:
    """The text between two fences, or outside any."""

    text: str
    fenced: bool
    closed: bool
    """False for the block that the reply ends in."""


def blocks(reply: str, *, respect_strings: bool = True) -> Iterator[Block]:
    """The blocks of a reply. With `respect_strings`, a fence inside a triple-quoted string is just text."""
    quoted = lines_in_strings(reply) if respect_strings else set()
    lines: list[str] = []
    fenced = False
    margin = ""
    for number, line in enumerate(reply.split("\n")):
        fence = None if number in quoted else _fence(line)
        if not fence:
            lines.append(line.removeprefix(margin))
            continue
        before = line[: fence.start()]
        yield Block("\n".join([*lines, before.removeprefix(margin)]), fenced, closed=True)
        lines = []
        fenced = not fenced or bool(fence[1])  # A fence that names a language always opens a block.
        margin = before if fenced and not before.strip() else ""
    yield Block("\n".join(lines), fenced, closed=False)


def _fence(line: str) -> re.Match[str] | None:
    """A fence that starts a line, or backticks that end a line of prose or code."""
    start = len(line) - len(line.lstrip())
    if fence := _FENCE.match(line, start):
        return fence
    start = line.find("```")
    late = _FENCE.match(line, start) if start > 0 and "#" not in line[:start] else None
    return late if late and not line[late.end(1) :].strip() else None


def lines_in_strings(text: str) -> set[int]:
    """The lines, counted from 0, that begin inside a triple-quoted string that is closed."""
    inside: set[int] = set()
    line = 0
    for token in _TOKEN.finditer(text):
        breaks = token[0].count("\n")
        if token["closed"]:
            inside.update(range(line + 1, line + breaks + 1))
        line += breaks
    return inside


def chunks(text: str) -> Iterator[tuple[int, str]]:
    """Whatever looks like a top-level statement or comment, each with its line number, counted from 0."""
    start = line = 0
    while start < len(text):
        if _CODE.match(text, start):
            end = _statement_end(text, start)
            yield line, text[start:end]
        else:
            end = text.find("\n", start) + 1 or len(text)
        line += text.count("\n", start, end)
        start = end


def _statement_end(text: str, start: int) -> int:
    depth = 0
    line = known = start  # The statement is known to continue as far as `known`.
    if text[start] == "#":
        return text.find("\n", start) + 1 or len(text)
    for token in _TOKEN.finditer(text, start):
        end = token.end()
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth = max(0, depth - 1)
        elif token[0] == "\n" and depth:
            if _DEFINITION.match(text, end):
                return end
        elif token[0] == "\n":
            if end > known and text[line] != "@":
                more = _CONTINUES.match(text, end)
                if not more:
                    return end
                known = more.end()
            line = end
    return len(text)
