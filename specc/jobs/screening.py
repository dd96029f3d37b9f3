"""The jobs that try many variants in one process, for `audit` and for repairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from specc.jobs.compare import Difference
from specc.jobs.protocol import Job

ScreenStatus = Literal["caught", "slow", "same", "rounding", "undecided", "differs"]


@dataclass(frozen=True)
class ScreenRequest:
    """Compare the `units` of each of the `variants` of the whole module with the job's own."""

    variants: Sequence[str]
    units: Sequence[str]
    targets: Sequence[str]
    """The units and laws whose contracts a variant could break."""
    counterexamples: Mapping[str, Sequence[str]]
    independent: bool = False
    """Whether they are other implementations that the gate has accepted, and not changes to this one."""


@dataclass(frozen=True)
class Screened:
    """What became of one variant. One that `differs` has a `difference` in `unit`."""

    status: ScreenStatus
    unit: str = ""
    difference: Difference | None = None
    reason: str = ""
    """Why it is `undecided`."""


@dataclass(frozen=True)
class ScreenReply:
    variants: Sequence[Screened]


@dataclass(frozen=True)
class TryExamplesRequest:
    """Run new `examples`, each a call and the exception that it expects, on each of the `variants`."""

    variants: Sequence[str]
    examples: Sequence[tuple[str, str | None]]
    own_examples: Sequence[int | None]
    """For each variant, the index of the example that was written to catch it."""


@dataclass(frozen=True)
class TryExamplesReply:
    """For each variant, the indexes of the examples that it fails and the accepted code passes."""

    failed: Sequence[Sequence[int]]


@dataclass(frozen=True)
class RepairRequest:
    """Choose code for `unit` from `groups` of variants, the likeliest group first."""

    unit: str
    groups: Sequence[Sequence[str]]
    failed_code: str
    rest_of_module: str
    targets: Sequence[str]
    counterexamples: Mapping[str, Sequence[str]]
    inputs: int
    seed: int


@dataclass(frozen=True)
class RepairReply:
    """The code that was chosen, if any, and how much the examples had to do with that."""

    chosen: str | None = None
    example_values: int = 0
    """How many words and numbers its answers to the examples hold."""
    rests_on_examples: bool = False
    """Whether an example ruled out some variant whose answer the conditions allowed."""


SCREEN = Job("specc.jobs.child.screening.audit:screen", ScreenRequest, ScreenReply)
TRY_EXAMPLES = Job("specc.jobs.child.screening.audit:try_examples", TryExamplesRequest, TryExamplesReply)
CHOOSE_REPAIR = Job("specc.jobs.child.screening.repair:choose_repair", RepairRequest, RepairReply)
