"""Simple questions about the nodes of a syntax tree. Those that depend on scope are in `scopes`."""

import ast
from collections.abc import Iterable, Iterator

Def = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Def | ast.ClassDef
Placed = ast.stmt | ast.expr | ast.arg | ast.alias | ast.pattern | ast.excepthandler
"""A node that has a line and a column."""

_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable"})
"""The last three are those of attrs."""
_RECORD_BASES = frozenset({"NamedTuple", "BaseModel"})


def names_in(*trees: ast.AST) -> set[str]:
    """Every plain name in the trees, whatever its scope, and whether it is read or bound."""
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


def in_scope(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope in source order. A nested function or class is given, but not entered."""
    stack = list(roots)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, ast.comprehension):
            stack += [*node.ifs[::-1], node.iter]
        elif not isinstance(node, Def | ast.Lambda | ast.ClassDef):
            stack += list(ast.iter_child_nodes(node))[::-1]


def parameters(arguments: ast.arguments) -> Iterator[ast.arg]:
    """Every parameter of a signature, in order."""
    yield from (*arguments.posonlyargs, *arguments.args)
    if arguments.vararg:
        yield arguments.vararg
    yield from arguments.kwonlyargs
    if arguments.kwarg:
        yield arguments.kwarg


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
    """Whether its fields are the parameters of its constructor, as those of a dataclass are."""
    has_decorator = not _RECORD_DECORATORS.isdisjoint(map(last_name, node.decorator_list))
    return has_decorator or not _RECORD_BASES.isdisjoint(base_names(node))


def is_text(node: ast.AST) -> bool:
    """Whether this is a string that stands alone, such as a docstring."""
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def is_filler(node: object) -> bool:
    """Whether this is a docstring, `pass` or `...`."""
    match node:
        case ast.Pass():
            return True
        case ast.Expr(ast.Constant(value)):
            return value is ... or isinstance(value, str)
    return False


def attribute_name(node: ast.stmt) -> str:
    """The name that a statement such as `size: int` or `size = 0` declares. Empty for any other."""
    match node:
        case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
            return name
    return ""
