"""Tries a unit's preconditions on generated inputs, without calling it."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import InvalidInput, InvalidSpec
from specc.contracts.session import Session
from specc.contracts.values.built_in_types import is_built_in
from specc.contracts.values.plans import Case
from specc.contracts.values.printing import ValuePrinter, call_shape
from specc.jobs.child.handler import Context
from specc.jobs.child.lint.stubs import MISSING, NeedsRealCode, check_preconditions, evaluate
from specc.search.engine import SOURCES, Budget, Search
from specc.search.targets import Target

FEW_INPUTS = 60
"""Inputs for a first search. The whole budget is spent only if none of them is valid."""
WITHOUT_DRAWS = tuple(source for source in SOURCES if source != "draws")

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


def has_built_in_inputs(domain: Domain) -> bool:
    """Whether each parameter has a built-in type and no strategy. Values can always be made for those."""
    return not domain.inputs and all(map(is_built_in, map(domain.evaluated, domain.annotations.values())))


def try_conditions(
    session: Session, domain: Domain, seeds: SeedCases, context: Context, *, has_example: bool
) -> None:
    """Raise a fault of the preconditions or of `raises`. `has_example` means that a valid input may exist."""
    if not domain.preconditions and not getattr(domain, "raises", ()):
        return
    target = PreconditionTarget(session, domain)

    def finds_input(inputs: int, sources: Sequence[str] = SOURCES) -> bool:
        # A spec need not allow for long inputs, so they could show no fault.
        budget = Budget(inputs, context.module.seed, sources, has_long_inputs=False)
        search = Search(target, seeds, budget, (), context.crashing_inputs)
        search.run()
        return bool(search.tried or search.expensive)

    with contextlib.suppress(NeedsRealCode):
        if has_built_in_inputs(domain) and finds_input(FEW_INPUTS, WITHOUT_DRAWS):
            return
        if finds_input(FEW_INPUTS) or has_example or finds_input(max(FEW_INPUTS, context.module.inputs)):
            return
        for clause in reversed(domain.preconditions):
            if clause.id in target.failed_clauses:
                message = f"no input was found that meets {clause.text}"
                if clause is not domain.preconditions[0]:
                    message += " along with the conditions before it"
                raise InvalidSpec("no-input", message, clause.id).with_help(
                    "correct the conditions; if they can be met, add an example or a strategy under `inputs`"
                )
