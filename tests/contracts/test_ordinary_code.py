"""Right code and reasonable specs that specc's own methods must not get in the way of."""

import pytest

from specc.contracts.exceptions import InvalidSpec
from specc.contracts.execution.termination import is_sure_to_finish
from specc.search import case_runner
from tests.contracts.support import check, check_function

CELL = """
classes:
  - signature: class Cell
    methods:
      - signature: "def fill(self, value: int) -> None"
        raises: {ValueError: value < 0}
        postconditions: self.is_full()
      - signature: "def empty(self) -> None"
        postconditions: not self.is_full()
      - signature: "def is_full(self) -> bool"
"""
CELL_CODE = """
import queue, threading, types
class _Marker: ...
class _Guard:
    def __init__(self): self.lock = threading.Lock()
    def __enter__(self): self.lock.acquire()
    def __exit__(self, *_): self.lock.release()
_NOTHING = {sentinel}
class Cell:
    def __init__(self):
        self._lock, self._values = {lock}, [_NOTHING]
        self._others = queue.Queue(), types.MappingProxyType({{}})
    def fill(self, value):
        if value < 0: raise ValueError
        with self._lock: self._values[0] = value
    def empty(self):
        with self._lock: self._values[0] = _NOTHING
    def is_full(self):
        with self._lock: return self._values[0] is not _NOTHING
"""


@pytest.mark.parametrize(
    ("sentinel", "lock"),
    [
        ("object()", "threading.Lock()"),
        ("_Marker()", "threading.RLock()"),
        ("object()", "threading.Condition()"),
        ("object()", "_Guard()"),
    ],
)
def test_an_instance_may_hold_sentinels_and_locks(sentinel, lock):
    code = CELL_CODE.format(sentinel=sentinel, lock=lock)
    check(CELL, code, inputs=15).passes(5)
    check(CELL, code.replace("[0] = _NOTHING", "[0] = object()"), inputs=15).fails("postcondition")


@pytest.mark.parametrize("condition", ["re.fullmatch('[0-9]+', {})", "DIGITS.match({})", "is_number({})"])
def test_a_match_is_a_condition(condition):
    keys = {
        "helpers": "DIGITS = re.compile('[0-9]+$')\ndef is_number(text): return DIGITS.search(text)",
        "preconditions": [condition.format("text")],
        "postconditions": [condition.format("result")],
        "examples": ["re.fullmatch('1.*', f('1'))"],
        "budget": 20,
    }
    check_function("def f(text: str) -> str", "return text", **keys).passes(10)
    check_function("def f(text: str) -> str", "return text + '!'", **keys).fails("postcondition")
    check_function("def f(text: str) -> str", "return '0'", **keys).fails("example")


@pytest.mark.parametrize("condition", ["list(result) == sorted(result)", "min(result) <= max(result)"])
def test_a_condition_that_reads_an_iterator_twice_is_at_fault(condition):
    keys = {"types": "from collections.abc import Iterator", "postconditions": [condition]}
    problem = check_function("def f() -> Iterator[int]", "yield from [1, 2]", **keys).fails(
        "iterator-read-twice"
    )
    assert isinstance(problem, InvalidSpec) and "`result` twice" in problem.message


def test_code_that_is_wrong_on_any_reading_is_still_at_fault():
    keys = {
        "types": "from collections.abc import Iterator",
        "postconditions": ["list(result) == sorted(result)"],
    }
    check_function("def f() -> Iterator[int]", "yield from [2, 1]", **keys).fails("postcondition")


def test_a_long_bounded_loop_gives_a_warning(monkeypatch):
    monkeypatch.setattr(case_runner, "EXAMPLE_STEPS", 60_000)
    body = "for _ in [None] * (99_000 if n == 3 else 1):\n    i = 0\n    while i < 1:\n        i += 1"
    checked = check_function("def f(n: int) -> None", body, budget=20).passes(20)
    assert [(each.rule, each.call) for each in checked.warnings] == [("too-slow", "f(3)")]


@pytest.mark.parametrize(
    ("code", "finishes"),
    [
        ("for i in range(2**n): total += xs.count(i)", True),
        ("while i < 2**n:\n    total += i\n    i += 1", True),
        ("while n > 0: n -= 1", True),
        ("while n > 0: n += 1", False),
        ("while n != 0: n -= 1", False),
        ("while i < n:\n    if i: i += 1", False),
        ("while i < n:\n    if i: continue\n    i += 1", False),
        ("while i < len(xs):\n    xs.append(i)\n    i += 1", False),
        ("for x in xs: xs.append(x)", False),
        ("from itertools import count as c\nfor i in c(): pass", False),
        ("def f(n): return f(n)", False),
    ],
)
def test_which_code_is_sure_to_finish(code, finishes):
    assert is_sure_to_finish(code) == finishes
