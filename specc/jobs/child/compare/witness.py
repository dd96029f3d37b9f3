"""Searches for an input that one version of some conditions lets through, and another does not."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from specc.contracts.exceptions import CheckFailure
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.jobs.child.compare.condition_targets import (
    ConditionTarget,
    InvariantTarget,
    LawPairTarget,
    PreconditionTarget,
    RaisesTarget,
    WitnessFound,
)
from specc.jobs.child.compare.postcondition_target import PostconditionTarget
from specc.jobs.child.compare.versions import constants_of
from specc.jobs.child.handler import Context, handles
from specc.jobs.compare import NO_VALID_INPUT, WITNESS, WitnessReply, WitnessRequest
from specc.pycode.parsing import parse
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds

MAX_LENGTH = 20_000
"""The greatest length in a condition that inputs are stretched to."""
_STRETCHED_SEEDS = 5


@handles(WITNESS)
def witness(request: WitnessRequest, context: Context) -> WitnessReply:
    """Search the inputs of the job's own spec, and then the target's fallback inputs."""
    own, other = context.open_session(), replace(context, module=request.other).open_session()
    target = _target(request, own, other)
    seeds = _examples(own)
    seeds[request.owner] = target.seeds(seeds)
    constants = constants_of(own, other)
    searches: list[Search] = []

    def search(first: Iterable[Case], budget: Budget) -> list[Case]:
        stored = [own.stored(case) for case in first]
        searches.append(Search(target, seeds, budget, stored, context.crashing_inputs, constants))
        searches[-1].run()
        return searches[-1].valid

    try:
        stretched = _stretched(seeds[request.owner], _lengths(own, other, request.owner))
        valid = search(stretched, Budget(context.module.inputs, context.module.seed))
        if isinstance(target, ConditionTarget) and (more := list(target.fallback_inputs(valid))):
            search(more, Budget(len(more), context.module.seed, sources=()))
    except WitnessFound as found:
        shown = replace(found.witness, call=own.run.pasteable(found.witness.call))
        shown = replace(shown, lenient=own.run.readable(shown.lenient))
        return WitnessReply(sum(each.tried for each in searches), witness=shown)
    tried = sum(each.tried for each in searches)
    return WitnessReply(tried, None if tried else NO_VALID_INPUT)


def _target(request: WitnessRequest, own: Session, other: Session) -> ConditionTarget | LawPairTarget:
    match request.kind:
        case "preconditions":
            return PreconditionTarget(own, other, request.owner)
        case "raises":
            return RaisesTarget(own, other, request.owner, is_old=request.is_old_spec)
        case "postconditions":
            old_code = request.is_old_spec and request.is_old_code
            return PostconditionTarget(own, other, request.owner, old_code=old_code)
        case "invariants":
            return InvariantTarget(own, other, request.owner)
        case "law":
            return LawPairTarget(own, other, request.owner, request.other_owner)


def _examples(session: Session) -> dict[str, list[Case]]:
    """The seed inputs, if any. The code may be the other version's, so the examples may fail on it."""
    try:
        return dict(Seeds(session).cases)
    except CheckFailure:
        return {}


def _lengths(own: Session, other: Session, owner: str) -> list[int]:
    """The numbers in a call's conditions and in helpers that mention a length, with their neighbours."""
    found: list[int] = []
    for session in (own, other):
        contract, names = session.contracts.get(owner), session.scope.namespace
        if not contract or not (contract.preconditions or contract.raises):
            continue
        clauses = [*contract.preconditions, *(clause for _, clause in contract.raises)]
        trees = [*(parse(clause.source) for clause in clauses), *parse(session.spec.helpers).body]
        for node in (node for tree in trees if "len(" in ast.unparse(tree) for node in ast.walk(tree)):
            value = names.get(node.id) if isinstance(node, ast.Name) else getattr(node, "value", None)
            if type(value) is int and 1 < value <= MAX_LENGTH:
                found.append(value)
    return sorted({value + step for value in found for step in (-1, 0, 1)})


def _stretched(seeds: Sequence[Mapping[str, Any]], lengths: Sequence[int]) -> Iterator[Case]:
    """Seed inputs at those lengths. Mutation keeps inputs short, and would never reach `len(name) > 255`."""
    for length in lengths:
        for seed in seeds[:_STRETCHED_SEEDS]:
            for key, value in seed.items():
                if type(value) in (str, bytes, list, tuple) and value:
                    yield {**seed, key: (value * (length // len(value) + 1))[:length]}
