"""An input on which the built code breaks its contract shows a bug in the code, not a gap in the spec."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.replies import finding_of
from specc.gate.results import Candidate
from specc.jobs.checks import PROPERTIES, CheckReply, PropertiesRequest
from specc.jobs.protocol import ProblemReport
from specc.project.counterexamples import remember

_REMEMBERING = threading.Lock()


def bug_on(gate: Gate, built: Candidate, targets: Sequence[str], stored: str | None) -> Finding | None:
    """If the gate's own check of a target fails on this input, keep the input for it, and say so."""
    if stored is None:
        return None
    spec, jobs = built.spec, gate.jobs(built)
    for target in targets:
        reply = jobs.run(PROPERTIES, PropertiesRequest(target, [stored], input_sources=["examples"]))
        problem = reply.failure if isinstance(reply, CheckReply) else None
        if isinstance(problem, ProblemReport) and problem.counterexample and not problem.in_spec:
            with _REMEMBERING:
                remember(gate.settings, spec.name, target, problem.counterexample)
            message = f"the built code has a bug: {problem.message}"
            fix = f"the gate tries this input from now on: run `specc build --force {spec.name}`"
            help = f"{problem.help}; {fix}" if problem.help else fix
            return finding_of(spec, "code", replace(problem, rule="bug", message=message, help=help), target)
    return None
