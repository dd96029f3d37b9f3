"""Tells a postcondition that no code could meet from one that this code failed to meet."""

from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.replies import finding_of
from specc.gate.results import Candidate
from specc.jobs.spec_faults import FEASIBILITY, FeasibilityReply, FeasibilityRequest


def no_result(gate: Gate, candidate: Candidate, target: str, counterexample: str) -> Finding | None:
    """The spec's fault, if it is certain that no result of the function `target` will do for this input."""
    spec = candidate.spec
    if not any(function.name == target and function.postconditions for function in spec.functions):
        return None
    reply = gate.jobs(candidate).run(FEASIBILITY, FeasibilityRequest(target, counterexample))
    if isinstance(reply, FeasibilityReply) and reply.fault:
        return finding_of(spec, "spec", reply.fault, target)
    return None
