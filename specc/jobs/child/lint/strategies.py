"""Tries to make values for each parameter. This is the part of the lint job that needs Hypothesis."""

import copy
from collections.abc import Iterator

from specc.contracts.conditions.domain import Domain
from specc.contracts.exceptions import CheckFailure, InvalidSpec
from specc.contracts.session import Session
from specc.contracts.values.type_checks import TypeChecker
from specc.jobs.child.lint.inputs import PreconditionTarget, SeedCases
from specc.search.generate.draws import generate_cases
from specc.search.generate.strategies import NoExampleTable, Strategies
from specc.search.targets import Target
from specc.spec.clause_id import ClauseId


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


def lacks_example_table(fault: CheckFailure) -> bool:
    """Whether the fault is only that no example shows the columns of an array or a frame."""
    return isinstance(fault.__context__, NoExampleTable)
