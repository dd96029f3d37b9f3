"""Finding inputs: narrow domains, rare values, shrinking, and inputs that cost too much."""

import pytest

from tests.contracts.support import check_function

DOMAINS = {
    "range": ("n: int", ["1_000_000 <= n <= 1_000_500"]),
    "open float range": ("x: float", ["0.001 < x < 0.002"]),
    "constant": ("n: int", ["LOW < n < LOW + 300"]),
    "multiple": ("n: int", ["n % 997 == 0", "n > 0"]),
    "remainder": ("n: int", ["n % 1000 == 317"]),
    "length": ("xs: list[int]", ["len(xs) == 17"]),
    "items": ("xs: list[int]", ["len(xs) > 5", "all(500 <= x <= 510 for x in xs)"]),
    "membership": ("code: str, n: int", ["code in {'EUR', 'USD', 'JPY'}"]),
    "alphabet": ("dna: str", ["len(dna) >= 12", "set(dna) <= set('ACGT')"]),
    "alphabet by item": ("dna: str", ["len(dna) >= 12", "all(c in 'ACGT' for c in dna)"]),
    "digits": ("card: str", ["card.isdigit() and len(card) == 16"]),
    "pattern": ("code: str", [r"re.fullmatch(r'[A-Z]{3}-\d{4}', code) is not None"]),
    "pattern with flags": ("code: str", [r"bool(re.fullmatch(r'\# [a-f]{6}', code, re.VERBOSE))"]),
    "prefix": ("url: str", ["url.startswith('https://')", "url.endswith('.org')"]),
    "substring": ("text: str", ["'<=>' in text"]),
    "sorted": ("xs: list[int]", ["len(xs) >= 9", "xs == sorted(xs)"]),
    "descending": ("xs: list[int]", ["len(xs) >= 9", "xs == sorted(xs, reverse=True)"]),
    "increasing": ("xs: list[int]", ["len(xs) >= 9", "all(a < b for a, b in zip(xs, xs[1:]))"]),
    "decreasing": ("xs: list[int]", ["len(xs) >= 9", "all(xs[i] > xs[i + 1] for i in range(len(xs) - 1))"]),
    "unique": ("xs: list[int]", ["len(xs) >= 15", "len(set(xs)) == len(xs)"]),
    "helper": ("n: int", ["is_year(n)"]),
    "index": ("i: int, xs: list[str]", ["len(xs) > 6", "0 <= i < len(xs)"]),
    "same length": ("a: list[int], b: list[str]", ["len(a) == len(b) > 7"]),
    "member": ("key: str, table: dict[str, int]", ["len(key) > 3", "key in table"]),
    "chain": ("a: int, b: int, c: int", ["5000 < a < b < c < a + 5"]),
    "sum": ("a: int, b: int", ["a + b == 123456"]),
    "square": ("rows: list[list[int]]", ["len(rows) > 3", "all(len(row) == len(rows) for row in rows)"]),
    "rectangle": (
        "rows: list[list[int]]",
        ["len(rows) > 4", "all(len(row) == len(rows[0]) > 2 for row in rows)"],
    ),
    "pairs": ("spans: list[tuple[int, int]]", ["len(spans) > 9", "all(a <= b for a, b in spans)"]),
    "fields": ("day: Day", ["1900 <= day.year <= 2100", "1 <= day.month <= 12"]),
    "values": ("table: dict[str, int]", ["len(table) > 4", "all(900 < n < 999 for n in table.values())"]),
    "dates": ("a: date, b: date", ["date(1066, 1, 1) <= a <= b <= date(1066, 12, 31)"]),
    "either": ("n: int", ["7000 < n < 7100 or -7100 < n < -7000"]),
    "optional": ("n: int | None", ["n is None or 7000 < n < 7500"]),
}
TYPES = """
from dataclasses import dataclass
from datetime import date
LOW = 77_000
@dataclass
class Day:
    year: int
    month: int
"""


@pytest.mark.slow
@pytest.mark.parametrize(("parameters", "preconditions"), DOMAINS.values(), ids=DOMAINS)
def test_a_narrow_domain_is_reached_with_no_example(parameters, preconditions):
    checked = check_function(
        f"def f({parameters}) -> None",
        "pass",
        types=TYPES,
        helpers="def is_year(year): return 1583 <= year <= 2400",
        preconditions=preconditions,
        budget=120,
    )
    checked.passes(60)


def test_a_narrow_condition_under_raises_is_reached():
    check_function(
        "def f(code: str) -> None",
        "pass",
        raises={"ValueError": r"bool(re.fullmatch(r'\d{3}-[xy]{4}', code))"},
    ).fails("missing-exception")


def test_preconditions_that_nothing_meets_leave_no_input():
    search = check_function("def f(n: int) -> None", "pass", preconditions=["n > 5", "n < 3"]).search
    assert search.tried == 0 < search.dropped


def test_a_small_domain_is_tried_whole_and_counted_once():
    search = check_function(
        "def f(month: int, leap: bool) -> None", "pass", preconditions=["1 <= month <= 12"]
    ).search
    assert search.tried == 24


@pytest.mark.parametrize(
    ("parameters", "trigger", "call"),
    [
        ("n: int", "n == 86_399", "f(86399)"),
        ("n: int", "n * 3 + 1 == 37_036", "f(12345)"),
        ("n: int", "n > 1000", "f(1001)"),
        ("text: str", "text.startswith('#!') and text.endswith('sh')", "f('#!sh')"),
        ("xs: list[int]", "len(xs) == 40", f"f({[0] * 40})"),
        ("xs: list[int]", "len(xs) > 1 and xs[0] == xs[-1] > 20", "f([21, 21])"),
        ("x: float", "x > 2 and x % 1 == 0.5", "f(2.5)"),
        ("a: str, b: str", "len(a) == len(b) > 2", "f('aaa', 'aaa')"),
        ("a: dict[int, int]", "len(a) == 2", "f({0: 0, 1: 0})"),
        ("a: int, b: int = 5", "a > 3", "f(4)"),
    ],
)
def test_a_rare_input_is_found_and_made_small(parameters, trigger, call):
    checked = check_function(
        f"def f({parameters}) -> bool", f"return not ({trigger})", postconditions=["result"], budget=2000
    )
    checked.fails("postcondition", call)


def test_a_past_counterexample_is_tried_first_unless_it_no_longer_fits():
    past = ["{'n': 'text'}", "{'gone': 1}", "not python", "{'n': -5}", "{'n': 918273645}"]
    checked = check_function(
        "def f(n: int) -> bool",
        "return str(n)[::-1] != '546372819'",
        preconditions=["n > 0"],
        postconditions=["result"],
        past=past,
    )
    checked.fails("postcondition", "f(918273645)")
    assert checked.search.tried == 1


EXPENSIVE = {
    "fib": ("return n if n < 2 else f(n - 1) + f(n - 2)", "f(10) == 55"),
    "is_prime": ("return int(n > 1 and all(n % d for d in range(2, n)))", "f(7) == 1"),
    "factorial": ("return 1 if n == 0 else n * f(n - 1)", "f(5) == 120"),
    "sieve": ("return len([True] * n)", "f(5) == 5"),
    "power": ("return 2**n", "f(5) == 32"),
    "sum": ("return sum(range(n))", "f(5) == 10"),
    "padding": ("return len('a'.ljust(n))", "f(5) == 5"),
}


@pytest.mark.parametrize(("body", "example"), EXPENSIVE.values(), ids=EXPENSIVE)
def test_right_code_with_no_upper_bound_passes_in_few_steps(body, example):
    checked = check_function(
        "def f(n: int) -> int", body, preconditions=["n >= 0"], examples=[example], budget=400
    ).passes(20)
    assert checked.search.expensive > 0
    assert checked.search.target.session.run.meter.spent < 2_500_000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "call"),
    [
        ("while n == 3:\n    pass\nreturn n", "f(3)"),
        ("while n != 0:\n    n -= 2\nreturn n", "f(1)"),
        ("return 0 if n == 0 else f(n - 2)", "f(1)"),
        (
            "while n == 4:\n    try:\n        while True:\n            pass\n"
            "    except BaseException:\n        pass\nreturn n",
            "f(4)",
        ),
        ("while n == 123_456:\n    pass\nreturn n", "f(123456)"),
    ],
)
def test_an_endless_loop_is_rejected_with_its_input(body, call):
    check_function("def f(n: int) -> int", body, preconditions=["n >= 0"]).fails("endless", call)


@pytest.mark.slow
def test_an_endless_loop_in_an_example_fails_the_candidate():
    check_function("def f() -> int", "while True:\n    pass", examples=["f() == 1"]).fails(
        "endless", "f() == 1"
    )


def test_a_slow_reference_drops_inputs_and_does_not_fail_the_candidate():
    check_function(
        "def fib(n: int) -> int",
        "a, b = 0, 1\nfor _ in range(n):\n    a, b = b, a + b\nreturn a",
        helpers="def slow(n): return n if n < 2 else slow(n - 1) + slow(n - 2)",
        preconditions=["n >= 0"],
        postconditions=["result == slow(n)"],
        budget=2000,
    ).passes(15)
