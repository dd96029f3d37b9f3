"""What an audit tries, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from specc.findings import Finding, errors_in
from specc.jobs.compare import Difference
from specc.spec.clause_id import ClauseId

VariantKind = Literal["trivial", "mutant", "partial", "against", "opinion"]
"""A `partial` program is the accepted code up to the size of the examples, and something else beyond."""

VariantStatus = Literal["gap", "covered", "caught", "same", "rounding", "slow", "undecided"]
"""A `covered` variant differs too, but the example that is suggested for another gap would catch it."""


@dataclass(frozen=True)
class Variant:
    """The whole module, with other code for some `units`."""

    kind: VariantKind
    units: tuple[str, ...]
    description: str
    source: str
    member: str = ""
    """The function or method that was replaced, if it is one."""
    line: int | None = None
    """The line of the change in the built module."""

    @property
    def passed_gate(self) -> bool:
        """Whether the gate has accepted it already, as it must for code from a file or a model."""
        return self.kind in ("against", "opinion")


@dataclass(frozen=True)
class Gap:
    """A variant that the gate accepts, and that answers one call of `unit` differently."""

    variant: Variant
    unit: str
    difference: Difference
    entry: str | None
    """YAML for `examples`, which was seen to hold of the accepted code and not of the variant."""
    covers: int = 0
    """How many other variants the same example would catch."""

    @property
    def member(self) -> ClauseId:
        """The function, method or class at whose signature the gap is reported."""
        return ClauseId(self.variant.member or self.unit)


@dataclass(frozen=True)
class Audit:
    """One module. `findings` has one for each gap, in order, and then any others."""

    name: str
    findings: Sequence[Finding]
    gaps: Sequence[Gap] = ()
    statuses: Mapping[VariantStatus, int] = field(default_factory=dict)
    untried: int = 0
    """Mutants beyond the limit for one unit."""

    @property
    def status(self) -> str:
        """`gaps`, `no-gaps`, or `incomplete` if something stood in the way."""
        if self.gaps:
            return "gaps"
        return "incomplete" if errors_in(self.findings) else "no-gaps"
