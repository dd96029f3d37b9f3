# mypy: allow-untyped-calls
"""Follows the paths of a function with CrossHair. No other module uses CrossHair's private API."""

import copy
import gc
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import crosshair.core_and_libs  # noqa: F401  (registers its models of the standard library)
import z3  # type: ignore[import-untyped]
from crosshair import smt
from crosshair.core import Patched, deep_realize, proxy_for_type, python_type, register_patch
from crosshair.libimpl.builtinslib import LazyIntSymbolicStr, RealBasedSymbolicFloat
from crosshair.statespace import (
    CallAnalysis,
    RootNode,
    StateSpace,
    StateSpaceContext,
    VerificationStatus,
    context_statespace,
)
from crosshair.tracers import COMPOSITE_TRACER, NoTracing, ResumedTracing
from crosshair.unicode_categories import CharMask
from crosshair.util import ControlFlowException, PathTimeout

from specc.contracts.exceptions import CheckFailure, EarlyExit, InvalidInput
from specc.contracts.execution.meter import Meter
from specc.contracts.execution.run import RunState
from specc.contracts.values.copying import clone
from specc.contracts.values.plans import SCALARS, parts_of

QUERY_LIMIT = 150_000
"""The resource limit (`rlimit`) of one query to Z3."""
PATH_WORK = 400
"""The work allowed on one path. One unit is a decision, `SOLVER_UNITS` in Z3, or `STEPS` of the code."""
SOLVER_UNITS = 1500
STEPS = 8
PATH_SECONDS = 5.0
"""The backstop in CPU time, for work that is not counted."""
PREFERRED_CHANCE = 0.97
"""The chance that a decision goes the preferred way."""
LARGEST_SAMPLE = 2000
"""The most numbers and characters that the concrete input of a path may hold."""
_LATIN_1_END = 256
_FEW_RANGES = 16
"""A character class with at most this many ranges is cheap enough to model exactly."""


@dataclass(frozen=True)
class Path:
    """One way through a function."""

    ending: BaseException | None
    """What the function raised, if anything."""
    complete: bool
    """It ran to its end, and no symbolic value was replaced by one of its values."""
    approximate: bool
    """Floats were taken for real numbers, or characters for Latin-1."""
    sample: Any
    """A plain argument that leads this way, or None if the solver gave none."""


class _Incremental(z3.Solver):  # type: ignore[misc]
    """CrossHair's own solver starts from nothing for each question."""

    def __init__(self) -> None:
        super().__init__(z3.Z3_mk_simple_solver(z3.main_ctx().ref()), z3.main_ctx())
        self.units = 0
        self._before = self._count()

    def check(self, *assumptions: Any) -> Any:
        answer = super().check(*assumptions)
        self.units = self._count() - self._before
        return answer

    def sexpr(self) -> str:
        """CrossHair asks for this slow text only to log it."""
        return ""

    def _count(self) -> int:
        statistics = self.statistics()
        indices = (index for index in range(len(statistics)) if statistics[index][0] == "rlimit count")
        return next((statistics[index][1] for index in indices), 0)


class Solver(StateSpace):
    """Makes the symbolic values of one path, and counts its work where CrossHair would read a clock."""

    def __init__(self, root: RootNode, meter: Meter) -> None:
        super().__init__(math.inf, math.inf, root)
        self._z3 = self.solver._solver = _Incremental()
        self.solver.set_rlimit(QUERY_LIMIT)
        self.sampled = False
        self._meter = meter
        self._decisions = 0
        self._first_step = meter.spent
        self._hints: list[Any] = []
        self._guide: Any = None
        self._left_to_sample: int | None = None

    @property
    def work(self) -> int:
        """What this path has cost so far."""
        steps = self._meter.spent - self._first_step
        return self._decisions + self._z3.units // SOLVER_UNITS + steps // STEPS

    def symbolic(self, kind: Any) -> Any:
        """Any value of a type that CrossHair models. A float is a real number, so it is finite."""
        with NoTracing():
            name = f"value{self.uniq()}"
            return RealBasedSymbolicFloat(name, float) if kind is float else proxy_for_type(kind, name)

    def text(self, codes: list[Any]) -> Any:
        """The string of some symbolic code points."""
        for code in codes:
            self.assume(code >= 0)
            self.assume(code <= sys.maxunicode)
        with NoTracing():
            return LazyIntSymbolicStr(codes)

    def either(self, chance: float) -> bool:
        """Go both ways. `chance` is that of going the true way first."""
        with NoTracing():
            return bool(self.smt_fork(probability_true=chance))

    def assume(self, condition: Any) -> None:
        """Narrow a new symbolic value."""
        self.add(condition)

    def prefer(self, condition: Any) -> None:
        """Mostly go the way that values which meet all such conditions would go."""
        with NoTracing():
            self._hints.append(condition.var)

    def sample(self, value: Any) -> Any:
        """`value` with plain values for its symbolic ones, or None. The path must have ended."""
        self._left_to_sample = LARGEST_SAMPLE
        try:
            return deep_realize(value)
        except (Exception, EarlyExit, ControlFlowException):
            return None

    def fork_parallel(self, false_probability: float, desc: str = "") -> bool:
        """Never guess at a symbolic value, and never use the very slow model of IEEE floats."""
        return desc == f"use_{RealBasedSymbolicFloat.__name__}"

    def choose_possible(self, expr: Any, probability_true: float | None = None) -> bool:
        if self._left_to_sample is not None:
            return bool(self._fixed(expr))
        self._decide()
        if self._hints:
            self._guide, self._hints = self.witness(*self._hints), []
        if self._guide is not None and probability_true is None:
            probability_true = (
                PREFERRED_CHANCE if smt.model_satisfies(self._guide, expr) else 1 - PREFERRED_CHANCE
            )
        return bool(super().choose_possible(expr, probability_true))

    def find_model_value(self, expr: Any, choice_conformity: float = 1.0) -> Any:
        with NoTracing():
            if self._left_to_sample is not None:
                return self._fixed(expr)
            self._decide()
            self.sampled = True
            return super().find_model_value(expr, choice_conformity)

    def check_timeout(self) -> None:
        """CrossHair calls this before each decision that no earlier path has made."""
        if self.work > PATH_WORK:
            raise PathTimeout

    def _decide(self) -> None:
        self._decisions += 1
        if self._decisions > 2 * PATH_WORK:
            raise PathTimeout

    def _fixed(self, expr: Any) -> Any:
        if not self._left_to_sample or (model := self.witness()) is None:
            raise PathTimeout
        self._left_to_sample -= 1
        value = smt.model_eval(model, expr)
        self._assert(smt.eq(expr, value), model)
        return smt.to_python(value)


class PathExplorer:
    """Runs `function(make(solver))` along one new path after another. `run` is that of the code it calls."""

    def __init__(
        self, run: RunState, make: Callable[[Solver], Any], function: Callable[[Any], object]
    ) -> None:
        self.exhausted = False
        """Whether there is no other path."""
        self.work = 0
        self._run = run
        self._make = make
        self._function = function
        self._root = RootNode()

    def follow(self) -> Path:
        """Take the next path."""
        gc.collect()  # The solver's choices depend on when its terms are freed, so that must not vary.
        gc.disable()
        self._run.mode, self._run.steps = "raw", PATH_WORK * STEPS
        self._run.meter.grant(self._run.steps)
        solver = Solver(self._root, self._run.meter)
        clock = self._run.meter.clock(PATH_SECONDS, kill=True)
        try:
            with clock, Patched(), COMPOSITE_TRACER, NoTracing(), StateSpaceContext(solver):
                return self._follow(solver)
        finally:
            self.work += solver.work
            gc.enable()

    def _follow(self, solver: Solver) -> Path:
        argument, ending = None, None
        try:
            with ResumedTracing():
                argument = self._make(solver)
                self._function(argument)
        except (Exception, EarlyExit, ControlFlowException) as error:
            ending = error
        finished = ending is None or isinstance(ending, CheckFailure | InvalidInput)
        status = VerificationStatus.CONFIRMED if finished else VerificationStatus.UNKNOWN
        _, self.exhausted = solver.bubble_status(CallAnalysis(status))
        return Path(ending, finished and not solver.sampled, solver.is_approximate, solver.sample(argument))


def _matches(mask: CharMask, character: Any) -> Any:
    """A class such as "letter" has hundreds of ranges. Where it can, this keeps a character to Latin-1."""
    solver, is_latin = context_statespace(), smt.lt(character, smt.int_val(_LATIN_1_END))
    if len(mask.parts) > _FEW_RANGES and solver.is_possible(is_latin):
        solver.mark_approximate()
        solver.add(is_latin)
        mask = CharMask([bounds for bounds in mask.all_bounds() if bounds[0] < _LATIN_1_END])
    return _matches_in_full(mask, character)


_matches_in_full = CharMask.smt_matches
CharMask.smt_matches = _matches  # type: ignore[method-assign, assignment]

# While CrossHair traces, these replace parts of `specc.contracts` that would realize a symbolic value.


def _clone(value: Any, memo: dict[int, Any] | None = None) -> Any:
    with NoTracing():
        if python_type(value) in SCALARS:
            return value
        if type(value) is tuple:
            return tuple(_clone(item, memo) for item in value)
        memo = {} if memo is None else memo
        if type(value) is not list:
            return copy.deepcopy(value, memo)
        if id(value) not in memo:
            memo[id(value)] = [_clone(item, memo) for item in value]
        return memo[id(value)]


def _parts_of(value: Any) -> Any:
    return None if isinstance(value, set | frozenset) else parts_of(value)


def _show(run: RunState, value: Any) -> str:
    return ""


register_patch(clone, _clone)
register_patch(parts_of, _parts_of)
register_patch(RunState.show, _show)
