"""What a failure says of its cause."""

import pytest

from specc.contracts.conditions.explanations import Explainer
from tests.contracts.support import check, check_function, function_spec

TYPES = """
import datetime
from dataclasses import dataclass
from typing import NamedTuple

@dataclass
class Row:
    name: str
    price: int

class Pair(NamedTuple):
    key: str
    value: int
"""


def explained(condition, result, where):
    """What follows "is false", as a postcondition or as an example."""
    keys = {"postconditions": [condition], "examples": ["f() is not None"]}
    if where == "example":
        keys = {"examples": [f"result = f()\n{condition}"]}
    checked = check_function("def f() -> object", f"return {result}", types=TYPES, **keys)
    return checked.fails(where).message.partition(" is false")[2]


@pytest.mark.parametrize("where", ["postcondition", "example"])
@pytest.mark.parametrize(
    ("condition", "result", "expected"),
    [
        ("all(result[i] <= result[i + 1] for i in range(3))", "[1, 2, 5, 3]", " for i = 2: 5 > 3"),
        ("all([x > 0 for x in result])", "[1, -1, -2]", " for x = -1: -1 <= 0"),
        ("all(0 <= x < 5 for x in result)", "[1, 7]", " for x = 7: 7 >= 5"),
        ("all(0 <= x < 5 for x in result)", "[1, -1]", " for x = -1: 0 > -1"),
        ("all(k == v for k, v in result.items())", "{1: 1, 2: 3}", " for k = 2, v = 3: 2 != 3"),
        ("all(all(x for x in row) for row in result)", "[[1], [2, 0]]", " for row = [2, 0], x = 0"),
        (
            "all([len(r) > 1 and all([x for x in r]) for r in result])",
            "[[1], [2, 0]]",
            " for r = [1]: 1 <= 1",
        ),
        ("all(x < 0 or x.bit_count() for x in result)", "[-1, 3, 0]", " for x = 0"),
        ("all(x > 9 if x % 2 else x < 9 for x in result)", "[2, 3]", " for x = 3: 3 <= 9"),
        ("all(isinstance(x, int) for x in result)", "[1, 'a']", " for x = 'a': isinstance('a', int)"),
        ("all((y := x + 1) > 0 and y < 3 for x in result)", "[0, 5]", " for x = 5: 6 >= 3"),
        ("all(any(x > 5 for x in row) for row in result)", "[[6], [1]]", " for row = [1]"),
        ("not any(x < 0 for x in result)", "[1, -4]", " for x = -4: -4 < 0"),
        (
            "all(not any(0 < x < 3 for x in r) for r in result)",
            "[[5, 2]]",
            " for r = [5, 2], x = 2: 0 < 2 < 3",
        ),
        ("all(x > 5 for x in result) or len(result) == 9", "[1]", ": 1 != 9"),
        ("all(x > 5 for x in result) or all(y > 6 for y in result)", "[1]", " for y = 1: 1 <= 6"),
        ("all(x > 0 for x in result)", "iter([1, 0])", " for x = 0: 0 <= 0"),
        ("not 1 in result", "[1]", ": 1 in [1]"),
        ("result == [1, 2]", "[1, 3]", ": [1, 3] != [1, 2]"),
        (
            "all(x.days for x in result)",
            "[datetime.timedelta(0)]",
            " for x = datetime.timedelta(0)",
        ),
    ],
)
def test_a_failure_shows_its_item_and_both_sides(condition, result, expected, where):
    assert explained(condition, result, where) == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("[0] * 500", "[0] * 300 + [1] + [0] * 199", "at [300], 0 != 1"),
        ("list(range(30))", "list(range(31))", "the lengths are 30 and 31, and the second goes on with 30"),
        ("'a' * 300 + 'bc'", "'a' * 300 + 'xc'", "at [300:320], 'bc' != 'xc'"),
        ("{n: [n] for n in range(20)}", "{n: [n % 19] for n in range(20)}", "at [19][0], 19 != 0"),
        ("dict.fromkeys(range(20))", "dict.fromkeys(range(19))", "only the first has the key 19"),
        (
            "set(range(30))",
            "set(range(1, 33))",
            "only the first has 0, and only the second has 30 and 2 more",
        ),
        ("[Row('a', 1)] * 3", "[Row('a', 1)] * 2 + [Row('a', 2)]", "at [2].price, 1 != 2"),
        ("[Pair('a', 1)] * 3", "[Pair('b', 1)] * 3", "at [0].key, 'a' != 'b'"),
        ("[1.0000001] * 9 + [2.0]", "approx([1.0] * 10)", "at [9], 2.0 != 1.0"),
    ],
)
def test_large_values_show_where_they_differ(left, right, expected):
    assert explained(f"result == {right}", left, "postcondition").endswith(f"; {expected}")


def test_items_that_pass_call_no_hook(monkeypatch):
    monkeypatch.delattr(Explainer, "_described")
    monkeypatch.setattr(Explainer, "_keep_failure", lambda *_: pytest.fail("an item was reported"))
    conditions = [
        "all(x < 0 or 0 <= x == abs(x) for x in result)",
        "not any(x > 0 and x < 0 for x in result)",
    ]
    check_function("def f(xs: list[int]) -> list[int]", "return xs", postconditions=conditions).passes(50)


def test_an_exception_has_the_last_line_of_the_candidate():
    code = "import json\ndef _read(text):\n    return json.loads(text)\ndef f(n):\n    return _read('{')\n"
    checked = check(function_spec("def f(n: int) -> int"), code)
    line = checked.fails("unexpected-exception").line
    assert checked.code.split("\n")[line - 1] == "    return json.loads(text)"
