"""The job of `specc try`, which runs one call under the contract."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from specc.jobs.protocol import Job, ProblemReport

ClauseOutcome = Literal["holds", "broken", "not-applicable", "not-checked"]
CallVerdict = Literal["holds", "broken", "outside-preconditions", "bad-call"]


@dataclass(frozen=True)
class TryRequest:
    """Run `code`, which is one or more statements."""

    code: str


@dataclass(frozen=True)
class TriedClause:
    """How one part of a contract came out. `id` is None for a part that the spec does not list."""

    kind: str
    id: str | None
    text: str
    outcome: ClauseOutcome
    detail: str = ""


@dataclass(frozen=True)
class TriedCall:
    """One call of a function or a method. If it was made, it has a `result` or it `raised`."""

    unit: str
    text: str
    result: str | None
    raised: str | None
    clauses: Sequence[TriedClause]


@dataclass(frozen=True)
class TryReply:
    """`call` is the one that failed, or else the last one. `problem` is there unless the contract holds."""

    verdict: CallVerdict
    call: TriedCall | None = None
    problem: ProblemReport | None = None


TRY_CALL = Job("specc.jobs.child.trying.job:try_call", TryRequest, TryReply)
