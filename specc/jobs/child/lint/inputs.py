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
from specc.jobs.child.handler import Context
from specc.jobs.child.lint.stubs import MISSING, NeedsRealCode, check_preconditions, evaluate
from specc.search.engine import Budget, Search
from specc.search.generate.draws import generate_cases
from specc.search.generate.strategies import Strategies
from specc.search.targets import Target
from specc.spec.clause_id import ClauseId

FEW_INPUTS = 60
"""Inputs for a first search. The whole budget is spent only if none of them is valid."""

SeedCases = Mapping[str, Sequence[Case]]


class PreconditionTarget(Target):
    """Evaluates the preconditions and the conditions under `raises`, and makes no call."""

    def __init__(self, session: Session, domain: Domain) -> None:
        super().__init__(session, domain.name, domain)
        self.failed_clauses: set[str] = set()
        self._receiver = [MISSING] * (len(domain.variables) - len(domain.annotations))

    def check(self, case: Case) -> None:
        domain = self.domain
        args, kwargs = call_shape(domain.signature, {key: self._built(key, case[key]) for key in case})
        values = domain.bind(*self._receiver, *args, **kwargs)
        try:
            sure = check_preconditions(domain, values)
        except InvalidInput as dropped:
            self.failed_clauses.add(dropped.clause)
            raise
        if sure and isinstance(domain, Contract):
            for _, clause in domain.raises:
                evaluate(clause, values)

    def _built(self, key: str, plan: Any) -> Any:
        try:
            return self.session.built(plan)
        except (NeedsRealCode, InvalidInput):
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


def parameter_faults(session: Session, domain: Domain, seeds: SeedCases, seed: int) -> Iterator[CheckFailure]:
    """Each parameter for which no values can be made."""
    for key in domain.annotations:
        alone = copy.copy(domain)
        alone.annotations = {key: domain.annotations[key]}
        alone.optional, alone.regions = [], ()
        try:
            Strategies(session, seeds).cases(alone)
            if key in domain.inputs:
                _try_strategy(PreconditionTarget(session, alone), key, seed)
        except InvalidSpec as fault:
            if key in domain.inputs:
                fault.clause = ClauseId.of(domain.name, "inputs", key)
                fault.help = fault.help or "correct the strategy"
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


def try_conditions(
    session: Session, domain: Domain, seeds: SeedCases, context: Context, *, has_example: bool
) -> None:
    """Raise a fault of the preconditions or of `raises`. `has_example` means that a valid input may exist."""
    if not domain.preconditions and not getattr(domain, "raises", ()):
        return
    target = PreconditionTarget(session, domain)
    with contextlib.suppress(NeedsRealCode):
        for inputs in (FEW_INPUTS, max(FEW_INPUTS, context.module.inputs)):
            search = Search(target, seeds, Budget(inputs, context.module.seed), (), context.crashing_inputs)
            search.run()
            if has_example or search.tried or search.expensive:
                return
        for clause in reversed(domain.preconditions):
            if clause.id in target.failed_clauses:
                message = f"no input was found that meets {clause.text}"
                if clause is not domain.preconditions[0]:
                    message += " along with the conditions before it"
                raise InvalidSpec("no-input", message, clause.id).with_help(
                    "correct the conditions; if they can be met, add an example or a strategy under `inputs`"
                )
