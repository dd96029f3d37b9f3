"""The jobs of the checks that run the candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from specc.jobs.protocol import Job, JobCrash, ProblemReport
from specc.spec.clause_id import Section


@dataclass(frozen=True)
class Branch:
    """One way in which the candidate's code can go. `site` is its number in the instrumented code."""

    site: int
    line: int
    starts_block: bool


@dataclass(frozen=True)
class Coverage:
    """What the inputs of a job reached."""

    clauses: Mapping[str, int] = field(default_factory=dict)
    """How often each clause was evaluated, by its id."""
    branches: Sequence[Branch] = ()
    """All of the candidate's branches, reached or not."""
    reached_sites: Sequence[int] = ()
    is_settled: bool = False
    """A search saw each comparison of the code go both ways, and each comparison of the spec hold."""


@dataclass(frozen=True)
class CheckReply:
    """How much a check tested, and the `failure` that stopped it, if there was one."""

    count: int = 0
    """The examples, inputs, paths or bounds that were tested."""
    dropped: int = 0
    """The inputs that did not meet the preconditions."""
    expensive: int = 0
    """The inputs that ran out of steps, time or memory."""
    coverage: Coverage = Coverage()
    crashing_inputs: Mapping[str, str] = field(default_factory=dict)
    failure: ProblemReport | JobCrash | None = None
    sample: Sequence[str] = ()
    """Some of the valid inputs, as they are stored, on which the spec's strength can be measured."""
    corpus: Sequence[str] = ()
    """The valid inputs, as they are stored, that were chosen for the generated tests."""
    reached: int | None = None
    """The inputs of a search that reached the postconditions. The others had to raise."""
    too_few: bool = False
    """A search found only a few valid inputs, though there may be more."""
    warnings: Sequence[ProblemReport] = ()


@dataclass(frozen=True)
class ExamplesRequest:
    """Run every clause under `examples`, or under `holdout`."""

    section: Section


@dataclass(frozen=True)
class PropertiesRequest:
    """Search for an input that breaks the contract of `target`, a unit or a law."""

    target: str
    counterexamples: Sequence[str]
    """Stored inputs, which are tried first."""
    input_sources: Sequence[str] | None = None
    """The ways of making inputs that the search may use. None stands for all of them."""
    keeps_corpus: bool = False
    """Whether to choose inputs for the generated tests."""


@dataclass(frozen=True)
class SymbolicRequest:
    """Follow the paths of `target` with CrossHair, and run one real input from each."""

    target: str
    unreached_sites: Sequence[int] | None
    """The branches that earlier checks missed. None stands for all of them."""
    is_settled: bool = False
    """As in the `Coverage` of the search of this target."""


@dataclass(frozen=True)
class SymbolicReply:
    """`proved` means that every path was followed exactly, and that none broke the contract."""

    tested: CheckReply
    proved: bool = False
    skip_reason: str | None = None


@dataclass(frozen=True)
class ComplexityRequest:
    """Hold the growth of `function`, which may be a method, to the bounds under its `complexity`."""

    function: str


EXAMPLES = Job("specc.jobs.child.checks:examples", ExamplesRequest, CheckReply)
PROPERTIES = Job("specc.jobs.child.checks:properties", PropertiesRequest, CheckReply)
SYMBOLIC = Job("specc.jobs.child.symbolic.job:symbolic", SymbolicRequest, SymbolicReply, uses_crosshair=True)
COMPLEXITY = Job("specc.jobs.child.complexity.job:complexity", ComplexityRequest, CheckReply)
