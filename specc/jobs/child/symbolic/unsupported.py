"""Finds Python that CrossHair may not follow exactly, so that nothing is proved about it.

Its models of libraries and of text have gaps: `$` in a pattern, `encode` on a surrogate, `math.isnan` on a
huge integer. So a proof may rest only on the language and on a short list of names.
"""

import ast
import builtins
import enum
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from specc.contracts.lowered import Module, with_used
from specc.jobs.child.symbolic.set_order import may_see_set_order
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse
from specc.pycode.slicing import Dependencies

_EXACT_MODULES = {"__future__", "abc", "collections.abc", "dataclasses", "enum", "typing"}
_EXACT_BUILTINS = """
abs all any bool classmethod dict divmod enumerate float frozenset int isinstance len list max min object
property reversed set sorted staticmethod str sum super tuple type zip
"""
_EXACT_METHODS = {"count", "endswith", "find", "index", "join", "startswith", "__init__"}
_INEXACT_NAMES = {"approx", *(name for name in vars(builtins) if name.islower())} - {*_EXACT_BUILTINS.split()}
_INEXACT_METHODS = {*dir(str), *dir(int), *dir(float)} - _EXACT_METHODS
_TYPE_REVEALING = {"__class__", "__dict__"}
_TOO_WIDE = {"BaseException", "Exception", "TypeError", "AttributeError", "RuntimeError", "RecursionError"}
"""Catching one of these can hide that CrossHair failed to model something."""


def shared_code(spec: Module) -> Iterator[str]:
    """What any condition of a spec may run, apart from the candidate."""
    for module in reversed(with_used(spec)):
        yield from (module.types, module.helpers)


def uses_unsupported(expressions: Iterable[str], modules: Iterable[str], namespace: dict[str, Any]) -> bool:
    """Whether the expressions, or what they need of the modules, use anything that is not modelled exactly.

    `namespace` says which names are enums, whose members may be compared by identity.
    """
    roots = [parse(expression) for expression in expressions]
    statements = [statement for module in modules for statement in parse(module).body]
    needed = Dependencies(statements).cautious_slice(names_in(*roots))
    nodes = [node for tree in (*roots, *needed) for node in ast.walk(tree)]
    ranges = {each.func for node in nodes for each in _walked(node) if _calls(each, "range")}
    if may_see_set_order(nodes) or _hides_its_meaning(nodes):
        return True
    return any(
        _is_library(node) or _detects_symbolic(node, namespace) for node in nodes if node not in ranges
    )


def _hides_its_meaning(nodes: list[ast.AST]) -> bool:
    """Whether a method that is not exact, or an exception that is too wide, could go by another name."""
    classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in nodes:
        match node:
            case ast.Attribute(attr=name) if name in _INEXACT_METHODS and name not in own:
                return True
            case ast.ExceptHandler(type=ast.expr() as caught) if (
                names_in(caught) - classes - {*vars(builtins)}
            ):
                return True
    return False


def _walked(node: ast.AST) -> list[Any]:
    """What a node loops over or looks into. Only there is a `range` exact."""
    if isinstance(node, ast.For | ast.comprehension):
        return [node.iter]
    return (
        node.comparators
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn)
        else []
    )


def _is_library(node: ast.AST) -> bool:
    match node:
        case ast.Import():
            return any(each.name not in _EXACT_MODULES for each in node.names)
        case ast.ImportFrom():
            return not node.level and node.module not in _EXACT_MODULES
        case ast.Attribute(value=ast.Name(id=owner)):
            return owner in ("str", "int", "float") or owner in sys.stdlib_module_names - _EXACT_MODULES
        case ast.Call(func=ast.Attribute(attr=method)):
            return method in _INEXACT_METHODS
        case ast.Name(ctx=ast.Load()):
            return node.id in _INEXACT_NAMES
        case ast.Constant():
            return isinstance(node.value, complex | bytes)
    return False


def _detects_symbolic(node: ast.AST, namespace: dict[str, Any]) -> bool:
    """Whether it could tell a symbolic value from a real value."""
    match node:
        case ast.ExceptHandler():
            return node.type is None or bool(names_in(node.type) & _TOO_WIDE)
        case ast.UnaryOp(op=ast.UAdd()):  # `+` leaves a symbolic bool a bool.
            return True
        case ast.Try():
            return bool(node.finalbody)
        case ast.Attribute():
            return node.attr in _TYPE_REVEALING
        case ast.With() | ast.AsyncWith() | ast.MatchClass() | ast.MatchSingleton(value=bool()):
            return True
        case ast.Compare():
            sides = [node.left, *node.comparators]
            return any(
                isinstance(operator, ast.Is | ast.IsNot)
                and not any(_is_singleton(side, namespace) for side in sides[index : index + 2])
                for index, operator in enumerate(node.ops)
            )
    return False


def _is_singleton(node: ast.expr, namespace: dict[str, Any]) -> bool:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return isinstance(getattr(namespace.get(node.value.id), node.attr, None), enum.Enum)
    if isinstance(node, ast.Constant):
        return node.value is None or isinstance(node.value, bool)
    return _calls(node, "type")


def _calls(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
