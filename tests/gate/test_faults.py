"""Faults that show when a spec's Python runs. A line that is at fault ends in `# !RULE`."""

import re
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from specc.gate.gate import Gate
from specc.gate.spec_lint import spec_faults
from specc.project.settings import Settings
from specc.spec.reader import parse_spec


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(tmp_path_factory.mktemp("project"), inputs=300)) as gate:
        yield gate


def parsed(text, name="pkg.one"):
    spec, findings = parse_spec(textwrap.dedent(text), name, "specs/one.yaml")
    assert spec, findings
    return spec


def found(gate, text, *used, warnings=()):
    """The findings, which must be exactly those that the text marks."""
    spec = parsed(re.sub(r"  # !.*", "", text))
    findings = spec_faults(gate, spec, {each.name: each for each in used})
    lines = enumerate(text.splitlines(), 1)
    marked = [(number, rule) for number, line in lines for rule in re.findall(r" !([a-z-]+)", line)]
    assert [(each.line, each.rule) for each in findings] == marked, findings
    assert all(each.check == "spec" and each.help for each in findings)
    assert all(each.severity == ("warning" if each.rule in warnings else "error") for each in findings)
    return findings


def test_reports_every_fault_of_the_examples_at_once(gate):
    findings = found(
        gate,
        """
        functions:
          - signature: "def split(cents: int, parts: int = 2) -> list[int]"
            preconditions: cents >= 0
            raises: {ValueError: parts < 1}
            postconditions: [sum(result) == cents, len(result) == parts]
            examples:
              - split(10, 3) == [4, 3, 3]
              - split(-1, 3) == [0, 0, -1]  # !outside-preconditions
              - split(10, parts=3) == [3, 3, 4]  # !examples-disagree
              - split(9, 3) == [3, 3, 4]  # !against-postcondition
              - split(8) == (4, 4)  # !against-type
              - split(7) == [3.5, 3.5]  # !against-type
              - split(1, 0) == []  # !against-raises
              - {call: "split(1, 1)", raises: ValueError}  # !against-raises
              - {call: "split(1, 0)", raises: KeyError}  # !against-raises
              - {call: "split(1, 0)", raises: Exception}
              - len(split(-2)) == 2  # !outside-preconditions
              - split(1, 2, 3) == [1]  # !bad-call
              - split(1 // 0) == [1]  # !spec-raised
            holdout:
              - split(-5) == [1]  # !outside-preconditions
        """,
    )
    assert findings[0].call == "split(-1, 3) == [0, 0, -1]" and findings[0].unit == "split"
    assert "[4, 3, 3]" in findings[1].message
    assert "sum(result) == cents is false" in findings[2].message


def test_reads_blocks_and_bare_calls(gate):
    found(
        gate,
        """
        functions:
          - signature: "def even(x: int) -> bool"
            preconditions: x >= 0
            postconditions: result == (x % 2 == 0)
            examples:
              - even(2)
              - even(3)  # !against-postcondition
              - not even(4)  # !against-postcondition
              - even(6) is True and even(7) is True  # !against-postcondition
              - |
                x = 8  # !outside-preconditions
                even(x)
                even(-x)
        """,
    )


def test_faults_of_conditions_come_with_an_input(gate):
    findings = found(
        gate,
        """
        functions:
          - signature: "def head(xs: list[int]) -> int"
            preconditions:
              - xs[0] > 0  # !condition-raised
            examples: head([1]) == 1
          - signature: "def size(xs: list[int]) -> int"
            preconditions:
              - len(xs)  # !not-a-bool
            postconditions: result > 0
          - signature: "def never(x: int) -> int"
            preconditions:
              - x > 5
              - x < 3  # !no-input
              - x != 4
          - signature: "def ratio(x: int) -> int"
            raises:
              ValueError: 1 / x > 1  # !condition-raised
          - signature: "def echo(x: int) -> int"
            postconditions:
              - result  # !not-a-bool
            examples: echo(1) == 1
        invariants:
          - for_all: "x: int"
            given: x != x  # !no-input
            holds: echo(x) == x
        """,
    )
    assert [each.call for each in findings[:4]] == ["head([])", "size([])", None, "ratio(0)"]


def test_faults_of_strategies(gate):
    findings = found(
        gate,
        """
        types: |
          from abc import ABC, abstractmethod
          class Port(ABC):
              @abstractmethod
              def send(self) -> None: ...
        helpers: |
          def fake():
              return type('Fake', (Port,), {'send': print})()
        functions:
          - signature: "def link(a: Port, b: Port, c: Port) -> int"  # !no-strategy !no-strategy
            postconditions: result > 0
            inputs: {c: st.builds(fake)}
          - signature: "def f(a: int, b: int, c: int, d: int, e: int) -> int"
            postconditions: result > 0
            inputs:
              a: "[1, 2]"  # !bad-strategy
              b: st.integers(5, 1)  # !bad-strategy
              c: "st.just(0).map(lambda x: 1 // x)"  # !bad-strategy
              d: st.nothing()  # !bad-strategy
              e: st.text()  # !bad-strategy
        """,
    )
    assert "`inputs`" in findings[0].help


@pytest.mark.parametrize("key", ["types", "helpers"])
@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("B = 1 // 0", "ZeroDivisionError"),
        ("B = __import__('os')._exit(3)", "ends the process"),
        ("B = open('left.txt', 'w')", "write to"),
        ("B = sum(range(10**12))", "does not finish"),
        pytest.param("while A: pass", "does not finish", marks=pytest.mark.slow),
        pytest.param("B = sum(__import__('itertools').count())", "does not finish", marks=pytest.mark.slow),
    ],
)
def test_python_that_does_not_load(gate, key, statement, words):
    text = f"""
        {key}: |
          A = 1

          {statement}  # !spec-raised
        functions:
          - signature: "def f(x: int) -> int"
            examples: f(1) == 1
        """
    (finding,) = found(gate, text)
    assert words in finding.message and key in finding.message


def test_complexity_calls(gate):
    findings = found(
        gate,
        """
        functions:
          - signature: "def f(x: int) -> int"
            preconditions: x > 100
            complexity: {call: f(n), time: n}
          - signature: "def g(x: int) -> int"
            preconditions: x > 0
            complexity: {call: g(-n), time: n}  # !outside-preconditions
          - signature: "def h(xs: list[int]) -> int"
            postconditions: result > 0
            complexity: {call: h(list(n)), time: n}  # !spec-raised
          - signature: "def k(x: int) -> int"
            raises: {ValueError: x < 0}
            complexity: {call: k(-n), time: n}  # !against-raises
        """,
    )
    assert findings[0].call == "n = 8\ng(-n)"


CLASSES = """
    types: |
      from dataclasses import dataclass
      from typing import ClassVar, Generic, NamedTuple, TypeVar
      K = TypeVar("K")
    helpers: |
      def free(box): return box.capacity - len(box)
    classes:
      - signature: "class Box(Generic[K])"
        attributes: {capacity: int, LIMIT: "ClassVar[int]"}
        invariants: len(self) <= self.capacity
        methods:
          - signature: "def __init__(self, capacity: int) -> None"
            preconditions: [capacity > 0, capacity < Box.LIMIT]
          - signature: "def __len__(self) -> int"
          - signature: "def put(self, key: K, weight: int) -> int"
            preconditions: [free(self) > 0, weight > 0]
            postconditions: [len(self) == len(old.self) + 1, result >= weight]
          - signature: "def pop(self) -> K"
            raises: {KeyError: len(self) == 0}
        examples:
          - |
            box = Box(2)
            box.put(1, 1) == 1
            box.put(1, 1) == 2
            box.pop() == 1
          - {call: Box(1).pop(), raises: KeyError}
      - signature: |
          @dataclass(frozen=True)
          class Ratio
        attributes: {top: int, bottom: int}
        examples: Ratio(2, 4) == Ratio(1, 2)
      - signature: "class Pair(NamedTuple)"
        attributes: {left: int, right: int}
        examples: Pair(1, 2).left == 1
    functions:
      - signature: "def fill(box: Box[int], *more: Ratio, count: int = 1) -> Ratio"
        preconditions: [free(box) >= count, count > 0]
        postconditions: result.top < result.bottom
        examples:
          - fill(Box(2), Ratio(1, 1)) == Ratio(4, 2)
"""


def test_says_nothing_where_real_classes_decide(gate):
    found(gate, CLASSES)


def test_checks_what_needs_no_instance(gate):
    more = """\
          - fill(Box(0)) == Ratio(1, 2)  # !outside-preconditions
          - fill(Box(1), count=0) == Ratio(1, 2)  # !outside-preconditions
          - |
            box = Box(2)  # !outside-preconditions
            box.put(1, 1)
            box.put(1, 0)
    """
    found(gate, CLASSES + more)


@pytest.mark.parametrize(
    ("signature", "postcondition", "examples"),
    [
        ("(x: int) -> float", "isinstance(result, float)", ["f(1) == 1"]),
        ("(x: int) -> int", "isinstance(result, int)", ["f(1) == 1.0", "f(1) == True"]),
        ("(x: float) -> float", "math.copysign(1, result) < 0", ["f(0.0) == 0"]),
        ("(x: float) -> float", "result != 7", ["f(0.0) == 1", "f(-0.0) == -1", "f(0) == 2"]),
        ("(x: float) -> float", "result * 3 == x", ["f(1.0) == approx(0.3333333)", "f(1.0) == 1 / 3"]),
        ("(x: float) -> float", "math.isnan(result)", ["f(1.0) == math.nan", "f(1.0) == float('nan')"]),
        ("(x: str) -> dict[str, int]", "list(result) == sorted(result)", ["f('ba') == dict(b=1, a=1)"]),
        ("(x: int) -> frozenset[int]", "hash(result) != 0", ["f(1) == {1}"]),
        ("(x: int) -> Decimal", "result.as_tuple().exponent == -2", ["f(1) == 1", "f(2) == Decimal(2)"]),
        ("(x: int) -> Point", "result.x == x", ["f(1) == (1, 2)", "f(1) == Point(1, 2)"]),
        ("(x: list[list[int]]) -> list[int]", "result is x[0]", ["f([[1]]) == [1]"]),
        ("(x: Iterator[int]) -> int", "result == sum(x)", ["f(iter([1, 2])) == 3", "f(iter([4])) == 4"]),
        ("(x: int) -> Iterator[int]", "len(list(result)) == x", ["list(f(2)) == [0, 1]"]),
        ("(x: int) -> int", "f(result) == result", ["f(1) == 2", "f(f(3)) == 2"]),
        ("(x: Callable[[], int]) -> int", "result == x()", ["f(lambda: 1) == 1", "f(lambda: 2) == 2"]),
        ("(x: int) -> int | None", "result is None or result > 0", ["f(1) is None", "f(2) == 2"]),
    ],
)
def test_a_result_need_only_equal_what_is_stated(gate, signature, postcondition, examples):
    found(
        gate,
        f"""
        types: |
          from collections.abc import Callable, Iterator
          from decimal import Decimal
          from typing import NamedTuple
          class Point(NamedTuple):
              x: int
              y: int
        functions:
          - signature: "def f{signature}"
            postconditions: {postcondition!r}
            examples: {examples!r}
        """,
    )


def test_says_nothing_of_changed_arguments_or_of_inputs_that_code_makes(gate):
    found(
        gate,
        """
        functions:
          - signature: "def push(xs: list[int]) -> int"
            mutates: xs
            postconditions: [result == len(xs), result == len(old.xs) + 1]
            examples:
              - |
                xs = []
                same = xs
                push(xs) == 1
                push(same) == 2
          - signature: "def seal(x: int) -> str"
            postconditions: len(result) == 40
          - signature: "def unseal(text: str) -> int"
            preconditions: sum(text.encode()) == 123456
            examples: unseal(seal(1)) == 1
        """,
    )


@pytest.mark.parametrize(
    ("helpers", "keys"),
    [
        ("LARGEST = Size.LARGE", "preconditions: x > 0"),
        ("", "preconditions: x != Size.LARGE"),
        ("", "inputs: {x: st.just(Size.LARGE)}"),
        ("", "examples: f(Size.LARGE) == 1"),
        ("", "preconditions: x.LARGE > 0  # !condition-raised"),
        ("def no(): raise AttributeError('LARGE')", "preconditions: no()  # !condition-raised"),
    ],
)
def test_only_a_missing_constant_of_a_class_is_left_to_the_real_code(gate, helpers, keys):
    found(
        gate,
        f"""
        helpers: "{helpers or "import math"}"
        classes:
          - signature: "class Size"
            attributes: {{width: int}}
            examples: Size().width == 0
        functions:
          - signature: "def f(x: int) -> int"
            postconditions: result > 0
            {keys}
        """,
    )


@pytest.mark.slow
def test_arrays_and_frames(gate):
    pytest.importorskip("pandas")
    found(
        gate,
        """
        types: |
          import numpy as np
          import pandas as pd
        functions:
          - signature: "def double(a: np.ndarray) -> np.ndarray"
            preconditions: a.size > 0
            postconditions: result.shape == a.shape
            examples:
              - double(np.array([1, 2])) == [2, 4]
              - double(np.array([1, 2])) == approx(np.array([2, 4]))
              - double(np.array([])) == []  # !outside-preconditions
          - signature: "def total(frame: pd.DataFrame) -> int"
            preconditions: (frame["a"] > 0).all()
            postconditions: result == frame["a"].sum()
            examples:
              - total(pd.DataFrame(dict(a=[1, 2]))) == 3
              - total(pd.DataFrame(dict(a=[1, 3]))) == 3  # !against-postcondition
          - signature: "def rows(frame: pd.DataFrame) -> int"
            examples: rows(pd.DataFrame(dict(a=[1]))) > 0
          - signature: "def width(frame: pd.DataFrame) -> int"  # !no-strategy
            postconditions: result >= 0
          - signature: "def blank() -> pd.DataFrame"
            examples: len(blank()) == 0
          - signature: "def height(frame: pd.DataFrame) -> int"
            examples: height(blank()) == 0
        """,
    )


def test_a_used_spec_gives_its_types_and_preconditions_but_not_its_faults(gate):
    base = """
        types: LIMIT = {}
        functions:
          - signature: "def root(x: int) -> int"
            preconditions: x >= 0
    """
    text = """
        uses: pkg.base
        functions:
          - signature: "def f(x: int) -> int"
            preconditions: [x < LIMIT, root(x) < 0]
            examples:
              - f(1) == 1
              - f(10) == 1  # !outside-preconditions
              - f(2) == root(-1)  # !outside-preconditions
    """
    found(gate, text, parsed(base.format(10), "pkg.base"))
    found(gate, re.sub("  # !.*", "", text), parsed(base.format("1 // 0"), "pkg.base"))


def test_many_threads_get_the_same_findings(gate):
    spec = parsed("""
        functions:
          - signature: "def f(xs: list[int]) -> int"
            preconditions: xs[2] > 0
    """)
    with ThreadPoolExecutor(6) as pool:
        first, *others = pool.map(lambda _: spec_faults(gate, spec, {}), range(6))
    assert first and others == [first] * 5


def test_a_constraint_that_cannot_be_read_is_reported(gate):
    findings = found(
        gate,
        """
        types: |
          from dataclasses import dataclass
          from typing import Annotated
          import annotated_types as at
          import pydantic
          class Prime(at.BaseMetadata): ...
          Parsed = Annotated[int, pydantic.BeforeValidator(int)]
          @dataclass
          class Key:
              factors: list[Annotated[int, Prime()]]
          class Form(pydantic.BaseModel):
              age: Parsed
        functions:
          - signature: "def f(key: Key | None) -> int"  # !unreadable-constraint
            postconditions: result > 0
          - signature: "def g() -> list[Parsed]"  # !unread-metadata
            postconditions: result == []
          - signature: "def h(form: Form, n: Annotated[int, 'a note', at.Ge(0), at.Unit('s')]) -> int"
            postconditions: result > 0
        """,
        warnings=["unread-metadata"],
    )
    assert "Prime" in findings[0].message and "BeforeValidator" in findings[1].message


def test_an_example_may_construct_a_class_whose_base_is_abstract(gate):
    found(
        gate,
        """
        types: from collections.abc import Container
        classes:
          - signature: class Evens(Container)
            methods:
              - signature: "def __contains__(self, item: object) -> bool"
            examples: 2 in Evens()
        """,
    )
