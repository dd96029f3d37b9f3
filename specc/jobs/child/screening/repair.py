"""The sandbox job that picks one of many variants of a unit. Its spec has no holdouts."""

import ast
import functools
import re
import sys
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

from specc.contracts.conditions.functions import Contract, Outcome
from specc.contracts.examples import examples_of, run_example
from specc.contracts.exceptions import CheckFailure, EarlyExit, InvalidInput, Violation
from specc.contracts.execution.instrument import instrumented
from specc.contracts.execution.meter import QUICK_STEPS, Meter
from specc.contracts.session import Session
from specc.contracts.values.printing import ValuePrinter, scrubbed
from specc.jobs.child.common import Answer, Payload, job, lowered_spec
from specc.pycode.imports import FUTURE_ANNOTATIONS
from specc.sandbox import Channel
from specc.search.case_runner import QUICK_SECONDS, CaseRunner
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import targets_of

MOST_SEARCHES = 12
MOST_SLOWDOWN = 3
COMPARED = 300
"""Inputs of each target on which two variants are compared."""

_Input = tuple[str, str]
"""A target, and an input as it is stored."""
_Calls = list[str] | None
"""What the unit's calls gave for one input. None if it broke the contract or ran too long."""


@job
def screen(payload: Payload, channel: Channel, answer: Answer) -> None:
    """`groups` are lists of code for `unit`, to go with the `rest` of the module. The likeliest come first.

    `chosen` is the first that passes, unless another of its group passes too and answers differently, or it
    is far slower than the `failed` code.
    `values` counts the words and numbers in its answers to the examples.
    `loose` says that the conditions allowed some variant's answer, and an example did not.
    """
    judge = _Judge(payload, channel)
    for group in payload["groups"]:
        survivors = (code for code in group if judge.passes_known(code))
        for code in survivors:
            values = sum(len(re.findall(r"\w+", each)) for each in judge.log)
            if judge.searches == MOST_SEARCHES:
                return
            if inputs := judge.searched(code):
                answers = list(judge.answers(judge.load(code), inputs))
                alone = not any(judge.disagrees(rival, inputs, answers) for rival in survivors)
                if alone and not judge.is_far_slower(code, inputs):
                    answer.update(chosen=code, values=values, loose=judge.loose)
                return


class _Judge:
    def __init__(self, payload: Payload, channel: Channel) -> None:
        self.searches = 0
        self.loose = False
        self.log: list[str] = []
        """What the unit's latest calls gave."""
        self._payload = payload
        self._channel = channel
        self._spec = lowered_spec(payload["spec"])
        self._known: list[_Input] = [(name, each) for name, past in payload["past"].items() for each in past]
        """Counterexamples."""
        self._shared: tuple[Session, dict[str, Any], dict[str, Any]] | None = None
        """A session for every variant of a function, its module's namespace, and what that first held."""

    def load(self, code: str, *, logged: bool = True) -> Session:
        """The module with this variant."""
        self._announce(code)
        sources = {**dict(self._payload["sources"]), self._spec.name: f"{self._payload['rest']}\n{code}"}
        with Meter().clock(3 * QUICK_SECONDS, kill=True):
            # Any `note` at all has code that ignores the clock killed.
            session = Session(self._spec, sources, effects=self._channel.attempts, note=lambda _: None)
        for contract in session.contracts.values():
            if logged and contract.name.partition(".")[0] == self._payload["unit"]:
                vars(contract)["outcome"] = functools.partial(self._logged, contract, contract.outcome)
        return session

    def passes_known(self, code: str) -> bool:
        """The counterexamples and the examples, on a small budget, since many variants never finish."""
        try:
            session = self._swapped(code)
            if None in self.answers(session, self._known):
                return False
            self.log.clear()
            for id, example in examples_of(self._spec):
                run_example(session, id, example, steps=5 * QUICK_STEPS, seconds=QUICK_SECONDS)
        except (EarlyExit, Exception) as ending:
            self.loose |= isinstance(ending, Violation) and ending.rule == "example"
            return False
        return True

    def searched(self, code: str) -> list[_Input]:
        """Some of the new inputs that it has passed. Empty if it failed one, which is then known."""
        self.searches += 1
        session, passed = self.load(code, logged=False), []
        seeds, targets = Seeds(session).cases, targets_of(session)
        for name in self._payload["targets"]:
            search = Search(targets[name], seeds, Budget(self._payload["inputs"], self._payload["seed"]))
            try:
                search.run()
            except CheckFailure as problem:
                self._known += [(name, problem.case)] if problem.case else []
                return []
            spread = search.valid[:: len(search.valid) // COMPARED + 1]
            passed += [(name, session.stored(case)) for case in spread]
        return passed

    def answers(self, session: Session, inputs: list[_Input]) -> Iterator[_Calls]:
        """For each input in turn."""
        targets = targets_of(session)
        for name, text in inputs:
            self.log.clear()
            ending = None
            if name in targets and (case := session.stored_case(text)) is not None:
                targets[name].learn(case)
                ending = CaseRunner(targets[name], {}).run(case, text)
            yield list(self.log) if ending is None or isinstance(ending, InvalidInput) else None

    def disagrees(self, rival: str, inputs: list[_Input], answers: list[_Calls]) -> bool:
        """Whether the contract allows all that `rival` does, and that is something else."""
        differs = False
        for each, ours, theirs in zip(inputs, answers, self.answers(self.load(rival), inputs), strict=True):
            if ours is not None and theirs is None:
                self._known.append(each)
                return False
            differs |= ours is not None and ours != theirs
        return differs

    def is_far_slower(self, code: str, inputs: list[_Input]) -> bool:
        """Than the failed code, on the inputs that that gets right. Answers would never show it."""
        try:
            ours, theirs = (list(self._steps(each, inputs)) for each in (code, self._payload["failed"]))
        except EarlyExit:
            return False
        pairs = [(new, old) for new, old in zip(ours, theirs, strict=True) if old]
        return sum(new for new, _ in pairs) > MOST_SLOWDOWN * sum(old for _, old in pairs)

    def _steps(self, code: str, inputs: list[_Input]) -> Iterator[int]:
        """For each input in turn, with those of the conditions. 0 for one that it fails."""
        session = self.load(code)
        meter, before = session.run.meter, session.run.meter.spent
        for calls in self.answers(session, inputs):
            yield 0 if calls is None else meter.spent - before
            before = meter.spent

    def _announce(self, code: str) -> None:
        """A variant that ends the process is left out when the job starts again."""
        name = sha256(code.encode()).hexdigest()
        if name in self._payload["fatal"]:
            raise Violation("exit", "the code has ended a process")
        self._channel.note(name)

    def _swapped(self, code: str) -> Session:
        """Like `load`, without compiling the spec again, which takes far longer than to refute a variant."""
        unit = self._payload["unit"]
        if self._shared is None:
            session = self.load(code)
            if unit in session.contracts:
                names = vars(sys.modules[session.contracts[unit].function.__module__])
                self._shared = session, names, dict(names)
            return session
        self._announce(code)
        session, names, first = self._shared
        names.clear()
        names.update(first)
        run = session.run
        tree = instrumented(
            ast.parse(f"{FUTURE_ANNOTATIONS}\n{code}"), self._spec.name, run.meter, run.metering
        )
        with run.meter.clock(3 * QUICK_SECONDS, kill=True):
            run.enter("raw", exec, compile(tree, "<variant>", "exec"), names)
        session.contracts[unit].function = names[unit]
        return session

    def _logged(self, contract: Contract, call: Callable[..., Outcome], *arguments: Any) -> Outcome:
        result, error = call(*arguments)
        seen = [result, arguments] if contract.spec.mutates or contract.is_bound else result
        try:
            shown = (
                ValuePrinter(contract.run.spell, {}).value(seen) if error is None else type(error).__name__
            )
        except Exception:
            shown = type(result).__name__
        self.log.append(scrubbed(shown))
        return result, error
