"""The accepted code with one small mistake."""

from collections import defaultdict

from specc.pycode.mutations import small_edits
from specc.pycode.outline import Statement
from specc.review.audit.results import Variant
from specc.spec.unit_code import ModuleUnits

MAX_MUTANTS = 400
"""The limit for each unit. If there are more, an evenly spaced sample is taken."""


def mutants_of(module: ModuleUnits, limit: int = MAX_MUTANTS) -> tuple[list[Variant], int]:
    """The mutants of each unit and its helpers, and how many were left out. `types` is never mutated."""
    owners: dict[Statement, list[str]] = defaultdict(list)
    for name in module.defined:
        for statement in module.statements(name):
            owners[statement].append(name)
    lines = module.outline.source.lines
    by_unit: dict[str, list[Variant]] = defaultdict(list)
    for statement, units in owners.items():
        start, end = statement.lines.start - 1, statement.lines.stop - 1
        for edit in small_edits("\n".join(lines[start:end])):
            source = "\n".join([*lines[:start], edit.source, *lines[end:]])
            by_unit[units[0]].append(
                Variant("mutant", tuple(units), edit.description, source, line=start + edit.line)
            )
    taken = [variant for variants in by_unit.values() for variant in _sample(variants, limit)]
    return taken, sum(map(len, by_unit.values())) - len(taken)


def _sample(variants: list[Variant], limit: int) -> list[Variant]:
    count = min(len(variants), limit)
    return [variants[index * len(variants) // count] for index in range(count)]
