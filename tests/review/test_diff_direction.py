"""Changed conditions, whose direction takes an input to show. No code is built."""

import pytest

from tests.review.repository import SPLIT, Repository, kinds

pytestmark = pytest.mark.slow

SPEC = """
    types: |
      LIMIT = 50
    helpers: |
      def short(text):
          return len(text) <= 255
    functions:
      - signature: "def f(n: int, name: str) -> int"
        preconditions:
          - 0 <= n <= LIMIT
          - short(name)
          - len(name) < 300
        raises:
          ValueError: n == 7
        postconditions:
          - result >= n
        examples:
          - f(1, "a") == 1
"""


@pytest.fixture
def edited(tmp_path):
    return lambda old, new, text=SPEC: Repository(tmp_path).changed(text, old, new)


def test_a_loosened_precondition_is_a_note(edited):
    [found] = edited("0 <= n", "-1 <= n")
    assert (kinds([found]), found["call"]) == (["note precondition-weaker"], "f(-1, '')")


def test_a_shifted_precondition_is_shown_both_ways(edited):
    found = edited("0 <= n <= LIMIT", "1 <= n <= LIMIT + 1")
    assert kinds(found) == ["breaking precondition-stronger", "note precondition-weaker"]
    assert [each["call"] for each in found] == ["f(0, '')", "f(51, '')"]
    assert all("neither stronger nor weaker" in each["message"] for each in found)


def test_an_equivalent_condition_claims_no_direction(edited):
    [found] = edited("0 <= n", "-1 < n")
    assert (kinds([found]), found["call"]) == (["warning precondition-changed"], None)
    assert "no input was found" in found["message"]


def test_excluding_only_calls_that_raised_is_still_breaking(edited):
    [found] = edited("- short(name)", "- short(name)\n      - n != 7")
    assert (kinds([found]), found["call"]) == (["breaking precondition-stronger"], "f(7, '')")


def test_a_constant_tightens_the_conditions_that_name_it(edited):
    found = edited("LIMIT = 50", "LIMIT = 49")
    assert kinds(found) == ["breaking precondition-stronger", "warning type-changed"]
    assert found[0]["call"] == "f(50, '')"


def test_a_helper_tightens_the_conditions_that_call_it(edited):
    found = edited("<= 255", "<= 254")
    assert kinds(found) == ["breaking precondition-stronger", "warning helper-changed"]
    assert len(eval(found[0]["call"][1:])[1]) == 255


@pytest.mark.parametrize(
    ("old", "new", "expected", "words"),
    [
        ("n == 7", "n in (7, 8)", "breaking raises-stronger", "had to return, and must now raise ValueError"),
        ("    raises:\n      ValueError: n == 7\n", "", "breaking raises-weaker", "must now return"),
        (
            "ValueError",
            "KeyError",
            "breaking raises-stronger",
            "raise ValueError, and must now raise KeyError",
        ),
        ("result >= n", "result > n - 2", "warning postcondition-weaker", "may now return -1"),
        ("result >= n", "result == n", "note postcondition-stronger", "may no longer return 1"),
    ],
)
def test_what_a_call_must_do(edited, old, new, expected, words):
    [found] = edited(old, new)
    assert kinds([found]) == [expected]
    assert words in found["message"]


def test_the_examples_answers_stand_in_for_code(edited):
    found = edited("      - max(result) - min(result) <= 1\n", "", SPLIT)
    assert kinds(found) == ["warning postcondition-weaker"]


def test_without_code_a_class_is_compared_on_its_arguments_alone(edited):
    text = """
        classes:
          - signature: class Wallet
            attributes: {balance: int}
            invariants: [self.balance >= 0]
            methods:
              - signature: "def __init__(self) -> None"
                postconditions: [self.balance == 0]
              - signature: "def deposit(self, cents: int) -> None"
                preconditions: [cents >= 0]
    """
    found = edited(">= 0", ">= 1", text)
    assert kinds(found) == ["breaking precondition-stronger", "warning not-compared"]
    assert found[0]["call"].endswith(".deposit(0)")
    assert "no built code" in found[1]["message"]


def test_a_table_that_a_bare_call_fills_tightens_the_conditions_that_read_it(edited):
    text = """
        helpers: |
          RATES = {}
          def _fill():
              RATES.update({1: 10, 2: 20})
          _fill()
        functions:
          - signature: "def f(n: int) -> int"
            preconditions: [n in RATES]
            examples: [f(1) == 10]
    """
    found = edited("1: 10, 2: 20", "1: 10", text)
    assert kinds(found) == ["breaking precondition-stronger", "warning helper-changed"]
    assert found[0]["call"] == "f(2)"


def test_a_narrower_exception_breaks_no_caller(edited):
    assert kinds(edited("ValueError", "UnicodeError")) == ["warning raises-changed"]


def test_a_law_that_applies_to_less_is_weaker(edited):
    law = "    invariants: [{for_all: 'k: int', given: [0 <= k <= 5], holds: abs(k) == k}]\n"
    [found] = edited("k <= 5", "k <= 4", SPEC + law)
    assert kinds([found]) == ["warning law-weaker"]
    assert "5" in found["call"]


def test_a_law_that_needs_the_missing_code_is_not_compared(edited):
    law = "    invariants:\n      - for_all: 'k: int'\n        holds: f(1, '') == 1\n"
    assert kinds(edited("f(1, '') == 1", "f(1, '') >= 1", SPEC + law)) == ["warning not-compared"]
