"""Decides `is` between equal numbers, strings or tuples. No code may rely on what Python says."""

import ast
import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any

_VALUE_TYPES = frozenset(
    {int, float, complex, str, bytes, tuple, frozenset, range, Decimal, Fraction}
    | {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}
)


def identity_tests(tree: ast.Module) -> list[ast.Compare]:
    """Each use of `is` that may compare two values. `x is None` and `type(x) is int` cannot."""
    objects = set()
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("object"))):
                objects.add(name)
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare)
        and len(node.ops) == 1
        and isinstance(node.ops[0], ast.Is | ast.IsNot)
        and all(_may_be_value(each, objects) for each in (node.left, *node.comparators))
    ]


def with_identity_decided(tree: ast.Module, *, is_merged: bool) -> ast.Module:
    """Make `is` true of all equal values, or else of none but the module's own sentinels."""
    tests = identity_tests(tree)
    operands = {operand for test in tests for operand in (test.left, *test.comparators)}
    # A constant that is also stored or passed somewhere may come back as the same object.
    statements = [node for node in tree.body if isinstance(node, ast.Assign | ast.AnnAssign)]
    constants = {name.id for each in statements for name in ast.walk(each) if isinstance(name, ast.Name)}
    loads = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    sentinels = constants & {name.id for name in loads if name not in operands}
    for test in tests:
        pair = [test.left, *test.comparators]
        if is_merged or not any(isinstance(each, ast.Name) and each.id in sentinels for each in pair):
            test.left = ast.Call(ast.Name("__identical__", ast.Load()), [*pair, ast.Constant(is_merged)], [])
            test.comparators = [ast.Constant(True)]
    return tree


def identical(left: Any, right: Any, is_merged: bool) -> bool:
    """What stands in for `is`. NaN keeps its identity, since nothing else can find it in a list."""
    if type(left) is type(right) and type(left) in _VALUE_TYPES and left == right:
        return is_merged
    return left is right


def _may_be_value(node: ast.expr, objects: set[str]) -> bool:
    match node:
        case ast.Constant(value):
            return type(value) in _VALUE_TYPES
        case ast.Call(ast.Name("type")) | ast.Name("NotImplemented" | "self"):
            return False
        case ast.Name(name):
            return name not in objects
    return True
