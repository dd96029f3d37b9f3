"""Tells from its source whether code is sure to finish, however long it takes."""

import ast
import graphlib
from collections import deque

_ENDLESS_ITERATORS = {"count", "cycle", "repeat", "__next__"}
_GROWING_METHODS = {"append", "extend", "insert"}
_BUILT_IN_METHODS = {name for kind in (list, dict, set, deque, str) for name in dir(kind)}


def is_recursive(source: str) -> bool:
    """Whether some functions name each other in a cycle."""
    mentions: dict[str, set[str]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name != "__init__":
            mentions.setdefault(node.name, set()).update(_callees(node))
    try:
        graphlib.TopologicalSorter(mentions).prepare()
    except graphlib.CycleError:
        return True
    return False


def is_sure_to_finish(source: str) -> bool:
    """Whether each loop goes through a fixed collection or counts to a fixed limit."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.While() if not _counts_to_limit(node):
                return False
            case ast.For(iter=items) if _grown_in(node) & _names(items):
                return False
            case ast.alias(name) | ast.FunctionDef(name) | ast.Attribute(ast.Name("itertools"), name):
                if name in _ENDLESS_ITERATORS:
                    return False
            case ast.Call(ast.Name("iter"), [_, _]):
                return False
    return not is_recursive(source)


def _callees(function: ast.AST) -> set[str]:
    """What it calls or passes on. In `self._items.pop()`, `pop` is taken to be a container's."""
    used, assigned = set(), set()
    for node in ast.walk(function):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                assigned.add(name)
            case ast.Name(name) | ast.Attribute(ast.Name("self" | "cls"), name):
                used.add(name)
            case ast.Call(ast.Attribute(_, name)) if name not in _BUILT_IN_METHODS:
                used.add(name)
    return used - assigned


def _counts_to_limit(loop: ast.While) -> bool:
    """Whether it has the form `while i < limit: ...; i += 1`, and changes neither in any other way."""
    match loop.test:
        case ast.Compare(ast.Name(counter), [ast.Lt() | ast.LtE()], _):
            direction: type[ast.operator] = ast.Add
        case ast.Compare(ast.Name(counter), [ast.Gt() | ast.GtE()], _):
            direction = ast.Sub
        case _:
            return False
    nodes = list(ast.walk(loop))
    stored = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    changed = [name for name in [*stored, *_grown_in(loop)] if name in _names(loop.test)]
    if changed != [counter] or any(isinstance(node, ast.Continue) for node in nodes):
        return False
    for statement in loop.body:
        match statement:
            case ast.AugAssign(ast.Name(name), op, ast.Constant(int(step))) if name == counter:
                return isinstance(op, direction) and step > 0
    return False


def _grown_in(loop: ast.stmt) -> set[str]:
    """The variables to which the loop may add items."""
    grown: set[str] = set()
    for node in ast.walk(loop):
        match node:
            case ast.Attribute(owner, method) if method in _GROWING_METHODS:
                grown |= _names(owner)
            case ast.AugAssign(target, ast.Add(), ast.List() | ast.ListComp() | ast.Call()):
                grown |= _names(target)
    return grown


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
