"""Evaluates what it can of a spec whose units have no code yet."""

from collections.abc import Mapping
from typing import Any, NoReturn

from specc.contracts.conditions.clauses import Clause
from specc.contracts.conditions.domain import Domain
from specc.contracts.exceptions import CheckFailure, EarlyExit, InvalidInput, InvalidSpec
from specc.contracts.values.plans import walk_plan


class NeedsRealCode(EarlyExit):
    """A stub was called, so the outcome depends on code that does not exist yet."""


class _Missing:
    def __repr__(self) -> str:
        return "..."


MISSING = _Missing()
"""Stands for a value that only real code could make."""


def stub(*args: Any, **kwargs: Any) -> NoReturn:
    """The body of every unit while its spec is linted."""
    raise NeedsRealCode


def is_known(value: Any) -> bool:
    """Whether no part of the value is missing."""
    return not any(part is MISSING for part in walk_plan(value))


def lacks_member(problem: CheckFailure) -> bool:
    """Whether the problem comes from reading a constant of a class, which a stub does not have."""
    error = problem.__cause__ or problem.__context__
    return isinstance(error, AttributeError) and isinstance(error.obj, type)


def evaluate(
    clause: Clause, values: Mapping[str, Any], blame: type[CheckFailure] = InvalidSpec
) -> bool | None:
    """Whether a condition holds, or None if that depends on real code."""
    if not all(is_known(values.get(name, MISSING)) for name in clause.names):
        return None
    try:
        return clause.holds(values, blame)
    except (NeedsRealCode, InvalidInput):
        return None
    except CheckFailure as problem:
        if problem.rule == "uncopyable" or lacks_member(problem):
            return None
        raise


def check_preconditions(domain: Domain, values: Mapping[str, Any]) -> bool:
    """True if the preconditions hold, and False if they might. Raises `InvalidInput` if they cannot."""
    sure = True
    for clause in domain.preconditions:
        try:
            holds = evaluate(clause, values)
        except InvalidSpec:
            if sure:
                raise
            holds = None  # an earlier precondition may guard it
        if holds is False:
            raise InvalidInput(clause.id)
        sure = sure and holds is not None
    return sure
