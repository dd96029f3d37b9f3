"""The jobs that the generated tests repeat."""

from specc.contracts.examples import check_examples
from specc.jobs.child.common import Answer, Payload, coverage, job, open_session
from specc.sandbox import Channel
from specc.search.engine import SOURCES, Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import targets_of


@job
def examples(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Run everything under the payload's `key`: `examples` or `holdout`."""
    session = open_session(payload, channel)
    try:
        check_examples(session, payload["key"])
    finally:
        answer.update(coverage(session, set(session.run.meter.hits)))
        answer["count"] = sum(f"/{payload['key']}/" in clause for clause in session.run.reached)


@job
def properties(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Search the inputs of one `target`."""
    session = open_session(payload, channel)
    seeds = Seeds(session).cases
    session.run.reached.clear()
    budget = Budget(payload["inputs"], payload["seed"], payload.get("sources_of_inputs") or SOURCES)
    search = Search(targets_of(session)[payload["target"]], seeds, budget, payload["past"], payload["fatal"])
    try:
        search.run()
    finally:
        answer.update(coverage(session, search.covered))
        answer.update(count=search.tried, dropped=search.dropped, expensive=search.expensive)
