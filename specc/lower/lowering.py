"""A spec as the Python expression that the gate and the generated tests both evaluate."""

import ast
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from specc.lower.hints import regions
from specc.runtime import lowered
from specc.spec.model import Class, Code, Example, Function, Law, Spec
from specc.spec.names import exports, parameters


def lower(spec: Spec, specs: Mapping[str, Spec]) -> str:
    """An expression in `support`. `specs` holds at least those that `spec` uses, directly or not."""
    return _source(_module(spec, specs, whole=True), 0)


def _module(spec: Spec, specs: Mapping[str, Spec], *, whole: bool) -> lowered.Module:
    helpers = spec.helpers.text
    laws = [
        _law(f"invariants/{index}", law, helpers) for index, law in enumerate(spec.invariants) if law.holds
    ]
    known = {
        cls.name: cls for each in (*(specs[use.text] for use in spec.uses), spec) for cls in each.classes
    }
    return lowered.Module(
        name=spec.name,
        dependencies=_texts(spec.dependencies),
        uses=[_module(specs[use.text], specs, whole=False) for use in spec.uses],
        exports=() if whole else exports(spec),
        types=spec.types.text,
        helpers=helpers,
        classes=[_class(_with_init(cls, known), helpers, whole) for cls in spec.classes],
        functions=[_function(function, helpers, whole) for function in spec.functions],
        laws=laws if whole else (),
    )


def _function(function: Function, helpers: str, whole: bool) -> lowered.Function:
    names = [each.arg for each in parameters(function.node.args)]
    required, raising = _texts(function.preconditions), [code.text for _, code in function.raises]
    callable_ = lowered.Function(
        name=function.name,
        signature=function.signature.text,
        preconditions=required,
        raises=[(name, code.text) for name, code in function.raises],
        mutates=function.mutates,
        inputs={name: code.text for name, code in function.inputs},
        regions=regions(names, required, raising, helpers),
    )
    growth = function.complexity
    checks: dict[str, Any] = {
        "postconditions": _texts(function.postconditions),
        "examples": _examples(function.examples),
        "holdout": _examples(function.holdout),
        "complexity": growth and lowered.Complexity(growth.call.text, growth.time, growth.memory),
    }
    return dataclasses.replace(callable_, **checks) if whole else callable_


def _class(cls: Class, helpers: str, whole: bool) -> lowered.Class:
    methods = sorted(cls.methods, key=lambda method: method.name != "__init__")
    if not methods or methods[0].name != "__init__":
        methods.insert(0, implied_init(cls))
    return lowered.Class(
        name=cls.name,
        methods=[_function(method, helpers, whole) for method in methods],
        attributes={name: code.text for name, code in cls.attributes},
        invariants=_texts(cls.invariants) if whole else (),
        examples=_examples(cls.examples) if whole else (),
        holdout=_examples(cls.holdout) if whole else (),
    )


def _with_init(cls: Class, known: Mapping[str, Class]) -> Class:
    """A plain class that lists no `__init__` is made as its base is."""
    if "dataclass" in cls.signature.text or any(method.name == "__init__" for method in cls.methods):
        return cls
    node: Any = ast.parse(f"{cls.signature.text}: ...").body[0]
    others = {name: each for name, each in known.items() if name != cls.name}
    for name in (ast.unparse(base).partition("[")[0] for base in node.bases):
        if name in others:
            base = _with_init(others[name], others)
            init = next((each for each in base.methods if each.name == "__init__"), None) or implied_init(
                base
            )
            inherited = dataclasses.replace(init, postconditions=(), examples=(), holdout=(), complexity=None)
            return dataclasses.replace(cls, methods=(inherited, *cls.methods))
    return cls


def implied_init(cls: Class) -> Function:
    """A dataclass or a named tuple takes its attributes. Any other class takes nothing."""
    is_record = "dataclass" in cls.signature.text or "NamedTuple" in cls.signature.text
    listed = [
        "self",
        *["*"] * ("kw_only=True" in cls.signature.text.replace(" ", "") and bool(cls.attributes)),
    ]
    listed += [
        f"{name}: {code.text}" for name, code in cls.attributes if is_record and "ClassVar" not in code.text
    ]
    return Function("__init__", Code(f"def __init__({', '.join(listed)}) -> None"))


def _law(name: str, law: Law, helpers: str) -> lowered.Law:
    assert law.holds
    definition: Any = ast.parse(f"def law(\n{law.for_all.text}\n): ...").body[0]
    names = [each.arg for each in parameters(definition.args)]
    inputs = {key: code.text for key, code in law.inputs}
    given = _texts(law.given)
    return lowered.Law(
        name, law.for_all.text, law.holds.text, given, inputs, regions(names, given, (), helpers)
    )


def _texts(codes: Sequence[Code]) -> list[str]:
    return [code.text for code in codes]


def _examples(examples: Sequence[Example]) -> list[lowered.Example]:
    return [lowered.Example(example.code.text, example.raises) for example in examples]


def _source(value: Any, depth: int) -> str:
    """Python for lowered data, without its empty fields, on one line where that is short."""
    if isinstance(value, str):
        lines = value.splitlines(keepends=True)
        return ascii(value) if len(lines) < 2 else _bracketed("(", map(ascii, lines), ")", depth, "")
    if isinstance(value, lowered.Hint):
        return f"support.Hint{tuple(value)!a}"
    if dataclasses.is_dataclass(value):
        named = [(each.name, getattr(value, each.name)) for each in dataclasses.fields(value)]
        items = [
            f"{name}={_source(item, depth + 1)}"
            for name, item in named
            if item or name in ("for_all", "code")
        ]
        return _bracketed(f"support.{type(value).__name__}(", items, ")", depth)
    if isinstance(value, Mapping):
        return _bracketed(
            "{", (f"{key!a}: {_source(item, depth + 1)}" for key, item in value.items()), "}", depth
        )
    return _bracketed("[", (_source(item, depth + 1) for item in value), "]", depth)


def _bracketed(opening: str, parts: Any, closing: str, depth: int, comma: str = ",") -> str:
    items = list(parts)
    flat = f"{opening}{f'{comma} '.join(items)}{closing}"
    if comma and "\n" not in flat and len(flat) + 4 * depth < 84:
        return flat
    margin = "    " * depth
    return "".join(
        [f"{opening}\n", *(f"{margin}    {item}{comma}\n" for item in items), f"{margin}{closing}"]
    )
