"""Helpers for the pieces of Python in a spec: completing them, locating their nodes, and scanning them."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from specc.pycode.parsing import parse_valid
from specc.spec.model import Code
from specc.spec.report import Position

STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_TOKEN = re.compile(r"""(?P<quote>['"])(?>(?:(?!(?P=quote))[^\\\n]|\\.)*)(?P<closed>(?P=quote))?|.""", re.S)


def parse_snippet(text: str) -> ast.Module:
    """The tree of a condition, an example or a signature, in which `await` may stand at the top level."""
    return parse_valid(text, top_level_await=True)


def parses(text: str) -> bool:
    """Whether `text` is valid Python."""
    try:
        parse_snippet(text)
    except SyntaxError:
        return False
    return True


def signature_source(text: str) -> str:
    """A signature as a whole definition."""
    return f"{text}: ..."


def parameters_source(text: str) -> str:
    """A law's `for_all` as a whole definition, with the parameters starting on the second line."""
    return f"def _(\n{text}\n): ..."


def place(code: Code, node: ast.AST, skipped_lines: int = 0) -> Position:
    """Where in the YAML file a node of `code` is, if `skipped_lines` came before `code` in the parse."""
    lines = _lines(code.text)
    index = max(0, min(getattr(node, "lineno", 1) - skipped_lines, len(lines)) - 1)
    before = lines[index].encode()[: getattr(node, "col_offset", 0)].decode(errors="ignore")
    return Position(code.line + index, code.column + len(before), code)


@lru_cache(maxsize=1)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def outside_strings(text: str) -> Iterator[tuple[int, str, int]]:
    """Each character that is not in a string: its index, itself, and the number of brackets around it.

    Of a string that is left open, only the quote is given.
    """
    depth = 0
    for match in _TOKEN.finditer(text):
        if not match["closed"]:
            character = match[0][0]
            depth -= character in ")]}"
            yield match.start(), character, depth
            depth += character in "([{"
