"""Replies to clauses, and clauses to YAML."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specc.draft.annotations import annotate
from specc.draft.model import DraftClause, DraftUnit
from specc.draft.read_clauses import conditions_in, examples_in, proposals_in, statements_in_reply
from specc.draft.read_units import read_units
from specc.draft.yaml_text import spec_text
from specc.spec.load import load_specs


def draft_of(code):
    return read_units(statements_in_reply(code, False), "", guessed=True)


def loaded(draft, heading=()):
    specs, findings = load_specs({"m": ("m.yaml", spec_text(draft, heading).encode())})
    assert not findings
    return specs["m"]


@pytest.mark.parametrize(
    ("reply", "wanted"),
    [
        ("Sure, here you are:\nassert f(1) == 2, 'no'\nThat's all.", ["f(1) == 2"]),
        ("```py\nassert f(1) == 2\nassert f(\nassert f(1) == 2\nassert g(1)\n```", ["f(1) == 2"]),
        ("def test_f():\n    assert not f(1)\n    print(f(2))", ["not f(1)"]),
        ("with pytest.raises(KeyError):\n    f(0)", ["f(0) raises KeyError"]),
        ("a = f(1)\nassert a == 1\na = f(2)\nassert a == 2", ["a = f(1); a == 1", "a = f(2); a == 2"]),
        ("assert f('\0')\n" + "(" * 5000, []),
    ],
)
def test_examples(reply, wanted):
    assert list(map(str, examples_in(statements_in_reply(reply, False), "f"))) == wanted


def test_the_line_that_was_cut_off_is_not_read():
    body = statements_in_reply("```python\nassert f(4) == 24\nassert f(5) == 12", True)
    assert list(map(str, examples_in(body, "f"))) == ["f(4) == 24"]


def test_conditions_keep_their_branches_loops_and_variables():
    reply = """
def check(xs):
    assert xs
    if len(xs) > 9:
        raise ValueError("long")
    result = f(xs)
    assert isinstance(result, list)
    assert result == f(xs)
    size = len(xs)
    if size > 1:
        for x in result:
            assert x < size
    else:
        assert result == xs
"""
    found = conditions_in(statements_in_reply(reply, False), draft_of("def f(xs): ...").units[0])
    assert [(clause.key, str(clause)) for clause in found] == [
        ("preconditions", "bool(xs)"),
        ("raises", "ValueError when len(xs) > 9"),
        ("postconditions", "not len(xs) > 1 or all((x < len(xs) for x in result))"),
        ("postconditions", "len(xs) > 1 or result == xs"),
    ]


@pytest.mark.parametrize(
    ("tests", "signature"),
    [
        (
            "f([], b=1) is None\nf([1, 2.5]) == {'a': (1, '')}",
            "a: list[float], b: int=0) -> dict[str, tuple[int, str]] | None",
        ),
        ("f(unknown) == 1", "a: Any, b: int=0) -> int"),
    ],
)
def test_missing_types_are_those_of_the_examples(tests, signature):
    (unit,) = draft_of("def f(a, b=0): return a").units
    annotate(unit, "f", examples_in(ast.parse(tests).body, "f"))
    assert unit.signature == f"def f({signature}"


def test_types_holds_what_the_signatures_need():
    draft = draft_of(
        "import os\nRow = List[int]\nresult = 1\ndate = 2\ndef f(row: Row, date: int) -> Decimal: ..."
    )
    draft.units[0].clauses = [DraftClause("postconditions", "result > date")]
    assert loaded(draft).types.text == "from decimal import Decimal\nfrom typing import List\nRow = List[int]"


@settings(max_examples=100, deadline=None, database=None, derandomize=True)
@given(st.text("ab :#'\"\\\n\r\t-{[|&*!%`\x85\u2028\x1b\xe9", max_size=12))
def test_any_text_stays_text(text):
    draft = draft_of("def f(a: str) -> str: ...")
    example = f"{text!r} == f({text!r})"
    draft.description = f"x{text}x"
    draft.units[0].clauses = [DraftClause("examples", example)]
    draft.units[0].remarks = [text]
    spec = loaded(draft, [text])
    assert spec.functions[0].examples[0].code.text == example
    assert spec.description.split() == draft.description.replace("\x1b", " ").split()


def test_a_name_that_a_reply_imports_is_written_in_full():
    unit = DraftUnit(ast.parse("def f(xs): ...").body[0])
    reply = "from collections import Counter as C\nresult = f(xs)\nassert C(result) == C(xs)"
    [(_, clause)] = proposals_in(ast.parse(reply).body, unit)
    assert clause.text == "collections.Counter(result) == collections.Counter(xs)"
