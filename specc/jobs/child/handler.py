"""The child's side of a job: decodes the request, calls the job's function, and sends its reply."""

import importlib
import random
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from specc.contracts import lowered
from specc.contracts.exceptions import CheckFailure, InvalidSpec
from specc.contracts.execution.instrument import Metering
from specc.contracts.execution.meter import Meter
from specc.contracts.session import Session
from specc.jobs.child.project_imports import importer_for
from specc.jobs.codec import decode, encode
from specc.jobs.protocol import IMPORT_NOTE, Job, ModuleUnderTest, ProblemReport, ReplyT, RequestT
from specc.sandbox import Channel

IMPORT_SECONDS = 10
"""CPU time for importing a module. One that needs more is taken never to finish."""


@dataclass(frozen=True)
class Context:
    """What every job gets along with its request."""

    module: ModuleUnderTest
    crashing_inputs: Mapping[str, str]
    """For each earlier attempt at this job that died, its last `Channel.note` and the cause of its death."""
    channel: Channel

    def open_session(self, metering: Metering = "full") -> Session:
        """Import the candidate, and put it under its spec's contracts."""
        self.channel.note(IMPORT_NOTE)
        seed = self.module.seed % 2**32  # NumPy takes no larger seed
        random.seed(seed)
        if "numpy" in sys.modules:
            importlib.import_module("numpy.random").seed(seed)
        importer = importer_for(self.module)
        with importer.active(), Meter().clock(IMPORT_SECONDS, kill=True):
            return Session(
                self.lowered_spec(),
                importer.program(self.module.sources),
                metering=metering,
                effects=self.channel.attempts,
                note=self.channel.note,
            )

    def lowered_spec(self) -> lowered.Module:
        """The spec alone, without importing any code."""
        spec: lowered.Module = eval(self.module.spec, {"support": lowered})
        return spec


def handles(
    job: Job[RequestT, ReplyT],
) -> Callable[[Callable[[RequestT, Context], ReplyT]], Callable[[Any, Channel], None]]:
    """Decorates the function that does `job`. A `CheckFailure` from it is sent as a `ProblemReport`."""

    def decorate(function: Callable[[RequestT, Context], ReplyT]) -> Callable[[Any, Channel], None]:
        def run(payload: Any, channel: Channel) -> None:
            request, module, crashing_inputs = payload
            context = Context(decode(ModuleUnderTest, module), crashing_inputs, channel)
            importer_for(context.module).activate()
            channel.watch(True)
            try:
                message = ["reply", encode(function(decode(job.request, request), context))]
            except CheckFailure as problem:
                message = ["problem", encode(report_of(problem))]
            channel.send(message)

        return run

    return decorate


def report_of(problem: CheckFailure) -> ProblemReport:
    """A problem as plain data that can be sent to the parent."""
    return ProblemReport(
        problem.rule,
        problem.message,
        problem.clause,
        problem.call,
        problem.help,
        counterexample=problem.case,
        in_spec=isinstance(problem, InvalidSpec),
        line=problem.line,
    )
