"""The seed inputs of the search, which are the arguments of the calls in the examples."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from specc.contracts.examples import examples_of, run_example
from specc.contracts.exceptions import Violation
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.copying import DRAIN_CAP, ReplayIterator
from specc.contracts.values.plans import Case, Recipe, Step, Stream, is_scalar, parts_of, walk_plan
from specc.contracts.values.snapshots import plan_for
from specc.search.collaborators import CHANGE_HOOK, objects_in, reporting_changes, with_explicit_state


class Seeds:
    """Runs the examples, which need not pass, and keeps their inputs in `cases` by function or class."""

    def __init__(self, session: Session, examples: Iterable[tuple[str, Example]] | None = None) -> None:
        """`examples`, each with its id, take the place of the spec's own."""
        self._session = session
        self._histories: dict[int, tuple[Any, str, list[Step]]] = {}
        self.cases: defaultdict[str, list[Case]] = defaultdict(list)
        self._given: dict[int, dict[str, Any]] = defaultdict(dict)
        """For each instance, the object that it was last given for each parameter."""
        session.scope.namespace[CHANGE_HOOK] = self._observe_change
        for id, example in examples_of(session.spec) if examples is None else examples:
            if session.classes:
                example = replace(example, code=reporting_changes(example.code))
            try:
                run_example(session, id, example, self.observe)
            except Violation:
                continue
        for _, name, steps in self._histories.values():
            self.cases[name].append({"self": Recipe(name, tuple(steps))})

    def observe(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """Keep the input of one call, if it can be made again."""
        contract = self._session.contracts[name]
        cls, _, method = name.rpartition(".")
        given = contract.signature.bind(*args[contract.is_bound :], **kwargs).arguments
        given = {key: with_explicit_state(self._session, value) for key, value in given.items()}
        try:
            case = {key: self._plan(value) for key, value in given.items()}
        except Exception:  # It is endless or cyclic, or has an instance that no example constructed.
            return
        contract.learn(case, example=True)
        self.cases[name].append(case)
        if method == "__init__":
            self._histories[id(args[0])] = args[0], cls, []
        if contract.is_bound and id(args[0]) in self._histories:
            self._histories[id(args[0])][2].append(Step(method, case))
            self._given[id(args[0])].update(given)

    def _observe_change(self, readings: list[tuple[Any, str]], values: Case) -> Case:
        """Add a step to the history of each instance that holds the object which a statement changes."""
        for key, (_, cls, steps) in self._histories.items():
            statements = [
                statement.replace("{}", f"{{{parameter}}}{path}")
                for parameter, argument in self._given[key].items()
                for held, path in objects_in(argument)
                for changed, statement in readings
                if changed is held and not is_scalar(held)
            ]
            if statements:
                with contextlib.suppress(LookupError):
                    case = {name: self._plan(value) for name, value in values.items()}
                    steps.append(Step(statements[0], case))
                    self._session.changes.setdefault(cls, {}).setdefault(statements[0], []).append(case)
        return values

    def _plan(self, value: Any) -> Any:
        if type(value) in self._session.run.inspectors:
            _, name, steps = self._histories[id(value)]
            return Recipe(name, tuple(steps))
        if type(value) is ReplayIterator:
            items = value.drain().seen[value.position :]
            if len(value.seen) >= DRAIN_CAP:
                raise LookupError("the iterator may be endless")
            return Stream(tuple(map(self._plan, items)))
        with_own_plans = (ReplayIterator, *self._session.run.inspectors)
        if any(type(piece) in with_own_plans for piece in walk_plan(value)) and (parts := parts_of(value)):
            return parts.rebuild([self._plan(item) for item in parts.items])
        return plan_for(value)
