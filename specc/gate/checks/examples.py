"""The `examples` check: every example of the spec, in two orders."""

from typing import Literal

from specc.gate.replies import result_of
from specc.gate.results import Result
from specc.gate.run import GateRun
from specc.jobs.checks import EXAMPLES, CheckReply, ExamplesRequest
from specc.jobs.protocol import JobCrash


def check_examples(run: GateRun) -> list[Result]:
    """One result for the whole module."""
    return run_examples(run, "examples")


def run_examples(run: GateRun, section: Literal["examples", "holdout"]) -> list[Result]:
    """Run the examples under one key of the spec. The check passes only if all of them ran."""
    declared = len(run.spec.clauses_in(section))
    if not declared:
        return [Result(section, "skipped", reason="none are declared")]
    outcome = run.workers.submit(run.jobs.run, EXAMPLES, ExamplesRequest(section)).result()
    if isinstance(outcome, CheckReply) and not outcome.failure and outcome.count != declared:
        outcome = JobCrash(f"{outcome.count} of {declared} ran")
    return [result_of(run.spec, section, "", outcome)]
