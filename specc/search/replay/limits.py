"""Looks for the size of input at which the code reaches one of Python's limits, such as that on recursion."""

import contextlib
import functools
import itertools
import math
import sys
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from specc.contracts.conditions.domain import Domain
from specc.contracts.exceptions import CheckFailure, EarlyExit, ResourceExhausted, Violation
from specc.contracts.execution.loader import load_program
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.execution.run import RunState
from specc.contracts.execution.termination import is_recursive
from specc.contracts.values.plans import Case, Recipe, walk_plan
from specc.search.case_runner import QUICK_SECONDS, SMALL, CaseRunner, size_of
from specc.search.replay.scripts import compiled_line
from specc.search.shrinker import shrink
from specc.search.sizes.growth import Growth, growths_of
from specc.search.targets import Target

PLAIN_RECURSION_LIMIT = 1000
SPARE_FRAMES = 10  # specc's own calls take a few, which must not make right code crash.
UNBOUNDED_SIZES = (1200, 5000)  # Recursion may go one level deeper for each item, or for each few.
LONGEST_PROBE = 5000
PROBE_STEPS = 1_000_000  # A quadratic recursion needs about this many to get 1,000 calls deep.
ALL_PROBE_STEPS = 2_000_000
MOST_GROWTHS = 16
STARTING_INPUTS = 3
TRIAL_SIZE = 50  # Growing to this size shows what a growth changes.
SIZE_PRECISION = 50  # The size that is reported is within this fraction of the smallest that crashes.
FOUND_CRASHES, CRASH_SHRINK_TRIES = 3, 40  # Each try loads the module again.
_BRACKETS = "()[]{}<>"


class LimitProbe:
    """Grows valid inputs of one target."""

    def __init__(self, target: Target, runner: CaseRunner) -> None:
        self._target = target
        self._runner = runner
        self._session = target.session
        self._is_recursive = is_recursive(self._session.sources[self._session.spec.name])
        self._steps_left = ALL_PROBE_STEPS
        self._last_steps = 0
        self._warning: CheckFailure | None = None
        self._tried: set[str] = set()
        contracts = self._session.contracts
        methods = [contracts[name] for name in contracts if name.startswith(f"{target.name}.")]
        self._stated = {size for domain in (target.domain, *methods) for size in _bounds(domain).values()}

    def run(self, valid: Sequence[Case], over_limit: Sequence[Case]) -> CheckFailure | None:
        """Raise a crash on an input within the spec's bounds. Return any other recursion as a warning.

        `over_limit` holds the inputs on which the search saw the code reach a limit.
        """
        for case, error in itertools.chain(self._grown_crashes(valid), self._found_crashes(over_limit)):
            is_within_bounds = self._is_within_bounds(case)
            if is_within_bounds:
                raise self._failure(case, error, is_within_bounds)
            if isinstance(error, RecursionError):
                self._warning = self._warning or self._failure(case, error, is_within_bounds)
                if not self._stated:
                    break
        return self._warning

    def _grown_crashes(self, valid: Sequence[Case]) -> Iterator[tuple[Case, BaseException]]:
        sizes = {size for size in self._stated if size > SMALL.number}
        sizes.update(UNBOUNDED_SIZES if self._is_recursive else ())
        if not sizes:
            return
        for growth in self._growths(valid):
            is_length = self._is_length(growth)
            for size in sorted(sizes):
                if is_length and not (self._is_recursive and size <= LONGEST_PROBE):
                    break
                case = self._made(growth, size)
                if case is not None and self._warning and not self._is_within_bounds(case):
                    break
                if case is not None and (error := self._crash(case, PROBE_STEPS)):
                    yield growth.build(self._smallest_size(growth, size)), error
                    break

    def _found_crashes(self, over_limit: Sequence[Case]) -> Iterator[tuple[Case, BaseException]]:
        def crashes(case: Case) -> bool:
            return self._crash(case, QUICK_STEPS) is not None

        if not (self._stated or self._is_recursive):
            return
        for case in over_limit[:FOUND_CRASHES]:
            if error := self._crash(case, QUICK_STEPS):
                optional = self._target.domain.optional
                yield shrink(case, crashes, optional, CRASH_SHRINK_TRIES, self._session.stored), error

    def _growths(self, valid: Sequence[Case]) -> list[Growth]:
        """The fullest of the small inputs have the most parts to grow."""
        small = [case for case in valid if size_of(case).is_within(SMALL)] or valid
        pinned, growths = self._target.domain.inputs, []
        for case in sorted(small, key=lambda case: -len(self._session.stored(case)))[:STARTING_INPUTS]:
            growths += [*growths_of(case, pinned), *_deep_growths(case, pinned)]
        return sorted(growths, key=lambda growth: growth.rank)[:MOST_GROWTHS]

    def _is_length(self, growth: Growth) -> bool:
        """Whether it makes containers longer, and not only numbers larger."""
        try:
            short, long = (size_of(growth.build(size)).length for size in (TRIAL_SIZE, 4 * TRIAL_SIZE))
        except Exception:
            return True
        return long > short

    def _made(self, growth: Growth, size: int) -> Case | None:
        """None if it cannot be made, was tried before, or is a costly sequence of that many calls."""
        try:
            case = growth.build(size)
        except Exception:
            return None
        if any(type(value) is Recipe and len(value.steps) >= size for value in case.values()):
            return None
        stored = self._session.stored(case)
        if stored in self._tried:
            return None
        self._tried.add(stored)
        return case

    def _smallest_size(self, growth: Growth, size: int) -> int:
        """Halve the gap to a size that does not crash, until it is small or the budget ends."""
        low, steps = 0, 2 * self._last_steps + PLAIN_RECURSION_LIMIT
        while size - low > max(1, size // SIZE_PRECISION) and self._steps_left > 0:
            middle = (low + size) // 2
            case = self._made(growth, middle)
            if case is not None and self._crash(case, steps):
                size = middle
            else:
                low = middle
        return size

    def _failure(self, case: Case, error: BaseException, is_within_bounds: bool) -> CheckFailure:
        self._runner.run(case)  # This tells which calls of its instances to write.
        size, name = size_of(case), self._target.name
        extent = (
            f"a length of {size.length:,}" if size.length > SMALL.length else f"a size of {size.number:,.0f}"
        )
        message = f"{name} raised {self._session.run.show(error)}, at {extent}"
        fix = "use a loop in place of recursion" if isinstance(error, RecursionError) else "avoid that limit"
        if is_within_bounds:
            failure = Violation("crash-within-bounds", f"{message}, which is within the spec's bounds", name)
        else:
            failure, fix = Violation("size-limit", message, name), f"{fix}, or bound the size in the spec"
        failure.call, failure.case = self._target.written(case), self._session.stored(case)
        return failure.with_help(fix)

    def _crash(self, case: Case, steps: int) -> BaseException | None:
        """The limit that a valid input reaches in plain Python, if it reaches one."""
        if self._steps_left <= 0 or not self._target.fits(case):
            return None
        meter = self._session.run.meter
        before = meter.spent
        ending = self._runner.run(case)
        self._steps_left -= meter.spent - before
        if not isinstance(ending, ResourceExhausted) or not ending.culprit:
            return None
        if ending.resource == "time":
            self._steps_left = 0
        elif ending.error or self._is_recursive:
            return self._crash_in_plain_module(self._target.written(case), steps)
        return None

    def _crash_in_plain_module(self, call: str, steps: int) -> BaseException | None:
        """Contracts add calls to the stack, so this uses a module without them, and Python's usual depth."""
        session, limit = self._session, sys.getrecursionlimit()
        run = RunState("steps", session.run.effects)
        names = dict(session.scope.namespace)
        shared = {*session.scope.public, *session.contracts}
        for module in load_program(session.sources, run, types=session.spec.types).values():
            names.update({name: value for name, value in vars(module).items() if name in shared})
        run.steps = min(steps, max(self._steps_left, QUICK_STEPS))
        depth = sum(1 for _ in traceback.walk_stack(None))
        try:
            sys.setrecursionlimit(depth + PLAIN_RECURSION_LIMIT + SPARE_FRAMES)
            with run.meter.clock(2 * QUICK_SECONDS, kill=False):
                run.candidate("", lambda: exec(compiled_line(call), names))
        except ResourceExhausted as why:
            return None if isinstance(why.error, MemoryError) else why.error
        finally:
            sys.setrecursionlimit(limit)
            self._last_steps = run.meter.spent
            self._steps_left -= run.meter.spent
        return None

    def _is_within_bounds(self, case: Case) -> bool:
        """Whether the spec bounds each argument that is large."""
        recipes = [plan for plan in walk_plan(case) if type(plan) is Recipe]
        calls = [(self._target.domain, {key: case[key] for key in case if type(case[key]) is not Recipe})]
        for recipe in recipes:
            if len(recipe.steps) > SMALL.number:
                return False
            steps = [step for step in recipe.steps if step.ran]
            units = [self._session.contracts.get(f"{recipe.cls}.{step.method}") for step in steps]
            calls += [(unit, step.arguments) for unit, step in zip(units, steps, strict=True) if unit]
        for domain, arguments in calls:
            bounds = _bounds(domain)
            for key, value in arguments.items():
                size = size_of(value)
                is_long = size.length > SMALL.length
                largest = size.length if is_long else size.number
                if not size.is_within(SMALL) and largest > bounds.get((key, is_long), 0):
                    return False
        return True


def _bounds(domain: Domain) -> dict[tuple[str, bool], int]:
    """The largest size that the spec states, by parameter and by whether it is a length."""
    bounds: dict[tuple[str, bool], int] = {}
    hints = [hint for region in domain.regions for hint in region]
    for hint in hints * 2:  # The second round finds those that follow, as `k <= n` does from `n <= 5000`.
        kind, is_length = hint.kind.removeprefix("len "), hint.kind.startswith("len ")
        if kind not in ("Lt", "LtE", "Gt", "GtE", "In"):
            continue
        known = {name: range(size) if is_long else size for (name, is_long), size in bounds.items()}
        with contextlib.suppress(Exception, EarlyExit):
            value = eval(hint.expression, {**domain.namespace, **known})
            if kind == "In":
                size = max(abs(value[0]), abs(value[-1])) if type(value) is range else 0
            else:
                size = int(value if kind.startswith("L") else -value) - (kind in ("Lt", "Gt"))
            if size > bounds.get((hint.name, is_length), 0):
                bounds[hint.name, is_length] = size
    return bounds


def _deep_growths(case: Case, pinned: Collection[str]) -> Iterator[Growth]:
    """Shapes that make recursion deep, and that long inputs do not otherwise have."""

    def grown(key: str, make: Callable[[Any, int], Any], size: int) -> Case:
        return {**case, key: make(case[key], size)}

    makers: dict[type, Callable[[Any, int], Any]] = {str: _nested_text, dict: _chain, list: _grid}
    for key, value in case.items():
        if key in pinned or type(value) not in makers or not value:
            continue
        make = makers[type(value)]
        yield Growth((key, make), 0, functools.partial(grown, key, make))


def _nested_text(text: str, size: int) -> str:
    """Each bracket is repeated, so that they nest."""
    times = size // max(1, sum(map(text.count, _BRACKETS)))
    return "".join(each * times if each in _BRACKETS else each for each in text)


def _chain(mapping: dict[Any, Any], size: int) -> dict[Any, Any]:
    """Each key leads to the next, by itself or in a container."""
    first, value = next(iter(mapping.items()))
    keys = [first, *(first + (str(number) if type(first) is str else number) for number in range(1, size))]
    if type(value) in (list, tuple, set, frozenset):
        return {key: type(value)(keys[index + 1 : index + 2]) for index, key in enumerate(keys)}
    return dict(itertools.pairwise(keys))


def _grid(rows: list[Any], size: int) -> list[Any]:
    """A square of about `size` equal cells. The greatest cell is the likeliest to be a filled one."""
    cell, side = max(max(row) for row in rows), math.isqrt(size)
    return [cell * side if type(rows[0]) is str else [cell] * side for _ in range(side)]
