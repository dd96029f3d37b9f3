"""The `holdout` check: the examples that no model has seen."""

from specc.gate.checks.examples import run_examples
from specc.gate.results import Result
from specc.gate.run import GateRun


def check_holdout(run: GateRun) -> list[Result]:
    """One result for the whole module."""
    return run_examples(run, "holdout")
