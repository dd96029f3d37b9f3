"""How every job loads a module under its spec, and answers."""

import functools
import importlib
import sys
from collections.abc import Callable, Mapping
from typing import Any

from specc.contracts.exceptions import CheckFailure, InvalidSpec
from specc.contracts.execution.instrument import Metering
from specc.contracts.execution.meter import Meter
from specc.contracts.lowered import Module
from specc.contracts.session import Session
from specc.sandbox import Channel

Payload = Mapping[str, Any]
Answer = dict[str, Any]
IMPORT_SECONDS = 10


def job(function: Callable[[Payload, Channel, Answer], None]) -> Callable[[Payload, Channel], None]:
    """`function` fills in the answer. It is sent once, with the `CheckFailure` that ended the job, if any."""

    @functools.wraps(function)
    def run(payload: Payload, channel: Channel) -> None:
        answer: Answer = {}
        channel.watch(True)
        try:
            function(payload, channel, answer)
        except CheckFailure as problem:
            answer["problem"] = described(problem)
        channel.send(answer)

    return run


def described(problem: CheckFailure) -> Answer:
    """A problem as JSON, for `GateRun.finding`."""
    fields = {key: getattr(problem, key) for key in ("rule", "message", "clause", "call", "help", "case")}
    return {**fields, "in_spec": isinstance(problem, InvalidSpec)}


def lowered_spec(text: str) -> Module:
    """Evaluate what `specc.lower.lowering.lower` wrote."""
    spec: Module = eval(text, {"support": sys.modules["support"]})
    return spec


def open_session(payload: Payload, channel: Channel, metering: Metering = "full") -> Session:
    """Load the payload's `sources` under its `spec`."""
    channel.note("import")
    for name in ("random", *["numpy.random"] * ("numpy" in sys.modules)):
        importlib.import_module(name).seed(payload["seed"] % 2**32)  # so that a verdict repeats
    with Meter().clock(IMPORT_SECONDS, kill=True):
        spec, sources = lowered_spec(payload["spec"]), dict(payload["sources"])
        return Session(spec, sources, metering=metering, effects=channel.attempts, note=channel.note)


def coverage(session: Session, covered: set[int]) -> Answer:
    """The module's branches as `[site, line, whether it starts a block]`, and those that were reached."""
    sites = enumerate(session.run.meter.sites)
    own = [(index, site) for index, site in sites if site.module == session.spec.name and site.kind != "step"]
    return {
        "branches": [[index, site.line, site.kind == "block"] for index, site in own],
        "covered": [index for index, _ in own if index in covered],
        "reached": dict(session.run.reached),
    }
