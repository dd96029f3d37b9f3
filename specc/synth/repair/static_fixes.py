"""Mistakes with one obvious fix, which are all fixed at once: a missing import, and a `print`."""

import ast
import builtins
import importlib
from collections.abc import Collection, Iterator

from specc.gate.checks.static import PURE_STDLIB
from specc.gate.checks.static.imports import Allowed
from specc.pycode.parsing import parse
from specc.pycode.scopes import global_uses
from specc.pycode.source import Source

_ALIASES = {"pd": "pandas", "np": "numpy"}
_USUAL_MODULES = (
    *("collections", "typing", "itertools", "functools", "math", "heapq", "bisect", "decimal", "fractions"),
    *("datetime", "dataclasses", "enum", "statistics", "string", "copy", "operator"),
)
"""Where to look for a bare name. The first that has it wins."""


def undefined(tree: ast.Module, known: Collection[str]) -> list[ast.Name]:
    """Each use of a name that is not built in, `known` or bound by the code."""
    uses = global_uses(tree)
    defined = {*known, *vars(builtins), *(use.name for use in uses if use.binds)}
    return [use.node for use in uses if use.name not in defined and isinstance(use.node, ast.Name)]


def with_imports(code: str, known: Collection[str], allowed: Allowed) -> tuple[str, list[str]]:
    """Add the missing imports. Returns the code and a description of each fix."""
    tree = parse(code)
    names = sorted({node.id for node in undefined(tree, known)})
    lines = [line for name in names if (line := next(_imports(name, tree, allowed), None))]
    return "\n".join([*lines, code]), [f"missing import: `{line}`" for line in lines]


def without_prints(code: str) -> tuple[str, list[str]]:
    """Replace each `print` with `pass`. Returns the code and a description of the fix, if there was one."""
    source = Source(code)
    edits = []
    for node in ast.walk(source.tree):
        match node:
            case ast.Expr(ast.Call(ast.Name("print"))):
                edits.append((*source.span(node), "pass"))
    return source.edited(edits), ["output: `print` left out"] if edits else []


def without_needless_pass(code: str) -> str:
    """Remove each `pass` whose block has another statement."""
    source = Source(code)
    blocks = (value for node in ast.walk(source.tree) for _, value in ast.iter_fields(node))
    needless = {
        node.lineno
        for block in blocks
        if isinstance(block, list) and not all(isinstance(node, ast.Pass) for node in block)
        for node in block
        if isinstance(node, ast.Pass) and source.lines[node.lineno - 1].strip() == "pass"
    }
    return "\n".join(line for number, line in enumerate(source.lines, 1) if number not in needless)


def _imports(name: str, tree: ast.Module, allowed: Allowed) -> Iterator[str]:
    """Imports that would define `name`, the likeliest first. Only standard modules are loaded to find out."""
    members = set()
    called = False
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(owner), member) if owner == name:
                members.add(member)
            case ast.Call(ast.Name(callee)) | ast.FunctionDef(decorator_list=[ast.Name(callee)]):
                called |= callee == name
    if _ALIASES.get(name) in allowed.modules:
        yield f"import {_ALIASES[name]} as {name}"
    if name in allowed.modules and members:
        holds = dir(importlib.import_module(name)) if name in PURE_STDLIB else members
        if members.issubset(holds):
            yield f"import {name}"
    for module in (module for module in _USUAL_MODULES if module in allowed.modules):
        if name in (allowed.star(module) or ()):
            value = getattr(importlib.import_module(module), name)
            # A bare `count` is likelier a variable than `itertools.count`.
            is_distinctive = name[0].isupper() or name in allowed.modules or module == "datetime"
            if called or is_distinctive or not callable(value):
                yield f"from {module} import {name}"
