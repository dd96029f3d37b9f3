"""Reverses the order of sets of strings. It changes with each run of Python, so no example may rely on it."""

import ast
import datetime
import enum
from collections.abc import Iterator
from typing import Any

from specc.contracts.values.plans import walk_plan

_RANDOMLY_HASHED = (str, bytes, enum.Enum, datetime.date, datetime.time)
_ORDERED_CALLS = {
    *("list", "tuple", "iter", "enumerate", "zip", "map", "filter", "sorted", "min", "max", "join", "extend"),
    *("deque", "dict", "fromkeys", "Counter", "chain", "islice", "combinations", "permutations", "product"),
}
"""Calls that go through an argument in order."""


class _ReversedSet(frozenset[Any]):
    order: list[Any]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.order)


def reversed_set(value: Any) -> Any:
    """Reverse a set whose order depends on the hash seed. Any other value is returned as it is."""
    if type(value) not in (set, frozenset) or not any(
        isinstance(each, _RANDOMLY_HASHED) for each in walk_plan(value)
    ):
        return value
    items = _ReversedSet(value)
    items.order = list(value)[::-1]
    return items


class SetReverser(ast.NodeTransformer):
    """Puts `__reversed_set__` around whatever is about to be read in order."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.For() | ast.comprehension():
                node.iter = _wrapped(node.iter)
            case (
                ast.Starred(ctx=ast.Load()) | ast.YieldFrom() | ast.Assign(targets=[ast.Tuple() | ast.List()])
            ):
                node.value = _wrapped(node.value)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in _ORDERED_CALLS:
                # Of several arguments, `min` and `max` give one back.
                if name not in ("min", "max") or len(node.args) == 1:
                    node.args = list(map(_wrapped, node.args))
        return node


def _wrapped(node: ast.expr) -> ast.expr:
    return (
        node
        if isinstance(node, ast.Starred)
        else ast.Call(ast.Name("__reversed_set__", ast.Load()), [node], [])
    )
