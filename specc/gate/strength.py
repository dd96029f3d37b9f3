"""Measures how many wrong results a spec refuses. It follows the checks, and changes no verdict."""

from collections.abc import Sequence
from dataclasses import replace

from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report
from specc.jobs.strength import STRENGTH, StrengthReply, StrengthRequest
from specc.project.evidence import Strength
from specc.project.strength import Measured


def measure_strength(gate: Gate, candidate: Candidate, report: Report) -> Report:
    """The report of an accepted candidate, with the strength of each unit. Any other is returned as it is."""
    if report.verdict != "accepted":
        return report
    names = [unit.name for unit in candidate.spec.units]
    replies = gate.workers.map(lambda name: strength_of(gate, candidate, report, name), names)
    return replace(report, strength=dict(zip(names, map(_measured, replies), strict=True)))


def strength_of(
    gate: Gate, candidate: Candidate, report: Report, unit: str, proposed: Sequence[str] = ()
) -> StrengthReply | None:
    """`report` gives the inputs, from its `properties` check. None if the job did not finish."""
    samples = {result.target: result.sample for result in report.results if result.sample}
    reply = gate.jobs(candidate).run(STRENGTH, StrengthRequest(unit, samples, proposed))
    return reply if isinstance(reply, StrengthReply) else None


def _measured(reply: StrengthReply | None) -> Measured:
    if reply is None:
        return Measured()
    return Measured(Strength(reply.tried, reply.refused), str(reply.allowed[0]) if reply.allowed else "")
