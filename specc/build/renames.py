"""Carrying accepted code over to the new names of functions, classes and methods."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence

from specc.pycode.nodes import Def, Definition, parameters
from specc.pycode.renaming import rename
from specc.pycode.source import Source, Splice
from specc.spec.model import Class, Spec, Unit


def follow_renames(spec: Spec, text: str, recorded: Collection[str]) -> tuple[str, dict[str, str]]:
    """The module under the spec's names, and the old name of each unit that this has changed.

    `recorded` has the units that the module was built with. A class is changed if one of its methods is.
    Raises `SyntaxError`.
    """
    nodes = [node for node in Source(text).tree.body if isinstance(node, Definition)]
    names = _matches([node for node in nodes if node.name in recorded], spec.units)
    # A name that the module already has for something else cannot be taken.
    names = {old: new for old, new in names.items() if new not in {node.name for node in nodes}}
    source = Source(rename(text, names))
    old_names = {new: old for old, new in names.items()}
    classes = {each.name: each for each in spec.classes}
    edits: list[Splice] = []
    for node in source.tree.body:
        if isinstance(node, ast.ClassDef) and node.name in classes and node.name in {*recorded, *old_names}:
            methods = [each for each in node.body if isinstance(each, Def) and not each.name.startswith("_")]
            if renamed := _matches(methods, classes[node.name].methods):
                edits += _method_edits(source, node, renamed)
                old_names.setdefault(node.name, node.name)
    return source.edited(edits), old_names


def _matches(nodes: Sequence[Definition], units: Sequence[Unit]) -> dict[str, str]:
    """New names by old. A definition and a unit must each resemble the other, and nothing else."""
    gone = [node for node in nodes if node.name not in {unit.name for unit in units}]
    new = [unit for unit in units if unit.name not in {node.name for node in nodes}]
    pairs = {(node.name, unit.name) for node in gone for unit in new if _resembles(node, unit)}
    olds, news = [old for old, _ in pairs], [name for _, name in pairs]
    return {old: name for old, name in pairs if olds.count(old) == 1 and news.count(name) == 1}


def _resembles(node: Definition, unit: Unit) -> bool:
    """Whether they have the same description and parameters. No check could tell a new description."""
    description = re.split(r"(?m)^(?:Requires|Raises):$", ast.get_docstring(node) or "")[0]
    respelt = re.sub(rf"\b{node.name}\b", unit.name, description)
    if unit.description.split() not in (description.split(), respelt.split()):
        return False
    if isinstance(node, ast.ClassDef) or isinstance(unit, Class):
        return isinstance(node, ast.ClassDef) and isinstance(unit, Class)
    return [each.arg for each in parameters(node.args)] == [each.arg for each in parameters(unit.node.args)]


def _method_edits(source: Source, cls: ast.ClassDef, names: Mapping[str, str]) -> list[Splice]:
    """Edits of the `def` lines, and of the uses that are surely of those methods."""
    edits = []
    for method in cls.body:
        if isinstance(method, Def) and method.name in names:
            found = re.compile(r"\bdef\s+(\w+)").search(source.text, source.span(method)[0])
            assert found
            edits.append((*found.span(1), names[method.name]))
    for node in ast.walk(cls):
        match node:
            case ast.Attribute(ast.Name(owner), name) if name in names and owner in ("self", "cls", cls.name):
                start, end = source.span(node)
                if source.text[start:end] == f"{owner}.{name}":  # Positions in an f-string may be wrong.
                    edits.append((start, end, f"{owner}.{names[name]}"))
    return edits
