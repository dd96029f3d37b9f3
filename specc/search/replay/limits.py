"""Looks for the size of input at which the code reaches one of Python's limits, such as that on recursion."""

import contextlib
import itertools
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from specc.contracts.conditions.domain import Domain
from specc.contracts.exceptions import CheckFailure, EarlyExit, ResourceExhausted, Violation
from specc.contracts.execution.loader import load_program
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.execution.run import RunState
from specc.contracts.execution.termination import is_recursive
from specc.contracts.values.plans import Case, Recipe, array_kind, parts_of, walk_plan
from specc.search.case_runner import QUICK_SECONDS, SMALL, CaseRunner, size_of
from specc.search.replay.scripts import compiled_line
from specc.search.targets import Target

PLAIN_RECURSION_LIMIT = 1000
SPARE_FRAMES = 10  # specc's own calls take a few, which must not make right code crash.
UNBOUNDED_SIZES = (1200, 5000)  # Recursion may go one level deeper for each item, or for each few.
LONGEST_PROBE = 5000
PROBE_STEPS = 1_000_000  # A quadratic recursion needs about this many to get 1,000 calls deep.
ALL_PROBE_STEPS = 2_000_000
MOST_SHAPES = 24
STARTING_INPUTS = 3

Shape = Callable[[int], Any]
"""Makes a value of a given size."""


class LimitProbe:
    """Grows valid inputs of one target."""

    def __init__(self, target: Target, runner: CaseRunner) -> None:
        self._target = target
        self._runner = runner
        self._session = target.session
        self._is_recursive = is_recursive(self._session.sources[self._session.spec.name])
        self._steps_left = ALL_PROBE_STEPS
        self._last_steps = 0

    def run(self, cases: Sequence[Case]) -> CheckFailure | None:
        """Raise a crash on an input within the spec's bounds. Return any other as a warning."""
        units = [
            unit for name, unit in self._session.contracts.items() if name.startswith(f"{self._target.name}.")
        ]
        bounds = [each for domain in (self._target.domain, *units) for each in _bounds(domain).values()]
        stated = sorted({size for size in bounds if size > SMALL.number})
        if not stated and not self._is_recursive:
            return None
        sizes = sorted({*stated, *UNBOUNDED_SIZES}) if self._is_recursive else stated
        small = [case for case in cases if size_of(case).is_within(SMALL)] or cases
        starts = sorted(small, key=lambda case: -len(self._session.stored(case)))[:STARTING_INPUTS]
        shapes = (shape for case in starts for shape in _case_shapes(case, self._is_recursive))
        warning, tried = None, set()
        for shape in itertools.islice(shapes, MOST_SHAPES):
            for size in sizes:
                case = _made(shape, size)
                if case is None or (stored := self._session.stored(case)) in tried:
                    continue
                tried.add(stored)
                if error := self._crash(case, PROBE_STEPS):
                    failure = self._smallest(shape, size, error)
                    if failure.rule == "crash-within-bounds":
                        raise failure
                    warning = warning or failure
                    break
            if warning and not stated:
                break
        return warning

    def _smallest(self, shape: Shape, size: int, error: BaseException) -> CheckFailure:
        """Halve the gap to a size that does not crash, for as long as the budget lasts."""
        low, steps = 0, 2 * self._last_steps + PLAIN_RECURSION_LIMIT
        while size - low > 1 and self._steps_left > 0:
            middle = (low + size) // 2
            case = _made(shape, middle)
            if case is not None and self._crash(case, steps):
                size = middle
            else:
                low = middle
        case = shape(size)
        self._runner.run(case)
        shown, name = self._session.run.show(error), self._target.name
        fix = "use a loop in place of recursion" if isinstance(error, RecursionError) else "avoid that limit"
        if self._is_within_bounds(case):
            message = f"{name} raised {shown}, at a size of {size:,}, which is within the spec's bounds"
            failure = Violation("crash-within-bounds", message, name).with_help(fix)
        else:
            message = f"{name} raised {shown}, at a size of {size:,}"
            failure = Violation("size-limit", message, name).with_help(
                f"{fix}, or bound the size in the spec"
            )
        failure.call, failure.case = self._target.written(case), self._session.stored(case)
        return failure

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
            steps = [step for step in recipe.steps if step.ran]
            units = [self._session.contracts.get(f"{recipe.cls}.{step.method}") for step in steps]
            calls += [(unit, step.arguments) for unit, step in zip(units, steps, strict=True) if unit]
        for domain, arguments in calls:
            bounds = _bounds(domain)
            for key, value in arguments.items():
                size = size_of(value)
                is_long = size.length > SMALL.number
                largest = size.length if is_long else size.number
                if largest > max(SMALL.number, bounds.get((key, is_long), 0)):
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


def _made(shape: Shape, size: int) -> Case | None:
    """None if the size is too long to make, or a constructor refuses it."""
    try:
        case: Case = shape(size)
    except Exception:
        return None
    return case


def _case_shapes(case: Case, with_lengths: bool) -> Iterator[Shape]:
    """Ways to grow one argument, and then all of them together."""
    options = {key: list(_shapes(value, with_lengths)) for key, value in case.items()}
    choices = [{key: shape} for key, shapes in options.items() for shape in shapes]
    together = {key: shapes[0] for key, shapes in options.items() if shapes}
    for choice in [*choices, together] if len(together) > 1 else choices:
        yield lambda size, choice=choice: {**case, **{key: shape(size) for key, shape in choice.items()}}


def _shapes(plan: Any, with_lengths: bool) -> Iterator[Shape]:
    """Ways to make a number larger, or a container longer, in `plan`."""
    kind = type(plan)
    if kind is int:
        yield (lambda size: -size) if plan < 0 else (lambda size: size)
    if with_lengths and kind in (str, bytes, list, tuple, dict) and plan:
        yield from _longer(plan)
    if array_kind(plan) or not (parts := parts_of(plan)):
        return
    is_uniform = parts.resizable and kind not in (Recipe, tuple)
    for index, item in enumerate(parts.items[:1] if is_uniform else parts.items):
        for shape in _shapes(item, with_lengths):
            before, after = parts.items[:index], parts.items[index + 1 :]
            yield lambda size, a=before, b=after, grow=shape: parts.rebuild([*a, grow(size), *b])


def _longer(plan: Any) -> Iterator[Shape]:
    """The same items repeated, numbers in order, or a mapping in which each key leads to the next."""

    def numbers(size: int) -> range:
        if size > LONGEST_PROBE:
            raise OverflowError
        return range(size)

    kind, first = type(plan), next(iter(plan))
    if kind is not dict:
        yield lambda size: (plan * len(numbers(size)))[:size]
        if kind in (list, tuple) and type(first) is int:
            yield lambda size: kind(numbers(size))
    elif type(first) in (int, str):
        key, holder = type(first), type(plan[first])

        def link(number: int, size: int) -> Any:
            following = [key(number + 1)] if number + 1 < size else []
            return holder(following) if holder in (list, tuple, set, frozenset) else holder(number + 1)

        yield lambda size: {key(number): link(number, size) for number in numbers(size)}
