"""A spec as the Python expression that the sandbox evaluates."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from specc.contracts import lowered
from specc.lower.constructors import classes_of, init_of
from specc.lower.hints import regions
from specc.pycode.nodes import parameters
from specc.pycode.parsing import parse
from specc.spec.graph import needed_by
from specc.spec.model import Class, Code, Example, Function, Law, Spec
from specc.spec.names import exports
from specc.spec.syntax import parameters_source

_WIDTH = 84
"""A value that would be wider than this, with its indentation, is written over several lines."""


def lower(spec: Spec, specs: Mapping[str, Spec]) -> str:
    """An expression in `support`. `specs` holds at least those that `spec` uses, directly or not."""
    own = _module(spec, specs, whole=True)
    if not spec.used:
        return _source(own, 0)
    used = [_module(specs[name], specs, whole=False) for name in needed_by(specs, spec)]
    return _bracketed("support.linked(", (_source(each, 1) for each in [*used, own]), ")", 0)


def _module(spec: Spec, specs: Mapping[str, Spec], *, whole: bool) -> lowered.Module:
    """A spec that is only used is not lowered `whole`: it keeps just what a call into it needs."""
    helpers = spec.helpers.text
    related = [*(specs[name] for name in needed_by(specs, spec)), spec] if spec.classes else []
    known = {name: cls for each in related for name, cls in classes_of(each).items()}
    return lowered.Module(
        name=spec.name,
        dependencies=_texts(spec.dependencies),
        uses=[lowered.Module(name) for name in spec.used],
        exports=() if whole else exports(spec),
        types=spec.types.text,
        helpers=helpers,
        classes=[_class(cls, init_of(cls, known), helpers, whole) for cls in spec.classes],
        functions=[_function(function, helpers, whole) for function in spec.functions],
        laws=[_law(name, law, helpers) for name, law in spec.laws.items() if whole],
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


def _class(cls: Class, init: Function, helpers: str, whole: bool) -> lowered.Class:
    methods = [init, *(method for method in cls.methods if method.name != "__init__")]
    return lowered.Class(
        name=cls.name,
        methods=[_function(method, helpers, whole) for method in methods],
        attributes={name: code.text for name, code in cls.attributes},
        invariants=_texts(cls.invariants) if whole else (),
        examples=_examples(cls.examples) if whole else (),
        holdout=_examples(cls.holdout) if whole else (),
    )


def _law(name: str, law: Law, helpers: str) -> lowered.Law:
    assert law.holds
    definition: Any = parse(parameters_source(law.for_all.text)).body[0]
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
    if comma and "\n" not in flat and len(flat) + 4 * depth < _WIDTH:
        return flat
    margin = "    " * depth
    return "".join(
        [f"{opening}\n", *(f"{margin}    {item}{comma}\n" for item in items), f"{margin}{closing}"]
    )
