"""Searches for a call that two versions of a unit answer differently."""

import contextlib
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from specc.contracts.conditions.functions import Contract
from specc.contracts.examples import EXAMPLE_SECONDS
from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted
from specc.contracts.execution.meter import EXAMPLE_STEPS, QUICK_STEPS
from specc.contracts.session import Session
from specc.contracts.values.plans import Case, Recipe
from specc.contracts.values.printing import ValuePrinter
from specc.jobs.child.compare.describe import ComparedCall, described, left_differently
from specc.jobs.child.compare.equality import alike
from specc.jobs.child.compare.versions import Call, CallResult, LoadedVersion, constants_of
from specc.jobs.child.handler import Context, handles
from specc.jobs.compare import DIFFERENCE, NO_VALID_INPUT, DifferenceReply, DifferenceRequest
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import ClassTarget, FunctionTarget


class _Strictness(NamedTuple):
    """Floats are compared to `digits` digits, or exactly with 0. `arguments` also compares the arguments."""

    digits: int
    arguments: bool


_STRICTNESS_LEVELS = _Strictness(9, False), _Strictness(9, True), _Strictness(0, True)
"""A difference that only a stricter level shows is reported only if no input shows a plainer one."""
_STRICTEST = _STRICTNESS_LEVELS[-1]


@handles(DIFFERENCE)
def difference(request: DifferenceRequest, context: Context) -> DifferenceReply:
    """Search first for a plain difference, then settle for a call that stalls, or a minor difference."""
    old, new = _opened(context, "old"), _opened(replace(context, module=request.new), "new")
    unit, seeds, pair = request.unit, Seeds(old).cases, _VersionPair(old, new)
    target = _ClassComparison(pair, unit) if unit in old.classes else _FunctionComparison(pair, unit)
    known = list(request.counterexamples)
    if request.new.spec != context.module.spec:
        with contextlib.suppress(CheckFailure):
            known += map(new.stored, Seeds(new).cases[unit])

    def find(inputs: int, first: Sequence[str]) -> tuple[list[Call], int]:
        budget = Budget(inputs, context.module.seed)
        search = Search(target, seeds, budget, first, context.crashing_inputs, constants_of(old, new))
        try:
            search.run()
        except _Differs as differs:
            return differs.calls, search.tried
        return [], search.tried

    calls, tried = find(context.module.inputs, known)
    calls = calls or pair.stalled_calls
    for strictness in _STRICTNESS_LEVELS:
        if not calls and strictness in pair.minor_differences:
            pair.strictness = strictness
            calls, _ = find(1, [pair.minor_differences[strictness]])
    if calls:
        return _replayed(old, new, calls, max(tried, 1))
    return DifferenceReply(tried, None if tried else pair.obstacle or NO_VALID_INPUT)


def _opened(context: Context, which: str) -> Session:
    try:
        return context.open_session()
    except CheckFailure as problem:
        problem.message = f"the {which} version cannot be loaded: {problem.message}"
        raise


class _Differs(CheckFailure):
    def __init__(self, calls: list[Call]) -> None:
        super().__init__("differs", "the two versions answer differently")
        self.calls = calls


class _VersionPair:
    """Makes the calls of one input in both versions."""

    def __init__(self, old: Session, new: Session) -> None:
        self.old, self.new = LoadedVersion(old, new), LoadedVersion(new, old)
        self.strictness = _STRICTNESS_LEVELS[0]
        self.minor_differences: dict[_Strictness, str] = {}
        """For each stricter level, the first input on which it shows a difference."""
        self.stalled_calls: list[Call] = []
        """The first calls that only one of them finished."""
        self.obstacle: str | None = None
        """Why some valid input could not be compared."""

    def compare(self, case: Case, calls: Iterator[Call]) -> None:
        """Raise `_Differs` at the first call that is answered differently."""
        session, made = self.old.session, []
        for version in (self.old, self.new):
            version.restart(session.run.steps)
        try:
            for call in calls:
                made.append(call)
                old, new = self._outcomes(made)
                if not _agree(call, old, new, _STRICTEST):
                    if not _agree(call, old, new, self.strictness):
                        raise _Differs(made)
                    strictness = next(each for each in _STRICTNESS_LEVELS if not _agree(call, old, new, each))
                    self.minor_differences.setdefault(strictness, session.stored(case))
                if call.binds and not old.returned:
                    return
                if inspect.isfunction(old.result):
                    self.obstacle = "it returns functions, which cannot be compared"
                    raise InvalidInput("")
        finally:
            self.new.add_coverage_to(session)

    def _outcomes(self, made: list[Call]) -> tuple[CallResult, CallResult]:
        """Both answers. The search retries with a larger budget only if the exhaustion names a culprit."""
        old = self.old.perform(made[-1])
        if old.stalled and not old.stalled.endless:
            self.obstacle = "the old code does not finish on any input that was tried"
            raise ResourceExhausted(old.stalled.resource)
        if not old.called:
            self.obstacle = "its inputs cannot be written as Python"
            raise InvalidInput("")
        new = self.new.perform(made[-1])
        why = old.stalled or new.stalled
        if why is None or (why.endless and not old.stalled):
            return old, new
        if not (self.stalled_calls or (old.stalled and new.stalled)):
            if self.old.session.run.steps < EXAMPLE_STEPS:
                raise why
            self.stalled_calls = made
        raise ResourceExhausted(why.resource)


class _FunctionComparison(FunctionTarget):
    def __init__(self, pair: _VersionPair, name: str) -> None:
        super().__init__(pair.old.session, name)
        self.pair = pair

    def check(self, case: Case) -> None:
        self.pair.compare(case, self._made(case))

    def _made(self, case: Case) -> Iterator[Call]:
        _admit(self.session, self.contract, case, None)
        printer = ValuePrinter(self.session.run.spell, self.session.contracts)
        yield Call.of(self.contract, case, printer, self.name)


class _ClassComparison(ClassTarget):
    """After each call, the attributes are read too. Members that the new version lacks are left out."""

    def __init__(self, pair: _VersionPair, name: str) -> None:
        super().__init__(pair.old.session, name)
        self.pair = pair
        kept = pair.new.session.classes.get(name)
        attributes = self.session.classes[name].spec.attributes
        self.attributes = [each for each in attributes if not kept or each in kept.spec.attributes]

    def check(self, case: Case) -> None:
        self.pair.compare(case, self._made(case["self"]))

    def _made(self, recipe: Recipe) -> Iterator[Call]:
        session = self.session
        printer = ValuePrinter(session.run.spell, session.contracts)
        name = printer.instance(Recipe(recipe.cls, recipe.steps[:1]), named=True)
        for step in recipe.steps:
            contract, first = session.contracts[f"{self.name}.{step.method}"], step.method == "__init__"
            if not first and contract.name not in self.pair.new.session.contracts:
                continue
            try:
                _admit(session, contract, step.arguments, self.pair.old.names.get(name))
            except InvalidInput:
                if first:
                    raise
                continue
            callee = self.name if first else f"{name}.{step.method}"
            yield Call.of(contract, step.arguments, printer, callee, name if first else "")
            yield from (Call(f"{name}.{attribute}") for attribute in self.attributes)


def _admit(session: Session, contract: Contract, case: Case, instance: Any) -> None:
    """Raise `InvalidInput` unless the call is known to be valid."""
    try:
        args, kwargs = session.arguments(contract, case)
        contract.admit(contract.values((instance, *args) if contract.is_bound else args, kwargs))
    except CheckFailure:
        raise InvalidInput(contract.name) from None
    except ResourceExhausted as why:
        raise ResourceExhausted(why.resource) from None


def _agree(call: Call, old: CallResult, new: CallResult, strictness: _Strictness) -> bool:
    """An exception may have a new message, or be a subclass of the old one."""
    if old.failure or new.failure:
        return old.failure == new.failure
    if old.error or new.error:
        names = [kind.__name__ for kind in type(new.error).__mro__]
        if type(old.error).__name__ not in names:
            return False
    elif not call.binds and not alike(old.result, new.result, digits=strictness.digits):
        return False
    return not (strictness.arguments and left_differently(call, old, new, strictness.digits))


def _replayed(old: Session, new: Session, calls: list[Call], tried: int) -> DifferenceReply:
    """Confirm a difference by making the calls again in newly loaded modules, as a user would."""
    if old.note:
        old.note("replay")
    old_session, old_results = _replay(old, new, calls)
    new_session, new_results = _replay(new, old, calls)
    _, repeated = _replay(old, new, calls)
    last = calls[-1]
    if not _agree(last, old_results[-1], repeated[-1], _STRICTEST):
        return DifferenceReply(tried, f"the old code does not repeat its own answer to {last.text}")
    if _agree(last, old_results[-1], new_results[-1], _STRICTEST):
        failure = f"they differed on {last.text} only after other calls, so one of them keeps state"
        return DifferenceReply(tried, failure)
    compared = [ComparedCall(*each) for each in zip(calls, old_results, new_results, strict=True)]
    return DifferenceReply(tried, difference=described(compared, old_session, new_session))


def _replay(session: Session, other: Session, calls: list[Call]) -> tuple[Session, list[CallResult]]:
    """The larger budget is used only if a call ran out of the small one without being provably endless."""
    for steps in (QUICK_STEPS, EXAMPLE_STEPS):
        version = LoadedVersion(session.fresh(), other)
        version.restart(steps)
        with version.session.run.meter.clock(EXAMPLE_SECONDS, kill=True):
            outcomes = [version.perform(call) for call in calls]
        if all(not each.stalled or each.stalled.endless for each in outcomes):
            break
    return version.session, outcomes
