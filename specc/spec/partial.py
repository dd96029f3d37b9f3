"""The part of a spec that can be checked while some of its units have no code."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse
from specc.pycode.scopes import free_names
from specc.pycode.slicing import Dependencies
from specc.spec.model import Class, Code, Example, Function, Law, Spec, Unit
from specc.spec.names import members
from specc.spec.syntax import parameters_source, signature_source


def units_named(spec: Spec, source: str) -> list[str]:
    """The units that some Python of the spec names, itself or through helpers, in spec order."""
    names = _helpers(spec.helpers.text).slice(free_names(parse(source))).names
    return [unit.name for unit in spec.units if unit.name in names]


def declared_with(unit: Unit) -> set[str]:
    """The names in a unit's signatures and attributes, without which it cannot be defined."""
    sources = [signature_source(each.signature.text) for each in members(unit)]
    sources += [code.text for _, code in unit.attributes] if isinstance(unit, Class) else []
    return names_in(*map(parse, sources))


def restricted(spec: Spec, present: Collection[str]) -> tuple[Spec, set[str]]:
    """The spec of the `present` units, and those of them whose valid inputs depend on an absent unit.

    Clauses that name another unit are left out. Laws keep their places, so that their ids stay the same.
    """
    cut = _ClauseFilter(spec, {unit.name for unit in spec.units}.difference(present))
    if not cut.absent:
        return spec, set()
    deferred = {unit.name for unit in spec.units if unit.name in present and cut.defers(unit)}
    cut.absent |= deferred
    return replace(
        spec,
        classes=tuple(cut.class_(c, c.name in deferred) for c in spec.classes if c.name in present),
        functions=tuple(cut.function(f, f.name in deferred) for f in spec.functions if f.name in present),
        invariants=tuple(map(cut.law, spec.invariants)),
    ), deferred


@lru_cache(maxsize=8)
def _helpers(text: str) -> Dependencies:
    """A spec's helpers, analysed once for all its clauses."""
    return Dependencies(parse(text).body)


class _ClauseFilter:
    def __init__(self, spec: Spec, absent: set[str]) -> None:
        self.spec = spec
        self.absent = absent

    def ready(self, codes: Iterable[Code]) -> bool:
        return all(self.absent.isdisjoint(units_named(self.spec, code.text)) for code in codes)

    def defers(self, unit: Unit) -> bool:
        return not all(
            self.ready([*each.preconditions, *(code for _, code in (*each.raises, *each.inputs))])
            for each in members(unit)
            if isinstance(each, Function)
        )

    def function(self, function: Function, deferred: bool) -> Function:
        if deferred:
            return Function(function.name, function.signature, mutates=function.mutates, skip=function.skip)
        growth = function.complexity
        return replace(
            function,
            examples=self.examples(function.examples),
            holdout=self.examples(function.holdout),
            postconditions=tuple(code for code in function.postconditions if self.ready([code])),
            complexity=growth if growth and self.ready([growth.call]) else None,
        )

    def class_(self, cls: Class, deferred: bool) -> Class:
        methods = tuple(self.function(method, deferred) for method in cls.methods)
        if deferred:
            return replace(cls, methods=methods, examples=(), holdout=(), invariants=())
        return replace(
            cls,
            methods=methods,
            examples=self.examples(cls.examples),
            holdout=self.examples(cls.holdout),
            invariants=tuple(code for code in cls.invariants if self.ready([code])),
        )

    def examples(self, examples: Iterable[Example]) -> tuple[Example, ...]:
        return tuple(example for example in examples if self.ready([example.code]))

    def law(self, law: Law) -> Law:
        codes = [Code(parameters_source(law.for_all.text)), *law.given, *(code for _, code in law.inputs)]
        return law if not law.holds or self.ready([*codes, law.holds]) else Law()
