"""A sketch as the text of a spec."""

import ast
import collections.abc
import textwrap
import typing
from collections.abc import Iterable, Iterator, Sequence

import yaml

from specc.draft.read_clauses import names_in
from specc.draft.model import Claim, Entry, Sketch
from specc.spec.names import bindings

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
        plain = self.analyze_scalar(text).allow_block_plain
        style = "|" if "\n" in text else '"' if not plain and {'"', "\\"}.isdisjoint(text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.text)


def spec_text(sketch: Sketch, heading: Sequence[str] = (), *, trial: bool = False) -> str:
    """For a `trial`, a unit with no claim yet gets an idle one, so that the spec can be loaded."""
    head = {
        "description": _printable(sketch.description),
        "dependencies": sketch.dependencies,
        "types": _types(sketch),
    }
    parts = [_comments([*heading, *sketch.remarks]) + _dumped({k: v for k, v in head.items() if v})]
    for key, is_class in (("classes", True), ("functions", False)):
        listed = [
            _unit(unit, trial, unit in sketch.left_out)
            for unit in (*sketch.units, *sketch.left_out)
            if isinstance(unit.node, ast.ClassDef) == is_class
        ]
        parts += [f"{key}:\n" + textwrap.indent("\n".join(listed), "  ")] * bool(listed)
    return "\n".join(filter(None, parts))


def remarks_on(unit: Entry) -> Iterator[str]:
    """Each with the name of the function, class or method."""
    for member in unit.members:
        name = unit.name if member is unit else f"{unit.name}.{member.name}"
        yield from (f"{name}: {remark}" for remark in member.remarks)


def _unit(unit: Entry, trial: bool, left_out: bool) -> str:
    data = _data(unit)
    if trial:
        data.setdefault("examples", [f"callable({unit.name})"])
    text = _dumped([data])
    return _comments(remarks_on(unit)) + (textwrap.indent(text, "# ", bool) if left_out else text)


def _data(entry: Entry) -> dict[str, object]:
    raises: dict[str, list[str]] = {}
    for claim in entry.listed("raises"):
        raises.setdefault(claim.exception, []).append(claim.text)
    data: dict[str, object] = {
        "signature": entry.signature,
        "description": _printable(entry.description),
        "attributes": entry.attributes,
        "methods": [_data(method) for method in entry.methods],
        "mutates": entry.mutates,
        "preconditions": [claim.text for claim in entry.listed("preconditions")],
        "raises": {kind: tests[0] if len(tests) == 1 else tests for kind, tests in raises.items()},
        "postconditions": [claim.text for claim in entry.listed("postconditions")],
        "invariants": [claim.text for claim in entry.listed("invariants")],
        "examples": [_example(claim) for claim in entry.listed("examples")],
    }
    return {key: value for key, value in data.items() if value}


def _example(claim: Claim) -> object:
    text = claim.text + "\n" * ("\n" in claim.text)
    return {"call": text, "raises": claim.exception} if claim.exception else text


def _types(sketch: Sketch) -> str:
    """The public classes, and all that they and the units need, in the order in which it was written."""
    needed = {name for entry in sketch.entries() for name in _needed_by(entry)}
    needed |= {
        each.name for each in sketch.statements if isinstance(each, ast.ClassDef) and each.name[0] != "_"
    }
    binders = [(statement, dict(bindings([statement])).keys()) for statement in sketch.statements]
    kept: list[ast.stmt] = []
    while more := [each for each, bound in binders if each not in kept and not needed.isdisjoint(bound)]:
        kept += more
        needed.update(*map(names_in, more))
    missing = needed - dict(bindings(kept)).keys() - {unit.name for unit in sketch.units}
    lines = [ast.unparse(each) for each in sketch.statements if getattr(each, "module", "") == "__future__"]
    lines += sorted(f"from {_USUAL_IMPORTS[name]} import {name}" for name in missing & _USUAL_IMPORTS.keys())
    for statement in (each for each in sketch.statements if each in kept):
        lines.append("\n" * isinstance(statement, ast.ClassDef | ast.FunctionDef) + ast.unparse(statement))
    return "\n".join(lines).strip() + "\n" * bool(lines)


def _needed_by(entry: Entry) -> Iterator[str]:
    for text in (f"{entry.signature}: ...", *entry.attributes.values()):
        yield from names_in(ast.parse(text))
    local = {"self", "result", "old", *(each.arg for each in entry.parameters)}
    for claim in entry.claims:
        yield from names_in(ast.parse(f"{claim.text}\n{claim.exception}")) - local


def _dumped(data: object) -> str:
    if not data:
        return ""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1_000_000)


def _comments(texts: Iterable[str]) -> str:
    """No text can end its comment."""
    lines = (line for text in texts for line in textwrap.wrap(_printable(text), 104, subsequent_indent="  "))
    return "".join(f"# {line}\n" for line in lines)


def _printable(text: str) -> str:
    lines = ("".join(each if each.isprintable() else " " for each in line) for line in text.split("\n"))
    return "\n".join(map(str.rstrip, lines))
