"""Chooses the inputs to run again, and puts them through each check."""

import ast
import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence

from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted
from specc.contracts.execution.meter import EXAMPLE_STEPS
from specc.contracts.values.plans import Case
from specc.search.case_runner import CaseRunner
from specc.search.engine import Search
from specc.search.replay.limits import LimitProbe
from specc.search.replay.machines import IdentityCheck, depends_on_zone, may_use_local_time
from specc.search.replay.scripts import Line, limited, script_of
from specc.search.replay.sharing import Loader, changed_by_caller, changed_later
from specc.search.shrinker import shrink
from specc.search.targets import ClassTarget, FunctionTarget

SHARING_SAMPLE = 16  # Most code has this check, so it must be cheap. A shared value shows on most inputs.
FIRST_CALL_SAMPLE = 2  # Each of these loads the module several times.
MACHINE_SAMPLE = 200  # Little code has these checks, and a zone may matter on few inputs.
CLASS_MACHINE_SAMPLE = 40  # Each of these is a sequence of calls.
LONGEST_REPLAYED = 2000  # The characters of an input. Long ones cost much, and show nothing more.
REPLAY_SHRINK_TRIES = 100  # Each try may load the module several times.
_IMMUTABLE_RESULTS = {"int", "float", "bool", "str", "bytes", "None", "Decimal", "Fraction"}

ScriptCheck = Callable[[Case, Loader], CheckFailure | None]
"""Checks an input on the modules that the second argument gives."""


def replay(search: Search, crashing_inputs: Mapping[str, str] | None = None) -> list[CheckFailure]:
    """Run some inputs of a finished search again. Raise the first failure, and return any warnings."""
    return _Replay(search, CaseRunner(search.target, crashing_inputs or {})).run()


class _Replay:
    def __init__(self, search: Search, runner: CaseRunner) -> None:
        self._search = search
        self._target = search.target
        self._session = search.target.session
        self._runner = runner

    def run(self) -> list[CheckFailure]:
        sample = self._sample(SHARING_SAMPLE)
        count = CLASS_MACHINE_SAMPLE if isinstance(self._target, ClassTarget) else MACHINE_SAMPLE
        if may_use_local_time(self._session):
            self._check(self._zone, self._sample(count))
        if identity := IdentityCheck.if_needed(self._session):
            self._check(lambda case, _: identity.depends_on_identity(self._script(case)), self._sample(count))
        warning = LimitProbe(self._target, self._runner).run(sample, self._search.over_limit)
        if self._may_share():  # This comes last, since it may spoil the module's state.
            sharing = functools.partial(self._sharing, sample)
            self._check(sharing, sample)
            if _has_variables(self._session.sources[self._session.spec.name]):
                # The search has filled any cache, and one may hand out its own value only on a miss.
                self._check(sharing, sample[-FIRST_CALL_SAMPLE:], as_first_call=True)
        return [*self._search.warnings, *([warning] if warning else [])]

    def _sample(self, count: int) -> list[Case]:
        """The first inputs, among which are stored counterexamples; some for each branch; and some others."""
        valid = self._search.valid
        spread = valid[:: 2 * len(valid) // count + 1]
        chosen = [*valid[: count // 2], *self._search.first_to_reach[: 2 * count], *spread]
        stored = {self._search.stored(case): case for case in chosen}
        return [case for text, case in stored.items() if len(text) <= LONGEST_REPLAYED]

    def _may_share(self) -> bool:
        if isinstance(self._target, FunctionTarget):
            kinds = self._target.contract.signature.return_annotation.split(" | ")
            return not _IMMUTABLE_RESULTS.issuperset(kinds)
        return isinstance(self._target, ClassTarget)

    def _script(self, case: Case, suffix: str = "") -> list[Line]:
        # Only running an input tells which of its calls its instances allow.
        if self._session.classes and self._runner.run(case) is not None:
            raise InvalidInput(self._target.name)
        return script_of(self._target, case, suffix)

    def _zone(self, case: Case, load: Loader) -> CheckFailure | None:
        lines, session = self._script(case), load()
        with limited(session):
            return depends_on_zone(session, lines)

    def _sharing(self, sample: Sequence[Case], case: Case, load: Loader) -> CheckFailure | None:
        """The input is followed by another, on which the code may reuse what it has handed out."""
        stored = self._search.stored
        other = next((each for each in sample if stored(each) != stored(case)), case)
        lines, following, session = self._script(case), self._script(other, "_2"), load()
        with limited(session):
            return changed_later(session, lines + following) or changed_by_caller(load, lines)

    def _check(self, check: ScriptCheck, cases: Sequence[Case], *, as_first_call: bool = False) -> None:
        """A failure counts only if it also shows on newly loaded modules."""
        for case in cases:
            is_suspect = as_first_call or self._attempt(check, case, lambda: self._session)
            if is_suspect and (failure := self._attempt(check, case, self._session.fresh)):
                raise self._smallest(check, case, failure)

    def _smallest(self, check: ScriptCheck, case: Case, first: CheckFailure) -> CheckFailure:
        failures = {self._session.stored(case): first}

        def fails(smaller: Case) -> bool:
            if not self._target.fits(smaller) or self._runner.run(smaller) is not None:
                return False
            if failure := self._attempt(check, smaller, self._session.fresh):
                failures[self._session.stored(smaller)] = failure
            return failure is not None

        smallest = shrink(
            case, fails, self._target.domain.optional, REPLAY_SHRINK_TRIES, self._session.stored
        )
        stored = self._session.stored(smallest)
        failures[stored].case = stored
        return failures[stored]

    def _attempt(self, check: ScriptCheck, case: Case, load: Loader) -> CheckFailure | None:
        """An input that cannot be written as Python, or that now costs too much, shows nothing."""
        try:
            with contextlib.suppress(InvalidInput, ResourceExhausted, SyntaxError):
                return check(case, load)
            return None
        finally:
            self._session.run.steps = EXAMPLE_STEPS
            self._session.run.meter.grant(EXAMPLE_STEPS)


def _has_variables(source: str) -> bool:
    return any(isinstance(node, ast.Assign | ast.AnnAssign) for node in ast.parse(source).body)
