"""Holds what examples state to the contracts, and to each other."""

import ast
import contextlib
from collections.abc import Iterator
from typing import Any

from specc.contracts.conditions.clauses import Clause
from specc.contracts.exceptions import CheckFailure, InvalidSpec, Violation
from specc.contracts.values.compare import Approx, same
from specc.contracts.values.plans import SCALARS, is_scalar, parts_of, walk_plan
from specc.contracts.values.printing import ValuePrinter
from specc.jobs.child.lint.equal_values import equal_values
from specc.jobs.child.lint.example_claims import CallClaim
from specc.jobs.child.lint.stubs import MISSING, NeedsRealCode, evaluate, is_known
from specc.pycode.parsing import parse

_CORRECT_ONE = "correct the example, or the {}"


def contradictions(claim: CallClaim, helpers: str) -> Iterator[CheckFailure]:
    """Why no code could make a claim true and keep its contract. A fault with no clause is the example's."""
    if not claim.admitted:
        return
    contract, call = claim.contract, claim.call
    conditions = [(kind, clause, evaluate(clause, claim.values)) for kind, clause in contract.raises]
    due = [(kind, clause) for kind, clause, holds in conditions if holds]
    possible = [kind for kind, _, holds in conditions if holds is not False]
    if claim.raises:
        if any(issubclass(kind, claim.raises) or issubclass(claim.raises, kind) for kind in possible):
            return
        message = f"{call} is to raise {claim.raises.__name__}, but nothing under `raises` calls for that"
        yield InvalidSpec("against-raises", message).with_help(
            _CORRECT_ONE.format("conditions under `raises`")
        )
    elif due:
        kind, clause = due[0]
        message = f"{call} is to return, but it must raise {kind.__name__} when {clause.text}"
        yield InvalidSpec("against-raises", message).with_help(
            f"write it as `call` with `raises: {kind.__name__}`"
        )
    elif claim.stated is not MISSING and contract.spec.name != "__init__":
        yield from _against_result(claim, helpers)


def disagree(one: CallClaim, other: CallClaim) -> bool:
    """Whether they give one call two results."""
    if one.contract is not other.contract or not _is_data([one.stated, other.stated]):
        return False
    writer = ValuePrinter(one.contract.run.spell)
    if not is_known(one.values) or not same(one.values, other.values, strict=True):
        return False
    sides = [one.stated, other.stated]
    near = [side.tolerance for side in sides if isinstance(side, Approx)]
    tolerance = (2 * sum(each[0] for each in near), sum(each[1] for each in near)) if near else None
    left, right = (side.expected if isinstance(side, Approx) else side for side in sides)
    declared = {kind.__name__ for kind in one.contract.run.declared if "__eq__" in vars(kind)}
    if one.contract.signature.return_annotation in declared and type(left) not in one.contract.run.declared:
        return False  # the result's own `==` may accept both
    spelt_alike = writer.value(one.values) == writer.value(other.values)  # 0.0 and -0.0 are not
    return spelt_alike and not same(left, right, tolerance=tolerance)


def _is_data(values: list[Any]) -> bool:
    """Whether `==` on them is plain."""
    parts = walk_plan([each.expected if isinstance(each, Approx) else each for each in values])
    return all(is_scalar(part) or parts_of(part) for part in parts)


def _against_result(claim: CallClaim, helpers: str) -> Iterator[CheckFailure]:
    contract = claim.contract
    annotation, shown = contract.signature.return_annotation, contract.run.show(claim.stated)
    with contextlib.suppress(NeedsRealCode):
        if not any(True for _ in equal_values(claim.stated, annotation, contract.namespace)):
            message = f"{claim.call} is to give {shown}, but its return type is {annotation}"
            yield InvalidSpec("against-type", message).with_help(_CORRECT_ONE.format("signature"))
            return
    for clause in contract.postconditions:
        if type(claim.stated) in SCALARS or not any(map(_tests_identity, (clause.source, helpers))):
            try:
                why = _broken(claim, clause)
            except InvalidSpec as fault:
                yield fault
                continue
            if why:
                message = f"{claim.call} is to give {shown}, but then the postcondition {why}"
                yield InvalidSpec("against-postcondition", message).with_help(
                    _CORRECT_ONE.format("postcondition")
                )


def _broken(claim: CallClaim, clause: Clause) -> str | None:
    """How a postcondition fails, if it does for every result that equals the stated one."""
    contract = claim.contract
    values = {key: value for key, value in claim.values.items() if key not in contract.spec.mutates}
    values |= {f"old.{key}": value for key, value in claim.values.items()}
    why = None
    try:
        for result in equal_values(claim.stated, contract.signature.return_annotation, contract.namespace):
            try:
                if evaluate(clause, {**values, "result": result}, Violation) is not False:
                    return None
                why = why or f"{clause.text} is false"
            except Violation as breach:
                why = why or breach.message
    except NeedsRealCode:
        return None
    return why


def _tests_identity(source: str) -> bool:
    """Whether it could tell a stated result from an equal part of an argument."""
    for node in ast.walk(parse(source)):
        match node:
            case ast.Name(id="id"):
                return True
            case ast.Compare(ops=[ast.Is() | ast.IsNot(), *_], left=left, comparators=[right, *_]):
                if not isinstance(right, ast.Constant) and not ast.unparse(left).startswith("type("):
                    return True
    return False
