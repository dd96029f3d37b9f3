"""Searches for an input that one version of some conditions lets through, and another does not."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from specc.contracts.exceptions import CheckFailure
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.jobs.child.common import Answer, Payload, job, open_session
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
from specc.sandbox import Channel
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds

MAX_LENGTH = 20_000
"""The greatest length in a condition that inputs are stretched to."""
_STRETCHED_SEEDS = 5


@job
def witness(payload: Payload, channel: Channel, answer: Answer) -> None:
    """For the conditions under `key` of the two `owners`. The inputs are those of the payload's own spec."""
    own, other = open_session(payload, channel), open_session(payload["other"], channel)
    key, (owner, other_owner) = payload["key"], payload["owners"]
    target: ConditionTarget | LawPairTarget
    if key == "law":
        target = LawPairTarget(own, other, owner, other_owner)
    elif key == "raises":
        target = RaisesTarget(own, other, owner, is_old=payload["is_old"])
    elif key == "postconditions":
        target = PostconditionTarget(own, other, owner, old_code=payload["is_old"] and payload["own_code"])
    else:
        target = {"preconditions": PreconditionTarget, "invariants": InvariantTarget}[key](own, other, owner)
    seeds = _examples(own)
    seeds[owner] = target.seeds(seeds)
    constants = constants_of(own, other)

    def search(first: Iterable[Case], budget: Budget) -> list[Case]:
        under_way = Search(target, seeds, budget, list(map(own.stored, first)), payload["fatal"], constants)
        try:
            under_way.run()
        finally:
            answer["count"] = answer.get("count", 0) + under_way.tried
        return under_way.valid

    try:
        stretched = _stretched(seeds[owner], _lengths(own, other, owner))
        valid = search(stretched, Budget(payload["inputs"], payload["seed"]))
        if isinstance(target, ConditionTarget) and (more := list(target.fallback_inputs(valid))):
            search(more, Budget(len(more), payload["seed"], sources=()))
    except WitnessFound as found:
        answer["witness"] = found.words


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
        trees = [*(ast.parse(clause.source) for clause in clauses), *ast.parse(session.spec.helpers).body]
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
