"""Tracks the value of each variable, as an expression over the function's parameters."""

import ast
import copy
from itertools import islice

from specc.gate.checks.overfit.constant_folding import UNKNOWN, fold, literal, scalars
from specc.gate.checks.overfit.guards import entries
from specc.pycode.nodes import Def, in_scope

Names = dict[str, ast.expr]
"""The value of each variable. A key is a plain name, or a name and one attribute such as `self.table`."""

OPAQUE = ast.Constant(UNKNOWN)
"""Stands for a value that this analysis cannot follow."""

_MAX_NODES = 5000  # Repeated substitution can double an expression at each step, so larger ones are opaque.


def expand(node: ast.expr, names: Names) -> ast.expr:
    """A copy of `node` with each known name replaced by what it stands for."""
    if isinstance(node, ast.NamedExpr):
        assign(node.target, node.value, names)
        return names[node.target.id]
    if (name := name_of(node)) in names:
        return names[name]
    if loops := getattr(node, "generators", None):
        hidden = {name_of(part) for loop in loops for part in ast.walk(loop.target)}
        names = {name: value for name, value in names.items() if name not in hidden}

    def inner(value: object) -> object:
        if isinstance(value, list):
            return list(map(inner, value))
        if isinstance(value, ast.comprehension | ast.keyword):
            return rebuilt(value)
        return expand(value, names) if isinstance(value, ast.expr) else value

    def rebuilt(original: ast.AST) -> ast.AST:
        copied = copy.copy(original)
        for field, value in ast.iter_fields(original):
            setattr(copied, field, inner(value))
        return copied

    result = rebuilt(node)
    assert isinstance(result, ast.expr)
    return result


def assign(target: ast.expr, value: ast.expr, names: Names) -> None:
    bind(target, expand(value, names), names)


def bind(target: ast.expr, value: ast.expr, names: Names) -> None:
    """Record that `target` is given `value`, which is already expanded."""
    match target:
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            if isinstance(value, ast.Tuple | ast.List):
                parts = value.elts
            else:
                parts = [literal(part, value) for part in entries(value)]
            for index, part in enumerate(targets):
                if isinstance(part, ast.Starred) and len(parts) >= len(targets):
                    end = index + len(parts) - len(targets) + 1
                    parts = [*parts[:index], ast.List(parts[index:end]), *parts[end:]]
            for index, part in enumerate(targets):
                given = parts[index] if len(parts) == len(targets) else OPAQUE
                bind(part.value if isinstance(part, ast.Starred) else part, given, names)
        case ast.Subscript(value=table, slice=key):
            row = ast.Dict([expand(key, names)], [value])
            bind(table, ast.copy_location(ast.BinOp(expand(table, names), ast.BitOr(), row), target), names)
        case _ if name := name_of(target):
            if (known := fold(value)) is not UNKNOWN:
                value = literal(known, value)
            names[name] = OPAQUE if any(islice(ast.walk(value), _MAX_NODES, None)) else value


def apply_method_call(call: ast.Call, names: Names) -> None:
    """Record what a call such as `table.append(row)` does to its object."""
    match call:
        case ast.Call(func=ast.Attribute(value=table, attr=method), args=given) if name_of(table) in names:
            grown = {
                "append": ast.BinOp(table, ast.Add(), ast.List(given)),
                "add": ast.BinOp(table, ast.BitOr(), ast.Set(given)),
                "update": ast.BinOp(table, ast.BitOr(), given[0] if given else OPAQUE),
            }
            assign(table, ast.copy_location(grown[method], call) if method in grown else OPAQUE, names)


def forget(stmt: ast.stmt, names: Names) -> None:
    """Make opaque whatever a statement may change."""
    for node in in_scope([stmt]):
        match node:
            case (
                ast.Subscript(value=changed, ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=changed)))
                | (ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) as changed)
            ):
                bind(changed, OPAQUE, names)


def changed_elsewhere(module: ast.Module) -> set[str]:
    """The names that a closure or a procedure may change, out of sight of the code that reads them."""
    found: set[str] = set()
    for node in ast.walk(module):
        match node:
            case ast.Nonlocal(names=shared) | ast.Global(names=shared):
                found.update(shared)
            case ast.Expr(value=ast.Call(func=ast.Name(), args=given)):
                found.update(map(name_of, given))
            case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body):
                changed: Names = {}
                for inner in (part for part in in_scope(body) if isinstance(part, Def)):
                    for stmt in inner.body:
                        forget(stmt, changed)
                found.update(changed)
    return found


def trusted_names(names: Names, unsafe: set[str]) -> Names:
    """Make opaque the names in `unsafe`, and empty collections, which were probably filled out of sight."""
    return {name: OPAQUE if name in unsafe or _is_blank(value) else value for name, value in names.items()}


def _is_blank(node: ast.expr) -> bool:
    value: object = node.value if isinstance(node, ast.Constant) else None
    return isinstance(value, list | dict | set) and not any(scalars(value))


def name_of(node: ast.AST) -> str:
    """`a` or `a.b`. Empty for any other expression."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=ast.Name(id=owner), attr=member):
            return f"{owner}.{member}"
    return ""
