import json

import jsonschema
import pytest
import yaml

from specc.spec.model import Code, Complexity, Example
from specc.spec.reader import parse_spec
from specc.spec.schema import schema_text
from tests.spec.support import HEAD, WHOLE, fault, faults, sound


def test_every_key_is_read():
    spec = sound(WHOLE)
    shelf, share = spec.units
    assert [name for name, _ in shelf.attributes] == ["room", "items"]
    assert [method.name for method in shelf.methods] == ["__init__", "put", "full"]
    assert shelf.methods[2].signature.text == "@property\ndef full(self) -> bool"
    assert share.description == "Share units out.\n\nLarger shares come first."
    assert share.raises == (("OverflowError", Code("parts > 99")), ("ValueError", Code("parts < 1")))
    assert share.examples[1] == Example(Code("share(1, 0)"), "ValueError")
    assert (share.complexity, share.skip) == (Complexity(Code("share(n)"), "1"), ("symbolic",))
    assert [law.says.text for law in spec.invariants] == ["", "Nothing is wasted."]
    assert parse_spec(WHOLE.encode(), spec.name, spec.path) == (spec, [])


def test_every_clause_points_at_its_text():
    lines = WHOLE.split("\n")
    for code in sound(WHOLE).clauses().values():
        assert lines[code.line - 1][code.column - 1 :].startswith(code.text.split("\n")[0])


@pytest.mark.parametrize("text", ["No", "010", "1:30", "2024-01-02", "1e3", "null", "~", r"C:\new"])
def test_scalars_stay_text(text):
    assert sound(f"description: {text}\n{HEAD}").description == text


@pytest.mark.parametrize(
    "data",
    [
        WHOLE.encode("utf-8-sig"),
        WHOLE.encode("utf-16"),
        f"\ufeff{WHOLE}".encode("utf-16-be"),
        WHOLE.replace("\n", "\r\n"),
        WHOLE.replace("\n", "\r"),
        WHOLE.rstrip(),
        f"%YAML 1.1\n---\n{WHOLE}...\n",
        WHOLE.replace('-> None"', '-> None:"').replace('-> list[int]"', '-> list[int]: ..."'),
        WHOLE.replace("-> bool\n", "-> bool:\n              ...\n"),
        WHOLE.replace("    skip:", "    mutates:\n    skip:") + "uses: ~\n",
        WHOLE.replace("preconditions:\n      - units", "preconditions: units"),
        WHOLE.replace("      ValueError: p", "      - ValueError: p").replace(
            "  OverflowError: p", "  - OverflowError: p"
        ),
        WHOLE.replace("- units >= 0", "- &natural units >= 0", 1).replace("- units >= 0", "- *natural"),
        "x-base: &base {skip: [symbolic], description: Other.}\n"
        + WHOLE.replace("skip: [symbolic]", "<<: *base"),
    ],
    ids=range(14),
)
def test_a_spec_as_people_save_it(data):
    assert sound(data) == sound(WHOLE)


def test_editors_accept_what_the_reader_does():
    schema = json.loads(schema_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    for text in (WHOLE, f"description: No\nuses:\n{HEAD}"):
        assert jsonschema.Draft202012Validator(schema).is_valid(yaml.safe_load(text))


def test_a_condition_may_take_several_lines():
    spec = sound(f"{HEAD}    preconditions: |\n      x > 0 and\n      x < 9  # small\n")
    assert [eval(spec.functions[0].preconditions[0].text, {"x": x}) for x in (1, 9)] == [True, False]


@pytest.mark.parametrize(
    ("lines", "rule", "help"),
    [
        ("postcondition: result > 0", "unknown-key", "`postconditions`"),
        ("requires: x > 0", "unknown-key", "`preconditions`"),
        ("colour: red", "unknown-key", "`holdout`"),
        ("examples: f(2) == 2", "duplicate-key", "join"),
        ("postconditions: result >", "bad-python", "Python"),
        ("postconditions: result > 0 && x > 0", "bad-python", "`and`"),
        ("postconditions: result = x", "assignment", "result == x"),
        ("holdout: f(x=2) = 2", "assignment", "f(x=2) == 2"),
        ("postconditions: assert result > 0", "not-expression", "result > 0"),
        ("preconditions: x > 0, x < 9", "not-expression", "own"),
        ("preconditions: x > 0;", "not-expression", "one expression"),
        ("preconditions: (yield)", "bad-python", "Python"),
        ("holdout: y = f(2); del y", "not-expression", "true"),
        ("holdout: f(2) == “a”", "curly-quotes", 'f(2) == "a"'),
        ("holdout: '>>> f(2)'", "doctest", "=="),
        ("holdout: f( 0x1 )==1", "holdout-repeats", "another input"),
        ("holdout: 1 + 1 == 2", "no-unit", "`f`"),
        ("holdout: {call: f(0)}", "missing-key", "`raises`"),
        ("holdout: {call: f(0), raises: ValueError('a')}", "bad-name", "no message"),
        ("raises: ValueError", "wrong-type", "ValueError: x < 0"),
        ("raises: {ValueError: }", "empty-value", "condition"),
        ("mutates: y", "unknown-parameter", "`x`"),
        ("inputs: {xs: st.none()}", "unknown-parameter", "`x`"),
        ("skip: [holdout]", "bad-value", "`overfit`"),
        ("complexity: {call: f(n), time: O(n)}", "bad-value", "`n log n`"),
        ("complexity: {call: f(n)}", "missing-key", "`time"),
        ("complexity: {call: f(1), time: n}", "no-size", "grow"),
    ],
)
def test_a_fault_in_a_function(lines, rule, help):
    finding = fault(f"{HEAD}    {lines}\n")
    assert (finding.rule, finding.line) == (rule, 4) and help in finding.help


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ("version: 2\nnew: key", "newer-version"),
        ("version: one", "bad-value"),
        ("dependencies: numpy>=2", "bad-name"),
        ("types: from math import *", "bad-import"),
        ("types: from .other import A", "bad-import"),
        ("types: await f(1)", "bad-python"),
        ("helpers: 'def f(x): return x'", "helper-shadows"),
        ("invariants: {holds: f(1) == 1}", "missing-key"),
        ("invariants: {for_all: 'a: int'}", "missing-key"),
        ("invariants: {for_all: a, holds: f(a) == a}", "unannotated"),
        ("invariants: {for_all: '*a: int', holds: f(a) == a}", "bad-signature"),
        ("invariants: f(1) == 1", "wrong-type"),
        ("classes: {signature: class A}", "unchecked-unit"),
        ("classes: {signature: class f, examples: f()}", "duplicate-name"),
        ("classes: {signature: class A, examples: A(), attributes: {_a: int}}", "bad-name"),
        (
            "classes: {signature: class A, methods: {signature: def g() -> int, postconditions: self}}",
            "missing-self",
        ),
    ],
)
def test_a_fault_in_a_module(lines, rule):
    assert faults(f"{HEAD}{lines}\n") == [(rule, 4)]


@pytest.mark.parametrize(
    ("heading", "method", "help"),
    [
        ("class A(enum.Enum)", "def g(self) -> int", "`types`"),
        ("class A(typing.Protocol)", "def g(self) -> int", "`types`"),
        ("class A", "@abc.abstractmethod\ndef g(self) -> int", "subclasses"),
        ("class A", "@contextlib.contextmanager\ndef g(self) -> int", "`__enter__`"),
        ("class A", "def g(self) -> typing.Generator[int, int, None]", "each step"),
        ("class A(str)", "def __new__(cls) -> str", "`__init__`"),
    ],
)
def test_what_the_gate_cannot_make_or_call_is_refused_before_any_request(heading, method, help):
    unit = {"signature": heading, "methods": [{"signature": method}], "examples": "A() != 1"}
    finding = fault(yaml.safe_dump({"types": "import abc, contextlib, enum, typing", "classes": [unit]}))
    assert finding.rule == "unsupported" and help in finding.help


@pytest.mark.parametrize(
    ("signature", "rule", "column"),
    [
        ("def f(é: int, x) -> int", "unannotated", 31),
        ("def f(x: int)", "unannotated", 17),
        ("def f(result: int) -> int", "reserved-parameter", 23),
        ("def f(*old: int) -> int", "reserved-parameter", 24),
        ("def f(x: int, x: int) -> int", "bad-python", 31),
        ("f(x: int) -> int", "bad-signature", 17),
        ("class f", "bad-signature", 17),
        ("def f(x: int) -> int: return x", "bad-signature", 17),
        ("def f(x: int) -> int: ... # later", "bad-signature", 17),
    ],
)
def test_a_fault_in_a_signature(signature, rule, column):
    finding = fault(HEAD.replace("def f(x: int) -> int", signature))
    assert (finding.rule, finding.line, finding.column) == (rule, 2, column)


@pytest.mark.parametrize("text", ["", "# Later.\n", "description: Later.\n", "[]", "words"])
def test_a_spec_must_declare_something(text):
    assert fault(text).rule in ("empty-value", "empty-spec", "wrong-type")


def test_a_law_or_a_helper_may_be_what_checks_a_unit():
    bare = 'functions:\n  - signature: "def f(x: int) -> int"\n'
    assert faults(bare) == [("unchecked-unit", 2)]
    assert sound(bare + "invariants: {for_all: 'a: int', holds: f(a) == a}")
    assert sound(bare + "    examples: h(1) == 1\nhelpers: |\n  g = lambda a: f(a)\n  h = g")


def test_each_mistake_is_reported_once_and_hides_no_other():
    text = """\
types: "class Box(:"
functions:
  - signature: def f(x: int) -> Box
    exmaples:
      - f(1) == {"a": 1, "b": 2}
      - g(1) = 2
    postconditions: reslt == g(x)
  - signature: "def g(x: int -> int"
    examples: [g(1, 2) == 3]
  - signature: "def h() -> int"
"""
    assert faults(text) == [
        ("bad-python", 1),
        ("yaml-colon", 3),
        ("unknown-key", 4),
        ("yaml-colon", 5),
        ("assignment", 6),
        ("unknown-name", 7),
        ("bad-python", 8),
        ("yaml-comma", 9),
        ("unchecked-unit", 10),
    ]
