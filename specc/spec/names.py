"""Which names a piece of Python binds and reads, and which a spec offers to others."""

import ast
from collections.abc import Iterable, Iterator

from specc.spec.model import Class, Spec, Unit

AMBIENT_MODULES = ("math", "re", "itertools", "collections", "functools", "string")
"""In scope for conditions, examples and helpers with no import."""

Def = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Def | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Placed = ast.stmt | ast.expr | ast.arg | ast.alias | ast.pattern | ast.excepthandler
_Function = Def | ast.Lambda


def bound_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, imports included."""
    return list(dict.fromkeys(name for name, _ in bindings(ast.parse(source).body)))


def defined_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, other than by an import, and does not delete."""
    found: dict[str, None] = {}
    for name, node in bindings(ast.parse(source).body):
        if isinstance(getattr(node, "ctx", None), ast.Del):
            found.pop(name, None)
        elif not isinstance(node, ast.alias):
            found[name] = None
    return list(found)


def in_scope(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope in source order. A nested function or class is given, but not entered."""
    stack = list(roots)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, ast.comprehension):
            stack += [*node.ifs[::-1], node.iter]
        elif not isinstance(node, _Function | ast.ClassDef):
            stack += list(ast.iter_child_nodes(node))[::-1]


def bindings(roots: Iterable[ast.AST]) -> Iterator[tuple[str, Placed]]:
    """Each place in one scope that binds or deletes a name."""
    for node in in_scope(roots):
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
                yield name, node
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                yield name, node
            case ast.alias():
                yield node.asname or node.name.partition(".")[0], node
            case (
                ast.ExceptHandler(name=str(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                yield name, node


def imported_modules(tree: ast.AST) -> Iterator[tuple[str, Placed]]:
    """The module of each absolute import, at any depth, and where it is named."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, alias) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, node


def declared_modules(spec: Spec) -> frozenset[str]:
    """The modules in `dependencies`, and those that `types` imports."""
    imported = (name for name, _ in imported_modules(ast.parse(spec.types.text)))
    return frozenset([*imported, *(code.text for code in spec.dependencies)])


def is_async(spec: Spec) -> bool:
    """Whether any function or method is, so that its code may import `asyncio`."""
    return any(isinstance(function.node, ast.AsyncFunctionDef) for _, function in spec.callables())


def last_name(node: ast.AST) -> str:
    """`lru_cache` for `functools.lru_cache(8)`."""
    match node:
        case ast.Call(inner):
            return last_name(inner)
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def base_names(node: ast.ClassDef) -> list[str]:
    """With `Generic` for `typing.Generic[T]`."""
    return [last_name(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases]


def is_record(node: ast.ClassDef) -> bool:
    """Whether it is a dataclass or a named tuple, whose fields are the parameters of its constructor."""
    return "dataclass" in map(last_name, node.decorator_list) or "NamedTuple" in base_names(node)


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
    if isinstance(node, Comprehension):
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
