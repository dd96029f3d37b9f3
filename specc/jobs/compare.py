"""The jobs that compare two versions of some code, or of some conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from specc.jobs.protocol import Job, ModuleUnderTest

ConditionKind = Literal["preconditions", "raises", "postconditions", "invariants", "law"]
NO_VALID_INPUT = "no valid input was found"


@dataclass(frozen=True)
class DifferenceRequest:
    """Compare a unit of the job's own module, which is the old version, with that of `new`."""

    new: ModuleUnderTest
    unit: str
    counterexamples: Sequence[str]


@dataclass(frozen=True)
class Difference:
    """A call, or several for a class, that was seen to give these answers in newly loaded modules."""

    call: str
    old: str
    new: str
    """A value, `raises ...` or `does not finish`, and then any argument that the two leave differently."""
    example: str | None
    """Python for an entry of `examples` that requires the old answer."""


@dataclass(frozen=True)
class DifferenceReply:
    """With neither a `failure` nor a `difference`, the two agreed on `tried` inputs, at least one."""

    tried: int
    failure: str | None = None
    difference: Difference | None = None
    stored_input: str | None = None
    """The input of the difference, as a counterexample is stored."""


@dataclass(frozen=True)
class WitnessRequest:
    """Compare the conditions of `owner` with those of `other_owner`, on the inputs of the former."""

    other: ModuleUnderTest
    kind: ConditionKind
    owner: str
    other_owner: str
    is_old_spec: bool
    is_old_code: bool


@dataclass(frozen=True)
class Witness:
    """A call on which two versions of some conditions disagree, and what each says, if that needs saying."""

    call: str
    lenient: str = ""
    strict: str = ""
    actual: bool = False
    """Whether the old code itself gives the answer that is no longer allowed."""


@dataclass(frozen=True)
class WitnessReply:
    """With neither a `failure` nor a `witness`, the two agreed on `tried` inputs, at least one."""

    tried: int
    failure: str | None = None
    witness: Witness | None = None


DIFFERENCE = Job("specc.jobs.child.compare.difference:difference", DifferenceRequest, DifferenceReply)
WITNESS = Job("specc.jobs.child.compare.witness:witness", WitnessRequest, WitnessReply)
