"""What the attempt loop is given, and what it gives back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from specc.emit.outer_comments import OuterComments
from specc.findings import Finding
from specc.gate.results import Report
from specc.models import Reply
from specc.spec.model import Spec
from specc.synth.repair.rules import Rule

SUPPLIED = "supplied"
"""The origin of code that a person or an agent gave."""


@dataclass(frozen=True)
class UnitCode:
    """The code of one unit, and who wrote it."""

    code: str
    origin: str
    repair: str = ""


@dataclass(frozen=True)
class Effort:
    """The attempts, tokens and money spent on one unit."""

    attempts: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0.0
    holdout_judged: int = 0

    def after(self, reply: Reply) -> "Effort":
        """Return this effort plus the cost of one more reply."""
        return replace(
            self,
            tokens_in=self.tokens_in + reply.tokens_in,
            tokens_out=self.tokens_out + reply.tokens_out,
            cost=None if self.cost is None or reply.cost is None else self.cost + reply.cost,
        )


@dataclass(frozen=True)
class Task:
    """One module to get through the gate."""

    spec: Spec
    used: Mapping[str, tuple[Spec, str]] = field(default_factory=dict)
    """The spec and code of all that it uses, in build order."""
    present: Mapping[str, UnitCode] = field(default_factory=dict)
    """Code to start from. A unit without any goes to the model."""
    rewrite: Collection[str] = ()
    """Units that go to the model even if their code passes."""
    from_spec_alone: bool = False
    """Whether to set `present` aside. It then only tells whether the same code has come back."""
    fixed: Collection[str] = ()
    """Units that never go to the model."""
    counterexamples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    efforts: Mapping[str, Effort] = field(default_factory=dict)
    """What earlier runs that gave up have spent."""
    sample: int = 0
    """Each number above 0 asks for an independent opinion, and not for the model's likeliest code."""
    authors: Mapping[str, str] = field(default_factory=dict)
    """For an opinion, the model that wrote each built unit. The other models are asked first."""
    similar_code: Callable[[str], Sequence[str]] | None = None
    """Returns solved code that resembles the named unit, the most similar first."""
    rules: Sequence[Rule] = ()
    """The rewrite rules in the project's `specc.rules`."""
    comments: OuterComments = field(default_factory=OuterComments)

    @property
    def starting_code(self) -> Mapping[str, UnitCode]:
        """The code that the gate and the model are given at first."""
        return {} if self.from_spec_alone else self.present


@dataclass(frozen=True)
class UnitFailure:
    """Why one unit has no accepted code."""

    unit: str
    findings: Sequence[Finding]
    source: str = ""
    """The module that the findings are about."""
    rejected: bool = False
    """Whether a candidate was at fault, and not the spec, the gate or the lack of a model."""


@dataclass(frozen=True)
class Outcome:
    """The result of a task. `report` is the full gate's report on `source`, or None if a unit failed."""

    source: str
    report: Report | None
    units: Mapping[str, UnitCode]
    """The code of each unit. For a unit that failed, it is the candidate that passed the most checks."""
    efforts: Mapping[str, Effort]
    counterexamples: Mapping[str, Sequence[str]]
    failures: Sequence[UnitFailure]
    notes: Sequence[Finding]
    """Holdout failures of candidates that were replaced, which are for the author alone."""
    learned_rules: Sequence[Rule] = ()
    """The edits that turned failed attempts into accepted code, as rewrite rules."""
