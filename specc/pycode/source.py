"""Python text with its tree, so that it can be cut and edited without losing comments."""

import ast
import io
import itertools
import re
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from specc.pycode.nodes import Definition
from specc.pycode.parsing import parse

Splice = tuple[int, int, str]
"""Two offsets into a text, and what replaces the text between them."""


def unix_text(text: str) -> str:
    """Without a byte-order mark, and with every line ended by a line feed alone."""
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def identifiers(text: str) -> set[str]:
    """Every word of the text, comments and strings included. Any other name can be introduced safely."""
    return set(re.findall(r"\w+", text))


@dataclass(frozen=True)
class Piece:
    """A statement with its comments."""

    node: ast.stmt
    above: tuple[str, ...]
    """The comment lines and blank lines between it and whatever comes before."""
    text: str
    """Its own lines, indented as they were, with any comments that end it."""
    first: int
    last: int


class Source:
    """A parsed text."""

    def __init__(self, text: str) -> None:
        self.text = unix_text(text)
        self.tree = parse(self.text)
        self.lines = self.text.split("\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]

    def span(self, node: ast.AST) -> tuple[int, int]:
        """The offsets of a node. Those of a definition leave out its decorators."""
        at = vars(node)
        start = self._offset(at["lineno"], at["col_offset"])
        return start, self._offset(at["end_lineno"], at["end_col_offset"])

    def segment(self, node: ast.AST) -> str:
        """The text of a node."""
        return self.text[slice(*self.span(node))]

    def edited(self, edits: Iterable[Splice]) -> str:
        """The text after edits that do not overlap."""
        parts, done = [], 0
        for start, end, new in sorted(set(edits)):
            parts += [self.text[done:start], new]
            done = end
        return "".join([*parts, self.text[done:]])

    def indentation(self, node: ast.stmt) -> str:
        """That of a statement which starts its line, even if a lone backslash carries it to the next."""
        line = self._first_line(node)
        while line > 1 and self.lines[line - 2].strip() == "\\":
            line -= 1
        return re.split(r"\S", self.lines[line - 1], maxsplit=1)[0]

    def colon(self, node: Definition) -> tuple[int, int]:
        """The line and the offset of the colon that ends a `def` or `class` line."""
        depth = 0
        reader = io.StringIO(self.text[self._starts[node.lineno - 1] :])
        for token in tokenize.generate_tokens(reader.readline):
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
                if token.string == ":" and not depth:
                    break
        line = node.lineno + token.start[0] - 1
        return line, self._starts[line - 1] + token.start[1]

    def pieces(self, body: Sequence[ast.stmt], after: int = 0, indent: str = "") -> Iterator[Piece]:
        """The statements of a block whose heading ends on line `after`.

        One that shares its line with the heading or with another is given a line of its own, at `indent`.
        """
        for node, following in itertools.zip_longest(body, body[1:]):
            first, last = self._first_line(node), self._last_line(node)
            start, end = self.span(node)
            if not following or following.lineno > last:
                end = self._starts[last] - 1
            if getattr(node, "decorator_list", None):
                start = self.text.index("@", self._starts[first - 1])
            above = tuple(line for line in self.lines[after : first - 1] if line.strip()[:1] in ("", "#"))
            yield Piece(node, above, indent + self.text[start:end].rstrip(" \t\\"), first, last)
            after = last

    def _offset(self, line: int, byte: int) -> int:
        return self._starts[line - 1] + len(self.lines[line - 1].encode()[:byte].decode())

    def _first_line(self, node: ast.stmt) -> int:
        if not isinstance(node, Definition) or not node.decorator_list:
            return node.lineno
        line = node.decorator_list[0].lineno
        while not self.lines[line - 1].lstrip().startswith("@"):
            line -= 1
        return line

    def _last_line(self, node: ast.stmt) -> int:
        """Comments that are indented as a block's body belong to it, even after its last statement."""
        last = node.end_lineno or node.lineno
        body = getattr(node, "body", None)
        if not body or body[0].lineno == node.lineno:
            return last
        for number in range(last + 1, len(self.lines) + 1):
            line = self.lines[number - 1]
            if line.lstrip().startswith("#") and line.index("#") >= body[0].col_offset:
                last = number
            elif line.strip():
                break
        return last
