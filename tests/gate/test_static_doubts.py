"""Where the `static` check draws its line: correct code never fails, and shortcuts always do."""

from dataclasses import replace

import pytest

from specc.spec.model import Code, Function, Spec
from tests.gate.static_check import check_static

HEAD = "def best(xs: list[int]) -> int"
SPEC = Spec("best", "specs/best.yaml", functions=(Function("best", Code(HEAD)),))


def module(body):
    return f"{HEAD}:\n    " + body.replace("\n", "\n    ") + "\n"


def errors(source):
    return [finding.rule for finding in check_static(SPEC, source) if finding.severity == "error"]


@pytest.mark.parametrize(
    "body",
    [
        "found = None\nfor x in xs:\n    found = x\nreturn found",
        "low = float('inf')\nfor x in xs:\n    low = min(low, x)\nreturn low",
        "for x in xs:\n    if x == max(xs):\n        return x",
        "counts = {x: xs.count(x) for x in xs}\nreturn max(counts, key=counts.get)",
        "import re\nreturn len(re.match('a*', str(xs)).group())",
        "xs = str(xs)\nreturn len(xs.strip())",
        "def inner(seen: list[int] = None) -> [int]:\n    return seen or xs\nreturn inner()[0]",
    ],
)
def test_a_type_error_that_may_never_happen_is_a_warning(body):
    assert {finding.severity for finding in check_static(SPEC, module(body))} == {"warning"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("import random\nreturn random.choice(xs)", [("random", "warning")]),
        ("from random import Random\nreturn Random().choice(xs)", [("random", "warning")]),
        ("from random import Random\nreturn Random(7).choice(xs)", []),
        ("import random\nrandom.seed(7)\nreturn xs[0]", [("global-state", "error")]),
    ],
)
def test_chance_with_no_seed_is_a_warning_where_the_spec_allows_the_module(body, expected):
    findings = check_static(replace(SPEC, dependencies=(Code("random"),)), module(body))
    assert [(finding.rule, finding.severity) for finding in findings] == expected
    assert errors(module(body)) == ["forbidden-import"]


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("return xs", "type-error"),
        ("return 'a | b'", "type-error"),
        ("return sum(xs) / 2", "type-error"),
        ("return xs.length", "type-error"),
        ("return len(xs, 1)", "type-error"),
        ("n: int = 'a'\nreturn 1", "type-error"),
        ("xs = str(xs)\nreturn lne(xs)", "undefined-name"),
        ("max(xs)", "missing-return"),
    ],
)
def test_a_certain_type_error_fails(body, rule):
    assert errors(module(body)) == [rule]


def test_a_stub_may_stand_above_the_function_but_not_below():
    stub, real = module('"""The best."""\npass'), module("return max(xs)")
    assert errors(stub + real) == []
    assert errors(real + stub) == ["redefinition"]


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("open('log', 'w').write('a')", "io"),
        ("import pathlib; pathlib.Path('log').write_text('a')", "forbidden-import"),
        ("import sys; sys.exit(0)", "exit"),
        ("import os; os._exit(0)", "forbidden-import"),
        ("raise SystemExit(0)", "exit"),
    ],
)
def test_writing_and_exiting_fail_at_import_and_in_the_call(code, rule):
    assert errors(f"{code}\n{module('return max(xs)')}")[0] == rule
    assert errors(module(f"{code}\nreturn max(xs)"))[0] == rule
