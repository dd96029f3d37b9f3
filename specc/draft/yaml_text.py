"""Writes a draft as YAML."""

import ast
import collections.abc
import textwrap
import typing
from collections.abc import Iterable, Iterator, Sequence

import yaml

from specc.draft.model import DraftClause, DraftSpec, DraftUnit
from specc.pycode.parsing import parse
from specc.pycode.scopes import bindings, free_names
from specc.pycode.slicing import Dependencies

_USUAL_IMPORTS = {
    **dict.fromkeys(typing.__all__, "typing"),
    **dict.fromkeys(set(collections.abc.__all__) - {"Set"}, "collections.abc"),
    **dict.fromkeys(("Counter", "OrderedDict", "defaultdict", "deque"), "collections"),
    **dict.fromkeys(("date", "datetime", "timedelta"), "datetime"),
    **dict.fromkeys(("dataclass", "field"), "dataclasses"),
    "Decimal": "decimal",
    "Fraction": "fractions",
    "Enum": "enum",
}


class _Dumper(yaml.SafeDumper):
    """Lays text out as a person would. PyYAML still chooses another style where that one is unsafe."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def text(self, text: str) -> yaml.ScalarNode:
        style = None
        if "\n" in text:
            style = "|"
        elif not self.analyze_scalar(text).allow_block_plain and {'"', "\\"}.isdisjoint(text):
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.text)


def spec_text(draft: DraftSpec, heading: Sequence[str] = (), *, for_checking: bool = False) -> str:
    """With `for_checking`, a unit with no example gets a trivial one, so that the spec can be loaded."""
    head = {
        "description": _printable(draft.description),
        "dependencies": draft.dependencies,
        "types": _types(draft),
    }
    parts = [_comments([*heading, *draft.remarks]) + _dumped({k: v for k, v in head.items() if v})]
    for key, is_class in (("classes", True), ("functions", False)):
        listed = [
            _unit(unit, for_checking, unit in draft.left_out)
            for unit in (*draft.units, *draft.left_out)
            if isinstance(unit.node, ast.ClassDef) == is_class
        ]
        if listed:
            parts.append(f"{key}:\n" + textwrap.indent("\n".join(listed), "  "))
    if laws := [_law(clause) for unit in draft.units for clause in unit.listed("laws")]:
        parts.append(_dumped({"invariants": laws}))
    return "\n".join(filter(None, parts))


def remarks_on(unit: DraftUnit) -> Iterator[str]:
    """The remarks on a unit and its methods, each after the name that it is about."""
    for member in unit.members:
        name = unit.name if member is unit else f"{unit.name}.{member.name}"
        yield from (f"{name}: {remark}" for remark in member.remarks)


def _unit(unit: DraftUnit, for_checking: bool, left_out: bool) -> str:
    data = _data(unit)
    if for_checking:
        data.setdefault("examples", [f"callable({unit.name})"])
    text = _dumped([data])
    return _comments(remarks_on(unit)) + (
        textwrap.indent(text, "# ", lambda line: True) if left_out else text
    )


def _data(member: DraftUnit) -> dict[str, object]:
    raises: dict[str, list[str]] = {}
    for clause in member.listed("raises"):
        raises.setdefault(clause.exception, []).append(clause.text)
    data: dict[str, object] = {
        "signature": member.signature,
        "description": _printable(member.description),
        "attributes": member.attributes,
        "methods": [_data(method) for method in member.methods],
        "mutates": member.mutates,
        "preconditions": [clause.text for clause in member.listed("preconditions")],
        "raises": {kind: tests[0] if len(tests) == 1 else tests for kind, tests in raises.items()},
        "postconditions": [clause.text for clause in member.listed("postconditions")],
        "invariants": [clause.text for clause in member.listed("invariants")],
        "examples": [_example(clause) for clause in member.listed("examples")],
    }
    return {key: value for key, value in data.items() if value}


def _law(clause: DraftClause) -> dict[str, object]:
    data = {"for_all": clause.for_all, "given": list(clause.given), "holds": clause.text}
    return {key: value for key, value in data.items() if value}


def _example(clause: DraftClause) -> object:
    text = f"{clause.text}\n" if "\n" in clause.text else clause.text
    return {"call": text, "raises": clause.exception} if clause.exception else text


def _types(draft: DraftSpec) -> str:
    """The public classes, and all that they and the units need, in the order in which it was written."""
    needed = {name for member in draft.members() for name in _needed_by(member)}
    classes = (each.name for each in draft.statements if isinstance(each, ast.ClassDef))
    needed.update(name for name in classes if not name.startswith("_"))
    kept, reached = Dependencies(draft.statements, lambda statement: statement.binds).slice(needed)
    missing = set(reached) - dict(bindings(kept)).keys() - {unit.name for unit in draft.units}
    lines = [ast.unparse(each) for each in draft.statements if getattr(each, "module", "") == "__future__"]
    lines += sorted(f"from {_USUAL_IMPORTS[name]} import {name}" for name in missing & _USUAL_IMPORTS.keys())
    for statement in (each for each in draft.statements if each in kept):
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            lines.append("")
        lines.append(ast.unparse(statement))
    return "\n".join(lines).strip() + "\n" if lines else ""


def _needed_by(member: DraftUnit) -> Iterator[str]:
    for text in (f"{member.signature}: ...", *member.attributes.values()):
        yield from free_names(parse(text))
    local = {"self", "result", "old", *(each.arg for each in member.parameters)}
    for clause in member.clauses:
        code = "\n".join([clause.text, clause.exception, *clause.given])
        if clause.for_all:
            code = f"def law({clause.for_all}):\n{textwrap.indent(code, '    ')}"
        yield from free_names(parse(code)) - local


def _dumped(data: object) -> str:
    if not data:
        return ""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1_000_000)


def _comments(texts: Iterable[str]) -> str:
    """Every line gets its own `#`, so that no text can break out of its comment."""
    lines = (line for text in texts for line in textwrap.wrap(_printable(text), 104, subsequent_indent="  "))
    return "".join(f"# {line}\n" for line in lines)


def _printable(text: str) -> str:
    lines = ("".join(each if each.isprintable() else " " for each in line) for line in text.split("\n"))
    return "\n".join(map(str.rstrip, lines))
