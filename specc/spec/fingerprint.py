"""Hashes of what a spec means, which are the same on every Python.

Stored evidence holds them, so their inputs must never change. An empty field never enters one, and so a
field that is added later leaves old hashes as they were.
"""

import dataclasses
import hashlib
import io
import json
import re
import tokenize
from collections.abc import Collection

from specc.pycode.canonical import canonical
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse
from specc.spec.model import Code, Law, Spec, Unit
from specc.spec.names import members
from specc.spec.syntax import parameters_source, signature_source

_NOT_FOR_BUILDS = ("unspecified",)
"""Fields that no prompt, check or output depends on. Changing them makes no build stale."""


def meaning(spec: Spec) -> str:
    """The hash of all that was parsed, prose included, but for the spec's name and path."""
    return _hash([_data(dataclasses.replace(spec, name="", path="")), _comments(spec.types.text)])


def contract(spec: Spec, unit: Unit | str) -> str:
    """The hash of a unit without its prose."""
    return _hash(_data(_unit(spec, unit), without=["description"]))


def prose(spec: Spec, unit: Unit | str) -> str:
    """The hash of the prose that bears on a unit, however its lines are wrapped."""
    unit = _unit(spec, unit)
    described = {each.name: each.description.split() for each in members(unit) if each.description}
    units = {each.name for each in spec.units}
    laws = [law for law in spec.invariants if law.says.text and unit.name in (_words(law) & units or units)]
    return _hash([described, sorted(law.says.text.split() for law in laws)])


def _unit(spec: Spec, unit: Unit | str) -> Unit:
    return spec.unit(unit) if isinstance(unit, str) else unit


def _words(law: Law) -> set[str]:
    return {*re.findall(r"\w+", law.says.text), *names_in(parse(law.holds.text if law.holds else ""))}


def _data(value: object, key: str = "", without: Collection[str] = ()) -> object:
    """A part of a spec as JSON data. `key` is the field that holds it."""
    if isinstance(value, Code):
        if not value.text or key in ("says", "uses", "dependencies"):
            return value.text
        source = {"signature": signature_source, "for_all": parameters_source}.get(key, str)
        return canonical(source(value.text)).removeprefix("[ ]")
    if isinstance(value, tuple):
        return [_data(item, key, without) for item in value]
    if dataclasses.is_dataclass(value):
        ignored = (*without, *_NOT_FOR_BUILDS)
        names = (field.name for field in dataclasses.fields(value) if field.name not in ignored)
        return {name: data for name in names if (data := _data(getattr(value, name), name, without))}
    return value


def _comments(source: str) -> list[tuple[int, str]]:
    """Each comment, with the number of logical lines before it."""
    if "#" not in source:
        return []
    found = []
    lines = 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.NEWLINE:
            lines += 1
        elif token.type == tokenize.COMMENT:
            found.append((lines, token.string.rstrip()))
    return found


def _hash(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
