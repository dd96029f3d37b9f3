"""Searches for a small change to a rejected unit that the spec accepts and singles out from the others."""

import ast
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from specc.gate.checks.static.imports import Allowed
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report, Result
from specc.jobs.screening import CHOOSE_REPAIR, RepairReply, RepairRequest
from specc.pycode.imports import FUTURE_ANNOTATIONS
from specc.pycode.mutations import Edit
from specc.pycode.parsing import parse
from specc.pycode.source import Source
from specc.spec.model import Spec
from specc.spec.unit_code import ModuleUnits
from specc.synth.repair import static_fixes, variants
from specc.synth.repair.removals import removals
from specc.synth.repair.rules import COMMON_RULES, PANDAS_RULES, Rule

_MAX_VARIANTS_OF_A_KIND = 250
_MIN_EXAMPLE_VALUES = 8
"""Where no condition decides, the examples' results must hold this many values to rule out luck."""
_REPAIRABLE_CHECKS = ("static", "examples", "properties", "symbolic")
"""A failed holdout must not guide the search, and screening cannot reproduce the other checks' failures."""
_INPUTS_DIVISOR = 4
"""Screening tries only this fraction of the gate's inputs, since the gate searches the winner again."""
_SEED_STEP = 7919  # Each screening has a seed of its own, so a repair does not fit the gate's inputs by luck.


class Repair(NamedTuple):
    """A unit's code, and what was done to it."""

    code: str
    name: str


def find_repair(
    gate: Gate, candidate: Candidate, report: Report, unit: str, rules: Sequence[Rule] = (), serial: int = 1
) -> Repair | None:
    """A repair that has passed screening, but not yet the gate. `serial` selects the screening's seed."""
    failed = next(result for result in report.results if result.status == "failed")
    if failed.check not in _REPAIRABLE_CHECKS:
        return None
    candidate = replace(candidate, spec=_without_holdouts(candidate.spec))
    module = ModuleUnits(candidate.spec, candidate.source)
    if unit not in module.defined:
        return None
    screen = _Screen(gate, candidate, module, unit, failed, serial)
    repairs = _RepairGenerator(module, unit, Allowed.of(candidate.spec, (), gate.settings.stdlib))
    likely = repairs.likely(rules)
    shorter = repairs.shorter()
    # The screen takes the first of the variants that behave alike, so the shorter ones come first.
    guesses = [*shorter, *repairs.guesses()]
    repair = screen.choose(*likely, guesses)
    if not (repair and repair.name):
        return None
    if repair in guesses:
        # Of many guesses, one may fit by luck. It stands only if the spec also rules out those neighbours it.
        alone = not screen.inconclusive and screen.choose([repair, *repairs.neighbours(repair)]) == repair
        if not alone or screen.inconclusive:
            return None
    elif shorter and repair not in likely[0]:
        # A rule or another name may only have made a condition constant.
        repair = screen.choose([*shorter, repair]) or repair
    return Repair(repairs.future + static_fixes.without_needless_pass(repair.code), repair.name)


class _Screen:
    """Has the sandbox choose among groups of repairs. See `specc.jobs.child.screening.repair`."""

    def __init__(
        self, gate: Gate, candidate: Candidate, module: ModuleUnits, unit: str, failed: Result, serial: int
    ) -> None:
        self.inconclusive = False
        """Whether the last choice rests on examples, and they hold too little to rule out luck."""
        self._jobs = gate.jobs(candidate)
        own = {line for statement in module.statements(unit) for line in statement.lines}
        lines = enumerate(module.outline.source.lines, 1)
        counterexamples = {target: list(cases) for target, cases in candidate.counterexamples.items()}
        if failed.counterexample:
            counterexamples.setdefault(failed.target, []).append(failed.counterexample)
        self._request = RepairRequest(
            unit,
            groups=(),
            failed_code=module.code(unit).removeprefix(f"{FUTURE_ANNOTATIONS}\n"),
            rest_of_module="\n".join(text for line, text in lines if line not in own),
            targets=list(dict.fromkeys([unit, failed.target or unit])),
            counterexamples=counterexamples,
            inputs=gate.settings.inputs // _INPUTS_DIVISOR + 1,
            seed=gate.settings.seed + _SEED_STEP * serial,
        )

    def choose(self, *groups: Sequence[Repair]) -> Repair | None:
        codes = [[each.code for each in group] for group in groups]
        reply = self._jobs.run(CHOOSE_REPAIR, replace(self._request, groups=codes))
        if not isinstance(reply, RepairReply):
            return None
        self.inconclusive = reply.rests_on_examples and reply.example_values < _MIN_EXAMPLE_VALUES
        return next((each for group in groups for each in group if each.code == reply.chosen), None)


class _RepairGenerator:
    """Lists the repairs of one unit. Each includes the static fixes, and no two have the same syntax tree."""

    def __init__(self, module: ModuleUnits, unit: str, allowed: Allowed) -> None:
        self._unit = module.spec.unit(unit)
        self._allowed = allowed
        self._known = {*module.outline.bound, *(each.binds for each in module.outline.imports)}
        code = module.code(unit)
        future = f"{FUTURE_ANNOTATIONS}\n"
        self.future = future if code.startswith(future) else ""
        """It must come first in a module, so the screen gets it from the rest of the module."""
        code, printed = static_fixes.without_prints(code.removeprefix(future))
        code, imported = static_fixes.with_imports(code, self._known, allowed)
        self._source = Source(code)
        self._fixes = [*imported, *printed]
        self._seen = {ast.dump(self._source.tree)}

    def likely(self, rules: Sequence[Rule]) -> list[list[Repair]]:
        """Groups of likely repairs. The first has only the static fixes, and no name if there are none."""
        source = self._source
        return [
            [Repair(source.text, "; ".join(self._fixes))],
            self._as_repairs(self._applied(rules, "learned rule")),
            self._as_repairs(variants.wrong_names(source, self._known), variants.omissions(source)),
        ]

    def shorter(self) -> list[Repair]:
        """Guesses that leave out a term or a condition."""
        return self._as_repairs(removals(self._source))

    def guesses(self) -> list[Repair]:
        """Other changes that nothing in the code calls for."""
        idioms = COMMON_RULES + PANDAS_RULES if "pandas" in self._allowed.modules else COMMON_RULES
        return self._as_repairs(
            variants.plain_edits(self._source),
            variants.other_arguments(self._source, self._unit),
            self._applied(idioms, "idiom"),
            variants.swapped_variables(self._source),
            variants.empty_cases(self._source, self._unit),
        )

    def neighbours(self, repair: Repair) -> list[Repair]:
        """The variants that are one small edit away from a repair."""
        source = Source(repair.code)
        return self._as_repairs(variants.plain_edits(source), variants.other_arguments(source, self._unit))

    def _applied(self, rules: Iterable[Rule], kind: str) -> Iterator[Edit]:
        for edit in (edit for rule in rules for edit in rule.edits(self._source, kind)):
            with suppress(SyntaxError):
                yield replace(
                    edit, source=static_fixes.with_imports(edit.source, self._known, self._allowed)[0]
                )

    def _as_repairs(self, *kinds: Iterable[Edit]) -> list[Repair]:
        repairs = []
        for kind in kinds:
            with suppress(SyntaxError):
                for edit in filter(self._is_new, itertools.islice(kind, _MAX_VARIANTS_OF_A_KIND)):
                    name = "; ".join([*self._fixes, f"{edit.kind}: {edit.description}"])
                    repairs.append(Repair(edit.source, name))
        return repairs

    def _is_new(self, edit: Edit) -> bool:
        before = len(self._seen)
        with suppress(SyntaxError):
            self._seen.add(ast.dump(parse(edit.source)))
        return len(self._seen) > before


def _without_holdouts(spec: Spec) -> Spec:
    classes = (
        replace(each, holdout=(), methods=tuple(replace(method, holdout=()) for method in each.methods))
        for each in spec.classes
    )
    functions = (replace(each, holdout=()) for each in spec.functions)
    return replace(spec, classes=tuple(classes), functions=tuple(functions))
