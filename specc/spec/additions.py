"""Adds one example, condition or law to the bytes of a spec, and checks that nothing else has changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from specc.findings import Finding, SpeccError, errors_in
from specc.pycode.canonical import canonical
from specc.spec.model import Class, Code, Example, Function, Law, Spec
from specc.spec.reader import parse_spec, read_spec
from specc.spec.syntax import parameters_source
from specc.spec.yaml_edits import YamlEditor
from specc.spec.yaml_writing import Data, block_entry

Key = Literal["examples", "unspecified", "preconditions", "raises", "postconditions", "invariants"]
Item = Example | Code | tuple[str, Code] | Law
Owner = TypeVar("Owner", Spec, Class, Function)

_USUAL_ORDER = (
    *("signature", "description", "attributes", "preconditions", "raises", "postconditions"),
    *("invariants", "methods", "examples", "holdout", "unspecified"),
)
"""A key that a function or class lacks is put after those that come before it here."""


@dataclass(frozen=True)
class Addition:
    """One more item under a key of a spec."""

    owner: str
    """The id of a function, class or method, such as `Cache.get`. It is empty for a law."""
    key: Key
    item: Item
    """Of the type that the field `key` of the owner holds."""

    @property
    def yaml(self) -> str:
        """The key and the item, as a person would write them."""
        data = _data(self.item)
        return "\n".join(block_entry(self.key, data if self.key == "raises" else [data]))

    def is_in(self, spec: Spec) -> bool:
        """Whether the spec says this already, in any spelling. An example counts wherever it is listed."""
        owners = dict(spec.owners())
        if self.key == "examples":
            items = [each for owner in owners.values() for each in (*owner.examples, *owner.holdout)]
        else:
            items = getattr(owners.get(self.owner, spec), self.key)
        return _meaning(self.item) in map(_meaning, items)


def add(data: bytes, spec: Spec, addition: Addition) -> tuple[bytes, Spec]:
    """The new bytes and the spec in them. `spec` is what `data` holds.

    An edit is used only if it reads back as `spec` plus the addition. That is what keeps an edit from
    reaching another unit through an anchor. Raises `SpeccError` if there is no such edit.
    """
    expected = _with(spec, addition)
    for edited in _edits(data, spec, addition):
        reading = read_spec(edited, spec.name, spec.path)
        if reading.spec == expected:
            if errors := errors_in(reading.report.findings):
                raise SpeccError(*errors)
            return edited, reading.spec
    raise SpeccError(*_faults_in(addition) or [_cannot_edit(spec, addition)])


def _edits(data: bytes, spec: Spec, addition: Addition) -> Iterator[bytes]:
    editor = YamlEditor(data)
    after = _USUAL_ORDER[: _USUAL_ORDER.index(addition.key)] if addition.owner else None
    return editor.appended(_path_to(spec, addition.owner), addition.key, _data(addition.item), after)


def _path_to(spec: Spec, owner: str) -> list[tuple[str, int]]:
    """The key and the index of each list on the way from the top of the file to the owner."""
    if not owner:
        return []
    name, _, method = owner.partition(".")
    unit = spec.unit(name)
    if isinstance(unit, Function):
        return [("functions", spec.functions.index(unit))]
    path = [("classes", spec.classes.index(unit))]
    if method:
        path.append(("methods", [each.name for each in unit.methods].index(method)))
    return path


def _with(spec: Spec, addition: Addition) -> Spec:
    """What the spec should be after the addition."""

    def extended(owner: Owner, id: str) -> Owner:
        if id != addition.owner:
            return owner
        items: list[Any] = [*getattr(owner, addition.key), addition.item]
        if addition.key == "raises":
            items.sort(key=lambda entry: entry[0])
        changes: dict[str, Any] = {addition.key: tuple(items)}
        return replace(owner, **changes)

    def extended_class(cls: Class) -> Class:
        methods = tuple(extended(method, f"{cls.name}.{method.name}") for method in cls.methods)
        return extended(replace(cls, methods=methods), cls.name)

    functions = tuple(extended(function, function.name) for function in spec.functions)
    return extended(replace(spec, functions=functions, classes=tuple(map(extended_class, spec.classes))), "")


def _data(item: Item) -> Data:
    match item:
        case Code(text) | Example(Code(text), None):
            return text
        case Example(code, str(raises)):
            return {"call": code.text, "raises": raises}
        case (name, Code(text)):
            return {name: text}
    assert isinstance(item, Law)
    law: dict[str, Data] = {
        "for_all": item.for_all.text,
        "given": [code.text for code in item.given],
        "holds": item.holds.text if item.holds else "",
        "inputs": {name: code.text for name, code in item.inputs},
        "says": item.says.text,
    }
    return {key: value for key, value in law.items() if value}


def _meaning(item: Item) -> object:
    match item:
        case Code(text):
            return canonical(text)
        case Example(code, name) | (name, code):
            return name, canonical(code.text)
    conditions = [*item.given, item.holds or Code()]
    return canonical(parameters_source(item.for_all.text)), [canonical(code.text) for code in conditions]


def _faults_in(addition: Addition) -> list[Finding]:
    """What the reader of specs has against the item itself, such as invalid Python."""
    text = addition.yaml
    if addition.owner:
        kind, signature = (
            ("classes", "class C") if addition.key == "invariants" else ("functions", "def f() -> int")
        )
        text = f"{kind}:\n- signature: {signature}\n  " + text.replace("\n", "\n  ")
    _, findings = parse_spec(text.encode(errors="replace"), "", "")
    about_the_rest = ("no-unit", "unchecked-unit", "empty-spec")
    return [each for each in errors_in(findings) if each.rule not in about_the_rest]


def _cannot_edit(spec: Spec, addition: Addition) -> Finding:
    where = f"`{addition.owner}`" if addition.owner else "the module"
    message = f"specc cannot add to the `{addition.key}` of {where} without changing something else"
    help = f"an alias may share it with another unit; add this by hand:\n{addition.yaml}"
    owner = dict(spec.owners()).get(addition.owner)
    line = owner.signature.line if owner else None
    return Finding("spec", "cannot-edit", message, path=spec.path, line=line, help=help)
