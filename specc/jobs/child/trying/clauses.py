"""Judges each clause of a contract separately, whereas the gate stops at the first that fails."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from specc.contracts.conditions.classes import ClassContract
from specc.contracts.conditions.clauses import Clause
from specc.contracts.conditions.functions import Contract, Outcome
from specc.contracts.exceptions import CheckFailure, InvalidInput, InvalidSpec, ResourceExhausted
from specc.contracts.values.plans import Case, is_scalar, walk_plan
from specc.jobs.trying import TriedClause


def clauses_before(contract: Contract, values: Case) -> list[TriedClause]:
    """The preconditions. One that follows a false one may raise, since it relies on that one."""
    tried: list[TriedClause] = []
    for clause in contract.preconditions:
        is_unguarded = any(each.outcome == "broken" for each in tried)
        try:
            clause.holds(values, InvalidSpec)
        except (CheckFailure, InvalidInput, ResourceExhausted):
            if is_unguarded:
                tried.append(TriedClause("precondition", clause.id, clause.text, "not-checked"))
                continue
        tried.append(_condition("precondition", clause, values))
    return tried


def clauses_after(
    contract: Contract, before: Case, after: Case, outcome: Outcome | None
) -> list[TriedClause]:
    """All the other clauses. `outcome` is None if the call was not made, or did not end."""
    returns = contract.signature.return_annotation
    of_result = [
        ("return type", None, returns),
        *(("postcondition", clause.id, clause.text) for clause in contract.postconditions),
    ]
    if outcome is None:
        raises = [("raises", clause.id, _raises_text(kind, clause)) for kind, clause in contract.raises]
        return [TriedClause(*each, "not-checked") for each in (*raises, *of_result)]
    result, error = outcome
    tried = list(_raising(contract, before, outcome))
    for name, value in before.items():
        may_change = name in contract.spec.mutates or (_is_self(contract, name) and error is None)
        if not may_change and not is_scalar(value):
            check = partial(contract.judge_changes, {name: value}, after, error)
            tried.append(_judged("unchanged", None, name, check))
    if error is None and (result is not NotImplemented or not contract.spec.name.endswith("__")):
        tried.append(_judged("return type", None, returns, partial(contract.judge_type, result)))
        values = contract.afterwards(before, after, result)
        tried += [_condition("postcondition", clause, values) for clause in contract.postconditions]
    else:
        tried += [TriedClause(*each, "not-applicable") for each in of_result]
    receivers = [
        after[name] for name in after if _is_self(contract, name) and (error is None or name in before)
    ]
    return [*tried, *_invariants([*receivers, *walk_plan(result)])]


def _is_self(contract: Contract, name: str) -> bool:
    return contract.is_bound and name == contract.variables[0]


def _raises_text(kind: Any, clause: Clause) -> str:
    return f"{kind.__name__} when {clause.text}"


def _raising(contract: Contract, before: Case, outcome: Outcome) -> Iterator[TriedClause]:
    values = dict.fromkeys(contract.variables) | before  # A constructor has no `self` yet.
    due = [(kind, clause) for kind, clause in contract.raises if clause.holds(values, InvalidSpec)]
    check = partial(contract.judge_raising, due, *outcome)
    for kind, clause in contract.raises:
        if (kind, clause) in due:
            yield _judged("raises", clause.id, _raises_text(kind, clause), check)
        else:
            yield TriedClause("raises", clause.id, _raises_text(kind, clause), "not-applicable")
    if not due:
        yield _judged("raises", None, "nothing else" if contract.raises else "nothing", check)


def _invariants(values: list[Any]) -> list[TriedClause]:
    """Each attribute and invariant once, for the first instance that breaks it if any does."""
    tried: dict[str | None, TriedClause] = {}
    for value in values:
        for each in _of_instance(value):
            if each.id not in tried or tried[each.id].outcome == "holds":
                tried[each.id] = each
    return list(tried.values())


def _of_instance(value: Any) -> Iterator[TriedClause]:
    if "__specc_contract__" not in vars(type(value)):
        return
    for base in reversed(type(value).__mro__):
        cls: ClassContract | None = vars(base).get("__specc_contract__")
        if cls:
            for name, annotation in cls.spec.attributes.items():
                check = partial(cls.judge_attribute, value, name)
                yield _judged(
                    "attribute", f"{cls.spec.name}/attributes/{name}", f"{name}: {annotation}", check
                )
            yield from (_condition("invariant", clause, {"self": value}) for clause in cls.invariants)


def _condition(kind: str, clause: Clause, values: Case) -> TriedClause:
    return _judged(kind, clause.id, clause.text, partial(clause.require, values, kind))


def _judged(kind: str, id: str | None, text: str, check: Callable[[], None]) -> TriedClause:
    try:
        check()
    except InvalidSpec as fault:
        return TriedClause(kind, id, text, "not-checked", fault.message.removeprefix(f"{text} "))
    except CheckFailure as failure:
        return TriedClause(kind, id, text, "broken", failure.message.removeprefix(f"{text} "))
    except InvalidInput as invalid:
        return TriedClause(kind, id, text, "not-checked", f"makes a call that breaks {invalid.clause}")
    except ResourceExhausted as why:
        if why.resource == "time":
            raise
        return TriedClause(kind, id, text, "not-checked", f"ran out of {why.resource}")
    return TriedClause(kind, id, text, "holds")
