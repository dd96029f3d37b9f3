"""Long inputs: they stay valid, read briefly, and cost little when the code is slow."""

import json
from dataclasses import dataclass
from decimal import Decimal

import pytest

from specc.contracts.values.printing import ValuePrinter
from tests.contracts.support import check, check_function

SYSTEMATIC = ("examples", "boundaries")
TYPES = """
from dataclasses import dataclass
@dataclass(frozen=True)
class Line:
    sku: str
    quantity: int
@dataclass(frozen=True)
class Order:
    lines: list[Line]
"""

# Each has the parameters, an example's arguments, a precondition, a trigger and the call that is reported.
LONG = {
    "a batch": ("xs: list[int]", "[1, 2]", "True", "len(xs) > 500", "f(list(range(1, 502)))"),
    "whole batches": ("xs: list[int]", "[1]", "True", "xs and len(xs) % 300 == 0", "f(list(range(1, 301)))"),
    "arithmetic": ("data: bytes", "b'a'", "True", "len(data) >= 64 * 1024", "f(b'a' * 65536)"),
    "no literal": ("s: str", "'a'", "True", "len(s).bit_length() > 4 * 4", "f('a' * 65536)"),
    "bounded items": ("xs: list[int]", "[1, 2]", "set(xs) <= {1, 2}", "len(xs) > 199", "f([1, 2] * 100)"),
    "falling": (
        "xs: list[int]",
        "[2, 1]",
        "all(a > b for a, b in zip(xs, xs[1:]))",
        "len(xs) > 199",
        "f([(201 - i) for i in range(200)])",
    ),
    "a late repeat": ("xs: list[int]", "[1]", "True", "len(xs) > len(set(xs)) > 199", None),
    "a set": ("xs: set[int]", "{5}", "True", "len(xs) > 199", "f(set(list(range(5, 205))))"),
    "a dict": ("d: dict[str, int], key: str", "{'a': 1}, 'a'", "key in d", "len(d) > 199", None),
    "words": ("s: str", "'a b'", "'  ' not in s", "len(s.split()) > 199", "f('a' + ' b' * 199)"),
    "an address": ("s: str", "'a@b.c'", "s.count('@') == 1", "s.find('@') > 199", "f('a' * 200 + '@b.c')"),
    "equal lengths": ("a: list[int], b: str", "[1], 'x'", "len(a) == len(b)", "len(a) > 199", None),
    "a count": ("xs: list[int], k: int", "[1], 1", "k <= len(xs)", "k > 199", "f(list(range(1, 201)), 200)"),
    "records with ids": (
        "order: Order",
        "Order([Line('a', 2)])",
        "len({x.sku for x in order.lines if x.quantity < 5}) == len(order.lines)",
        "len(order.lines) > 199",
        "f(Order(lines=[Line(sku=f'a{i:06}', quantity=2) for i in range(200)]))",
    ),
}


@pytest.mark.parametrize(("parameters", "arguments", "valid", "trigger", "call"), LONG.values(), ids=LONG)
def test_a_long_input_is_found_and_written_briefly(parameters, arguments, valid, trigger, call):
    checked = check_function(
        f"def f({parameters}) -> bool",
        f"return not ({trigger})",
        types=TYPES,
        preconditions=[valid],
        postconditions=["result"],
        examples=[f"f({arguments})"],
        sources=SYSTEMATIC,
        budget=2000,
    )
    assert len(checked.fails("postcondition", call).call) < 120
    assert checked.replay() is False


def test_many_calls_on_an_object_are_written_as_a_loop():
    log = {
        "signature": "class Log",
        "attributes": {"items": "list[int]"},
        "methods": [
            {
                "signature": "def add(self, n: int) -> None",
                "postconditions": ["self.items == [*old.self.items, n]"],
            }
        ],
        "examples": ["log = Log()\nlog.add(1)\nassert log.items"],
    }
    code = """
    class Log:
        def __init__(self): self.items = []
        def add(self, n): self.items = [*self.items, n][-300:]
    """
    checked = check(json.dumps({"classes": [log]}), code, inputs=2000, sources=SYSTEMATIC)
    checked.fails(
        "postcondition", "my_log = Log()\nfor i in range(300):\n    my_log.add((1 + i))\nmy_log.add(1)"
    )


def test_a_long_counterexample_is_tried_again_and_is_not_mutated():
    keys = {
        "postconditions": ["result"],
        "past": ["{'xs': [1] * 70001}"],
        "sources": ["mutations"],
        "examples": ["f([1])"],
    }
    signature = "def f(xs: list[int]) -> bool"
    check_function(signature, "return sum(1 for _ in xs) < 70_000", **keys).fails(
        "postcondition", "f([1] * 70001)"
    )
    search = check_function(signature, "return True", **keys).passes().search
    assert max(len(case["xs"]) for case in search.valid) <= 120


def test_quadratic_code_passes_and_is_not_given_the_longest_inputs():
    checked = check_function(
        "def f(xs: list[int]) -> int",
        "return sum(1 for a in xs for b in xs if a > b + 65_536)",
        examples=["f([1, 2]) == 0"],
        sources=SYSTEMATIC,
        budget=2000,
    ).passes()
    assert checked.search.target.session.run.meter.spent < 400_000


def test_python_s_limit_on_digits_is_no_failure():
    check_function(
        "def f(s: str) -> int",
        "return int(s.replace(',', '') or '0') % 5000",
        preconditions=["set(s) <= set('0123456789,')"],
        examples=["f('1,2') == 12"],
        sources=SYSTEMATIC,
        budget=2000,
    ).passes()


@dataclass
class Row:
    name: str
    price: Decimal


@pytest.mark.parametrize(
    "value",
    [
        list(range(-5, 300)),
        tuple(float(each) for each in range(300, 0, -2)),
        [1, 1.0, True] * 100 + [0.0] * 30 + [-0.0] * 30,
        [[1], []] * 100,
        {f"{{k{index:03}": [index, 7] for index in range(200)},
        frozenset(range(200)),
        [Row(f"x{index}", Decimal(index)) for index in range(95, 300)],
        "it's\n" * 100 + "\\",
        b"\x00\xff" * 100,
    ],
)
def test_a_long_value_with_a_pattern_is_written_briefly_and_exactly(value):
    text = ValuePrinter(lambda kind: kind.__name__).value(value)
    assert len(text) < 120
    copy = eval(text)
    assert copy == value and sorted(map(repr, copy)) == sorted(map(repr, value))
    assert not isinstance(copy, list) or not isinstance(copy[0], list) or copy[0] is not copy[2]


@pytest.mark.parametrize(
    "item", [lambda n: n * n, lambda n: f"'{n}", lambda n: f"\x01{n}", lambda n: b"%d" % n, lambda n: n + 0.1]
)
def test_any_other_long_value_is_written_in_full(item):
    value = [item(each) for each in range(200)]
    assert ValuePrinter(lambda kind: None).value(value) == repr(value)


def test_a_long_fixed_length_is_drawn_and_counts_towards_the_steps():
    search = check_function(
        "def f(xs: list[int]) -> None",
        "pass",
        preconditions=["len(xs) == 9000"],
        sources=["draws"],
        budget=60,
    ).search
    assert 5 < search.tried < 20


def test_inputs_beyond_one_with_a_huge_result_are_skipped():
    search = (
        check_function(
            "def f(n: int) -> list[list[int]]",
            "return [[0] for _ in range(100 * n)]",
            preconditions=["0 <= n <= 90"],
            postconditions=["len(result) == 100 * n"],
            sources=SYSTEMATIC,
            examples=["f(20) != []"],
        )
        .passes()
        .search
    )
    assert search.expensive > 0 and max(case["n"] for case in search.valid) == 20
