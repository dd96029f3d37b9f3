"""Runs the statements that lead to a call, and reports what the spec says of that call."""

import ast
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from specc.contracts.conditions.clauses import Clause
from specc.contracts.conditions.functions import Contract
from specc.contracts.examples import examples_of, run_example
from specc.contracts.exceptions import CheckFailure, InvalidInput, InvalidSpec, ResourceExhausted
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.compare import same
from specc.contracts.values.copying import clone
from specc.contracts.values.plans import Case
from specc.contracts.values.type_checks import TypeChecker
from specc.jobs.answers import EXAMINE_CALL, CallReply, CallRequest, ConditionKey
from specc.jobs.child.answers.facts import Fact, facts_about, only_this_call
from specc.jobs.child.handler import Context, handles, report_of
from specc.jobs.child.lint.consistency import contradictions
from specc.jobs.child.lint.example_claims import CallClaim
from specc.jobs.child.lint.job import StubLoader
from specc.jobs.child.lint.stubs import NeedsRealCode, evaluate
from specc.pycode.nodes import last_name
from specc.pycode.parsing import parse_expression

MAX_PROPOSALS = 3


class _Call(NamedTuple):
    contract: Contract
    before: Case
    """A copy of the arguments, from before the call."""
    after: Case


@handles(EXAMINE_CALL)
def examine_call(request: CallRequest, context: Context) -> CallReply:
    session = context.open_session() if request.has_code else StubLoader(context).load()
    reply = CallReply()
    try:
        call = _run_up_to_call(session, request)
        if call is None:
            return reply
        reply = CallReply(call.contract.name, must_raise=_must_raise(call.contract, call.before))
        if request.value is not None:
            _check_value(session, call, request)
        if request.key and request.condition is not None:
            _check_condition(session, call, request.key, request.condition)
        elif request.key:
            reply = replace(reply, proposals=_proposals(session, call, request.key))
    except InvalidSpec as fault:
        return replace(reply, fault=report_of(fault))
    return reply


def _run_up_to_call(session: Session, request: CallRequest) -> _Call | None:
    """Raises `InvalidSpec` if any of the calls is not valid."""
    calls: list[_Call] = []
    in_setup = True

    def end_setup() -> None:
        nonlocal in_setup
        in_setup = False

    def observe(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        call = _observed(session, name, args, kwargs)
        check_argument_types(call.contract, call.before)
        if not in_setup:
            calls.append(call)

    session.scope.namespace.update(__end_setup__=end_setup, __seen__=lambda value: True)
    code = f"{request.setup}\n__end_setup__()\n__seen__(({request.last}))"
    try:
        run_example(session, "answer", Example(code), observe)
    except InvalidSpec as fault:
        if fault.rule != "calls-to-raise":
            raise
        if in_setup:
            message = "a statement before the last one must raise, so the last one is never reached"
            raise InvalidSpec("against-raises", message).with_help("leave that statement out") from None
    except CheckFailure as failure:
        # Any other failure comes from the code, which is no fault of the answer.
        if failure.rule == "condition-raised" and failure.clause == "answer" and request.has_code:
            raised = failure.message.rpartition(" raised ")[2]
            raise InvalidSpec("bad-call", f"this raises {raised}, outside the module's code") from None
    except NeedsRealCode:
        pass
    names = (request.callee, f"{request.callee}.__init__")
    for call in reversed(calls):
        if call.contract.name in names or call.contract.spec.name == request.callee:
            return call
    return None


def _observed(session: Session, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
    contract = session.contracts[name]
    values = contract.values(args, kwargs)
    if contract.spec.name == "__init__":
        del values[contract.variables[0]]  # It has no state yet.
    return _Call(contract, clone(values), values)


def check_argument_types(contract: Contract, values: Case) -> None:
    """Raises `InvalidSpec` unless each argument has its parameter's type."""
    for name, annotation in contract.annotations.items():
        value = values[name]
        if not TypeChecker(contract.namespace, contract.run.declared).fits(value, annotation):
            message = f"`{name}` of {contract.name} is {annotation}, and {contract.run.show(value)} is not"
            raise InvalidSpec("wrong-type", message).with_help("correct the call")


def _check_value(session: Session, call: _Call, request: CallRequest) -> None:
    """Lint does this for functions. For a method it takes the state that the code has reached."""
    contract, last = call.contract, parse_expression(request.last)
    is_whole_result = last_name(last.func if isinstance(last, ast.Call) else last) == request.callee
    if "self" not in call.before or not is_whole_result:
        return
    stated: list[Any] = []
    session.scope.namespace["__seen__"] = stated.append
    with suppress(CheckFailure):  # The value may name a variable of the setup.
        run_example(session, "answer", Example(f"__seen__(({request.value})) is None"))
    if not stated:
        return
    if contract.annotations or not same(call.before, call.after, strict=True):
        # Right code may leave another state than this code does, so conditions on that are not evaluated.
        contract.spec = replace(contract.spec, mutates=(*contract.spec.mutates, "self"))
    claim = CallClaim(contract, call.before, request.last, admitted=True, stated=stated[0])
    for fault in contradictions(claim, session.spec.helpers):
        raise fault


def _check_condition(session: Session, call: _Call, key: ConditionKey, text: str) -> None:
    """The condition must settle this call, and leave the calls in the examples as they are."""
    clause = _clause(call.contract, text)
    settling = key == "raises"  # A precondition settles a call by being false.
    if evaluate(clause, call.before) is (not settling):
        help = "give the condition under which the call must raise"
        if key == "preconditions":
            help = "give what every valid input meets, and this one does not"
        message = f"{text} is {'false' if settling else 'true'} for this call"
        raise InvalidSpec("condition-misses", message).with_help(help)
    for example, values in _calls_in_examples(session, call.contract, key):
        if evaluate(clause, values) is settling:
            effect = "make a call in an example raise" if settling else "rule out a call in an example"
            fault = InvalidSpec("condition-too-wide", f"{text} would also {effect}", example)
            raise fault.with_help("narrow the condition, or change that example first")


def _proposals(session: Session, call: _Call, key: ConditionKey) -> list[str]:
    """Conditions that tell this call from the calls in the examples."""
    contract = call.contract
    others = [values for _, values in _calls_in_examples(session, contract, key)]

    def separates(fact: Fact) -> bool:
        try:
            clause = _clause(contract, fact.holds)
            return evaluate(clause, call.before) is True and not any(evaluate(clause, v) for v in others)
        except (CheckFailure, ResourceExhausted, SyntaxError):
            return False

    found: dict[str, Fact] = {}  # By their opposites, since two spellings of one fact may share that.
    for fact in facts_about(session, contract, call.before):
        if fact.opposite not in found and separates(fact):
            found[fact.opposite] = fact
        if len(found) == MAX_PROPOSALS:
            break
    if not found and (exact := only_this_call(session, contract, call.before)) and separates(exact):
        found[exact.opposite] = exact
    return [fact.holds if key == "raises" else fact.opposite for fact in found.values()]


def _calls_in_examples(session: Session, contract: Contract, key: ConditionKey) -> list[tuple[str, Case]]:
    """The arguments of the calls that a new condition must leave alone, each with its example's id."""
    found: list[tuple[str, Case]] = []

    def observe(id: str, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if name == contract.name:
            found.append((id, _observed(session, name, args, kwargs).before))

    for id, example in [*examples_of(session.spec), *examples_of(session.spec, "holdout")]:
        with suppress(CheckFailure, InvalidInput, NeedsRealCode):
            run_example(session, id, example, partial(observe, id))
    if key == "raises":  # A call that must raise already may have two reasons to.
        return [(id, values) for id, values in found if not _must_raise(contract, values)]
    return found


def _must_raise(contract: Contract, values: Case) -> list[str]:
    """The exceptions, as the spec names them, whose conditions are known to hold."""
    entries = zip(contract.spec.raises, contract.raises, strict=True)
    return [name for (name, _), (_, clause) in entries if evaluate(clause, values)]


def _clause(contract: Contract, text: str) -> Clause:
    return Clause(contract.run, contract.namespace, contract.name, text, contract.variables)
