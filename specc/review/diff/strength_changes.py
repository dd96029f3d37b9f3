"""The strength of each unit that has changed, as the evidence of the two versions records it."""

from collections.abc import Iterator
from dataclasses import dataclass

from specc.project.evidence import Strength
from specc.review.diff.versions import Version


@dataclass(frozen=True)
class StrengthChange:
    """`old` is None for a new unit, and for one whose strength was not measured."""

    module: str
    unit: str
    old: Strength | None
    new: Strength
    wrong_result: str

    def __str__(self) -> str:
        before = ""
        if self.old and self.old.tried and self.old.percent != self.new.percent:
            before = f", {'up' if self.old.percent < self.new.percent else 'down'} from {self.old.percent}%"
        text = f"`{self.module}.{self.unit}` has strength {self.new.percent}%{before}"
        if self.new.is_weak:
            return f"{text}, so its spec is weak: {self.wrong_result}. Run `specc refine {self.module}`."
        return f"{text}."


def strength_changes(old: Version, new: Version, module: str) -> Iterator[StrengthChange]:
    """For the units of an up-to-date module whose code, contract or strength is new."""
    before, after = old.evidence(module), new.evidence(module)
    if not after:
        return
    for name, unit in after.units.items():
        was = before.units.get(name) if before else None
        if (
            was
            and (was.code, was.contract) == (unit.code, unit.contract)
            and was.strength in (None, unit.strength)
        ):
            continue
        if unit.strength and unit.strength.tried:
            yield StrengthChange(
                module, name, was.strength if was else None, unit.strength, unit.wrong_result
            )
