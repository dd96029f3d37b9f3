"""Follows the paths of a function with CrossHair. No other module uses CrossHair's private API."""

import copy
import gc
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import crosshair.core_and_libs  # noqa: F401  (registers its models of the standard library)
from crosshair import smt
from crosshair.core import Patched, deep_realize, proxy_for_type, python_type, register_patch
from crosshair.libimpl.builtinslib import RealBasedSymbolicFloat
from crosshair.statespace import CallAnalysis, RootNode, StateSpace, StateSpaceContext, VerificationStatus
from crosshair.tracers import COMPOSITE_TRACER, NoTracing, ResumedTracing
from crosshair.util import ControlFlowException, PathTimeout

from specc.runtime.meter import Meter
from specc.runtime.plans import SCALARS, parts_of
from specc.runtime.run import Run
from specc.runtime.signals import Signal
from specc.runtime.values import clone

QUERY_LIMIT = 150_000
"""For one question to the solver, in its own units."""
PATH_WORK = 400
"""For one path. A unit of work is one decision, or either of the following."""
SOLVER_UNITS = 1500
STEPS = 8
LARGEST_SAMPLE = 2000
"""In numbers and characters."""


@dataclass(frozen=True)
class Path:
    """One way through a function."""

    ending: BaseException | None
    """What the function raised, if anything."""
    finished: bool
    exact: bool
    """No value on it was approximated, or replaced by one sample."""
    sample: Any
    """A plain argument that leads this way, or None if the solver gave none."""


class Solver(StateSpace):
    """Makes the unknowns of one path, and counts its work where CrossHair would read a clock."""

    def __init__(self, root: RootNode, meter: Meter) -> None:
        super().__init__(math.inf, math.inf, root)
        self.solver.set_rlimit(QUERY_LIMIT)
        self.sampled = False
        self._meter = meter
        self._decisions = 0
        self._start = self._spent()
        self._left_to_sample: int | None = None

    @property
    def work(self) -> int:
        """What this path has cost so far."""
        return self._spent() - self._start

    def unknown(self, kind: Any) -> Any:
        """Any value of a type that CrossHair models. A float is a real number, so it is finite."""
        with NoTracing():
            name = f"value{self.uniq()}"
            return RealBasedSymbolicFloat(name, float) if kind is float else proxy_for_type(kind, name)

    def either(self, chance: float) -> bool:
        """Go both ways. `chance` is that of going the true way first."""
        with NoTracing():
            return self.smt_fork(probability_true=chance)

    def assume(self, condition: Any) -> None:
        """Narrow a new unknown."""
        self.add(condition)

    def sample(self, value: Any) -> Any:
        """`value` with plain values for its unknowns, or None. The path must have ended."""
        self._left_to_sample = LARGEST_SAMPLE
        try:
            return deep_realize(value)
        except (Exception, ControlFlowException):
            return None

    def fork_parallel(self, false_probability: float, desc: str = "") -> bool:
        """Never guess a value in place of an unknown, and never use the very slow model of IEEE floats."""
        return desc == f"use_{RealBasedSymbolicFloat.__name__}"

    def choose_possible(self, expr: Any, probability_true: float | None = None) -> bool:
        if self._left_to_sample is not None:
            return bool(self._fixed(expr))
        self._decide()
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

    def _spent(self) -> int:
        statistics = self.solver._solver.statistics()
        units = statistics.get_key_value("rlimit count") if "rlimit count" in statistics.keys() else 0  # noqa: SIM118
        return self._decisions + int(units) // SOLVER_UNITS + self._meter.spent // STEPS

    def _fixed(self, expr: Any) -> Any:
        if not self._left_to_sample or (model := self.witness()) is None:
            raise PathTimeout
        self._left_to_sample -= 1
        value = smt.model_eval(model, expr)
        self._assert(smt.eq(expr, value), model)
        return smt.to_python(value)


class Explorer:
    """Runs `function(make(solver))` along one new path after another. `run` is that of the code it calls."""

    def __init__(self, run: Run, make: Callable[[Solver], Any], function: Callable[[Any], object]) -> None:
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
        self._run.steps = PATH_WORK * STEPS
        solver = Solver(self._root, self._run.meter)
        try:
            with Patched(), COMPOSITE_TRACER, NoTracing(), StateSpaceContext(solver):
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
        except (Exception, Signal, ControlFlowException) as error:
            ending = error
        finished = ending is None or isinstance(ending, Signal)
        status = VerificationStatus.CONFIRMED if finished else VerificationStatus.UNKNOWN
        _, self.exhausted = solver.bubble_status(CallAnalysis(status))
        exact = not (solver.is_approximate or solver.sampled)
        return Path(ending, finished, exact, solver.sample(argument))


# While CrossHair traces, these stand in for parts of the runtime that would pin an unknown down.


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


def _show(run: Run, value: Any) -> str:
    return ""


register_patch(clone, _clone)
register_patch(parts_of, _parts_of)
register_patch(Run.show, _show)
