"""Reads the units of a draft from a user's module or from the stubs in a model's reply. Nothing is run."""

import ast
import doctest
import sys
from collections.abc import Iterator, Sequence

from specc.draft.model import DraftClause, DraftSpec, DraftUnit
from specc.draft.read_clauses import examples_in, opening_guards, parsable_statements
from specc.pycode.imports import imported_modules
from specc.pycode.nodes import Def
from specc.pycode.scopes import bindings

_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.ClassDef, ast.FunctionDef)
_PLAIN_BASES = ("Enum", "Flag", "Error", "Exception", "Protocol", "TypedDict")
_NOT_DECLARED = ("__post_init__", "__repr__", "__new__")


def read_units(body: Sequence[ast.stmt], description: str, *, guessed: bool) -> DraftSpec:
    """The public functions and classes, with the clauses that their docstrings and opening guards make."""
    draft = DraftSpec(description, [])
    units: dict[str, DraftUnit] = {}
    for node in body:
        if isinstance(node, Def | ast.ClassDef) and _is_unit(node, guessed):
            units[node.name] = _draft_unit(node, guessed)
        elif isinstance(node, _DEFINITIONS) or type(node).__name__ == "TypeAlias":
            draft.statements.append(node)
    draft.statements = [node for node in draft.statements if units.keys().isdisjoint(dict(bindings([node])))]
    draft.units = sorted(units.values(), key=lambda unit: isinstance(unit.node, Def))
    for unit in draft.units:
        for member in unit.members:
            unit.proposed += _doctests(member.node, unit.name, guessed)
    if not guessed:
        imported = {name.partition(".")[0] for node in body for name, _ in imported_modules(node)}
        draft.dependencies = sorted(imported - sys.stdlib_module_names)
    return draft


def _is_unit(node: Def | ast.ClassDef, guessed: bool) -> bool:
    """A class with no behaviour of its own belongs under `types`."""
    if node.name.startswith("_") or (guessed and node.name.startswith(("test_", "main"))):
        return False
    if isinstance(node, Def):
        return True
    is_plain = any(ast.unparse(base).partition("[")[0].endswith(_PLAIN_BASES) for base in node.bases)
    return not is_plain and any(method.name != "__init__" for method in _methods(node))


def _methods(node: ast.ClassDef) -> list[Def]:
    found = {}
    for each in (each for each in node.body if isinstance(each, Def) and each.name not in _NOT_DECLARED):
        is_setter = any(ast.unparse(mark).endswith(("setter", "deleter")) for mark in each.decorator_list)
        if not is_setter and (not each.name.startswith("_") or each.name.endswith("__")):
            found[each.name] = each
    return list(found.values())


def _draft_unit(node: Def | ast.ClassDef, guessed: bool) -> DraftUnit:
    member = DraftUnit(node, (ast.get_docstring(node) or "").partition(">>>")[0].strip())
    if isinstance(node, ast.ClassDef):
        member.methods = [_draft_unit(method, guessed) for method in _methods(node)]
        member.attributes = {name: kind for name, kind in _attributes(node) if not name.startswith("_")}
    else:
        member.proposed = opening_guards(node, guessed)
        if node.name == "__init__":
            node.returns = ast.Constant(None)
    return member


def _attributes(node: ast.ClassDef) -> Iterator[tuple[str, str]]:
    """The attributes with a written type: in the class, in `__init__`, or on a parameter assigned to them."""
    for each in node.body:
        match each:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=kind):
                yield name, ast.unparse(kind)
            case ast.FunctionDef(name="__init__", args=arguments, body=body):
                given = {each.arg: each.annotation for each in (*arguments.args, *arguments.kwonlyargs)}
                for statement in body:
                    match statement:
                        case ast.AnnAssign(ast.Attribute(ast.Name("self"), name), kind):
                            yield name, ast.unparse(kind)
                        case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Name(id)):
                            if annotation := given.get(id):
                                yield name, ast.unparse(annotation)


def _doctests(node: Def | ast.ClassDef, unit: str, guessed: bool) -> list[DraftClause]:
    try:
        found = doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
    except ValueError:
        return []
    body: list[ast.stmt] = []
    for each in found:
        source = each.source.strip()
        if each.exc_msg:
            source = f"with raises({each.exc_msg.partition(':')[0].strip()}): {source}"
        elif each.want.strip() in ("True", "False"):
            source = f"assert ({source}\n) is {each.want}"
        elif each.want:
            source = f"assert ({source}\n) == ({each.want})"
        body += parsable_statements(source)
    return examples_in(body, unit, guessed)
