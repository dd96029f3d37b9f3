"""Tells whether a function in an input agrees with the rest of that input.

An example's `lambda s: s[0]` suits neither numbers nor empty strings, and its type does not say so. It is
therefore called on the input's own values before the candidate runs, so the candidate has no say in this.
"""

import inspect
import itertools
import typing
from collections.abc import Sequence
from typing import Any, get_args

from specc.contracts.exceptions import EarlyExit
from specc.contracts.session import Session
from specc.contracts.values.plans import Case, Recipe, Step, walk_plan
from specc.contracts.values.type_checks import TypeChecker

MOST_CALLBACK_CALLS = 150  # A function of several parameters has too many combinations to try them all.
_SAMPLES: tuple[Any, ...] = (0, "", False, None, [])  # For a parameter whose type the input has no value of.


def callback_fits(
    session: Session, function: Any, annotation: Any, case: Case, variables: dict[Any, type]
) -> bool:
    """Whether it returns its declared type for each value in `case` that has the type of a parameter."""
    takes, gives = get_args(annotation) or (..., Any)
    is_generic = isinstance(gives, typing.TypeVar) or bool(getattr(gives, "__parameters__", ()))
    if not inspect.isroutine(function) and not isinstance(function, type):
        return True  # An object may have a state, which a call would change.
    if not isinstance(takes, list) or not (takes or is_generic):
        return True

    def fits(value: Any, declared: Any, bound: dict[Any, type]) -> bool:
        check = TypeChecker(session.scope.namespace, session.run.declared, is_input=True)
        check.variables, check.widens_numbers = bound, True
        return check.fits(value, declared)

    def fitting(values: Sequence[Any], declared: Any) -> list[Any]:
        return [value for value in values if fits(value, declared, dict(variables))]

    pieces = [piece for plan in case.values() for piece in walk_plan(plan) if _may_be_argument(piece)]
    choices = [fitting(pieces, each) or fitting(_SAMPLES, each)[:1] for each in takes]
    # The first calls use each value once, and the later ones combine them.
    longest = max(map(len, choices), default=0) if all(choices) else 0
    together = ([each[index % len(each)] for each in choices] for index in range(longest))
    combined = itertools.product(*choices) if len(choices) != 1 else ()
    for plans in itertools.islice(itertools.chain(together, combined), MOST_CALLBACK_CALLS):
        try:
            answer = session.run.enter("raw", function, *map(session.built, plans))
        except (Exception, EarlyExit):
            return False
        if inspect.iscoroutine(answer):
            answer.close()
        elif gives not in (None, type(None)) and not fits(answer, gives, variables):
            return False
    return True


def _may_be_argument(piece: Any) -> bool:
    return not inspect.isroutine(piece) and type(piece) not in (Recipe, Step)
