"""Searches for a call that two implementations of a unit answer differently."""

from dataclasses import dataclass
from typing import Any

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.gate.run import Answer


@dataclass(frozen=True)
class Difference:
    """A call, or several for a class, that was seen to give these answers in newly loaded modules."""

    call: str
    old: str
    new: str
    """A value, `raises ...` or `does not finish`, and then any argument that the two leave differently."""
    example: str | None
    """Python for an entry of `examples` that pins the old answer."""

    def answers(self, old_label: str, new_label: str) -> str:
        """Both answers for a message, each on a line after its label."""
        return f"{old_label}: {self.old}\n{new_label}: {self.new}"


@dataclass(frozen=True)
class Comparison:
    """With neither a `failure` nor a `difference`, the two agreed on `tried` inputs, at least one."""

    tried: int
    failure: str | None
    difference: Difference | None


def compare(gate: Gate, old: Candidate, new: Candidate, unit: str) -> Comparison:
    """Search the inputs that are valid under the old spec for the smallest that is answered differently."""
    past = [*old.past.get(unit, ()), *new.past.get(unit, ())]
    answer = run_together(
        gate, "specc.jobs.child.compare.difference:difference", old, new, target=unit, past=past
    )
    if "difference" in answer:
        return Comparison(answer["count"], None, Difference(**answer["difference"]))
    return Comparison(answer.get("count", 0), failure_in(answer), None)


def run_together(gate: Gate, job: str, one: Candidate, other: Candidate, **more: Any) -> Answer:
    """Run a job on `one`, with the payload of `other` under that name."""
    first, second = gate.trial(one), gate.trial(other)
    preload = tuple(name for name in second.preload if name not in first.preload)
    return first.run(job, preload, other=second.payload, **more)


def failure_in(answer: Answer) -> str | None:
    """Why finding nothing means nothing, if it does."""
    if problem := answer.get("problem"):
        return str(problem["message"]) + (f", on {problem['call']}" if problem.get("call") else "")
    return answer.get("failure") or (None if answer.get("count") else "no valid input was found")
