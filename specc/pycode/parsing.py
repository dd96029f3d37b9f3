"""The parser for all Python that a user or a model wrote. Any fault in a text is a `SyntaxError`."""

import ast
import re
import threading
import warnings

MAX_DEPTH = 200
"""How deep a syntax tree may be, so that later stages can walk it by recursion. Each `elif` is one level."""

_FILENAME = "<code>"
_WARNINGS_LOCK = threading.RLock()
"""Python's warnings about the text, such as an odd escape, are hidden, and hiding them is not thread-safe."""


class TooDeep(SyntaxError):
    """The code is nested more than `MAX_DEPTH` levels deep."""

    def __init__(self) -> None:
        super().__init__(f"the code is nested more than {MAX_DEPTH} levels deep", (_FILENAME, 1, 1, None))


def parse(text: str, python: str | None = None) -> ast.Module:
    """The syntax tree of `text`, by the grammar of a version such as `3.11`, or else of the running one."""
    if invalid := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, invalid.start()) + 1
        column = invalid.start() - text.rfind("\n", 0, invalid.start())
        raise SyntaxError(f"invalid character U+{ord(invalid[0]):04X}", (_FILENAME, line, column, None))
    version = (3, int(python.split(".")[1])) if python else None
    try:
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, _FILENAME, feature_version=version)
    except (RecursionError, MemoryError):  # This is how Python's parser says that its stack is full.
        raise TooDeep from None
    except ValueError as error:
        raise SyntaxError(str(error), (_FILENAME, 1, 1, None)) from None
    _check_depth(tree)
    return tree


def parse_valid(text: str, python: str | None = None, *, top_level_await: bool = False) -> ast.Module:
    """Like `parse`, but also refuses what only the compiler finds, such as `return` outside a function."""
    tree = parse(text, python)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if top_level_await else 0
    with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
        compile(tree, _FILENAME, "exec", flags, dont_inherit=True)
    return tree


def parse_expression(text: str) -> ast.expr:
    """The syntax tree of a text that is one expression."""
    match parse(text).body:
        case [ast.Expr(value)]:
            return value
    raise SyntaxError("this is not one expression", (_FILENAME, 1, 1, None))


def unparse(node: ast.AST) -> str:
    """Like `ast.unparse`, which before Python 3.12 cannot write every f-string. Raises `SyntaxError`."""
    try:
        return ast.unparse(node)
    except ValueError:
        message = "an unprintable character stands between the braces of an f-string; put it in a variable"
        raise SyntaxError(message, (_FILENAME, 1, 1, None)) from None


def _check_depth(tree: ast.AST) -> None:
    """This goes level by level, because recursion would overflow on the very trees that it must refuse."""
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return
    raise TooDeep
