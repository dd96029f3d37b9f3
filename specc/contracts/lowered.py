"""A spec in the form in which the sandbox gets it. Every string is Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Hint(NamedTuple):
    """What a precondition says of a parameter, or of a part of it.

    `path` leads to that part: `*` to the items or keys, `:` to a mapping's values, and `.x` to a field.
    Hints only steer the search. The preconditions themselves decide whether an input is tried.
    """

    name: str
    path: str
    kind: str
    expression: str = "None"


@dataclass(frozen=True)
class Example:
    """An expression or a block. With `raises`, it must raise that exception."""

    code: str
    raises: str | None = None


@dataclass(frozen=True)
class Complexity:
    """Bounds on the growth of `call`, an expression in `n`."""

    call: str
    time: str | None = None
    memory: str | None = None


@dataclass(frozen=True)
class Function:
    """A function or a method. Each of `regions` describes one part of its domain."""

    name: str
    signature: str
    preconditions: Sequence[str] = ()
    raises: Sequence[tuple[str, str]] = ()
    postconditions: Sequence[str] = ()
    mutates: Sequence[str] = ()
    examples: Sequence[Example] = ()
    holdout: Sequence[Example] = ()
    inputs: Mapping[str, str] = field(default_factory=dict)
    regions: Sequence[Sequence[Hint]] = ()
    complexity: Complexity | None = None


@dataclass(frozen=True)
class Class:
    """A class. Its first method is always `__init__`."""

    name: str
    methods: Sequence[Function]
    attributes: Mapping[str, str] = field(default_factory=dict)
    invariants: Sequence[str] = ()
    examples: Sequence[Example] = ()
    holdout: Sequence[Example] = ()


@dataclass(frozen=True)
class Law:
    """An invariant across calls."""

    name: str
    for_all: str
    holds: str
    given: Sequence[str] = ()
    inputs: Mapping[str, str] = field(default_factory=dict)
    regions: Sequence[Sequence[Hint]] = ()


@dataclass(frozen=True)
class Module:
    """One spec. The specs in `uses` keep only what says how they may be called, and list their `exports`."""

    name: str
    dependencies: Sequence[str] = ()
    uses: Sequence["Module"] = ()
    exports: Sequence[str] = ()
    types: str = ""
    helpers: str = ""
    classes: Sequence[Class] = ()
    functions: Sequence[Function] = ()
    laws: Sequence[Law] = ()


def linked(*modules: Module) -> Module:
    """The last of these, with each name in `uses` replaced by the earlier module of that name.

    So a spec that several others use is written once, and they share one object for it.
    """
    made: dict[str, Module] = {}
    for module in modules:
        made[module.name] = replace(module, uses=[made[each.name] for each in module.uses])
    return made[modules[-1].name]


def with_used(spec: Module) -> list[Module]:
    """The spec and all that it uses, once each, and each after those that it uses."""
    found: dict[str, Module] = {}

    def add(module: Module) -> None:
        for used in module.uses:
            if used.name not in found:
                add(used)
        found[module.name] = module

    add(spec)
    return list(found.values())
