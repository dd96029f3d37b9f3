"""Finds Python that can tell a symbolic value from a real one, so that CrossHair proves nothing about it."""

import ast
import enum
from collections.abc import Iterator
from typing import Any

from specc.runtime.lowered import Module

_TELLTALES = {"__class__", "__dict__", "suppress", "is_", "is_not"}
_TOO_WIDE = {"BaseException", "Exception", "TypeError", "AttributeError"}
"""Catching one of these can hide that CrossHair failed to model something."""


def shared_code(spec: Module) -> Iterator[str]:
    """What any condition of a spec may run, apart from the candidate."""
    yield from (spec.types, spec.helpers)
    for used in spec.uses:
        yield from shared_code(used)


def is_opaque(source: str, namespace: dict[str, Any]) -> bool:
    """`namespace` says which names are enums, whose members may be compared by identity."""
    return any(_is_opaque(node, namespace) for node in ast.walk(ast.parse(source)))


def _is_opaque(node: ast.AST, namespace: dict[str, Any]) -> bool:
    if isinstance(node, ast.ExceptHandler):
        return node.type is None or any(_name(each) in _TOO_WIDE for each in ast.walk(node.type))
    if isinstance(node, ast.Try):
        return bool(node.finalbody)
    if isinstance(node, ast.Call):
        return _name(node.func) in ("id", "hash")
    if isinstance(node, ast.Compare):
        sides = [node.left, *node.comparators]
        return any(
            isinstance(operator, ast.Is | ast.IsNot)
            and not any(_is_singleton(side, namespace) for side in sides[index : index + 2])
            for index, operator in enumerate(node.ops)
        )
    return _name(node) in _TELLTALES


def _is_singleton(node: ast.expr, namespace: dict[str, Any]) -> bool:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return isinstance(getattr(namespace.get(node.value.id), node.attr, None), enum.Enum)
    if isinstance(node, ast.Call):
        return _name(node.func) == "type"
    return isinstance(node, ast.Constant) and (node.value is None or isinstance(node.value, bool))


def _name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))
