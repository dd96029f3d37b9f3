"""A hash of a unit's code that stays the same when the code is put into a module. Evidence stores it."""

import ast
import hashlib
import itertools
from collections.abc import Collection

from specc.pycode.canonical import canonical
from specc.pycode.imports import imports_of
from specc.pycode.nodes import Def, Definition, attribute_name, is_filler, parameters
from specc.pycode.outline import Outline
from specc.pycode.parsing import parse, unparse
from specc.pycode.renaming import rename
from specc.pycode.scopes import global_uses


def code_digest(name: str, code: str) -> str:
    """The SHA-256 of a unit's code, as `split` or `extract` gives it. Raises `SyntaxError`.

    Layout, comments, docstrings, the order of imports and the names of helpers do not count. Nor does what
    the spec may write: `async`, annotations of `def` lines, and the unit's defaults, bases and imported
    decorators.
    """
    original = Outline(code, [name])
    tree = original.source.tree
    for node in tree.body:
        if isinstance(node, Definition) and node.name == name:
            _strip_signature(node, original.bound)
    for inner in ast.walk(tree):
        _strip_prose(inner)
    bare = Outline(unparse(tree), [name])
    statements, mentioned = bare.reach(name)
    names = {each.binds: f"_imported_{each.origin.encode().hex()}" for each in bare.imports}
    helpers = (each for each in mentioned if each in bare.bound and each != name)
    names.update({helper: f"_helper_{number}" for number, helper in enumerate(helpers)})
    text = rename("\n".join(statement.text for statement in statements), names)
    return hashlib.sha256(canonical(text).encode()).hexdigest()


def _strip_signature(node: Definition, helpers: Collection[str]) -> None:
    node.decorator_list = [
        each for each in node.decorator_list if any(use.name in helpers for use in global_uses(each))
    ]
    vars(node)["type_params"] = []
    if isinstance(node, Def):
        node.__class__ = ast.FunctionDef
        names = sorted(arg.arg for arg in parameters(node.args))
        node.args = ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])
        return
    node.bases, node.keywords = [], []
    attributes: dict[str, ast.expr | None] = {}
    others = []
    for member in node.body:
        if isinstance(member, ast.Assign | ast.AnnAssign) and attribute_name(member)[:1] not in ("", "_"):
            attributes[attribute_name(member)] = member.value
            continue
        if isinstance(member, Def) and (not member.name.startswith("_") or member.name.endswith("__")):
            _strip_signature(member, helpers)
        others.append(member)
    values = [(name, value) for name in sorted(attributes) if (value := attributes[name])]
    node.body = [*(ast.Assign([ast.Name(name)], value, lineno=0) for name, value in values), *others]


def _strip_prose(node: ast.AST) -> None:
    """Drop a node's docstrings and the annotations of its `def` line, and sort the imports in its body."""
    if isinstance(node, Def):
        node.returns = None
        for arg in parameters(node.args):
            arg.annotation = None
    if isinstance(node, ast.Constant):
        node.kind = None
    if isinstance(node, Definition | ast.Module):
        body: list[ast.stmt] = []
        kept = (each for each in node.body if not is_filler(each))
        for importing, run in itertools.groupby(kept, lambda each: bool(imports_of(each))):
            if importing and not isinstance(node, ast.Module):
                lines = sorted(str(each) for statement in run for each in imports_of(statement))
                body += parse("\n".join(lines)).body
            else:
                body += run
        node.body = body or [ast.Pass()]
