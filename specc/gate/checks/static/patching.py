"""Assignments that change an imported module, a built-in, or something that the spec declares."""

import ast
import builtins
from collections.abc import Iterator

from specc.findings import Finding
from specc.gate.checks.static.candidate import ParsedModule
from specc.gate.checks.static.resolver import OWN, NameResolver
from specc.pycode.scopes import bindings
from specc.spec.model import Class

_SETTERS = {"builtins.setattr", "builtins.delattr"} | {
    f"builtins.{owner}.{method}" for owner in ("object", "type") for method in ("__setattr__", "__delattr__")
}
_MUTATORS = {"update", "append", "extend", "insert", "add", "pop", "remove", "clear", "setdefault"}
_ITEM = "[]"


def patch_faults(candidate: ParsedModule, resolver: NameResolver) -> Iterator[Finding]:
    """Every change to an object that is not the candidate's own."""
    for node in resolver.nodes:
        match node:
            case ast.Name(id="__name__", ctx=ast.Store()):
                yield candidate.fault(node, "monkey-patch", "`__name__` may not be changed", "remove this")
            case ast.Attribute(value=ast.Call(func=func), ctx=ast.Store()) if (
                "decimal.getcontext" in resolver.meanings(func)
            ):
                message = "this changes the decimal context of the whole thread"
                help = "set it on the context of `with decimal.localcontext() as context:`"
                yield candidate.fault(node, "global-state", message, help)
            case ast.Attribute(value=owner, attr=member, ctx=ast.Store() | ast.Del()):
                yield from _change(candidate, resolver, node, owner, member)
            case ast.Subscript(value=owner, ctx=ast.Store() | ast.Del()):
                yield from _change(candidate, resolver, node, owner, _ITEM)
            case ast.Call(func=func, args=[owner, name, *_]) if resolver.meanings(func) & _SETTERS:
                yield from _change(candidate, resolver, node, owner, resolver.text(name))
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method) as func)):
                if method in _MUTATORS and all(name.startswith(OWN) for name in resolver.meanings(owner)):
                    yield from _change(candidate, resolver, func, owner, _ITEM)


def _change(
    candidate: ParsedModule, resolver: NameResolver, node: ast.expr, owner: ast.expr, member: str | None
) -> Iterator[Finding]:
    for name in sorted(resolver.meanings(owner)):
        root, _, rest = name.partition(".")
        head = rest.partition(".")[0]
        if root == OWN:
            is_protected = _is_declared(candidate, head, member, resolver.runs_on_import(node))
        elif root == "builtins":
            is_protected = member != _ITEM and hasattr(builtins, head)
        else:
            # A copy of an imported value is often given the same name: `xs = EMPTY`, then `xs = list(xs)`.
            is_protected = member != _ITEM or isinstance(owner, ast.Attribute)
        if is_protected:
            message = f"this changes `{ast.unparse(owner)}`, which the code may use but not alter"
            yield candidate.fault(node, "monkey-patch", message, "keep the value in a private name instead")
            return


def _is_declared(candidate: ParsedModule, name: str, member: str | None, on_import: bool) -> bool:
    """Whether setting that member (None if computed) of a top-level name alters what the spec declares."""
    if any(name == bound for bound, _ in bindings(candidate.types)):
        return member != _ITEM or on_import
    unit = next((unit for unit in candidate.spec.units if unit.name == name), None)
    if unit is None:
        return False
    methods = [method.name for method in unit.methods] if isinstance(unit, Class) else []
    return member is None or member.startswith("__") or member in methods
