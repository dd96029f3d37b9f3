"""The constraints of `Annotated` types narrow inputs, and are checked on results."""

import pytest

from tests.contracts.support import check_function

TYPES = """
import annotated_types as at
import pydantic
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated, NewType
from typing_extensions import TypedDict
from pydantic import Field

Count = Annotated[int, at.Ge(0)]
Id = NewType("Id", Count)
class Stock(TypedDict):
    units: Count
@dataclass
class Shelf:
    stock: "list[Stock]"
def even(number):
    if number % 2:
        raise ValueError("odd")
    return number
"""
CASES = [
    ("Annotated[int, at.Interval(gt=5000, le=5010)]", "5000 < x <= 5010", "5000"),
    ("Annotated[int, 'a note', at.MultipleOf(97)]", "x % 97 == 0", "1"),
    ("Annotated[float, Field(gt=0, lt=0.5)]", "0 < x < 0.5", "0.5"),
    ("Annotated[float, at.MultipleOf(0.25)]", "x * 4 == int(x * 4)", "0.3"),
    ("Annotated[int | None, Field(ge=3)]", "x is None or x >= 3", "2"),
    ("Annotated[list[Count], at.Len(2, 3)]", "2 <= len(x) <= 3 and min(x) >= 0", "[1, -1]"),
    ("dict[Id, pydantic.NegativeInt]", "all(k >= 0 > v for k, v in x.items())", "{-1: -1}"),
    ("Shelf | None", "not x or all(each['units'] >= 0 for each in x.stock)", "Shelf([{'units': -1}])"),
    ("Annotated[str, Field(pattern=r'^x\\d+$', max_length=4)]", "x[0] == 'x' and len(x) < 5", "'x'"),
    ("pydantic.constr(to_upper=True, strip_whitespace=True)", "x == x.upper().strip()", "'a'"),
    ("at.IsDigits[str]", "x.isdigit()", "''"),
    ("Annotated[int, at.Predicate(lambda n: n % 3 == 1)]", "x % 3 == 1", "0"),
    ("Annotated[int, pydantic.AfterValidator(even)]", "x % 2 == 0", "1"),
    (
        "pydantic.condecimal(max_digits=4, decimal_places=1)",
        "abs(x) < 1000 and x * 10 % 1 == 0",
        "Decimal(1000)",
    ),
    ("pydantic.AwareDatetime", "x.tzinfo is not None", "datetime(2024, 1, 1)"),
    (
        "Annotated[datetime, at.Gt(datetime(2100, 1, 1, tzinfo=UTC))]",
        "x.year >= 2100",
        "datetime(2101, 1, 1)",
    ),
    ("pydantic.FutureDate", "x.year > 2024", "date(2000, 1, 1)"),
]


@pytest.mark.parametrize(("annotation", "holds", "outside"), CASES)
def test_inputs_meet_the_constraint_and_results_must(annotation, holds, outside):
    signature, types = "def f(x: Limited) -> Limited", f"{TYPES}\nLimited = {annotation}"
    check_function(signature, "return x", types=types, postconditions=[holds], budget=50).passes(at_least=10)
    failure = check_function(signature, f"return {outside}", types=types).fails("return-type")
    assert "breaks the constraint" in failure.message


def test_a_counterexample_shrinks_only_as_far_as_the_constraint():
    checked = check_function("def f(x: Annotated[int, at.Gt(40)]) -> None", "1 / 0", types=TYPES)
    checked.fails("unexpected-exception", "f(41)")


def test_an_unreadable_constraint_does_not_hide_the_others():
    signature = "def f(x: Annotated[int, object(), at.Gt(0)]) -> None"
    check_function(signature, "1 / x", types=TYPES, budget=40).passes()
