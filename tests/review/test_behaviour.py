from textwrap import dedent

import pytest

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.jobs.compare import Difference
from specc.project.settings import Settings
from specc.review.differences.compare import compare
from specc.spec.reader import parse_spec
from tests.contracts.support import pasted


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(tmp_path_factory.mktemp("project"), inputs=300)) as opened:
        yield opened


def candidate(text, code):
    spec, findings = parse_spec(dedent(text), "m", "specs/m.yaml")
    assert spec, findings
    return Candidate(spec, f"{spec.types.text}\n{dedent(code)}")


@pytest.fixture
def functions(gate):
    def compared(signature, old, new, more="postconditions: [result is result]", types=""):
        text = f'types: "{types}"\nfunctions:\n  - signature: "def f{signature}"\n    {more}\n'
        old, new = (candidate(text, f"def f{signature}:\n    {body}\n") for body in (old, new))
        return compare(gate, old, new, "f")

    return compared


def test_finds_the_smallest_call_and_pins_the_old_answer(functions):
    found = functions("(x: int) -> int", "return x", "return min(x, 6)")
    assert found.difference == Difference("f(7)", "7", "6", "f(7) == 7")
    assert found.failure is None


def test_equal_code_agrees_on_the_whole_budget(functions):
    found = functions("(x: float) -> list[float]", "return [float('nan'), x]", "return [float('nan')] + [x]")
    assert (found.tried, found.failure, found.difference) == (300, None, None)


def test_only_valid_inputs_count(functions):
    assert not functions("(x: int) -> int", "return x", "return abs(x)", "preconditions: [x >= 0]").difference


@pytest.mark.parametrize("swapped", [False, True])
def test_follows_the_branches_of_either_version(functions, swapped):
    bodies = ["return 0", "return int(x - 17 == 3 * 41_113)"]
    assert functions("(x: int) -> int", *(bodies[::-1] if swapped else bodies)).difference.call == "f(123356)"


def test_exceptions_differ_by_kind_and_not_by_words(functions):
    old = "raise LookupError('a')"
    assert not functions("(x: int) -> int", old, "raise KeyError('b')").difference
    found = functions("(x: int) -> int", old, "raise ValueError('a')").difference
    assert found == Difference("f(0)", "raises LookupError: a", "raises ValueError: a", None)


def test_shows_arguments_that_are_left_differently(functions):
    found = functions("(xs: list[int]) -> int", "return len(xs)", "xs.append(1); return len(xs) - 1")
    assert found.difference == Difference(
        "f([])", "0, and leaves xs as []", "0, and leaves xs as [1]", "xs = []\nf(xs) == 0\nxs == []"
    )


def test_another_result_is_shown_before_a_changed_argument(functions):
    found = functions("(xs: list[int]) -> bool", "return False", "xs.append(1); return 77 in xs").difference
    assert found.call == "f([77])"


def test_an_endless_loop_is_an_answer(functions):
    found = functions("(x: int) -> int", "return x", "while x == 3: pass\n    return x").difference
    assert found == Difference("f(3)", "3", "does not finish", "f(3) == 3")


def test_slow_old_code_is_no_difference(functions):
    slow, quick = "return x if x < 2 else f(x - 1) + f(x - 2) - x + 3", "return x"
    found = functions("(x: int) -> int", slow, quick, "preconditions: [0 <= x <= 1 or 60 < x < 70]")
    assert (found.tried, found.failure, found.difference) == (2, None, None)


def test_rounding_is_reported_only_if_nothing_else_differs(functions):
    found = functions("(x: int) -> float", "return 0.3", "return 0.1 + 0.2").difference
    assert (found.call, found.new) == ("f(0)", "0.30000000000000004")
    found = functions("(x: int) -> float", "return 0.3", "return 0.1 + 0.2 + (x == 77)").difference
    assert found.call == "f(77)"


def test_each_version_has_its_own_dataclasses_and_enums(functions):
    types = (
        r"import enum\nfrom dataclasses import dataclass\nclass Hue(enum.Enum):\n  RED = 1\n  BLUE = 2\n"
        r"@dataclass(frozen=True)\nclass Dot:\n  hue: Hue\n  x: int"
    )
    signature, old = "(dot: Dot) -> set[Dot]", "return {dot, Dot(Hue.RED, 0)}"
    same = functions(signature, old, "return {Dot(Hue.RED, 0), Dot(Hue(dot.hue.value), dot.x)}", types=types)
    assert (same.tried, same.difference) == (300, None)
    found = functions(signature, old, "return {Dot(Hue.RED, dot.x), Dot(Hue.RED, 0)}", types=types)
    assert found.difference.call == "f(Dot(hue=Hue.BLUE, x=0))"


def test_a_side_effect_is_a_difference(functions):
    found = functions("(x: bool) -> int", "return 1", "open('out.txt', 'w'); return 1").difference
    assert found.old == "1"
    assert found.new.startswith("tries to ")


def test_iterators_are_read(functions):
    types = "from collections.abc import Iterator"
    found = functions("(x: bool) -> Iterator[int]", "yield 1", "yield 1 + x", types=types).difference
    assert found == Difference("list(f(True))", "[1]", "[2]", "list(f(True)) == [1]")


def test_a_class_differs_by_a_sequence_of_calls(gate):
    text = """
        classes:
          - signature: class Pile
            methods:
              - signature: "def add(self, x: int) -> None"
              - signature: "def take(self) -> int"
                preconditions: [self.size() > 0]
              - signature: "def size(self) -> int"
    """
    code = """
        class Pile:
            def __init__(self): self._{0} = []
            def add(self, x): self._{0}.append(x)
            def take(self): return self._{0}.pop({1})
            def size(self): return len(self._{0})
    """
    old = candidate(text, code.format("a", -1))
    assert compare(gate, old, candidate(text, code.format("b", -1)), "Pile").difference is None
    found = compare(gate, old, candidate(text, code.format("a", 0)), "Pile").difference
    lines = found.call.splitlines()
    assert (lines[0], len(lines), lines[-1]) == ("my_pile = Pile()", 4, "my_pile.take()")
    assert {found.old, found.new} == {"0", "1"}
    assert found.example == f"{found.call} == {found.old}"


@pytest.mark.parametrize(
    ("old", "new", "more", "words"),
    [
        ("return x", "return x", "preconditions: [x != x]", "no valid input"),
        ("return x", "return x\n1 / 0", "preconditions: [x > 0]", "the new version cannot be loaded"),
        ("return x", "__import__('os')._exit(0)", "preconditions: [x > 0]", "ended the process"),
        ("return lambda: 1", "return lambda: 2", "preconditions: [x > 0]", "returns functions"),
        ("return 0", "S.add(x); return len(S) // 9\nS = set()", "preconditions: [x > 0]", "keeps state"),
    ],
)
def test_says_when_nothing_can_be_claimed(functions, old, new, more, words):
    found = functions("(x: int) -> object", old, new, more)
    assert words in found.failure
    assert found.difference is None


MODELS = """
types: |
  import attrs, enum, pydantic
  from typing import Protocol
  class Kind(enum.Enum):
      A = "a"
      B = "b"
  class Order(pydantic.BaseModel):
      kind: Kind = pydantic.Field(alias="type")
      due: pydantic.AwareDatetime
  @attrs.frozen
  class Bill:
      _kind: Kind
  class Priced(Protocol):
      def price(self) -> int: ...
functions:
  - signature: "def f(orders: list[Order]) -> list[Bill]"
    postconditions: len(result) == len(orders)
  - signature: "def g(item: Priced) -> int"
    examples:
      - |
        class Free:
            def price(self):
                return 0
        g(Free()) >= 0
"""
BILLING = "def f(orders): return [Bill({}) for each in orders]\ndef g(item): return item.price() + {}"


def test_models_and_the_classes_of_examples_are_compared(gate):
    old, new = (
        candidate(MODELS, BILLING.format("each.kind", 0)),
        candidate(MODELS, BILLING.format("Kind.A", 1)),
    )
    found = compare(gate, old, new, "f").difference
    assert (found.old, found.new) == ("[Bill(kind=Kind.B)]", "[Bill(kind=Kind.A)]")
    assert found.call.startswith("import datetime\nf([Order(type=Kind.B, due=datetime.datetime(2024, 1, 1,")
    assert found.example == f"{found.call} == {found.old}"
    found = compare(gate, old, new, "g").difference
    assert (pasted(old.source, found.call), pasted(new.source, found.call)) == (0, 1)
