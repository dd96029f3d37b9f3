"""Makes a `properties` result that passed `incomplete`, if all the checks together tested too little."""

from dataclasses import replace

from specc.gate.replies import finding_of
from specc.gate.results import Result, times_reached
from specc.gate.run import GateRun
from specc.jobs.protocol import ProblemReport
from specc.printable import describe_inputs

_MORE_INPUTS_HELP = "give a strategy under `inputs`; `st.sampled_from([...])` can list a small domain"
_CHEAPER_INPUTS_HELP = "keep to inputs that cost less, with preconditions or a strategy under `inputs`"


def require_enough_tested(run: GateRun, result: Result) -> Result:
    """The result as it stands, once every check has passed."""
    if result.check != "properties":
        return result
    if problems := _unreached_conditions(run, result):
        reason = "a condition was not reached"
    elif problems := _few_inputs(run, result):
        reason = "it found too few inputs"
    else:
        return result
    findings = tuple(finding_of(run.spec, "properties", problem, result.target) for problem in problems)
    return replace(result, status="incomplete", reason=reason, findings=findings)


def _unreached_conditions(run: GateRun, result: Result) -> list[ProblemReport]:
    reached = times_reached(run.results)
    problems = []
    for clause, code in run.spec.clauses_in("postconditions", "raises", "invariants").items():
        if clause.unit == result.target and not reached[clause]:
            message = f"no input reached this condition, so it was not checked: {code.text}"
            help = "add an example that reaches it, or a strategy under `inputs`"
            problems.append(ProblemReport("unreached", message, clause, help=help))
    return problems


def _few_inputs(run: GateRun, result: Result) -> list[ProblemReport]:
    """A proof covers the inputs that the search did not find."""
    is_proved = any(each.status == "proved" and each.target == result.target for each in run.results)
    if not result.too_few or is_proved:
        return []
    tested = describe_inputs(result.count, result.reached, result.dropped, result.expensive)
    message = f"{result.target} may have many valid inputs, but the search ended after {tested}"
    help = _CHEAPER_INPUTS_HELP if result.expensive else _MORE_INPUTS_HELP
    return [ProblemReport("few-inputs", message, help=help)]
