"""Which of the proposed units and claims stay in a draft. Whatever goes leaves a remark."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence

from specc.draft.annotations import annotate
from specc.draft.read_clauses import names_in
from specc.draft.checker import Examiner
from specc.draft.model import Claim, Entry, Key
from specc.findings import Finding, SpeccError

Proposal = tuple[Entry, Claim]

_SIZED = re.compile(r"(list|tuple|set|frozenset|dict|str|bytes|sequence|mapping)(\[.*\])?", re.IGNORECASE)
_UNTIL_EXAMPLES = ("no-strategy", "no-input")
"""Faults that an example may yet cure."""


def admit_signatures(examiner: Examiner) -> None:
    """Leave out the units that no spec could declare. Raises `SpeccError` if the code cannot be imported."""
    sketch = examiner.sketch
    waiting, sketch.units = sketch.units, []
    refused: dict[Entry, str] = {}
    # A unit may name a later one, so each has a second turn.
    for pending in ([waiting], [[unit] for unit in waiting], [[unit] for unit in waiting]):
        for group in (group for group in pending if group[0] not in sketch.units):
            before = sketch.units
            sketch.units = [unit for unit in waiting if unit in before or unit in group]
            if faults := examiner.faults(run=False):
                sketch.units = before
                refused.update(dict.fromkeys(group, faults[0].message))
    for unit in (unit for unit in waiting if unit not in sketch.units):
        sketch.units.append(unit)
        sketch.leave_out(unit, refused[unit])
    if sketch.units and (failure := examiner.failure(sketch.units[0], ["examples"])):
        message = f"the code cannot be run in the sandbox: {failure.message}"
        help = "it has to stand alone: no relative import, and no input or output on import"
        raise SpeccError(Finding("draft", "cannot-run", message, help=help))


def sift_examples(examiner: Examiner, unit: Entry) -> None:
    """Admit a unit's examples, after the guards that its code opens with, and then the types they show."""
    _admit(examiner, unit, _take(unit, "preconditions", "raises", only=lambda claim: not claim.guessed))
    _admit(examiner, unit, _take(unit, "examples", only=lambda claim: not claim.exception))
    shown = unit.listed("examples")
    if any(member.untyped for member in unit.members):  # `2 == 2.0`, so the real value tells more
        shown = [examiner.observed(unit, claim) or claim for claim in shown]
    for member in unit.members:
        annotate(member, unit.name, shown)


def sift_conditions(examiner: Examiner, unit: Entry) -> None:
    """Admit the rest. A condition gives way to an example, and to the code."""
    _admit(examiner, unit, _take(unit, "raises"))
    _admit(examiner, unit, _take(unit, "examples"))
    preconditions, conditions = _take(unit, "preconditions"), _take(unit, "postconditions", "invariants")
    if examiner.source is None:
        _admit(examiner, unit, [*preconditions, *conditions])
        return
    failure = _refute(examiner, unit)
    if failure and not _narrow(examiner, unit, preconditions, failure):
        for entry, claim in conditions:
            entry.leave_out(claim, "it cannot be checked while the code fails")
    else:
        _admit(examiner, unit, conditions)
        failure = _refute(examiner, unit, "symbolic")
    if failure:
        unit.remarks.append(f"the code fails this draft, so mend one of them: {_shown(failure)}")


def prune(examiner: Examiner) -> None:
    """Leave out the units that are still at fault or that nothing checks, and the claims that name them."""
    sketch = examiner.sketch
    while sketch.units:
        gone = {unit.name for unit in sketch.left_out}
        for entry in sketch.entries():
            for claim in [claim for claim in entry.claims if gone & names_in(ast.parse(claim.text))]:
                entry.leave_out(claim, "it names what was left out")
        idle = [unit for unit in sketch.units if not any(member.claims for member in unit.members)]
        if len(idle) == len(sketch.units):
            return
        if idle:
            sketch.leave_out(idle[0], "it has no example or condition that could be used")
        elif faults := examiner.faults():
            named = (unit for unit in sketch.units if unit.name == faults[0].unit)
            sketch.leave_out(next(named, sketch.units[-1]), faults[0].message)
        else:
            return


def _take(unit: Entry, *keys: Key, only: Callable[[Claim], bool] = bool) -> list[Proposal]:
    """Some of the proposals, which are then no longer waiting."""
    taken = []
    for member in unit.members:
        claims = dict.fromkeys(claim for claim in member.proposed if claim.key in keys and only(claim))
        member.proposed = [claim for claim in member.proposed if claim not in claims]
        taken += [(member, claim) for claim in claims]
    return taken


def _admit(examiner: Examiner, unit: Entry, proposals: Sequence[Proposal]) -> None:
    """All at once if they stand, and otherwise one by one."""
    if len(proposals) > 1 and not _objection(examiner, unit, proposals):
        return
    for entry, claim in proposals:
        if claim in entry.claims or not (finding := _objection(examiner, unit, [(entry, claim)])):
            continue
        mended = claim.guessed and finding.rule == "example" and examiner.observed(unit, claim)
        if mended and mended not in entry.claims and not _objection(examiner, unit, [(entry, mended)]):
            entry.remarks.append(f"the model expected `{claim}`; the code gives `{mended}`, which is listed")
        else:
            entry.leave_out(claim, finding.message)


def _objection(examiner: Examiner, unit: Entry, proposals: Sequence[Proposal]) -> Finding | None:
    """Add the proposals, unless lint objects, or the code does on the examples."""
    for entry, claim in proposals:
        entry.claims.append(claim)
    found = examiner.faults(unit, run=examiner.source is None)  # code is the better judge
    faults = (each for each in found if each.rule not in _UNTIL_EXAMPLES)
    finding = next(faults, None) or examiner.failure(unit, ["examples"])
    for entry, claim in proposals if finding else ():
        entry.claims.remove(claim)
    return finding


def _refute(examiner: Examiner, unit: Entry, *more: str) -> Finding | None:
    """Drop each condition that the code breaks or never reaches. Gives a failure that is no condition's."""
    while failure := examiner.failure(unit, ["examples", "properties", *more]):
        if not (blamed := examiner.blamed(failure)):
            return failure
        blamed[0].leave_out(blamed[1], _shown(failure))
    return None


def _narrow(examiner: Examiner, unit: Entry, proposed: Sequence[Proposal], failure: Finding) -> bool:
    """Find preconditions under which the code passes. Code cannot refute one, so only needed ones stay."""
    added = [
        (entry, claim)
        for entry, claim in (*proposed, *_usual_preconditions(unit))
        if claim not in entry.claims and not _objection(examiner, unit, [(entry, claim)])
    ]

    def passes() -> bool:
        found = examiner.failure(unit, ["properties"])
        return not found or found.rule == "unreached"

    helps = bool(added) and passes()
    for entry, claim in added:
        entry.claims.remove(claim)
        if helps and not passes():
            entry.claims.append(claim)
            entry.remarks.append(f"`{claim}` is required, since the code fails without: {_shown(failure)}")
    return helps


def _usual_preconditions(unit: Entry) -> Iterator[Proposal]:
    """For each parameter, the strictest first."""
    for entry in unit.members:
        for parameter in entry.parameters:
            name, kind = parameter.arg, ast.unparse(parameter.annotation or ast.Constant(None))
            tests = [f"{name} > 0", f"{name} >= 0", f"{name} != 0"] * (kind in ("int", "float"))
            tests += [f"len({name}) > 0"] * bool(_SIZED.fullmatch(kind))
            yield from ((entry, Claim("preconditions", test)) for test in tests)


def _shown(finding: Finding) -> str:
    call = "; ".join((finding.call or "").split("\n"))
    return f"{finding.message}, in `{call}`" if call else finding.message
