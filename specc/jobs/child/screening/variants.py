"""Loads variants one after another in one process, and runs examples and stored inputs on them."""

from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from specc.contracts.examples import EXAMPLE_SECONDS, examples_of, run_example
from specc.contracts.exceptions import EarlyExit, Violation
from specc.contracts.execution.meter import EXAMPLE_STEPS, Meter
from specc.contracts.lowered import Module
from specc.contracts.session import Session
from specc.jobs.child.handler import IMPORT_SECONDS, Context
from specc.search.case_runner import CaseRunner
from specc.search.targets import targets_of


class StoredInput(NamedTuple):
    """An input of a target as text, which every variant builds from its own classes."""

    target: str
    text: str


class CrashedBefore(Violation):
    """The variant ended an earlier process of this job, so it is not run again."""


@dataclass
class VariantLoader:
    """Loads variants of the job's module under its `spec`."""

    context: Context
    spec: Module
    load_seconds: float = IMPORT_SECONDS

    def announce(self, source: str) -> None:
        """Tell the parent which variant runs next, so that a crash is blamed on it."""
        name = sha256(source.encode()).hexdigest()
        if name in self.context.crashing_inputs:
            raise CrashedBefore("exit", "the code has ended a process")
        self.context.channel.note(name)
        self.context.channel.attempts.clear()

    def load(self, source: str) -> Session:
        """Load `source` as the module of the spec."""
        self.announce(source)
        sources = {**self.context.module.sources, self.spec.name: source}
        with Meter().clock(self.load_seconds, kill=True):
            # A session kills code that ignores the clock only if it has a `note`. This one discards the
            # notes, so that the variant's name stays the last that the parent has seen.
            return Session(self.spec, sources, effects=self.context.channel.attempts, note=lambda _: None)


class InputRunner:
    """Runs stored inputs on one loaded variant."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._targets = targets_of(session)

    def run(self, stored: StoredInput) -> EarlyExit | None:
        """How the input ended. None if it passed, or if it cannot be built for this variant."""
        target = self._targets.get(stored.target)
        if target is None or (case := self._session.stored_case(stored.text)) is None:
            return None
        target.learn(case)
        return CaseRunner(target, {}).run(case, stored.text)


def run_examples(session: Session, steps: int = EXAMPLE_STEPS, seconds: float = EXAMPLE_SECONDS) -> None:
    """Raise a `CheckFailure` unless every example holds, and every holdout that the spec has."""
    for id, example in (*examples_of(session.spec), *examples_of(session.spec, "holdout")):
        run_example(session, id, example, steps=steps, seconds=seconds)
