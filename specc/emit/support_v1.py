"""What the generated tests share. It needs only Hypothesis."""

import asyncio
import cmath
import contextlib
import copy
import dataclasses
import gc
import inspect
import itertools
import numbers
import selectors
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from types import ModuleType, SimpleNamespace
from typing import Any

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

READ_AHEAD = 256
"""So many items of an iterator are read as part of the call that returns it."""
STEPS = 10
"""The calls in one run of a state machine."""
_NEVER_COPIED = (object, type(threading.Lock()), type(threading.RLock()))
"""Sentinels and locks."""


def repeatable(examples: int) -> settings:
    """Settings under which Hypothesis draws the same inputs on every run, however slow the machine is."""
    return settings(
        max_examples=examples,
        stateful_step_count=STEPS,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def values(*choices: Any) -> st.SearchStrategy[Any]:
    """A strategy that gives a copy of one of the choices."""
    return st.sampled_from(choices).map(copied)


@contextlib.contextmanager
def raises(*expected: Any) -> Iterator[None]:
    """Fail unless the block raises one of these exceptions."""
    try:
        yield
    except expected:
        return
    raise AssertionError(f"did not raise {' or '.join(map(repr, expected))}")


def snapshot(**variables: Any) -> SimpleNamespace:
    """Copies of some variables, for use as `old` after a call."""
    return SimpleNamespace(**copied(variables))


def on_copies(condition: Callable[..., Any], *variables: Any) -> Any:
    """Evaluate a condition without letting it change a value or use up an iterator."""
    return condition(*copied(variables))


def copied(value: Any) -> Any:
    """A deep copy that shares its sentinels and locks with the original."""
    seen: dict[int, Any] = {}
    pending = [value]
    while pending:
        part = pending.pop()
        if id(part) not in seen and not (isinstance(part, type | ModuleType) or inspect.isroutine(part)):
            seen[id(part)] = part
            pending += gc.get_referents(part)
    return copy.deepcopy(value, {key: part for key, part in seen.items() if type(part) in _NEVER_COPIED})


class _Replayable:
    """An iterator whose copies each give all of its remaining items."""

    def __init__(self, items: Iterator[Any]) -> None:
        self._items = items

    def __iter__(self) -> "_Replayable":
        return self

    def __next__(self) -> Any:
        return next(self._items)

    def __deepcopy__(self, memo: Any) -> "_Replayable":
        self._items, other = itertools.tee(self._items)
        return _Replayable(other)


def replayable(value: Any) -> Any:
    """Read ahead in an iterator, and let it be copied. Any other value is returned as it is."""
    if not isinstance(value, Iterator) or hasattr(value, "read"):
        return value
    first = list(itertools.islice(value, READ_AHEAD))
    return _Replayable(itertools.chain(first, value))


class _VirtualClock(selectors.SelectSelector):
    """Moves the time on instead of waiting."""

    now = 0.0

    def select(self, timeout: float | None = None) -> list[Any]:
        assert timeout is not None, "the code waits for ever"
        self.now += timeout
        return []


def run(value: Any) -> Any:
    """Await a value, or read an asynchronous generator, and skip every sleep."""
    if inspect.isasyncgen(value):
        return iter(run(_first_items(value)))
    if not inspect.isawaitable(value):
        return value
    clock = _VirtualClock()
    with contextlib.closing(asyncio.SelectorEventLoop(clock)) as loop:
        loop.time = lambda: clock.now  # type: ignore[method-assign]
        return loop.run_until_complete(value)


async def _first_items(generator: Any) -> list[Any]:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) == READ_AHEAD:
            break
    return items


def same(left: Any, right: Any, tolerance: tuple[float, float] | None = None) -> bool:
    """The `==` of a spec. It compares objects and arrays by their contents, and NaN equals NaN."""
    if left is right:
        return True
    if isinstance(left, approx) or isinstance(right, approx):
        return bool(left == right if isinstance(left, approx) else right == left)
    left, right = _without_arrays(left), _without_arrays(right)
    if isinstance(left, numbers.Number) and isinstance(right, numbers.Number):
        return _same_number(left, right, tolerance)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() == right.keys() and all(same(left[key], right[key], tolerance) for key in left)
    if any(isinstance(left, kind) and isinstance(right, kind) for kind in (list, tuple, deque)):
        return len(left) == len(right) and all(map(same, left, right, itertools.repeat(tolerance)))
    if type(left) is type(right) and (fields := _fields(left)):
        return same(fields, _fields(right), tolerance)
    return bool(left == right)


def contains(container: Any, item: Any) -> bool:
    """The `in` of a spec."""
    if type(container) in (list, tuple):
        return any(same(item, each) for each in container)
    return item in container


def _same_number(left: Any, right: Any, tolerance: tuple[float, float] | None) -> bool:
    if left == right or (left != left and right != right):
        return True
    if tolerance is None:
        return False
    return cmath.isclose(complex(left), complex(right), rel_tol=tolerance[0], abs_tol=tolerance[1])


def _without_arrays(value: Any) -> Any:
    """A NumPy or pandas value as lists, with its labels."""
    library, kind = type(value).__module__.partition(".")[0], type(value).__name__
    if library == "pandas" and kind in ("Series", "DataFrame"):
        cells = value.astype(object).where(value.notna(), None).to_numpy().tolist()
        return (value.index.tolist(), value.columns.tolist() if kind == "DataFrame" else None, cells)
    return value.tolist() if library == "numpy" and hasattr(value, "tolist") else value


def _fields(value: Any) -> dict[str, Any]:
    """The state of a record, or of an object whose own `==` compares only its identity."""
    kind: Any = type(value)
    if isinstance(value, type) or inspect.isroutine(value):
        return {}
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.compare}
    if hasattr(kind, "__attrs_attrs__"):
        return {each.name: getattr(value, each.name) for each in kind.__attrs_attrs__ if each.eq}
    if kind.__eq__ is object.__eq__ or hasattr(kind, "model_fields"):
        slots = {name: getattr(value, name, None) for name in getattr(kind, "__slots__", ())}
        return getattr(value, "__dict__", slots)
    return {}


class approx:
    """Equal to any number, or any container of numbers, that is close to `expected`."""

    __array_ufunc__ = None  # These two make NumPy and pandas leave the comparison to this class.
    __pandas_priority__ = 10_000

    def __init__(self, expected: Any, rel: float = 1e-6, abs: float = 1e-9) -> None:
        self.expected = expected
        self.tolerance = (rel, abs)

    def __eq__(self, other: object) -> bool:
        return same(other, self.expected, self.tolerance)

    def __repr__(self) -> str:
        return f"approx({self.expected!r})"
