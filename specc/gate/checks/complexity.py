"""The `complexity` check: whether time and memory grow no faster than the spec allows."""

from specc.gate.replies import result_of
from specc.gate.results import Result
from specc.gate.run import GateRun
from specc.jobs.checks import COMPLEXITY, ComplexityRequest
from specc.spec.clause_id import ClauseId


def check_complexity(run: GateRun) -> list[Result]:
    """A result for each function or method that has a `complexity`. Its count is the number of bounds."""

    def check(function: str) -> Result:
        outcome = run.jobs.run(COMPLEXITY, ComplexityRequest(function))
        return result_of(run.spec, "complexity", ClauseId(function).unit, outcome)

    functions = [clause.owner for clause in run.spec.clauses_in("complexity") if clause.unit in run.targets]
    return run.in_parallel(check, functions)
