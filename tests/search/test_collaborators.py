"""An object that the examples change between calls is also changed between generated calls."""

import pytest
import yaml

from specc.search.replay.checks import replay
from tests.contracts.support import check, pasted

TYPES = """
from collections.abc import Callable
from dataclasses import dataclass
@dataclass
class Clock:
    t: int = 0
    def now(self): return self.t
    def advance(self, by): self.t += by
class Ticker:
    def __init__(self, t: int = 0): self.t = t
    def __call__(self): return self.t
"""
TIMER = """
class Timer:
    def __init__(self, clock):
        self.clock = clock
        self._read = lambda: {read}
        self._start = self._read()
    def left(self):
        return {left}
"""
RIGHT = "max(0, min(60, 60 - (self._read() - self._start)))"
NEGATIVE_IN_THE_END = "min(60, 60 - (self._read() - self._start))"
LONGER_IF_SET_BACK = "max(0, 60 - (self._read() - self._start))"
FUNCTION = "Callable[[], int]"
WAYS = {
    "attribute": ("Clock", "self.clock.t", "c = Clock(); timer = Timer(c)", "c.t = 10"),
    "increment": ("Clock", "self.clock.t", "c = Clock(); timer = Timer(clock=c)", "c.t += 10"),
    "method": ("Clock", "self.clock.t", "c = Clock(); timer = Timer(c)", "c.advance(by=5 + 5)"),
    "loop": ("Clock", "self.clock.t", "c = Clock(); timer = Timer(c)", "for _ in 'ab': c.advance(5)"),
    "through the instance": ("Clock", "self.clock.t", "timer = Timer(Clock())", "timer.clock.t = 10"),
    "item": ("dict[str, int]", "self.clock.get('t', 0)", "c = {'t': 0}; timer = Timer(c)", "c['t'] = 10"),
    "callable": (FUNCTION, "self.clock()", "c = Ticker(); timer = Timer(c)", "c.t = 10"),
    "bound method": (FUNCTION, "self.clock()", "c = Clock(); timer = Timer(c.now)", "c.advance(10)"),
    "lambda": (FUNCTION, "self.clock()", "now = [0]; timer = Timer(lambda: now[0])", "now[0] += 10"),
}


def check_timer(way, left, inputs=300):
    annotation, read, start, change = WAYS[way]
    methods = [
        {"signature": f"def __init__(self, clock: {annotation}) -> None"},
        {"signature": "def left(self) -> int", "postconditions": ["0 <= result <= 60"]},
    ]
    example = f"{start}\n{change}\ntimer.left() == 50"
    timer = {"signature": "class Timer", "methods": methods, "examples": [example]}
    spec = yaml.safe_dump({"types": TYPES, "classes": [timer]})
    return check(spec, TIMER.format(read=read, left=left), inputs=inputs)


@pytest.mark.parametrize("way", WAYS)
def test_a_fault_that_needs_the_clock_to_move_is_found_and_its_call_runs(way):
    checked = check_timer(way, NEGATIVE_IN_THE_END)
    call = checked.fails("postcondition").call
    assert pasted(checked.code, call) < 0


@pytest.mark.parametrize("way", ["attribute", "increment", "method", "item", "lambda"])
def test_right_code_passes(way):
    search = check_timer(way, RIGHT, inputs=90).passes(30).search
    assert replay(search) == []


def test_a_clock_that_is_set_may_go_back():
    checked = check_timer("attribute", LONGER_IF_SET_BACK)
    assert checked.fails("postcondition").call.splitlines() == [
        "the_clock = Clock(t=1)",
        "my_timer = Timer(the_clock)",
        "the_clock.t = 0",
        "my_timer.left()",
    ]


def test_a_clock_that_the_examples_only_advance_never_goes_back():
    check_timer("method", LONGER_IF_SET_BACK).passes(100)
