"""Conditions that a model has proposed, and the spec that they would give."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from specc.draft.model import DraftClause, DraftUnit
from specc.spec.clause_id import ClauseId
from specc.spec.model import Code, Law, Spec


@dataclass(frozen=True)
class Proposal:
    """A postcondition of a function or a method, an invariant of a class, or a law."""

    owner: str
    """Such as `clamp`, `Cache.get` or `Cache`. It is empty for a law."""
    key: Literal["postconditions", "invariants"]
    text: str
    for_all: str = ""
    given: tuple[str, ...] = ()

    def __str__(self) -> str:
        given = f", given {' and '.join(self.given)}" if self.given else ""
        return self.text if self.owner else f"for all {self.for_all}{given}: {self.text}"


def proposal_of(unit: DraftUnit, member: DraftUnit, clause: DraftClause) -> Proposal:
    """`clause` is a postcondition, an invariant or a law of `member`, which is `unit` or a method of it."""
    if clause.key == "laws":
        return Proposal("", "invariants", clause.text, clause.for_all, clause.given)
    owner = unit.name if member is unit else f"{unit.name}.{member.name}"
    return Proposal(owner, "invariants" if clause.key == "invariants" else "postconditions", clause.text)


def with_proposals(spec: Spec, proposals: Iterable[Proposal]) -> tuple[Spec, dict[str, Proposal]]:
    """The spec with each proposal after its own clauses, and the proposals by their ids in it."""
    proposals = list(proposals)
    ids: dict[str, Proposal] = {}

    def extended(owner: str, codes: tuple[Code, ...]) -> tuple[Code, ...]:
        for proposal in (each for each in proposals if each.owner == owner):
            ids[ClauseId.of(owner, proposal.key, len(codes))] = proposal
            codes += (Code(proposal.text),)
        return codes

    classes = []
    for cls in spec.classes:
        methods = tuple(
            replace(each, postconditions=extended(f"{cls.name}.{each.name}", each.postconditions))
            for each in cls.methods
        )
        classes.append(replace(cls, methods=methods, invariants=extended(cls.name, cls.invariants)))
    functions = [
        replace(each, postconditions=extended(each.name, each.postconditions)) for each in spec.functions
    ]
    laws = list(spec.invariants)
    for proposal in (each for each in proposals if not each.owner):
        ids[ClauseId.of_law(len(laws))] = proposal
        laws.append(Law(Code(proposal.for_all), tuple(map(Code, proposal.given)), Code(proposal.text)))
    return replace(spec, classes=tuple(classes), functions=tuple(functions), invariants=tuple(laws)), ids
