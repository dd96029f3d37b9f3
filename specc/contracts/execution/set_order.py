"""Turns sets of strings around. Their order changes with each run of Python, so no example may rest on it."""

import ast
import datetime
import enum
from collections.abc import Iterator
from typing import Any

from specc.contracts.values.plans import walk_plan

_SALTED = (str, bytes, enum.Enum, datetime.date, datetime.time)
_READERS = {
    *("list", "tuple", "iter", "enumerate", "zip", "map", "filter", "sorted", "min", "max", "join", "extend"),
    *("deque", "dict", "fromkeys", "Counter", "chain", "islice", "combinations", "permutations", "product"),
}
"""Calls that go through an argument in order."""


class _Turned(frozenset[Any]):
    order: list[Any]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.order)


def reversed_set(value: Any) -> Any:
    """Any other value passes through."""
    if type(value) not in (set, frozenset) or not any(isinstance(each, _SALTED) for each in walk_plan(value)):
        return value
    items = _Turned(value)
    items.order = list(value)[::-1]
    return items


class SetReverser(ast.NodeTransformer):
    """Puts `__turned__` around whatever is about to be read in order."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.For() | ast.comprehension():
                node.iter = _through_hook(node.iter)
            case (
                ast.Starred(ctx=ast.Load()) | ast.YieldFrom() | ast.Assign(targets=[ast.Tuple() | ast.List()])
            ):
                node.value = _through_hook(node.value)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in _READERS:
                # Of several arguments, `min` and `max` give one back.
                if name not in ("min", "max") or len(node.args) == 1:
                    node.args = list(map(_through_hook, node.args))
        return node


def _through_hook(node: ast.expr) -> ast.expr:
    return node if isinstance(node, ast.Starred) else ast.Call(ast.Name("__turned__", ast.Load()), [node], [])
