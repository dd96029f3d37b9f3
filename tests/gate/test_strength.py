"""How many wrong results a spec refuses, for each kind of result and each way of constraining it."""

import textwrap
from unittest import mock

import pytest

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.gate.strength import strength_of
from specc.project.settings import Settings
from specc.spec.reader import parse_spec
from tests.projects import _sandbox


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    """Gives the strength of one unit of a spec, on some code that meets it."""

    def measured(text, code, unit="f"):
        spec, findings = parse_spec(textwrap.dedent(text).encode(), "m", "specs/m.yaml")
        assert spec, findings
        candidate = Candidate(spec, f"{spec.types.text}\n{textwrap.dedent(code)}")
        report = gate.judge(candidate, ["properties"])
        assert not report.errors
        return strength_of(gate, candidate, report, unit)

    settings = Settings(tmp_path_factory.mktemp("strength"), inputs=60)
    with mock.patch("specc.gate.gate.Sandbox", _sandbox), Gate(settings) as gate:
        yield measured


TYPES = """
types: |
  import enum, itertools
  from collections.abc import Iterator
  from dataclasses import dataclass
  from datetime import date, timedelta
  from decimal import Decimal
  from typing import Literal, NamedTuple, TypedDict
  @dataclass(frozen=True)
  class Point:
      x: int
      y: int
  class Pair(NamedTuple):
      x: int
      name: str
  class Row(TypedDict):
      x: int
      y: int
  class Parity(enum.Enum):
      EVEN = 0
      ODD = 1
"""


def function_spec(returns, condition):
    return f"""{TYPES}
functions:
  - signature: "def f(n: int) -> {returns}"
    preconditions: 0 <= n <= 50
    postconditions: ["{condition}"]
"""


@pytest.mark.parametrize(
    "returns, value, partial",
    [
        ("int", "2 * n", "result >= n"),
        ("float", "n / 3", "result >= 0"),
        ("Decimal", "Decimal(n) / 100", "abs(result * 100 - n) <= 1"),
        ("bool", "n > 9", "not result or n > 9"),
        ("str", "'ab' * n", "len(result) == 2 * n"),
        ("bytes", "b'ab' * n", "len(result) == 2 * n"),
        ("int | None", "n or None", "result in (None, n)"),
        ("int | None", "None", "not result"),
        ("Literal['a', 'b']", "'ab'[n % 2]", "n % 2 == 1 or result == 'a'"),
        ("Parity", "Parity(n % 2)", "n % 2 == 1 or result is Parity.EVEN"),
        ("date", "date.min + timedelta(n + 9)", "result.year == 1"),
        ("list[int]", "[n, n + 1]", "sorted(result) == [n, n + 1]"),
        ("set[int]", "{n, n + 1}", "n in result"),
        ("dict[str, list[int]]", "{'a': [n], 'b': []}", "result['a'] == [n]"),
        ("Point", "Point(n, 1)", "result.x == n"),
        ("Pair", "Pair(n, 'a')", "result.x == n"),
        ("Row", "Row(x=n, y=1)", "result['x'] == n"),
    ],
)
def test_each_kind_of_result_is_altered(measure, returns, value, partial):
    code = f"def f(n): return {value}"
    exact = measure(function_spec(returns, f"result == ({value})"), code)
    weak = measure(function_spec(returns, partial), code)
    assert exact.refused == exact.tried > 5
    assert weak.refused < weak.tried and weak.allowed[0].call.startswith("f(")


def test_an_iterator_is_altered_even_if_it_is_endless(measure):
    code = "def f(n): yield from range(n)"
    exact = measure(function_spec("Iterator[int]", "list(result) == list(range(n))"), code)
    weak = measure(function_spec("Iterator[int]", "len(list(result)) == n"), code)
    assert exact.refused == exact.tried > 10 and weak.refused < weak.tried
    start = "list(itertools.islice(result, 10)) == list(range(n, n + 10))"
    endless = measure(function_spec("Iterator[int]", start), "def f(n): return itertools.count(n)")
    assert endless.refused == endless.tried > 10


@pytest.mark.parametrize(
    "returns, value, condition",
    [
        ("float", "1e9 * n + 0.5", "result == approx(1e9 * n + 0.5)"),
        ("list[float]", "[n + 0.0, n + 1e-12]", "result == approx([n, n])"),
        ("dict[int, int]", "{n: 0, -1: 0}", "result == {-1: 0, n: 0}"),
    ],
)
def test_what_compares_equal_is_not_a_wrong_result(measure, returns, value, condition):
    found = measure(function_spec(returns, condition), f"def f(n): return {value}")
    assert found.refused == found.tried > 10


def test_a_result_of_the_wrong_type_is_not_counted_as_refused(measure):
    found = measure(function_spec("list[int]", "result == result"), "def f(n): return [n]")
    assert found.refused == 0 < found.tried


def test_examples_count_only_where_they_cover_every_input(measure):
    spec = """
    functions:
      - signature: "def f(x: TYPE) -> int"
        examples: ["f(VALUE(0)) == 0", "f(VALUE(1)) == 1"]
    """
    code = "def f(x): return int(x)"
    some = measure(spec.replace("TYPE", "int").replace("VALUE", "int"), code)
    every = measure(spec.replace("TYPE", "bool").replace("VALUE", "bool"), code)
    assert some.refused == 0 < some.tried
    assert every.refused == every.tried > 0


def test_a_changed_argument_is_altered(measure):
    spec = """
    functions:
      - signature: "def f(xs: list[int]) -> None"
        mutates: xs
        postconditions: CONDITION
    """
    code = "def f(xs): xs.sort()"
    exact = measure(spec.replace("CONDITION", "xs == sorted(old.xs)"), code)
    weak = measure(spec.replace("CONDITION", "xs == sorted(xs)"), code)
    assert exact.refused == exact.tried > 10
    assert "could leave `xs` as" in str(weak.allowed[0])


def test_an_argument_that_may_be_used_as_scratch_space_is_not_a_result(measure):
    spec = """
    functions:
      - signature: "def f(xs: list[int]) -> int"
        mutates: xs
        postconditions: result == len(old.xs)
    """
    found = measure(spec, "def f(xs):\n    xs.sort()\n    return len(xs)")
    assert found.refused == found.tried > 10


LAWS = """
functions:
  - signature: "def f(n: int) -> str"
    examples: f(1) == "1"
  - signature: "def g(text: str) -> int"
    preconditions: re.fullmatch("0|-?[1-9][0-9]*", text) is not None
    examples: g("1") == 1
invariants:
  - for_all: "n: int"
    holds: LAW
"""
LAWS_CODE = "def f(n): return str(n)\ndef g(text): return int(text)"


def test_a_law_refuses_the_wrong_results_of_the_calls_that_it_makes(measure):
    outer = measure(LAWS.replace("LAW", "g(f(n)) == n"), LAWS_CODE, "g")
    assert outer.refused == outer.tried > 10


def test_a_law_about_other_calls_refuses_nothing(measure):
    found = measure(LAWS.replace("LAW", "f(10**40 + n * n) == str(10**40 + n * n)"), LAWS_CODE)
    assert found.refused == 0 < found.tried


STORE = """
classes:
  - signature: class Store
    methods:
      - signature: "def __init__(self) -> None"
        postconditions: self.items() == {}
      - signature: "def items(self) -> dict[int, int]"
      - signature: "def put(self, key: int, value: int) -> None"
        postconditions: ["CONDITION"]
"""
STORE_CODE = """
class Store:
    def __init__(self):
        self._items, self._calls = {}, 0
    def items(self):
        return dict(self._items)
    def put(self, key, value):
        self._items[key] = value
        self._calls += 1
"""


def test_the_visible_state_of_an_instance_is_altered(measure):
    exact = STORE.replace("CONDITION", "self.items() == old.self.items() | {key: value}")
    found = measure(exact, STORE_CODE, "Store")
    assert found.refused == found.tried > 10
    weak = measure(STORE.replace("CONDITION", "self.items()[key] == value"), STORE_CODE, "Store")
    assert weak.refused < weak.tried and weak.allowed[0].call.startswith("my_store = Store()\nmy_store.put(")


def test_state_that_only_a_method_with_arguments_shows_is_altered(measure):
    spec = """
    classes:
      - signature: class Store
        methods:
          - signature: "def put(self, key: int, value: int) -> None"
            postconditions: self.get(key) is not None
          - signature: "def get(self, key: int) -> int | None"
            postconditions: result == old.self.get(key)
    """
    code = f"{STORE_CODE}    def get(self, key):\n        return self._items.get(key)"
    found = measure(spec, code, "Store")
    assert found.refused < found.tried


def test_an_instance_that_a_function_returns_is_altered(measure):
    spec = """
    classes:
      - signature: class Box
        attributes: {width: int, height: int}
        methods:
          - signature: "def __init__(self, width: int) -> None"
            postconditions: self.width == self.height == width
    functions:
      - signature: "def f(n: int) -> Box"
        postconditions: result.width == n
    """
    code = (
        "class Box:\n    def __init__(self, width): self.width = self.height = width\ndef f(n): return Box(n)"
    )
    found = measure(spec, code)
    assert 0 < found.refused < found.tried


def test_the_generated_constructor_of_a_dataclass_needs_no_postcondition(measure):
    spec = """
    types: from dataclasses import dataclass
    classes:
      - signature: "@dataclass\\nclass Square"
        attributes: {side: int}
        methods:
          - signature: "def area(self) -> int"
            postconditions: result == self.side**2
    """
    code = "@dataclass\nclass Square:\n    side: int\n    def area(self): return self.side * self.side"
    found = measure(spec, code, "Square")
    assert found.refused == found.tried > 10


def test_any_other_constructor_must_fix_the_state(measure):
    spec = """
    classes:
      - signature: class Box
        attributes: {side: int}
        methods:
          - signature: "def __init__(self, side: int) -> None"
            postconditions: self.side >= side
    """
    found = measure(spec, "class Box:\n    def __init__(self, side): self.side = side", "Box")
    assert "could leave `self.side` as" in str(found.allowed[0])
