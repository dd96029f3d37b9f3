"""Which names a piece of Python binds and reads, and which a spec offers to others."""

import ast
from collections.abc import Iterable, Iterator

from specc.spec.model import Class, Spec, Unit

AMBIENT_MODULES = ("math", "re", "itertools", "collections", "functools", "string")
"""In scope for conditions, examples and helpers with no import."""

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def bound_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, imports included."""
    return list(dict.fromkeys(name for name, _ in bindings(ast.parse(source).body)))


def defined_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, other than by an import."""
    found = bindings(ast.parse(source).body)
    return list(dict.fromkeys(name for name, node in found if not isinstance(node, ast.alias)))


def bindings(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    """Each name that `nodes` bind in their own scope, with the node that binds it."""
    for node in nodes:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                yield name, node
                continue
            case ast.Lambda():
                continue
            case ast.comprehension():
                yield from bindings(node.ifs)
                continue
            case ast.alias():
                yield node.asname or node.name.partition(".")[0], node
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.ExceptHandler(name=str(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                yield name, node
        yield from bindings(ast.iter_child_nodes(node))


def free_names(node: ast.AST, scopes: tuple[set[str], ...] = ()) -> Iterator[ast.Name]:
    """Each place where `node` reads a name that neither it nor the `scopes` around it bind."""
    if isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Load) and not any(node.id in scope for scope in scopes):
            yield node
        return
    if generics := getattr(node, "type_params", ()):
        scopes = (*scopes, {parameter.name for parameter in generics})
    children = list(ast.iter_child_nodes(node))
    inside: set[ast.AST] = set()
    local: set[str] = set()
    if isinstance(node, _Comprehension):
        clauses = [part for each in node.generators for part in ast.iter_child_nodes(each)]
        children = [*clauses, *(child for child in children if not isinstance(child, ast.comprehension))]
        inside = set(children) - {node.generators[0].iter}
        local = {name for name, _ in bindings(each.target for each in node.generators)}
    elif isinstance(node, _Function | ast.ClassDef | ast.Module):
        inside = {*node.body} if isinstance(node.body, list) else {node.body}
        local = {name for name, _ in bindings(inside)}
    if isinstance(node, _Function):
        local.update(parameter.arg for parameter in parameters(node.args))
    for child in children:
        yield from free_names(child, (*scopes, local) if child in inside else scopes)


def mentioned_names(source: str) -> set[str]:
    """Every plain name in `source`, whatever its scope."""
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def exports(spec: Spec) -> list[str]:
    """The public names that a spec defines, which are in scope for the specs that use it."""
    names = [*defined_names(spec.types.text), *(unit.name for unit in spec.units)]
    return [name for name in names if not name.startswith("_")]


def members(unit: Unit) -> tuple[Unit, ...]:
    """A unit, and then its methods."""
    return (unit, *unit.methods) if isinstance(unit, Class) else (unit,)


def parameters(arguments: ast.arguments) -> Iterator[ast.arg]:
    """Every parameter of a signature, in order."""
    yield from (*arguments.posonlyargs, *arguments.args)
    if arguments.vararg:
        yield arguments.vararg
    yield from arguments.kwonlyargs
    if arguments.kwarg:
        yield arguments.kwarg
