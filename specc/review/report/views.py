"""What the page shows, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from specc.findings import Finding
from specc.project.evidence import CheckRecord, Evidence, Strength, UnitRecord

EvidenceLevel = Literal["proved", "tested", "unchecked", "stale"]
"""`stale` means that there is no current evidence. It includes what is edited, not built or broken."""
LEVELS: tuple[EvidenceLevel, ...] = get_args(EvidenceLevel)


@dataclass(frozen=True)
class ClauseView:
    """One line of a contract, and what is known about it."""

    key: str
    """Its key in the spec, such as `postconditions`."""
    text: str
    line: int | None = None
    evidence: str = ""
    tone: EvidenceLevel | Literal["given"] = "given"
    counts: tuple[tuple[str, int], ...] = ()
    """How often each check evaluated it."""


@dataclass(frozen=True)
class ContractView:
    """The spec of a function, a class without its methods, a method or a law."""

    signature: str
    description: str
    clauses: Sequence[ClauseView]


@dataclass(frozen=True)
class Line:
    """One line of a file."""

    number: int
    tokens: Sequence[tuple[str, str]]
    """Pieces of its text, each after the name of its colour."""
    mark: Literal["", "unreached", "fault", "docstring"] = ""

    @property
    def indent(self) -> int:
        """How many spaces it starts with."""
        text = "".join(piece for _, piece in self.tokens)
        return len(text) - len(text.lstrip(" "))


@dataclass(frozen=True)
class TargetView:
    """A function, a class or a law."""

    id: str
    """As the evidence names it: `clamp`, or `invariants/0`."""
    name: str
    kind: Literal["function", "class", "law"]
    level: EvidenceLevel
    line: int
    contracts: Sequence[ContractView]
    code: Sequence[Line] = ()
    checks: Sequence[CheckRecord] = ()
    record: UnitRecord | None = None
    strength: Strength | None = None
    """None if no current evidence records it."""
    caveats: Sequence[str] = ()
    """Why a reviewer should look closer."""


@dataclass(frozen=True)
class ModuleView:
    """One spec, and what was built from it."""

    name: str
    status: str
    """`accepted`, or why it has no current evidence: `stale`, `edited`, `not built`, `broken` and so on."""
    spec_path: str = ""
    code_path: str = ""
    description: str = ""
    findings: Sequence[Finding] = ()
    targets: Sequence[TargetView] = ()
    uses: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    declarations: Sequence[ClauseView] = ()
    """The spec's `types` and `helpers`."""
    rest: Sequence[Line] = ()
    """The code that belongs to no unit."""
    source: Sequence[Line] = ()
    """The text of a spec that cannot be read."""
    evidence: Evidence | None = None
    """None unless it describes the module as it is now."""

    @property
    def levels(self) -> list[EvidenceLevel]:
        """The level of each target. A module whose targets are not known counts once."""
        return [target.level for target in self.targets] or ([] if self.evidence else ["stale"])


@dataclass(frozen=True)
class Overview:
    """A project."""

    project: str
    modules: Sequence[ModuleView]

    @property
    def counts(self) -> dict[EvidenceLevel, int]:
        """How many functions, classes and laws have each level of evidence."""
        levels = [level for module in self.modules for level in module.levels]
        return {level: levels.count(level) for level in LEVELS}

    @property
    def weak(self) -> int:
        """How many functions and classes have a weak spec."""
        targets = (target for module in self.modules for target in module.targets)
        return sum(target.strength.is_weak for target in targets if target.strength)

    @property
    def records(self) -> list[UnitRecord]:
        """The record of every unit whose author is known."""
        return [target.record for module in self.modules for target in module.targets if target.record]
