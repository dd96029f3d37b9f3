"""Watches the calls that some statements make, while the gate's own code judges them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from specc.contracts.conditions.clauses import copied
from specc.contracts.conditions.functions import Contract, Outcome
from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.jobs.child.answers.job import check_argument_types
from specc.jobs.child.trying.clauses import clauses_after, clauses_before
from specc.jobs.trying import TriedCall

Arguments = tuple[Any, ...]
MakeCall = Callable[[Arguments, dict[str, Any]], Outcome]


class CallTracer:
    """Describes each call in `latest`.

    With `as_example`, calls are judged as those of an example are: one that breaks a precondition with
    another call's result is the code's fault. Otherwise each is judged as an input of the search is.
    """

    def __init__(self, session: Session, *, checks_types: bool, as_example: bool) -> None:
        self.latest: TriedCall | None = None
        self._run = session.run
        self._checks_types = checks_types
        self._as_example = as_example
        self._keywords: dict[str, Any] | None = None
        """Those of the call that is being judged. Each call has a dictionary of its own."""
        self._outcome: Outcome | None = None
        for contract in session.contracts.values():
            vars(contract).update(
                checked=partial(self._checked, contract, contract.checked),
                outcome=partial(self._made, contract.outcome),
            )

    def _checked(
        self, contract: Contract, check: MakeCall, args: Arguments, kwargs: dict[str, Any]
    ) -> Outcome:
        if self._keywords is not None:  # A condition makes this call.
            return check(args, kwargs)
        run, values = self._run, contract.values(args, kwargs)
        unborn = contract.variables[:1] if contract.spec.name == "__init__" else []
        before = {
            name: copied(each, None, contract.name) for name, each in values.items() if name not in unborn
        }
        # A function that must raise TypeError is meant to get such arguments.
        if self._checks_types and not any(issubclass(kind, TypeError) for kind, _ in contract.raises):
            check_argument_types(contract, before)
        self._keywords, self._outcome = kwargs, None
        evaluation = run.evaluation
        if not self._as_example:
            run.evaluation = None
        try:
            return check(args, kwargs)
        finally:
            escaped, self.latest = run.escaped, None
            with suppress(CheckFailure, InvalidInput, ResourceExhausted):  # `check` has met the same.
                self.latest = self._described(contract, before, values)
            run.evaluation, run.escaped, self._keywords = evaluation, escaped, None

    def _made(self, make: MakeCall, args: Arguments, kwargs: dict[str, Any]) -> Outcome:
        is_judged_call = kwargs is self._keywords
        outcome = make(args, kwargs)
        if is_judged_call:
            self._outcome = outcome
        return outcome

    def _described(self, contract: Contract, before: Case, after: Case) -> TriedCall:
        show, outcome = self._run.show, self._outcome
        arguments = ", ".join(f"{name}={show(before[name])}" for name in contract.annotations)
        text = f"{contract.name.removesuffix('.__init__')}({arguments})"
        result = show(outcome[0]) if outcome and outcome[1] is None else None
        raised = show(outcome[1]) if outcome and outcome[1] is not None else None
        clauses = clauses_before(contract, after | before) + clauses_after(contract, before, after, outcome)
        return TriedCall(contract.name, text, result, raised, clauses)
