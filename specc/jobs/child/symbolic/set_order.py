"""Finds code that may see the order of a set. CrossHair keeps insertion order, and Python does not."""

import ast
from collections.abc import Sequence

_SET_TYPES = ("set", "frozenset")
_IGNORE_ORDER = ("all", "any", "bool", "isinstance", "len", "max", "min", "sorted", "sum", *_SET_TYPES)
"""Without a `key`, these give the same for any order."""
_READ_A_VIEW = ("dict", "enumerate", "list", "reversed", "tuple", "zip", *_IGNORE_ORDER)
_GIVE_NO_ITEM = ("add", "clear", "discard", "isdisjoint", "issubset", "issuperset", "remove")
_GIVE_A_SET = ("copy", "difference", "intersection", "symmetric_difference", "union")


def may_see_set_order(nodes: Sequence[ast.AST]) -> bool:
    """Whether the code that `nodes` make up has a set that it does more with than compare or count."""
    uses = _SetUses(nodes)
    return any(uses.may_be_set(node) and not uses.ignores_order(node) for node in nodes)


class _SetUses:
    def __init__(self, nodes: Sequence[ast.AST]) -> None:
        self._nodes = nodes
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self._followed: set[str] = set()
        hints = (getattr(node, key, None) for node in nodes for key in ("annotation", "returns"))
        self._in_annotations = {part for hint in hints if hint for part in ast.walk(hint)}

    def may_be_set(self, node: ast.AST) -> bool:
        """Whether it makes a set, or is a type or a dict's view from which one can be made."""
        parent = self._parents.get(node)
        match node:
            case ast.Set() | ast.SetComp():
                return True
            case ast.Name(id=name) if name in _SET_TYPES:
                return node not in self._in_annotations
            case ast.Call(func=ast.Attribute(attr="keys" | "items")):
                is_read = isinstance(parent, ast.For | ast.comprehension) or _callee(parent) in _READ_A_VIEW
                return not is_read
        return False

    def ignores_order(self, node: ast.AST) -> bool:
        """Whether all that is done with this value is the same for any order of its items."""
        match parent := self._parents.get(node):
            case ast.Compare() | ast.Expr() | ast.If() | ast.While() | ast.UnaryOp():
                return True
            case ast.BinOp() | ast.BoolOp() | ast.IfExp():
                return self.ignores_order(parent)
            case ast.Call(func=function) if function is node:
                return self.ignores_order(parent)
            case ast.Call(args=arguments, keywords=[]):
                gives_it_back = _callee(parent) in ("max", "min") and len(arguments) > 1
                return _callee(parent) in _IGNORE_ORDER and not gives_it_back
            case ast.Attribute(attr=method):
                return method in _GIVE_NO_ITEM or (method in _GIVE_A_SET and self.ignores_order(parent))
            case (
                ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
                | ast.AugAssign(target=ast.Name(id=name))
            ):
                return self._variable_ignores_order(name)
        return False

    def _variable_ignores_order(self, name: str) -> bool:
        """Scopes are not told apart, so anything with this name counts."""
        if name in self._followed:
            return True
        self._followed.add(name)
        for node in self._nodes:
            match node:
                case ast.Name(id=used, ctx=ast.Load()) | ast.Attribute(attr=used) if used == name:
                    if not self.ignores_order(node):
                        return False
                case ast.alias(name=used, asname=str()) if used == name:
                    return False
                case ast.ClassDef(body=body) if any(_assigns(each, name) for each in body):
                    return False  # An enum or a dataclass hands the value on under other names.
        return True


def _assigns(statement: ast.stmt, name: str) -> bool:
    targets = (
        [statement.target] if isinstance(statement, ast.AnnAssign) else getattr(statement, "targets", ())
    )
    return any(isinstance(target, ast.Name) and target.id == name for target in targets)


def _callee(node: ast.AST | None) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
