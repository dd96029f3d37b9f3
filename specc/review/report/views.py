"""What the page shows, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from specc.findings import Finding
from specc.project.evidence import CheckRecord, Evidence, UnitRecord

Standing = Literal["proved", "tested", "unchecked", "stale"]
"""`stale` is whatever no evidence vouches for: also what is edited, not built or broken."""
STANDINGS: tuple[Standing, ...] = get_args(Standing)


@dataclass(frozen=True)
class Clause:
    """One line of a contract, and what is known about it."""

    key: str
    """Its key in the spec, such as `postconditions`."""
    text: str
    line: int | None = None
    evidence: str = ""
    tone: Standing | Literal["given"] = "given"
    counts: tuple[tuple[str, int], ...] = ()
    """How often each check put it to the test."""


@dataclass(frozen=True)
class Contract:
    """The spec of a function, a class without its methods, a method or a law."""

    signature: str
    description: str
    clauses: Sequence[Clause]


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
class Entry:
    """A function, a class or a law."""

    id: str
    """As the evidence names it: `clamp`, or `invariants/0`."""
    name: str
    kind: Literal["function", "class", "law"]
    standing: Standing
    line: int
    contracts: Sequence[Contract]
    code: Sequence[Line] = ()
    checks: Sequence[CheckRecord] = ()
    record: UnitRecord | None = None
    doubts: Sequence[str] = ()
    """Why a reviewer should look closer."""


@dataclass(frozen=True)
class Module:
    """One spec, and what was built from it."""

    name: str
    status: str
    """`accepted`, or why no evidence vouches for it: `stale`, `edited`, `not built`, `broken` and so on."""
    spec_path: str = ""
    code_path: str = ""
    description: str = ""
    findings: Sequence[Finding] = ()
    entries: Sequence[Entry] = ()
    uses: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    declarations: Sequence[Clause] = ()
    """The spec's `types` and `helpers`."""
    rest: Sequence[Line] = ()
    """The code that belongs to no unit."""
    source: Sequence[Line] = ()
    """The text of a spec that cannot be read."""
    evidence: Evidence | None = None
    """Only when it vouches for the module as it is now."""

    @property
    def standings(self) -> list[Standing]:
        """One for each entry. A module whose entries are not known counts once."""
        return [entry.standing for entry in self.entries] or ([] if self.evidence else ["stale"])


@dataclass(frozen=True)
class Overview:
    """A project."""

    project: str
    modules: Sequence[Module]

    @property
    def counts(self) -> dict[Standing, int]:
        """How many functions, classes and laws have each standing."""
        standings = [standing for module in self.modules for standing in module.standings]
        return {standing: standings.count(standing) for standing in STANDINGS}

    @property
    def records(self) -> list[UnitRecord]:
        """Of every unit whose author is known."""
        return [entry.record for module in self.modules for entry in module.entries if entry.record]
