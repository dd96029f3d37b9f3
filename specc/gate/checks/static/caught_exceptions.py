"""Whether code catches the exception that one of ty's errors stands for."""

import ast
from collections.abc import Iterator

from specc.pycode.nodes import Def, last_name

_WRONG_VALUE = ("TypeError", "AttributeError", "ValueError")
_RAISES = {
    "index-out-of-bounds": ("IndexError", "LookupError"),
    "invalid-argument-type": _WRONG_VALUE,
    "invalid-assignment": _WRONG_VALUE,
    "invalid-await": ("TypeError",),
    "invalid-context-manager": ("TypeError", "AttributeError"),
    "invalid-key": ("KeyError", "LookupError"),
    "missing-argument": ("TypeError",),
    "missing-attribute": ("AttributeError",),
    "not-callable": ("TypeError",),
    "not-iterable": ("TypeError",),
    "not-subscriptable": ("TypeError",),
    "too-many-positional-arguments": ("TypeError",),
    "unknown-argument": ("TypeError",),
    "unresolved-import": ("ImportError", "ModuleNotFoundError"),
    "unresolved-reference": ("NameError",),
    "unsupported-operator": ("TypeError",),
}
"""For a rule of ty, the exceptions that a handler for it may name."""
_CATCH_ALL = {"Exception", "BaseException"}
_MISSPELLINGS = ("unresolved-reference",)
"""A handler for every exception is not meant for these, and would only hide them."""


def is_handled(stmt: ast.stmt, rule: str, line: int) -> bool:
    """Whether that line is in a `try` or a `suppress` of its own function that catches what `rule` raises."""
    if rule not in _RAISES:
        return False
    handlers = set(_RAISES[rule]) if rule in _MISSPELLINGS else {*_RAISES[rule], *_CATCH_ALL}
    caught: set[str] = set()
    for node in ast.walk(stmt):  # Outer statements come first.
        if not isinstance(node, Def | ast.Try | ast.TryStar | ast.With):
            continue
        if node.body[0].lineno <= line <= (node.body[-1].end_lineno or 0):
            caught = set() if isinstance(node, Def) else {*caught, *_caught_by(node)}
    return not caught.isdisjoint(handlers)


def _caught_by(node: ast.Try | ast.TryStar | ast.With) -> Iterator[str]:
    if isinstance(node, ast.With):
        for manager in (item.context_expr for item in node.items):
            if isinstance(manager, ast.Call) and last_name(manager) == "suppress":
                yield from map(last_name, manager.args)
        return
    for handler in node.handlers:
        if isinstance(handler.type, ast.Tuple):
            yield from map(last_name, handler.type.elts)
        else:
            yield last_name(handler.type) if handler.type else "BaseException"
