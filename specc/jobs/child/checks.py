"""The jobs of the `examples`, `holdout` and `properties` checks."""

from collections.abc import Collection
from dataclasses import replace

from specc.contracts.examples import check_examples
from specc.contracts.exceptions import CheckFailure
from specc.contracts.execution.meter import truth_values
from specc.contracts.session import Session
from specc.jobs.checks import (
    EXAMPLES,
    PROPERTIES,
    Branch,
    CheckReply,
    Coverage,
    ExamplesRequest,
    PropertiesRequest,
)
from specc.jobs.child.handler import Context, handles, report_of
from specc.jobs.child.strength.sampling import sample_of
from specc.jobs.child.test_writer.corpus import corpus_of
from specc.search.engine import SOURCES, Budget, Search
from specc.search.replay.checks import replay
from specc.search.seeds import Seeds
from specc.search.targets import targets_of
from specc.spec.clause_id import ClauseId


@handles(EXAMPLES)
def examples(request: ExamplesRequest, context: Context) -> CheckReply:
    session = context.open_session()
    failure = None
    try:
        check_examples(session, request.section)
    except CheckFailure as problem:
        failure = report_of(problem)
    count = sum(ClauseId(clause).section == request.section for clause in session.run.reached)
    return CheckReply(count, coverage=coverage_of(session, set(session.run.meter.hits)), failure=failure)


@handles(PROPERTIES)
def properties(request: PropertiesRequest, context: Context) -> CheckReply:
    session = context.open_session()
    seeds = Seeds(session).cases
    session.run.reached.clear()  # finding the seed inputs ran the examples
    budget = Budget(context.module.inputs, context.module.seed, request.input_sources or SOURCES)
    target = targets_of(session)[request.target]
    search = Search(target, seeds, budget, request.counterexamples, context.crashing_inputs)
    failure, has_enough = None, True
    warnings = []
    try:
        search.run()
        has_enough = search.make_up_shortfall()
        warnings = [report_of(warning) for warning in replay(search, context.crashing_inputs)]
    except CheckFailure as problem:
        failure = report_of(problem)
    coverage = replace(coverage_of(session, search.covered), is_settled=_is_settled(search))
    sample = () if failure else sample_of(search)
    return CheckReply(
        search.tried,
        search.dropped,
        search.expensive,
        coverage,
        context.crashing_inputs,
        failure,
        sample,
        corpus=corpus_of(search, budget.inputs) if request.keeps_corpus and not failure else (),
        reached=None if failure else len(search.returned),
        too_few=not has_enough,
        warnings=warnings,
    )


def _is_settled(search: Search) -> bool:
    """A comparison that never held may be a special case that only a solver can reach."""
    session = search.target.session
    for site, outcomes in search.comparisons.items():
        was_true, was_false = truth_values(outcomes)
        is_code = session.run.meter.sites[site].module == session.spec.name
        if not was_true or (is_code and not was_false):
            return False
    return True


def coverage_of(session: Session, reached_sites: Collection[int]) -> Coverage:
    """Coverage of the candidate itself, without the modules that it uses."""
    branches = [
        Branch(index, site.line, starts_block=site.kind == "block")
        for index, site in enumerate(session.run.meter.sites)
        if site.module == session.spec.name and site.kind != "step"
    ]
    reached = [branch.site for branch in branches if branch.site in reached_sites]
    return Coverage(dict(session.run.reached), branches, reached)
