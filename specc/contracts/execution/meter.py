"""Counts the steps that code takes and the branches that it reaches, so that budgets need no clock."""

import contextlib
import operator
import signal
import sys
import threading

# `signal.signal` tries to turn each handler into an enum, which costs more than a simple input's own call.
from _signal import signal as set_signal_handler  # type: ignore[import-not-found]
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from specc.contracts.exceptions import ResourceExhausted

QUICK_STEPS = 50_000
"""The steps for one call on a generated input. An input that needs more is too expensive."""
EXAMPLE_STEPS = 10_000_000
"""The steps for one call in an example or on a small input. A candidate that needs more fails."""
_EXTRA_STEPS = 200  # They are enough for a few rounds of a loop, to see whether its state repeats.
_ORDERED, _TRUTH = 10, 20  # These keep the outcomes of comparisons apart from gaps and from hit counts.

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda item, within: item in within,
    "NotIn": lambda item, within: item not in within,
    "Mult": operator.mul,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "iMult": operator.imul,
    "iPow": operator.ipow,
    "iLShift": operator.ilshift,
}


class Site(NamedTuple):
    """A place where a step is counted. A `block` has lines of its own; a `branch` is part of a line."""

    module: str
    kind: str
    line: int
    loop: bool = False
    """Whether it starts the body of a `while` loop."""
    counts: bool = False
    """Whether it starts the body of a `for` loop, whose position no variable shows."""


class Meter:
    """The budget and the coverage of one run."""

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.hits: defaultdict[int, int] = defaultdict(int)
        self.outcomes: set[tuple[int, int]] = set()
        """How each comparison came out, and whether its sides were equal or neighbours."""
        self.operands: dict[int, tuple[Any, Any]] = {}
        self.left = self._granted = EXAMPLE_STEPS
        self.stopped: ResourceExhausted | None = None
        """Why the run was stopped. Code that swallows the exception cannot clear this."""
        self._spent = 0
        self._state: tuple[Any, ...] | None = None

    @property
    def spent(self) -> int:
        """All the steps taken so far."""
        return self._spent + self._granted - self.left

    def grant(self, steps: int) -> None:
        """Start a new budget."""
        self._spent = self.spent
        self.left = self._granted = steps
        self.stopped = self._state = None

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Do work in the middle of a call, without using that call's budget. Only the clock is shared."""
        left, before = self.left, (self.stopped, self._state)
        self.grant(QUICK_STEPS)
        try:
            yield
        finally:
            stopped = self.stopped
            self.grant(left)
            self.stopped, self._state = before
            if stopped and stopped.resource == "time":
                self.stop(stopped)

    def forget(self) -> None:
        """Clear the coverage, for a new input."""
        self.hits.clear()
        self.outcomes.clear()
        self.operands.clear()

    def features(self) -> set[tuple[int, int]]:
        """What the last input reached. A loop that ran once, twice or many times counts as three things."""
        return self.outcomes | {(site, min(count.bit_length(), 6)) for site, count in self.hits.items()}

    def hooks(self) -> dict[str, Any]:
        """The names that instrumented code calls."""
        return {
            "__mark__": self.mark,
            "__compare__": self.compare,
            "__grow__": self.grow,
            "__bulk__": self.bulk,
            "__width__": self.width,
        }

    def mark(self, site: int) -> bool:
        """Count one step."""
        self.hits[site] += 1
        self.left -= 1
        if self.left < 0:
            self._out_of_steps(site)
        return True

    def charge(self, steps: int) -> None:
        """Count work that takes place outside Python code, before it is done."""
        if steps > max(self.left, 0):
            self.stop(ResourceExhausted("steps"))
        self.left -= steps

    def stop(self, why: ResourceExhausted) -> None:
        self._granted -= self.left + 1  # This keeps `spent` as it is.
        self.left = -1
        self.stopped = why
        raise why

    def compare(self, site: int, name: str, left: Any, right: Any) -> Any:
        """Make a comparison, and note how close it was."""
        result = OPERATORS[name](left, right)
        if type(left) is int and type(right) is int:
            gap = left - right
            if not -2 < gap < 2:
                gap = 2 if gap > 0 else -2
            self.outcomes.add((site, gap))
            self.operands[site] = left, right
        elif type(left) is type(right) and type(left) in (float, str):
            order = (left > right) - (left < right)
            self.outcomes.add((site, _ORDERED + order if result is True else order))
            self.operands[site] = left, right
        else:
            self.note_truth(site, result is True)
        return result

    def note_truth(self, site: int, is_true: bool) -> None:
        """Record a comparison of which only the result is known."""
        self.outcomes.add((site, _TRUTH + int(is_true)))

    def grow(self, name: str, left: Any, right: Any) -> Any:
        """Charge for `*`, `**` or `<<` by the size of the result, since one can take any time and memory."""
        if type(left) is int and type(right) is int:
            if name.endswith("Mult"):
                bits = left.bit_length() + right.bit_length()
            elif left == 0:
                bits = 0
            else:
                bits = (left.bit_length() - 1) * right if name.endswith("Pow") else right
            if bits > 512 and (right > 0 or name.endswith("Mult")):
                self.charge(bits // 512 + (bits // 4096) ** 2)
        elif name.endswith("Mult"):
            items, times = (right, left) if type(left) is int else (left, right)
            if type(times) is int and times > 0 and type(items) in (str, list, tuple, bytes):
                self.charge(len(items) * times // 8)
        return OPERATORS[name](left, right)

    def bulk(self, numbers: Any) -> Any:
        """Charge for a range given to a built-in, or a number given to `factorial`. No signal stops those."""
        if type(numbers) is range:
            self.charge(max(0, (numbers.stop - numbers.start) // numbers.step) // 4)
        elif type(numbers) is int and numbers > 0:
            self.charge(numbers + numbers * numbers // 10_000)
        return numbers

    def width(self, size: Any) -> Any:
        """Charge for the length of what a call such as `ljust` or `bytes` is about to make."""
        if type(size) is int and size > 0:
            self.charge(size // 8)
        return size

    def _out_of_steps(self, site: int) -> None:
        """Allow a few more steps, to see whether a `while` loop returns to a state that it was in."""
        if self.stopped or self.left < -_EXTRA_STEPS:
            self.stop(self.stopped or ResourceExhausted("steps"))
        frame = sys._getframe(2)
        if self.sites[site].counts and self._state and self._state[1] is frame:
            is_outside = self.sites[site].line <= self.sites[self._state[0]].line
            self._state = None if is_outside else self._state  # The `while` loop has ended, and starts anew.
        if self.sites[site].loop:
            values = list(frame.f_locals.values())
            if all(map(_is_plain, values)):
                state = (site, frame, [value[:] if type(value) is list else value for value in values])
                if state == self._state:
                    self.stop(ResourceExhausted("steps", endless=True))
                self._state = self._state or state

    @contextlib.contextmanager
    def clock(self, seconds: float, *, kill: bool) -> Iterator[None]:
        """Limit the CPU time of work that steps do not count. `kill` ends a process that ignores it."""
        if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
            yield
            return
        before = set_signal_handler(signal.SIGVTALRM, lambda *_: self.stop(ResourceExhausted("time")))
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
        if kill:
            signal.setitimer(signal.ITIMER_PROF, seconds + 2)
            signal.setitimer(signal.ITIMER_REAL, 3 * seconds + 20)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if kill:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_REAL, 0)
            set_signal_handler(signal.SIGVTALRM, before)


def truth_values(outcomes: set[int]) -> tuple[bool, bool]:
    """Whether a comparison with these of `Meter.outcomes` was ever true, and ever false.

    Of integers only the gap is known, so they count as true where they were equal.
    """
    true = {0, _ORDERED - 1, _ORDERED, _ORDERED + 1, _TRUTH + 1}
    return bool(outcomes & true), bool(outcomes - true)


def _is_plain(value: Any) -> bool:
    scalars = (int, float, str, bool, type(None))
    if type(value) in (list, tuple):
        return len(value) < 1000 and all(type(item) in scalars for item in value)
    return type(value) in scalars
