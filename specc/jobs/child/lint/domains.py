"""Tries a unit's strategies and preconditions on generated inputs, without calling it."""

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import CheckFailure, InvalidInput, InvalidSpec
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.contracts.values.printing import ValuePrinter, call_shape
from specc.contracts.values.type_checks import TypeChecker
from specc.jobs.child.common import Payload
from specc.jobs.child.lint.stubs import MISSING, Unknown, admits, truth
from specc.search.engine import Budget, Search
from specc.search.generate.draws import generate_cases
from specc.search.generate.strategies import Strategies
from specc.search.targets import Target

GLANCE = 60
"""How many inputs are enough, as long as one of them is valid."""

Seeds = Mapping[str, Sequence[Case]]


class Admission(Target):
    """All that comes before a call."""

    def __init__(self, session: Session, domain: Domain) -> None:
        super().__init__(session, domain.name, domain)
        self.dropping: set[str] = set()
        self._receiver = [MISSING] * (len(domain.variables) - len(domain.annotations))

    def check(self, case: Case) -> None:
        domain = self.domain
        args, kwargs = call_shape(domain.signature, {key: self._built(key, case[key]) for key in case})
        values = domain.bind(*self._receiver, *args, **kwargs)
        try:
            sure = admits(domain, values)
        except InvalidInput as dropped:
            self.dropping.add(dropped.clause)
            raise
        for _, clause in getattr(domain, "raises", ()) if sure else ():
            truth(clause, values)

    def _built(self, key: str, plan: Any) -> Any:
        try:
            return self.session.built(plan)
        except (Unknown, InvalidInput):
            parameter = self.domain.signature.parameters[key]
            if parameter.kind is parameter.VAR_KEYWORD:
                return dict.fromkeys(plan, MISSING)
            return [MISSING] * len(plan) if parameter.kind is parameter.VAR_POSITIONAL else MISSING

    def _last_line(self, writer: ValuePrinter, case: Case) -> str:
        """A call. The receiver of a method is unknown, and a law is no call: their values are assigned."""
        domain = self.domain
        if isinstance(domain, Contract) and (not domain.is_bound or domain.spec.name == "__init__"):
            return domain.written(writer, case).replace(".__init__(", "(", 1)
        return "\n".join(f"{key} = {writer.value(plan)}" for key, plan in case.items())


def parameter_faults(session: Session, domain: Domain, seeds: Seeds, seed: int) -> Iterator[CheckFailure]:
    """Each parameter for which no values can be made."""
    for key in domain.annotations:
        alone = copy.copy(domain)
        alone.annotations, alone.optional, alone.regions = {key: domain.annotations[key]}, [], ()
        try:
            Strategies(session, seeds).cases(alone)
            if key in domain.inputs:
                _try_strategy(Admission(session, alone), key, seed)
        except InvalidSpec as fault:
            if key in domain.inputs:
                fault.clause, fault.help = f"{domain.name}/inputs/{key}", fault.help or "correct the strategy"
            yield fault


def _try_strategy(target: Target, key: str, seed: int) -> None:
    session, domain = target.session, target.domain
    strategies = Strategies(session, {})
    cases = generate_cases(target, strategies, 10, seed) or generate_cases(target, strategies, 100, seed)
    if not cases:
        raise InvalidSpec("bad-strategy", f"the strategy of `{key}` gives no value").with_help(
            "build the values that are wanted, in place of filtering for them"
        )
    check = TypeChecker(domain.namespace, session.run.declared)
    fitting = any(check.fits(case[key], domain.annotations[key]) for case in cases)
    if not fitting and not getattr(domain, "raises", ()):  # a wrong type may be there to raise
        shown = session.run.show(cases[0][key])
        message = f"the strategy of `{key}` gives {shown}, which is not {domain.annotations[key]}"
        raise InvalidSpec("bad-strategy", message).with_help("correct the strategy, or the annotation")


def try_conditions(session: Session, domain: Domain, seeds: Seeds, payload: Payload, *, met: bool) -> None:
    """Raise a fault of the preconditions or of `raises`. `met` says that an example may be a valid input."""
    if not domain.preconditions and not getattr(domain, "raises", ()):
        return
    target = Admission(session, domain)
    with contextlib.suppress(Unknown):
        for inputs in (GLANCE, max(GLANCE, payload["inputs"])):
            search = Search(target, seeds, Budget(inputs, payload["seed"]), (), payload["fatal"])
            search.run()
            if met or search.tried or search.expensive:
                return
        for clause in reversed(domain.preconditions):
            if clause.id in target.dropping:
                earlier = " along with the conditions before it" * (clause is not domain.preconditions[0])
                message = f"no input was found that meets {clause.text}{earlier}"
                raise InvalidSpec("no-input", message, clause.id).with_help(
                    "correct the conditions; if they can be met, add an example or a strategy under `inputs`"
                )
