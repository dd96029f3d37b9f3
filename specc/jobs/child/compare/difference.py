"""Searches for a call that two versions of a unit answer differently."""

import contextlib
import inspect
from collections.abc import Sequence
from dataclasses import replace

from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted
from specc.contracts.execution.meter import EXAMPLE_STEPS
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.jobs.child.compare.calls import (
    EXACT,
    NOT_PYTHON,
    RETURNS_FUNCTIONS,
    ROUNDED,
    Strictness,
    agree,
    calls_of,
)
from specc.jobs.child.compare.describe import confirmed_difference
from specc.jobs.child.compare.targets import target_with
from specc.jobs.child.compare.versions import Call, CallResult, LoadedVersion, constants_of
from specc.jobs.child.handler import Context, handles
from specc.jobs.compare import DIFFERENCE, NO_VALID_INPUT, DifferenceReply, DifferenceRequest
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds

_STRICTNESS_LEVELS = ROUNDED._replace(arguments=False), ROUNDED, EXACT
"""A difference that only a stricter level shows is reported only if no input shows a plainer one."""


@handles(DIFFERENCE)
def difference(request: DifferenceRequest, context: Context) -> DifferenceReply:
    """Search first for a plain difference, then settle for a call that stalls, or a minor difference."""
    old, new = _opened(context, "old"), _opened(replace(context, module=request.new), "new")
    unit, seeds, pair = request.unit, Seeds(old).cases, _VersionPair(old, new, request.unit)
    target = target_with(old, unit, pair.compare)
    known = list(request.counterexamples)
    if request.new.spec != context.module.spec:
        with contextlib.suppress(CheckFailure):
            known += map(new.stored, Seeds(new).cases[unit])

    def find(inputs: int, first: Sequence[str]) -> tuple[_Differs | None, int]:
        budget = Budget(inputs, context.module.seed)
        search = Search(target, seeds, budget, first, context.crashing_inputs, constants_of(old, new))
        try:
            search.run()
        except _Differs as differs:
            return differs, search.tried
        return None, search.tried

    differs, tried = find(context.module.inputs, known)
    differs = differs or pair.first_stall
    for strictness in _STRICTNESS_LEVELS:
        if not differs and strictness in pair.minor_differences:
            pair.strictness = strictness
            differs, _ = find(1, [pair.minor_differences[strictness]])
    if not differs:
        # Agreeing on the inputs that could be written, such as `[]`, says nothing of the others.
        is_compared = tried and not pair.has_unwritten_input
        return DifferenceReply(tried, None if is_compared else pair.obstacle or NO_VALID_INPUT)
    context.channel.note("replay")
    found = confirmed_difference(old, new, differs.calls)
    if isinstance(found, str):
        return DifferenceReply(max(tried, 1), found)
    return DifferenceReply(max(tried, 1), difference=found, stored_input=differs.case)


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

    def __init__(self, old: Session, new: Session, unit: str) -> None:
        self.unit = unit
        self.lacking = _lacking_members(old, new, unit)
        self.old, self.new = LoadedVersion(old, new), LoadedVersion(new, old)
        self.strictness = _STRICTNESS_LEVELS[0]
        self.minor_differences: dict[Strictness, str] = {}
        """For each stricter level, the first input on which it shows a difference."""
        self.first_stall: _Differs | None = None
        """The first calls that only one of them finished."""
        self.obstacle: str | None = None
        """Why some valid input could not be compared."""
        self.has_unwritten_input = False

    def compare(self, case: Case) -> None:
        """Raise `_Differs` at the first call that is answered differently."""
        session, made = self.old.session, []
        for version in (self.old, self.new):
            version.restart(session.run.steps)
        try:
            for call in calls_of(self.old, self.unit, case, self.lacking):
                made.append(call)
                old, new = self._outcomes(made)
                if not agree(call, old, new, EXACT):
                    if not agree(call, old, new, self.strictness):
                        raise _Differs(made)
                    strictness = next(each for each in _STRICTNESS_LEVELS if not agree(call, old, new, each))
                    self.minor_differences.setdefault(strictness, session.stored(case))
                if call.binds and not old.returned:
                    return
                if inspect.isfunction(old.result):
                    self.obstacle = RETURNS_FUNCTIONS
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
            self.obstacle, self.has_unwritten_input = NOT_PYTHON, True
            raise InvalidInput("")
        new = self.new.perform(made[-1])
        why = old.stalled or new.stalled
        if why is None or (why.endless and not old.stalled):
            return old, new
        if not (self.first_stall or (old.stalled and new.stalled)):
            if self.old.session.run.steps < EXAMPLE_STEPS:
                raise why
            self.first_stall = _Differs(made)
        raise ResourceExhausted(why.resource)


def _lacking_members(old: Session, new: Session, unit: str) -> set[str]:
    """The methods and attributes that a class no longer has."""
    if unit not in old.classes or unit not in new.classes:
        return set()
    before, now = old.classes[unit], new.classes[unit]
    methods = {each.spec.name for each in before.methods} - {each.spec.name for each in now.methods}
    return methods | (before.spec.attributes.keys() - now.spec.attributes.keys())
