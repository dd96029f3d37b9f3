"""Turns altered values into wrong answers: those of the declared type that a user could notice."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from specc.contracts.conditions.expressions import parse_expression
from specc.contracts.session import Session
from specc.contracts.values.compare import same
from specc.contracts.values.copying import replayable
from specc.contracts.values.plans import Case, parts_of
from specc.contracts.values.printing import ValuePrinter
from specc.contracts.values.type_checks import TypeChecker
from specc.jobs.child.strength.alterations import Alterer, is_different
from specc.jobs.child.strength.calls import RESULT, RealCall, attempt, observations
from specc.search.literals import Constants

TRIES_PER_TRIAL = 3  # Many alterations have the wrong type, change nothing, or repeat another.
GROWTH, SLACK = 4, 200  # An alteration may be so many times as long as the real value, plus so much.


@dataclass(frozen=True)
class Trial:
    """A real call, with a wrong `value` for one `output`: its result, an argument or `self`."""

    call: RealCall
    output: str
    value: Any
    changed: str
    """Where the difference shows, if not in the result: an argument, or a member such as `self.size`."""
    text: str
    actual: str
    """What is really in that place."""

    @property
    def after(self) -> Case:
        return {**self.call.after, self.output: self.value}


class TrialMaker:
    """Makes trials for one function or method, of which `calls` is a sample."""

    def __init__(
        self, session: Session, calls: Sequence[RealCall], random: Random, constants: Constants
    ) -> None:
        self._session = session
        self._contract = contract = calls[0].contract
        self._receiver = contract.variables[0] if contract.is_bound else None
        self._alterers = {
            output: Alterer(random, constants, [call.after[output] for call in calls])
            for output in self._outputs(calls)
        }

    def trials(self, call: RealCall, count: int) -> Iterator[Trial]:
        """Up to `count` different wrong answers to one call. Its outputs take turns."""
        seen: set[tuple[str, str]] = set()
        for output in itertools.islice(itertools.cycle(self._alterers), count * TRIES_PER_TRIAL):
            trial = attempt(self._session, partial(self._trial, call, output))
            if isinstance(trial, Trial) and (trial.changed, trial.text) not in seen:
                seen.add((trial.changed, trial.text))
                yield trial
                if len(seen) == count:
                    return

    def _outputs(self, calls: Sequence[RealCall]) -> list[str]:
        """What callers make the call for: its result, and the values that it is meant to change.

        `mutates` only permits a change. So where the call also has a result, a value counts if the code does
        change it, and if it is `self` or an argument whose new value some postcondition reads.
        """
        contract = self._contract
        if contract.spec.name == "__init__" and parts_of(calls[0].after[contract.variables[0]]):
            return []  # The constructor of a record, such as a dataclass, is generated.
        changeable = [each for each in contract.variables if each in (self._receiver, *contract.spec.mutates)]
        if contract.signature.return_annotation == "None":
            return changeable
        trees = (parse_expression(text) for text in contract.spec.postconditions)
        read = {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}

        def is_changed(name: str) -> bool:
            return not all(same(call.before[name], call.after[name], strict=True) for call in calls)

        watched = [name for name in changeable if name == self._receiver or name in read]
        changed = [name for name in watched if attempt(self._session, partial(is_changed, name)) is True]
        return [RESULT, *changed]

    def _trial(self, call: RealCall, output: str) -> Trial | None:
        contract, real = self._contract, call.after[output]
        arguments = list(call.before.values()) if output == RESULT else [call.before.get(output, real)]
        value = replayable(self._alterers[output].altered(real, arguments))
        if output == self._receiver:
            return self._state_trial(call, output, value) if type(value) is type(real) else None
        annotation = contract.annotations.get(output, contract.signature.return_annotation)
        if not TypeChecker(contract.namespace, self._session.run.declared).fits(value, annotation):
            return None
        if callable(real) or not is_different(real, value):  # Two functions may differ only in name.
            return None
        return self._written(call, output, value, "" if output == RESULT else output, (value, real))

    def _state_trial(self, call: RealCall, output: str, instance: Any) -> Trial | None:
        """An instance is wrong only if some member shows it."""
        seen = (observations(self._session, call, each) for each in (instance, call.after[output]))
        for (place, wrong), (_, right) in zip(*seen, strict=True):
            if is_different(right, wrong):
                return self._written(call, output, instance, place, (wrong, right))
        return None

    def _written(
        self, call: RealCall, output: str, value: Any, changed: str, shown: tuple[Any, Any]
    ) -> Trial | None:
        text, actual = map(ValuePrinter(self._session.run.spell, {}).value, shown)
        if len(text) > GROWTH * len(actual) + SLACK:
            return None
        return Trial(call, output, value, changed, text, actual)
