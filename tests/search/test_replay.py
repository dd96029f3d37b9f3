"""Bugs that show only across calls, on other machines, or at Python's limits."""

import os
import time

import pytest

from tests.contracts.support import check, check_function, pasted

ROWS = "def rows(n: int) -> list[list[int]]"
SMALL = {"preconditions": ["0 <= n <= 9"], "budget": 20}
CACHED = "import functools\n@functools.cache\ndef _rows(n): return [[each] for each in range(n)]"


@pytest.mark.parametrize(
    ("before", "body"),
    [
        (
            "def _fill(n, out=[]):\n    out[:] = [[each] for each in range(n)]\n    return out",
            "return _fill(n)",
        ),
        (CACHED, "return _rows(n)"),
        (CACHED, "return list(_rows(n))"),
        ("_SEVEN = [[7]]", "return _SEVEN if n == 7 else [[n]]"),
        ("_SEEN = {}", "if n in _SEEN:\n    return list(_SEEN[n])\n_SEEN[n] = []\nreturn _SEEN[n]"),
    ],
)
def test_a_function_may_not_share_its_result(before, body):
    checked = check_function(ROWS, body, before=before, **SMALL)
    message = checked.fails("shared-result").message
    assert f"gives {checked.replay()}, not" in message or message.endswith(f"to {checked.replay()}")


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        (ROWS, "return [list(row) for row in _rows(n)]"),
        (ROWS, "return [[random.randrange(2)]]"),
        (ROWS, "return [[random.SystemRandom().randrange(10**9)]]"),
        ("def rows(n: int) -> Sequence[Sequence[int]]", "return _rows(n)"),
        ("def rows(n: int, xs: list[list[int]]) -> list[list[int]]", "return xs"),
    ],
)
def test_results_that_share_nothing_that_matters(signature, body):
    types = "import random\nfrom collections.abc import Sequence"
    check_function(signature, body, before=CACHED, types=types, **SMALL).passes(5)


def test_an_example_may_ask_for_the_same_object():
    check_function(ROWS, "return _rows(n)", before=CACHED, examples=["rows(2) is rows(2)"], **SMALL).passes(5)


@pytest.mark.parametrize(("frozen", "rule"), [(True, None), (False, "shared-result")])
def test_a_cache_may_hand_out_a_record_only_if_it_is_frozen(frozen, rule):
    types = f"import dataclasses, functools\n@dataclasses.dataclass(frozen={frozen})\nclass Dot:\n    x: int"
    before = "_dot = functools.cache(Dot)"
    assert (
        check_function("def f(n: int) -> Dot", "return _dot(n)", types=types, before=before, **SMALL).rule
        == rule
    )


GRID = """
classes:
  - signature: class Grid
    methods:
      - signature: "def __init__(self, rows: list[list[int]]) -> None"
        postconditions: self.rows() == rows
      - signature: "def rows(self) -> list[list[int]]"
      - signature: "def widen(self) -> None"
      - signature: "def add(self, row: list[int]) -> None"
      - signature: "def copy(self) -> Grid"
      - signature: "def changes(self) -> int"
"""
GRID_CODE = """
class Grid:
    def __init__(self, rows):
        self._rows = [list(row) for row in rows]
        self._log = []
    def rows(self):
        return [row[:] for row in self._rows]
    def widen(self):
        self._log.append(1)
        for row in self._rows:
            row.append(0)
    def add(self, row):
        self._rows.append(row.copy())
    def copy(self):
        return Grid(self._rows)
    def changes(self):
        return len(self._log)
"""


@pytest.mark.parametrize(
    ("right", "wrong", "rule"),
    [
        ("", "", None),
        ("[list(row) for row in rows]", "rows", "kept-argument"),
        ("[list(row) for row in rows]", "list(rows)", "kept-argument"),
        ("row.copy()", "row", "kept-argument"),
        ("[row[:] for row in self._rows]", "self._rows", "shared-result"),
        ("[row[:] for row in self._rows]", "self._rows[:]", "shared-result"),
        ("Grid(self._rows)", "__import__('copy').copy(self)", "shared-result"),
        ("        self._log = []", "    _log = []", "shared-state"),
    ],
)
def test_an_object_may_not_share_its_state(right, wrong, rule):
    checked = check(GRID, GRID_CODE.replace(right, wrong), inputs=120)
    assert checked.rule == rule, checked.problem.message
    if rule:
        checked.replay()


def test_a_kept_argument_is_shown_by_the_call_and_allowed_by_mutates():
    code = GRID_CODE.replace("[list(row) for row in rows]", "rows").replace(
        "Grid(self._rows)", "Grid(self.rows())"
    )
    checked = check(GRID, code, inputs=120)
    assert checked.fails("kept-argument").message.endswith(f"to {checked.replay()}")
    check(
        GRID.replace("postconditions:", "mutates: rows\n        postconditions:"), code, inputs=120
    ).passes()


def test_a_container_may_give_back_the_items_that_it_was_given():
    spec = """
    classes:
      - signature: class Box
        methods:
          - signature: "def __init__(self, item: list[int]) -> None"
            postconditions: self.get() == item
          - signature: "def get(self) -> list[int]"
    """
    code = "class Box:\n    def __init__(self, item): self._item = item\n    def get(self): return self._item"
    check(spec, code, inputs=30).passes()


def test_an_instance_may_follow_its_collaborator_and_have_a_random_method():
    spec = """
    types: |
      import random
      from dataclasses import dataclass
      @dataclass
      class Clock:
          now: int
    classes:
      - signature: class Timer
        methods:
          - signature: "def __init__(self, clock: Clock) -> None"
          - signature: "def read(self) -> int"
        examples:
          - |
            clock = Clock(0)
            timer = Timer(clock)
            clock.now = 5
            timer.read() >= 5
    """
    code = "class Timer:\n    def __init__(self, c): self._c = c\n    def read(self): return self._c.now"
    check(spec, code, inputs=15).passes()
    check(spec, f"{code} + random.randrange(2)", inputs=15).passes()


TIMES = "from datetime import date, datetime, timezone"
ZONES = {
    "return datetime.fromtimestamp(n).hour": "time-zone",
    "return date.fromtimestamp(n).day": "time-zone",
    "return int(datetime(2020, 1, 1).timestamp())": "time-zone",
    "return int(datetime(2020, 7, 1).timestamp() - datetime(2020, 1, 1).timestamp())": "time-zone",
    "return datetime.fromtimestamp(n, timezone.utc).astimezone().hour": "time-zone",
    "return datetime.fromtimestamp(n, timezone.utc).hour": None,
    "return int(datetime(2020, 1, 1, tzinfo=timezone.utc).timestamp())": None,
}


@pytest.mark.parametrize(("body", "rule"), ZONES.items())
def test_answers_may_not_depend_on_the_time_zone(body, rule):
    before = os.environ.get("TZ"), time.tzname
    assert check_function("def f(n: int) -> int", body, types=TIMES, **SMALL).rule == rule
    assert (os.environ.get("TZ"), time.tzname) == before


def test_a_spec_may_ask_for_local_time():
    hour = "datetime.fromtimestamp(n).hour"
    keys = {"types": TIMES, "postconditions": [f"result == {hour}"]}
    check_function("def f(n: int) -> int", f"return {hour}", **keys, **SMALL).passes()


CONSTANTS = """
import enum
from decimal import Decimal
_MISSING = object()
_UNSET = "<unset>"
ONE = "1"
class Side(enum.IntEnum):
    LEFT = 1
"""
IDENTITIES = {
    "n is m": "identity",
    "n is not m + 1": "identity",
    "'01'[n % 2] is ONE": "identity",
    "bytes([n]) is bytes([m])": "identity",
    "(n,) is (m,)": "identity",
    "Decimal(n) is Decimal(m)": "identity",
    "n is m or n == m": None,
    "(n > 0) is (m > 0)": None,
    "{1: 2}.get(n) is None": None,
    "{1: 2}.get(n, _MISSING) is _MISSING": None,
    "{1: 'a'}.get(n, _UNSET) is _UNSET": None,
    "Side(1) is Side.LEFT": None,
}


@pytest.mark.parametrize(("test", "rule"), IDENTITIES.items())
def test_answers_may_not_depend_on_the_identity_of_values(test, rule):
    keys = {"before": CONSTANTS, "preconditions": ["0 <= n <= 9", "0 <= m <= 9"], "budget": 40}
    assert check_function("def f(n: int, m: int) -> bool", f"return {test}", **keys).rule == rule


COUNT = "def f(n: int) -> int", "return 1 + f(n - 1) if n else 0"
LENGTH = "def f(xs: list[int]) -> int", "return 1 + f(xs[1:]) if xs else 0"
FLOOD = (
    "def f(grid: list[list[bool]]) -> int",
    """
    seen = set()
    def fill(y, x):
        if 0 <= y < len(grid) and 0 <= x < len(grid) and grid[y][x] and (y, x) not in seen:
            seen.add((y, x))
            for place in [(y + 1, x), (y - 1, x), (y, x + 1)]:
                fill(*place)
    fill(0, 0)
    return len(seen)
    """,
)


@pytest.mark.parametrize(
    ("function", "keys"),
    [
        (COUNT, {"preconditions": ["0 <= n <= 5000"]}),
        (COUNT, {"preconditions": ["n in range(1100)"]}),
        (COUNT, {"preconditions": ["0 <= n < LIMIT"], "types": "LIMIT = 10**9"}),
        (COUNT, {"preconditions": ["0 <= n <= 9000", "n % 7 == 6"]}),
        (LENGTH, {"preconditions": ["len(xs) <= 100_000"]}),
        (FLOOD, {"preconditions": ["0 < len(grid) <= 50", "all(len(row) == len(grid) for row in grid)"]}),
    ],
)
def test_recursion_that_overflows_within_the_specs_bounds_fails(function, keys):
    checked = check_function(*function, budget=20, **keys)
    checked.fails("crash-within-bounds")
    with pytest.raises(RecursionError):
        checked.replay()


def test_the_limit_on_digits_within_the_specs_bounds_fails():
    keys = {"preconditions": ["0 <= n <= 5000"], "budget": 20}
    checked = check_function("def f(n: int) -> int", "return len(str(10**n))", **keys)
    checked.fails("crash-within-bounds")
    with pytest.raises(ValueError, match="4300 digits"):
        checked.replay()


def test_recursion_that_fits_in_plain_python_passes_though_contracts_need_more_stack():
    spec = """
    classes:
      - signature: class Counter
        methods:
          - signature: "def count(self, n: int) -> int"
            preconditions: 0 <= n <= 990
            postconditions: result == n
    """
    code = "class Counter:\n    def count(self, n): return 1 + self.count(n - 1) if n else 0"
    assert not check(spec, code, inputs=30).passes().warnings
    check(spec.replace("990", "2000"), code, inputs=30).fails("crash-within-bounds")


@pytest.mark.parametrize(
    ("function", "keys"),
    [
        (COUNT, {"preconditions": ["n >= 0"]}),
        (LENGTH, {"preconditions": ["all(x < 10**6 for x in xs)"]}),
        (
            (
                "def f(links: dict[int, int], at: int = 0) -> int",
                "return f(links, links[at]) if at in links else at",
            ),
            {"preconditions": ["all(a < b for a, b in links.items())"], "examples": ["f({0: 1}) == 1"]},
        ),
    ],
)
def test_recursion_that_the_spec_does_not_bound_gives_a_warning(function, keys):
    checked = check_function(*function, budget=20, **keys).passes()
    (warning,) = checked.warnings
    assert warning.rule == "size-limit" and "RecursionError" in warning.message
    with pytest.raises(RecursionError):
        pasted(checked.code, warning.call)
