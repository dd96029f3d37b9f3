"""The statements of `types` that serve only annotations, so that code with no annotations can omit them."""

import ast
import builtins
from collections.abc import Sequence

from specc.pycode.imports import imports_of
from specc.pycode.nodes import base_names, last_name

_TYPING_MODULES = {"typing", "typing_extensions", "collections", "collections.abc"}
_TYPE_MAKERS = {"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypeAliasType", "TypedDict"}
_STRUCTURAL_BASES = {"Protocol", "TypedDict"}
_BUILTIN_TYPES = {name for name, value in vars(builtins).items() if isinstance(value, type)}


def typing_only(types: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Type variables, aliases, new types, protocols and typed dicts."""
    known = set(_BUILTIN_TYPES)
    found: list[ast.stmt] = []
    for stmt in types:
        known.update(each.binds for each in imports_of(stmt) if (each.module or each.name) in _TYPING_MODULES)
        match stmt:
            case ast.ClassDef(name):
                known.add(name)
                if _STRUCTURAL_BASES.intersection(base_names(stmt)):
                    found.append(stmt)
            case ast.Assign([ast.Name(name)], value) if _is_type(value, known):
                known.add(name)
                found.append(stmt)
            case ast.AnnAssign(ast.Name(name), annotation) if last_name(annotation) == "TypeAlias":
                known.add(name)
                found.append(stmt)
            case _ if type(stmt).__name__ == "TypeAlias":  # The `type` statement of Python 3.12.
                found.append(stmt)
    return found


def _is_type(node: ast.expr, known: set[str]) -> bool:
    match node:
        case ast.Call():
            return last_name(node) in _TYPE_MAKERS
        case ast.BinOp(left, ast.BitOr(), right):
            return _is_type(left, known) or _is_type(right, known)
        case ast.Subscript(ast.Attribute(value) | value):
            return _is_type(value, known)
        case ast.Name(name):
            return name in known
    return False
