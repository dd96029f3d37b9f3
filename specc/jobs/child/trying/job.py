"""Runs the statements that a user gives, as an example is run, and says how they ended."""

from dataclasses import replace

from specc.contracts.examples import check_set_order, examples_of, run_example
from specc.contracts.exceptions import CheckFailure, InvalidSpec, Violation
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.jobs.child.handler import Context, handles, report_of
from specc.jobs.child.trying.statements import Statements
from specc.jobs.child.trying.tracing import CallTracer
from specc.jobs.protocol import TIMED_OUT, describe_death
from specc.jobs.trying import TRY_CALL, TriedCall, TryReply, TryRequest

_ID = "the call"
"""It stands where an example has its id."""


@handles(TRY_CALL)
def try_call(request: TryRequest, context: Context) -> TryReply:
    if cause := context.crashing_inputs.get(_ID):
        raise Violation("endless" if cause == TIMED_OUT else "exit", f"the code {describe_death(cause)}")
    session = context.open_session()
    listed = ((id, each) for id, each in examples_of(session.spec) if each.code.strip() == request.code)
    if found := next(listed, None):  # An example of the spec is run just as the gate runs it.
        return _run(
            session, *found, CallTracer(session, checks_types=False, as_example=True), has_claims=True
        )
    statements = Statements(session, request.code)
    tracer = CallTracer(session, checks_types=True, as_example=statements.has_claims)
    reply = _run(session, _ID, Example(statements.code), tracer, has_claims=statements.has_claims)
    if reply.problem and reply.problem.rule == "calls-to-raise" and reply.problem.clause == _ID:
        if statements.has_reached_last:
            return TryReply("holds", reply.call)
        message = "a statement before the last one raises, as it must, so the last one is never reached"
        fault = InvalidSpec("against-raises", message).with_help("leave it out, or catch the exception")
        return replace(reply, problem=report_of(fault))
    return reply


def _run(session: Session, id: str, example: Example, tracer: CallTracer, *, has_claims: bool) -> TryReply:
    try:
        run_example(session, id, example)
        if id != _ID:
            check_set_order(session, [(id, example)])
    except CheckFailure as failure:
        return _failed(failure, tracer.latest, has_claims)
    return TryReply("holds", tracer.latest)


def _failed(failure: CheckFailure, call: TriedCall | None, has_claims: bool) -> TryReply:
    problem = report_of(failure)
    problem = replace(problem, message=problem.message.replace("this example", "this call", 1))
    if problem.rule == "outside-preconditions":
        broken = (each.id for each in (call.clauses if call else ()) if each.outcome == "broken")
        problem = replace(problem, clause=next(broken, None), help=None, in_spec=False)
        return TryReply("outside-preconditions", call, problem)
    if problem.rule == "condition-raised" and problem.clause == _ID:
        raised = problem.message.partition(" raised ")[2]
        # A wrong result can make a claim raise, as an empty one does in `f(1)[0] == 2`.
        if not (has_claims and call) or raised.startswith("NameError"):
            message = f"this raises {raised}, outside the module's code"
            return TryReply("bad-call", None, replace(problem, rule="bad-call", message=message))
    return TryReply("bad-call" if problem.in_spec else "broken", call, problem)
