"""The sandbox job that picks one of many variants of a unit. Its spec has no holdouts."""

import functools
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from specc.contracts.conditions.functions import Contract, Outcome
from specc.contracts.exceptions import CheckFailure, EarlyExit, InvalidInput, Violation
from specc.contracts.execution.instrument import instrumented
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.session import Session
from specc.contracts.values.printing import ValuePrinter, scrubbed
from specc.jobs.child.handler import Context, handles
from specc.jobs.child.screening.variants import InputRunner, StoredInput, VariantLoader, run_examples
from specc.jobs.screening import CHOOSE_REPAIR, RepairReply, RepairRequest
from specc.pycode.imports import FUTURE_ANNOTATIONS
from specc.pycode.parsing import parse
from specc.search.case_runner import QUICK_SECONDS
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import targets_of

MAX_SEARCHES = 12
"""A search costs far more than the known inputs do, so the job gives up after this many."""
MAX_SLOWDOWN = 3
"""How many times the steps of the failed code a repair may take."""
COMPARED_INPUTS = 300
"""The number of inputs of each target on which two variants are compared."""
_LOAD_SECONDS = 3 * QUICK_SECONDS
_EXAMPLE_STEPS = 5 * QUICK_STEPS
"""Far less than the gate allows an example, since many variants never finish."""

_Calls = list[str] | None
"""What the unit's calls gave for one input. None if it broke the contract or ran too long."""


@handles(CHOOSE_REPAIR)
def choose_repair(request: RepairRequest, context: Context) -> RepairReply:
    """Choose the first variant that passes.

    None is chosen if another of its group also passes but answers differently, or if it is far slower than
    the failed code.
    """
    screen = _RepairScreen(request, context)
    for group in request.groups:
        survivors = (code for code in group if screen.passes_known(code))
        for code in survivors:
            example_values = sum(len(re.findall(r"\w+", each)) for each in screen.log)
            if screen.searches == MAX_SEARCHES:
                return RepairReply()
            if inputs := screen.search(code):
                answers = list(screen.answers(screen.load(code), inputs))
                ambiguous = any(screen.disagrees(other, inputs, answers) for other in survivors)
                if ambiguous or screen.is_far_slower(code, inputs):
                    return RepairReply()
                return RepairReply(code, example_values, screen.rests_on_examples)
    return RepairReply()


class _RepairScreen:
    def __init__(self, request: RepairRequest, context: Context) -> None:
        self.searches = 0
        self.rests_on_examples = False
        self.log: list[str] = []
        """The results of the unit's latest calls."""
        self._request = request
        self._loader = VariantLoader(context, context.lowered_spec(), _LOAD_SECONDS)
        self._counterexamples = [
            StoredInput(target, text) for target, texts in request.counterexamples.items() for text in texts
        ]
        self._shared: tuple[Session, dict[str, Any], dict[str, Any]] | None = None
        """A session for every variant of a function, its module's namespace, and what that first held."""

    def load(self, code: str) -> Session:
        """The module with this variant, whose calls are added to `log`."""
        session = self._loader.load(self._module(code))
        for contract in session.contracts.values():
            if contract.name.partition(".")[0] == self._request.unit:
                vars(contract)["outcome"] = functools.partial(self._logged, contract, contract.outcome)
        return session

    def passes_known(self, code: str) -> bool:
        """Whether a variant passes the counterexamples and the examples."""
        try:
            session = self._swapped(code)
            if None in self.answers(session, self._counterexamples):
                return False
            self.log.clear()
            run_examples(session, _EXAMPLE_STEPS, QUICK_SECONDS)
        except (EarlyExit, Exception) as ending:
            self.rests_on_examples |= isinstance(ending, Violation) and ending.rule == "example"
            return False
        return True

    def search(self, code: str) -> list[StoredInput]:
        """A sample of the new inputs that a variant passes. Empty if a counterexample is found."""
        self.searches += 1
        session = self._loader.load(self._module(code))
        seeds, targets = Seeds(session).cases, targets_of(session)
        passed = []
        for name in self._request.targets:
            search = Search(targets[name], seeds, Budget(self._request.inputs, self._request.seed))
            try:
                search.run()
            except CheckFailure as failure:
                if failure.case:
                    self._counterexamples.append(StoredInput(name, failure.case))
                return []
            sample = search.valid[:: len(search.valid) // COMPARED_INPUTS + 1]
            passed += [StoredInput(name, session.stored(case)) for case in sample]
        return passed

    def answers(self, session: Session, inputs: list[StoredInput]) -> Iterator[_Calls]:
        """What a loaded variant answers to each input in turn."""
        runner = InputRunner(session)
        for each in inputs:
            self.log.clear()
            ending = runner.run(each)
            yield list(self.log) if ending is None or isinstance(ending, InvalidInput) else None

    def disagrees(self, other: str, inputs: list[StoredInput], answers: list[_Calls]) -> bool:
        """Whether the variant `other` meets the contract on all the inputs, but gives other answers."""
        differs = False
        for each, ours, theirs in zip(inputs, answers, self.answers(self.load(other), inputs), strict=True):
            if ours is not None and theirs is None:
                self._counterexamples.append(each)
                return False
            differs |= ours is not None and ours != theirs
        return differs

    def is_far_slower(self, code: str, inputs: list[StoredInput]) -> bool:
        """Whether a variant takes far more steps than the failed code, on the inputs that code passes."""
        try:
            ours, theirs = (list(self._steps(each, inputs)) for each in (code, self._request.failed_code))
        except EarlyExit:
            return False
        pairs = [(new, old) for new, old in zip(ours, theirs, strict=True) if old]
        return sum(new for new, _ in pairs) > MAX_SLOWDOWN * sum(old for _, old in pairs)

    def _steps(self, code: str, inputs: list[StoredInput]) -> Iterator[int]:
        """The steps that each input takes, conditions included. An input that fails counts as 0."""
        session = self.load(code)
        meter, before = session.run.meter, session.run.meter.spent
        for calls in self.answers(session, inputs):
            yield 0 if calls is None else meter.spent - before
            before = meter.spent

    def _module(self, code: str) -> str:
        return f"{self._request.rest_of_module}\n{code}"

    def _swapped(self, code: str) -> Session:
        """Like `load`, without compiling the spec again, which takes far longer than to refute a variant."""
        unit = self._request.unit
        if self._shared is None:
            session = self.load(code)
            if unit in session.contracts:
                names = vars(sys.modules[session.contracts[unit].function.__module__])
                self._shared = session, names, dict(names)
            return session
        self._loader.announce(self._module(code))
        session, names, first = self._shared
        names.clear()
        names.update(first)
        run = session.run
        variant = parse(f"{FUTURE_ANNOTATIONS}\n{code}")
        tree = instrumented(variant, session.spec.name, run.meter, run.metering)
        with run.meter.clock(_LOAD_SECONDS, kill=True):
            run.enter("raw", exec, compile(tree, "<variant>", "exec"), names)
        session.contracts[unit].function = names[unit]
        return session

    def _logged(self, contract: Contract, call: Callable[..., Outcome], *arguments: Any) -> Outcome:
        result, error = call(*arguments)
        seen = [result, arguments] if contract.spec.mutates or contract.is_bound else result
        try:
            printer = ValuePrinter(contract.run.spell, {})
            shown = printer.value(seen) if error is None else type(error).__name__
        except Exception:
            shown = type(result).__name__
        self.log.append(scrubbed(shown))
        return result, error
