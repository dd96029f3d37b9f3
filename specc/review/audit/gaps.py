"""Finds the variants that the gate accepts although they behave differently from the accepted code.

The cheapest test comes first: one job screens and compares many variants, and only a few go through the gate.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from specc.findings import Finding, SpeccError
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report
from specc.jobs.compare import Difference
from specc.jobs.protocol import JobCrash, ProblemReport
from specc.jobs.screening import (
    SCREEN,
    TRY_EXAMPLES,
    Screened,
    ScreenReply,
    ScreenRequest,
    TryExamplesReply,
    TryExamplesRequest,
)
from specc.progress import Progress
from specc.review.audit.results import Gap, Variant, VariantStatus
from specc.review.differences.bugs import bug_on
from specc.review.differences.compare import affected_targets, failure_text
from specc.review.differences.examples import entry_for, example_for

T = TypeVar("T")
R = TypeVar("R")

BATCH = 200
"""The number of variants that are screened in one process."""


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
        self._pool = pool
        self._progress = progress
        self._passed: set[Variant] = set()

    def run(self, variants: Sequence[Variant]) -> list[Gap]:
        """Set each variant's status. Raises `SpeccError` if the accepted code itself no longer passes."""
        self._passed.update(variant for variant in variants if variant.passed_gate)
        batches = _batches(variants, lambda variant: (variant.units, variant.passed_gate))
        differing = [each for found in self._each("comparing", self._screen, batches) for each in found]
        differing.sort(key=lambda each: variants.index(each.variant))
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
            with self._progress.task(f"{self.candidate.spec.name}: {doing}, {number} of {len(items)}"):
                return work(item)

        return list(self._pool.map(announced, range(1, len(items) + 1), items))

    def _screen(self, variants: Sequence[Variant]) -> list[_DifferingVariant]:
        """Set the status of those variants that show no difference, and return the others."""
        units, sources = variants[0].units, [variant.source for variant in variants]
        targets = affected_targets(self.candidate, units)
        known = self.candidate.counterexamples
        request = ScreenRequest(sources, units, targets, known, independent=variants[0].passed_gate)
        reply = self.gate.jobs(self.candidate).run(SCREEN, request)
        if isinstance(reply, ProblemReport):
            bug = bug_on(self.gate, self.candidate, targets, reply.counterexample)
            raise SpeccError(bug) if bug else self._not_accepted(failure_text(reply))
        if isinstance(reply, JobCrash):
            reply = ScreenReply([Screened("undecided", reason=reply.reason)] * len(variants))
        differing = []
        for variant, screened in zip(variants, reply.variants, strict=True):
            if screened.difference:
                differing.append(_DifferingVariant(variant, screened.unit, screened.difference))
            elif screened.status in ("undecided", "differs"):
                self._undecided(variant, screened.reason)
            else:
                self.statuses[variant] = screened.status
        return differing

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
        focus = affected_targets(self.candidate, variant.units)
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
