"""Searches for a call that two implementations of a unit answer differently, and shows their answers."""

from collections.abc import Sequence

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.jobs.compare import DIFFERENCE, Difference, DifferenceReply, DifferenceRequest
from specc.jobs.protocol import JobCrash, ProblemReport
from specc.spec.unit_code import split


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


def affected_targets(candidate: Candidate, units: Sequence[str]) -> list[str]:
    """The units and laws whose result can change when those units do, with those units first."""
    spec, codes = candidate.spec, split(candidate.spec, candidate.source)
    texts = {unit.name: f"{unit!r} {codes.get(unit.name)}" for unit in spec.units}
    texts |= {name: repr(law) for name, law in spec.laws.items()}
    shared = f"{spec.helpers.text} {spec.types.text}"
    found = list(units)
    for name in found:
        reaching = (target for target, text in texts.items() if name in text or name in shared)
        found += [target for target in reaching if target not in found]
    return found
