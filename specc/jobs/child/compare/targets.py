"""Search targets that generate a unit's inputs, and leave it to a callback what to do with each."""

from collections.abc import Callable

from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.search.outcomes import RETURNED
from specc.search.targets import ClassTarget, FunctionTarget, Target


class _Function(FunctionTarget):
    callback: Callable[[Case], str | None]

    def check(self, case: Case) -> None:
        self.outcome = self.callback(case) or RETURNED


class _Class(ClassTarget):
    callback: Callable[[Case], str | None]

    def check(self, case: Case) -> None:
        self.outcome = self.callback(case) or RETURNED


def target_with(session: Session, unit: str, check: Callable[[Case], str | None]) -> Target:
    """The target of a function or a class, with `check` in the place of its contract.

    It may return the name of the exception that the call raised.
    """
    target = _Class(session, unit) if unit in session.classes else _Function(session, unit)
    target.callback = check
    return target
