"""Finds the variants that the gate accepts although they behave differently from the accepted code.

The cheapest test comes first: screening, then the search for a difference, and last the whole gate.
"""

import copy
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from specc.findings import Finding, SpeccError
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report
from specc.jobs.compare import Difference
from specc.jobs.protocol import ProblemReport
from specc.jobs.screening import (
    SCREEN,
    TRY_EXAMPLES,
    ScreenReply,
    ScreenRequest,
    TryExamplesReply,
    TryExamplesRequest,
)
from specc.progress import Progress
from specc.review.audit.results import Gap, Variant, VariantStatus
from specc.review.differences.compare import compare, failure_text, is_rounding
from specc.review.differences.examples import entry_for, example_for
from specc.spec.unit_code import split

T = TypeVar("T")
R = TypeVar("R")

BATCH = 40
"""The number of variants that are screened in one process."""
_MUTANT_BUDGET_DIVISOR, _MIN_MUTANT_INPUTS = 4, 200
"""Mutants are compared on fewer inputs. Most that survive screening are equivalent, and use all of them."""


@dataclass(eq=False)
class _DifferingVariant:
    """A variant that answers some call differently. `entry` is the YAML of an example that catches it."""

    variant: Variant
    unit: str
    difference: Difference
    entry: str | None = None
    failed: set[str] = field(default_factory=set)
    """The entries that it fails, including its own."""

    def covers(self, other: "_DifferingVariant") -> bool:
        """Whether reporting this one is enough. No example catches every partial program, so one is shown."""
        ours, theirs = self.variant, other.variant
        if ours.kind == theirs.kind == "partial" and ours.member == theirs.member:
            return True
        return self.entry in other.failed if self.entry else self.difference.call == other.difference.call


class GapFinder:
    """Audits one module. The results do not depend on the order in which jobs end."""

    def __init__(self, gate: Gate, candidate: Candidate, pool: Executor, progress: Progress) -> None:
        self.gate = gate
        self.candidate = candidate
        self.statuses: dict[Variant, VariantStatus] = {}
        self.undecided: dict[str, str] = {}
        """By unit, why a variant is `undecided`."""
        inputs = gate.settings.inputs
        fewer = max(inputs // _MUTANT_BUDGET_DIVISOR, min(inputs, _MIN_MUTANT_INPUTS))
        self._mutant_gate = copy.copy(gate)
        self._mutant_gate.settings = replace(gate.settings, inputs=fewer)
        self._pool = pool
        self._progress = progress
        self._passed: set[Variant] = set()

    def run(self, variants: Sequence[Variant]) -> list[Gap]:
        """Set each variant's status. Raises `SpeccError` if the accepted code itself no longer passes."""
        self._passed.update(variant for variant in variants if variant.passed_gate)
        batches = _batches((each for each in variants if not each.passed_gate), lambda variant: variant.units)
        self._each("screening", self._screen, batches)
        survivors = [variant for variant in variants if variant not in self.statuses]
        differing = [each for each in self._each("comparing", self._compare, survivors) if each]
        by_unit = _batches(differing, lambda each: each.unit, len(differing))
        self._each("writing examples", self._try_examples, by_unit)
        # Only the variants that would be reported go through the gate. Each rejection changes that choice.
        while True:
            cover = _cover([each for each in differing if each.variant not in self.statuses])
            if not (due := [each.variant for each in cover if each.variant not in self._passed]):
                break
            self._each("running the gate", self._judge, due)
        for shown, others in cover.items():
            self.statuses[shown.variant] = "gap"
            self.statuses |= {other.variant: "covered" for other in others}
        return [
            Gap(each.variant, each.unit, each.difference, each.entry, len(cover[each]))
            for each in differing
            if each in cover
        ]

    def _each(self, doing: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        def announced(number: int, item: T) -> R:
            self._progress.status(f"{self.candidate.spec.name}: {doing}, {number} of {len(items)}")
            return work(item)

        return list(self._pool.map(announced, range(1, len(items) + 1), items))

    def _screen(self, variants: Sequence[Variant]) -> None:
        """If the job crashes, the later tests decide."""
        sources = [variant.source for variant in variants]
        request = ScreenRequest(sources, self._affected(variants[0].units), self.candidate.counterexamples)
        reply = self.gate.jobs(self.candidate).run(SCREEN, request)
        if isinstance(reply, ProblemReport):
            raise self._not_accepted(failure_text(reply))
        if isinstance(reply, ScreenReply):
            for variant, status in zip(variants, reply.statuses, strict=False):
                if status:
                    self.statuses[variant] = status

    def _compare(self, variant: Variant) -> _DifferingVariant | None:
        status: VariantStatus = "same"
        gate = self.gate if variant.passed_gate else self._mutant_gate
        for unit in variant.units:
            found = compare(gate, self.candidate, replace(self.candidate, source=variant.source), unit)
            if found.difference and is_rounding(found.difference):
                status = "rounding"
            elif found.difference:
                return _DifferingVariant(variant, unit, found.difference)
            elif found.failure:
                if variant in self._passed or self._judge(variant):
                    self._undecided(variant, found.failure)
                return None
        self.statuses[variant] = status
        return None

    def _try_examples(self, differing: Sequence[_DifferingVariant]) -> None:
        """Write an example for each variant of one unit, and see which variants each example catches."""
        unit, own = differing[0].unit, [example_for(each.difference) for each in differing]
        entries = {each: entry for each in dict.fromkeys(own) if each and (entry := entry_for(each, unit))}
        examples = list(entries)
        request = TryExamplesRequest(
            variants=[each.variant.source for each in differing],
            examples=[(each.code.text, each.raises) for each in examples],
            own_examples=[examples.index(each) if each in entries else None for each in own],
        )
        reply = self.gate.jobs(self.candidate).run(TRY_EXAMPLES, request)
        if not isinstance(reply, TryExamplesReply):
            return
        for each, example, failed in zip(differing, own, reply.failed, strict=False):
            each.failed = {entries[examples[index]] for index in failed}
            if example and entries.get(example) in each.failed:
                each.entry = entries[example]

    def _judge(self, variant: Variant) -> bool:
        """Whether the gate accepts it. If not, its status is set."""
        focus = self._affected(variant.units)
        report = self.gate.judge(replace(self.candidate, source=variant.source, focus=focus))
        if report.verdict == "accepted":
            self._passed.add(variant)
        elif crashes := [each for each in report.errors if each.rule == "crashed"]:
            self._undecided(variant, crashes[0].message)
        elif self._baseline.verdict == "accepted":
            self.statuses[variant] = "caught"
        else:
            raise self._not_accepted(self._baseline.errors[0].message)
        return variant in self._passed

    def _undecided(self, variant: Variant, why: str) -> None:
        self.statuses[variant] = "undecided"
        self.undecided[variant.units[0]] = min(why, self.undecided.get(variant.units[0], why))

    @cached_property
    def _baseline(self) -> Report:
        """The rejection of a variant means nothing unless the gate still accepts the original code."""
        return self.gate.judge(self.candidate)

    def _not_accepted(self, why: str) -> SpeccError:
        spec = self.candidate.spec
        message = f"the built code of {spec.name} no longer passes the gate: {why}"
        help = f"`specc check --full {spec.name}` shows the failure"
        return SpeccError(Finding("audit", "not-accepted", message, path=spec.path, help=help))

    @cached_property
    def _texts(self) -> dict[str, str]:
        """All the Python through which each target of the gate could reach a unit."""
        spec, codes = self.candidate.spec, split(self.candidate.spec, self.candidate.source)
        texts = {unit.name: f"{unit!r} {codes[unit.name]}" for unit in spec.units}
        texts |= {name: repr(law) for name, law in spec.laws.items()}
        return {target: f"{text} {spec.helpers.text} {spec.types.text}" for target, text in texts.items()}

    def _affected(self, units: Sequence[str]) -> list[str]:
        """The targets whose result can change when those units do."""
        found = list(units)
        for name in found:
            found += [target for target, text in self._texts.items() if name in text and target not in found]
        return found


def _batches(items: Iterable[T], key: Callable[[T], object], size: int = BATCH) -> list[list[T]]:
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return [group[start : start + size] for group in groups.values() for start in range(0, len(group), size)]


def _cover(differing: list[_DifferingVariant]) -> dict[_DifferingVariant, list[_DifferingVariant]]:
    """Greedily choose few variants whose examples catch all, each with the others that it covers.

    A whole program that is wrong says more than a partial one, and a short call more than a long one.
    """
    cover = {}
    while differing:
        covered = {
            one: [each for each in differing if each is not one and one.covers(each)] for one in differing
        }
        ranks = {
            one: (one.variant.kind == "partial", -len(covered[one]), len(one.difference.call))
            for one in differing
        }
        best = min(differing, key=ranks.__getitem__)
        cover[best] = covered[best]
        differing = [each for each in differing if each is not best and each not in cover[best]]
    return cover
