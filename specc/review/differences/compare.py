"""Searches for a call that two implementations of a unit answer differently, and shows their answers."""

import re

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.jobs.compare import DIFFERENCE, Difference, DifferenceReply, DifferenceRequest
from specc.jobs.protocol import JobCrash, ProblemReport

_FLOAT = re.compile(r"(?<![\w.])\d+(?:\.\d+(?:e[-+]\d+)?|e[-+]\d+)")


def compare(gate: Gate, old: Candidate, new: Candidate, unit: str) -> DifferenceReply:
    """Search the inputs that are valid under the old spec for the smallest that is answered differently."""
    other = gate.jobs(new)
    request = DifferenceRequest(
        other.module, unit, [*old.counterexamples.get(unit, ()), *new.counterexamples.get(unit, ())]
    )
    reply = gate.jobs(old).run(DIFFERENCE, request, other_specs=other.specs)
    return reply if isinstance(reply, DifferenceReply) else DifferenceReply(0, failure_text(reply))


def failure_text(failure: ProblemReport | JobCrash) -> str:
    """Why a job gave no reply, for a message."""
    if isinstance(failure, JobCrash):
        return failure.reason
    return f"{failure.message}, on {failure.call}" if failure.call else failure.message


def both_answers(difference: Difference, old_label: str, new_label: str) -> str:
    """Each answer on a line of its own, after its label."""
    return f"{old_label}: {difference.old}\n{new_label}: {difference.new}"


def is_rounding(difference: Difference) -> bool:
    """Whether answers that hold no text read the same once each float is cut to nine digits."""
    answers = {difference.old, difference.new}
    rounded = {_FLOAT.sub(lambda number: f"{float(number[0]):.8e}", each) for each in answers}
    return len(rounded) < len(answers) and not set("'\"") & set(difference.old)
