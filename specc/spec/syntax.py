"""Parsing the Python in a spec, and looking at text that may not be Python."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache

from specc.spec.faults import At
from specc.spec.model import Code

MAX_DEPTH = 100
"""Of a syntax tree, so that every later stage can walk one by recursion."""

STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_TOKEN = re.compile(r"""(?P<quote>['"])(?>(?:(?!(?P=quote))[^\\\n]|\\.)*)(?P<closed>(?P=quote))?|.""", re.S)


class TooDeep(SyntaxError):
    """Python that nests beyond `MAX_DEPTH`."""


def parse(text: str, *, awaits: bool = True) -> ast.Module:
    """The tree of Python that also compiles. Raises only `SyntaxError`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            if not is_deeper(tree, MAX_DEPTH):
                flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if awaits else 0
                compile(tree, "<spec>", "exec", flags, dont_inherit=True)
                return tree
    except ValueError as error:
        raise SyntaxError(str(error)) from None
    except (RecursionError, MemoryError):
        pass  # How Python's parser says that its stack is full.
    raise TooDeep(f"it nests more than {MAX_DEPTH} deep")


def is_deeper(tree: ast.AST, limit: int) -> bool:
    """Whether it has more levels than that. This does not recurse."""
    level = [tree]
    for _ in range(limit):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return False
    return True


def parses(text: str) -> bool:
    """Whether `text` is valid Python."""
    try:
        parse(text)
    except SyntaxError:
        return False
    return True


def signature_source(text: str) -> str:
    """A signature as a whole definition."""
    return f"{text}: ..."


def parameters_source(text: str) -> str:
    """A law's `for_all` as a whole definition, with the parameters starting on the second line."""
    return f"def _(\n{text}\n): ..."


def place(code: Code, node: ast.AST, skipped_lines: int = 0) -> At:
    """Where in the YAML file a node of `code` is, if `skipped_lines` came before `code` in the parse."""
    lines = _lines(code.text)
    index = max(0, min(getattr(node, "lineno", 1) - skipped_lines, len(lines)) - 1)
    before = lines[index].encode()[: getattr(node, "col_offset", 0)].decode(errors="ignore")
    return At(code.line + index, code.column + len(before), code)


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
