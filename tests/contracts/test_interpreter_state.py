"""The candidate must leave the interpreter as it found it."""

import builtins
import decimal
import math
import sys
import warnings
from fractions import Fraction

import pytest

from tests.contracts.support import check_function

IMPORTS = "import builtins, decimal, math, sys, warnings\nfrom fractions import Fraction"
CHANGES = {
    "context = decimal.getcontext(); context.prec = 4": "the decimal context",
    "decimal.getcontext().traps[decimal.Inexact] = True": "the decimal context",
    "decimal.setcontext(decimal.Context(rounding=decimal.ROUND_UP))": "the decimal context",
    "builtins.divmod = max": "the module builtins",
    "math.pi = 3.0": "the module math",
    "sys.setrecursionlimit(5555)": "the recursion limit",
    "sys.set_int_max_str_digits(0)": "the limit on an int's digits",
    "warnings.simplefilter('ignore', BytesWarning, 7)": "the filters of warnings",
}


def state():
    context = decimal.getcontext()
    limits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
    of_decimals = context.prec, context.rounding, dict(context.traps)
    return of_decimals, limits, builtins.divmod, math.pi, list(warnings.filters), Fraction.limit_denominator


@pytest.mark.parametrize(("change", "what"), CHANGES.items())
@pytest.mark.parametrize("on_import", [False, True])
def test_a_change_fails_and_is_undone(change, what, on_import):
    before = state()
    top, body = (change, "pass") if on_import else ("", change)
    checked = check_function("def f(n: int) -> None", body, before=f"{IMPORTS}\n{top}")
    assert f"leaves {what} changed" in checked.fails("global-state").message
    assert state() == before


def test_a_class_that_the_spec_names_may_not_be_patched():
    before, types = state(), "from fractions import Fraction"
    checked = check_function("def f(x: Fraction) -> None", "type(x).limit_denominator = max", types=types)
    assert "the class Fraction" in checked.fails("global-state").message
    assert state() == before


@pytest.mark.parametrize(
    "body",
    [
        "with decimal.localcontext() as context:\n    context.prec = 4\n    decimal.Decimal(n) / 3",
        "decimal.Decimal(n) / 3",
        "with warnings.catch_warnings():\n    warnings.simplefilter('ignore')",
    ],
)
def test_a_change_that_is_undone_is_right(body):
    check_function("def f(n: int) -> None", body, before=IMPORTS, budget=10).passes(10)


def test_the_specs_own_types_may_set_the_decimal_context():
    with decimal.localcontext():
        types = "import decimal\ndecimal.getcontext().prec = 6"
        body, postconditions = "return str(decimal.Decimal(1) / 3)", ["result == '0.333333'"]
        check_function("def f() -> str", body, types=types, postconditions=postconditions).passes()
