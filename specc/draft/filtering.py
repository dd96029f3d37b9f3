"""Decides which proposed units and clauses stay in a draft. A remark explains each one that is left out."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence

from specc.draft.annotations import annotate
from specc.draft.checker import DraftChecker
from specc.draft.choosing import describe_failure
from specc.draft.model import CONDITION_KINDS, ClauseKind, DraftClause, DraftUnit, Proposed
from specc.draft.proposals import Proposal, proposal_of
from specc.findings import Finding, SpeccError
from specc.pycode.parsing import parse
from specc.pycode.scopes import free_names

_SIZED = re.compile(r"(list|tuple|set|frozenset|dict|str|bytes|sequence|mapping)(\[.*\])?", re.IGNORECASE)
_CURED_BY_EXAMPLES = ("no-strategy", "no-input")
"""Lint rules that are ignored while filtering, because a later example may supply the missing input."""


def filter_signatures(checker: DraftChecker) -> None:
    """Leave out the units that no spec could declare. Raises `SpeccError` if the code cannot be imported."""
    draft = checker.draft
    waiting = draft.units
    draft.units = []
    refused: dict[DraftUnit, str] = {}
    # Try them all together, and then one by one. A unit may name a later one, so each gets a second turn.
    singles = [[unit] for unit in waiting]
    for group in (waiting, *singles, *singles):
        if group[0] not in draft.units:
            before = draft.units
            draft.units = [unit for unit in waiting if unit in before or unit in group]
            if faults := checker.faults(run=False):
                draft.units = before
                refused.update(dict.fromkeys(group, faults[0].message))
    for unit in (unit for unit in waiting if unit not in draft.units):
        draft.units.append(unit)
        draft.leave_out(unit, refused[unit])
    if draft.units and (failure := checker.failure(draft.units[0], ["examples"])):
        message = f"the code cannot be run in the sandbox: {failure.message}"
        help = "it has to stand alone: no relative import, and no input or output on import"
        raise SpeccError(Finding("draft", "cannot-run", message, help=help))


def filter_examples(checker: DraftChecker, unit: DraftUnit) -> None:
    """Check the guards that the code opens with, and then the examples, from which missing types are read."""
    guards = _take_proposals(unit, "preconditions", "raises", only=lambda clause: not clause.guessed)
    _keep_valid(checker, unit, guards)
    _keep_valid(checker, unit, _take_proposals(unit, "examples", only=lambda clause: not clause.exception))
    shown = unit.listed("examples")
    if any(member.untyped for member in unit.members):  # `2 == 2.0`, so the real value tells more
        shown = [checker.observed(unit, clause) or clause for clause in shown]
    for member in unit.members:
        annotate(member, unit.name, shown)


def filter_conditions(checker: DraftChecker, unit: DraftUnit, ask: Callable[[str], list[Proposed]]) -> None:
    """Check the other proposals. A condition is left out if an example or the code contradicts it.

    With code, only conditions that raise the strength stay, and `ask` is told of a wrong result that passes.
    """
    _keep_valid(checker, unit, _take_proposals(unit, "raises"))
    _keep_valid(checker, unit, _take_proposals(unit, "examples"))
    preconditions = _take_proposals(unit, "preconditions")
    conditions = _take_proposals(unit, *CONDITION_KINDS)
    if checker.source is None:
        _keep_valid(checker, unit, [*preconditions, *conditions])
        return
    failure = _drop_refuted(checker, unit)
    if failure and not _add_needed_preconditions(checker, unit, preconditions, failure):
        for member, clause in conditions:
            member.leave_out(clause, "it cannot be checked while the code fails")
    else:
        failure = _drop_refuted(checker, unit, "symbolic")
        _keep_strongest(checker, unit, conditions, ask)
    if failure:
        unit.remarks.append(f"the code fails this draft, so mend one of them: {describe_failure(failure)}")


def prune(checker: DraftChecker) -> None:
    """Leave out the units that are still at fault or that nothing checks, and the clauses that name them."""
    draft = checker.draft
    while draft.units:
        gone = {unit.name for unit in draft.left_out}
        for member in draft.members():
            for clause in [clause for clause in member.clauses if gone & free_names(parse(clause.text))]:
                member.leave_out(clause, "it names what was left out")
        unchecked = [unit for unit in draft.units if not any(member.clauses for member in unit.members)]
        if len(unchecked) == len(draft.units):
            return
        if unchecked:
            draft.leave_out(unchecked[0], "it has no example or condition that could be used")
        elif faults := checker.faults():
            named = (unit for unit in draft.units if unit.name == faults[0].unit)
            draft.leave_out(next(named, draft.units[-1]), faults[0].message)
        else:
            return


def _take_proposals(
    unit: DraftUnit, *keys: ClauseKind, only: Callable[[DraftClause], bool] = lambda clause: True
) -> list[Proposed]:
    """Remove the proposals of some kinds from a unit and its methods, and return them."""
    taken = []
    for member in unit.members:
        clauses = dict.fromkeys(clause for clause in member.proposed if clause.key in keys and only(clause))
        member.proposed = [clause for clause in member.proposed if clause not in clauses]
        taken += [(member, clause) for clause in clauses]
    return taken


def _keep_valid(checker: DraftChecker, unit: DraftUnit, proposals: Sequence[Proposed]) -> None:
    """Add the proposals all at once if that causes no failure, and otherwise try them one by one."""
    if len(proposals) > 1 and not _try_adding(checker, unit, proposals):
        return
    for member, clause in proposals:
        if clause in member.clauses or not (finding := _try_adding(checker, unit, [(member, clause)])):
            continue
        corrected = clause.guessed and finding.rule == "example" and checker.observed(unit, clause)
        if (
            corrected
            and corrected not in member.clauses
            and not _try_adding(checker, unit, [(member, corrected)])
        ):
            member.remarks.append(
                f"the model expected `{clause}`; the code gives `{corrected}`, which is listed"
            )
        else:
            member.leave_out(clause, finding.message)


def _keep_strongest(
    checker: DraftChecker,
    unit: DraftUnit,
    conditions: Sequence[Proposed],
    ask: Callable[[str], list[Proposed]],
) -> None:
    """Add the conditions that `choose_conditions` picks, from these and from the model's further replies."""
    origins: dict[Proposal, Proposed] = {}

    def proposals(found: Sequence[Proposed]) -> list[Proposal]:
        new = {proposal_of(unit, *each): each for each in found if each[1].key in CONDITION_KINDS}
        origins.update(new)
        return list(new)

    choice = checker.choose(unit, proposals(conditions), lambda wrong_result: proposals(ask(wrong_result)))
    for chosen in choice.chosen:
        member, clause = origins[chosen.proposal]
        member.clauses.append(clause)
    broken = {proposal: describe_failure(result.findings[0]) for proposal, result in choice.broken.items()}
    for proposal, why in (broken | choice.left_out).items():
        member, clause = origins[proposal]
        member.leave_out(clause, why)


def _try_adding(checker: DraftChecker, unit: DraftUnit, proposals: Sequence[Proposed]) -> Finding | None:
    """Add the proposals. If lint or the examples then fail, remove them again and return the finding."""
    for member, clause in proposals:
        member.clauses.append(clause)
    found = checker.faults(unit, run=checker.source is None)  # Existing code is a better test than lint.
    faults = (each for each in found if each.rule not in _CURED_BY_EXAMPLES)
    finding = next(faults, None) or checker.failure(unit, ["examples"])
    if finding:
        for member, clause in proposals:
            member.clauses.remove(clause)
    return finding


def _drop_refuted(checker: DraftChecker, unit: DraftUnit, *more: str) -> Finding | None:
    """Drop each condition that the code breaks or never reaches. Returns any other failure."""
    while failure := checker.failure(unit, ["examples", "properties", *more]):
        if not (blamed := checker.blamed(failure)):
            return failure
        member, clause = blamed
        member.leave_out(clause, describe_failure(failure))
    return None


def _add_needed_preconditions(
    checker: DraftChecker, unit: DraftUnit, proposed: Sequence[Proposed], failure: Finding
) -> bool:
    """Find preconditions under which the code passes. Code cannot refute one, so only needed ones stay."""
    added = [
        (member, clause)
        for member, clause in (*proposed, *_usual_preconditions(unit))
        if clause not in member.clauses and not _try_adding(checker, unit, [(member, clause)])
    ]

    def passes() -> bool:
        found = checker.failure(unit, ["properties"])
        return not found or found.rule == "unreached"

    helps = bool(added) and passes()
    for member, clause in added:
        member.clauses.remove(clause)
        if helps and not passes():
            member.clauses.append(clause)
            member.remarks.append(
                f"`{clause}` is required, since the code fails without: {describe_failure(failure)}"
            )
    return helps


def _usual_preconditions(unit: DraftUnit) -> Iterator[Proposed]:
    """For each parameter, the strictest first."""
    for member in unit.members:
        for parameter in member.parameters:
            kind = ast.unparse(parameter.annotation) if parameter.annotation else ""
            if kind in ("int", "float"):
                for comparison in ("> 0", ">= 0", "!= 0"):
                    yield member, DraftClause("preconditions", f"{parameter.arg} {comparison}")
            elif _SIZED.fullmatch(kind):
                yield member, DraftClause("preconditions", f"len({parameter.arg}) > 0")
