"""Each outcome gets a share of the inputs, and a search knows when it has found too few."""

import pytest

from specc.printable import describe_inputs
from tests.contracts.support import check, check_function

PATTERN = r"re.fullmatch(r'[a-z]+=\d+(;[a-z]+=\d+)*', text)"


def test_the_inputs_of_a_parser_mostly_raise_but_a_third_of_a_budget_reaches_its_postconditions():
    search = check_function(
        "def f(text: str) -> int",
        "if not is_valid(text): raise ValueError\nreturn text.count('=')",
        types=f"import re\ndef is_valid(text: str) -> bool:\n    return {PATTERN} is not None",
        raises={"ValueError": "not is_valid(text)"},
        examples=["f('ab=12;cde=345') == 2"],
        budget=300,
    ).search
    assert len(search.returned) >= 100
    assert search.target.session.run.reached["f/postconditions/0"] >= len(search.returned)
    assert search.tried <= 600


def test_a_rare_exception_gets_a_share_too():
    search = check_function(
        "def f(xs: list[int]) -> None",
        "if sum(xs[:2]) == 7345: raise KeyError",
        raises={"KeyError": "sum(xs[:2]) == 7345"},
        examples=[{"call": "f([7000, 345, 1, 2])", "raises": "KeyError"}],
        budget=1000,
    ).search
    assert search.tried == 1000
    assert search.tried - len(search.returned) >= 250


def test_an_outcome_with_few_inputs_does_not_prolong_the_search():
    search = check_function(
        "def f(n: int) -> None", "if n: raise KeyError", raises={"KeyError": "n != 0"}, budget=300
    ).search
    assert (search.tried, search.returned) == (300, [{"n": 0}])


def test_a_sequence_whose_constructor_raises_does_not_reach_the_postconditions():
    spec = """
    classes:
      - signature: class Box
        methods:
          - signature: "def __init__(self, size: int) -> None"
            raises: {ValueError: size < 5}
    """
    search = check(
        spec, "class Box:\n    def __init__(self, size):\n        if size < 5: raise ValueError"
    ).search
    sizes = [case["self"].steps[0].arguments["size"] for case in search.returned]
    assert min(sizes) == 5
    assert search.tried // 4 < len(sizes) < search.tried


@pytest.mark.parametrize(
    ("parameters", "keys", "has_enough"),
    [
        ("", {}, True),
        ("a: bool, b: bool = False", {}, True),
        ("a: Side | None, b: Literal['x', 'y']", {}, True),
        ("n: int", {"preconditions": ["1 <= n <= 4"]}, True),
        ("n: int | None", {"preconditions": ["n is None or 1 <= n <= 3"]}, True),
        ("n: int, m: int", {"preconditions": ["0 <= n < m <= 3"]}, True),
        ("n: int", {"preconditions": ["0 < n < 30", "30 % n == 0"]}, True),
        ("s: str", {"preconditions": ["s in ('EUR', 'USD')"]}, True),
        ("s: str", {"preconditions": ["len(s) == 1", "s in 'xyz'"]}, True),
        ("xs: list[bool]", {"preconditions": ["len(xs) <= 2"]}, True),
        ("s: str", {"inputs": {"s": "st.sampled_from(['a', 'b'])"}}, True),
        (
            "s: str",
            {"preconditions": ["zlib.crc32(s.encode()) % 99991 == 0"], "examples": ["f('') is None"]},
            False,
        ),
    ],
)
def test_a_few_inputs_are_enough_only_if_there_are_no_more(parameters, keys, has_enough):
    types = "import enum, zlib\nfrom typing import Literal\nSide = enum.Enum('Side', 'LEFT RIGHT')"
    search = check_function(f"def f({parameters}) -> None", "pass", types=types, budget=40, **keys).search
    assert search.make_up_shortfall() == has_enough
    assert 0 < search.tried < 10


@pytest.mark.parametrize(
    ("counts", "text"),
    [
        ((2000, 2000, 900, 30), "2,000 inputs"),
        ((2000, None, 0, 0), "2,000 inputs"),
        ((2000, 0, 0, 0), "2,000 inputs, of which 0 reached the postconditions"),
        ((100, 100, 3000, 40), "100 inputs; 3,000 more dropped as invalid; 40 more too expensive"),
    ],
)
def test_what_was_tested_is_said(counts, text):
    assert describe_inputs(*counts) == text
