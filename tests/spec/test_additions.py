"""Adding to a spec only inserts text, and changes nothing but the list that it adds to."""

import dataclasses

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from specc.findings import SpeccError
from specc.spec.additions import Addition, add
from specc.spec.model import Code, Example, Law
from tests.spec.support import WHOLE, sound

NEW = Addition("f", "examples", Example(Code("f(2) == 2")))
F = 'functions:\n  - signature: "def f(x: int) -> int"\n'
G = '  - signature: "def g(x: int) -> int"\n'
ADDITIONS = [
    NEW,
    Addition("f", "examples", Example(Code("y = {'a': 1}\n\nif y:\n    f(2) == 2"))),
    Addition("f", "examples", Example(Code("f(-1)"), "ValueError")),
    Addition("f", "unspecified", Code("f(7)")),
    Addition("f", "preconditions", Code("x not in [5, 6]")),
    Addition("f", "postconditions", Code("'#' not in str(result)")),
    Addition("f", "raises", ("ValueError", Code("x == -1"))),
    Addition("f", "raises", ("KeyError", Code("x == -2"))),
    Addition("", "invariants", Law(Code("x: int"), (Code("x > 0"),), Code("f(f(x)) == f(x)"))),
]

# The text between « and » is what adding NEW inserts.
LAYOUTS = {
    "comments": F
    + "    examples:  # a\n      - f(1) == 1  # b\n        # c«\n      - f(2) == 2»\n\n    # d\n",
    "no final newline": F + "    examples:\n      - f(1) == 1«\n      - f(2) == 2»",
    "no indentation": 'functions:\n- signature: "def f(x: int) -> int"\n  postconditions:\n  - result > 0'
    "«\n  examples:\n  - f(2) == 2»\n",
    "wide indentation": 'functions:\n    -   signature: "def f(x: int) -> int"\n        postconditions: x > 0'
    "«\n        examples:\n            - f(2) == 2»\n        skip: symbolic\n",
    "one function": 'functions:\n  signature: "def f(x: int) -> int"\n  raises: {ValueError: x < -5}'
    "«\n  examples:\n    - f(2) == 2»\n...\n",
    "empty key": F + "    examples:  # none«\n      - f(2) == 2»\n    postconditions: x > 0\n",
    "empty key at the end": F + "    raises:\n    postconditions: x > 0\n    examples:«\n      - f(2) == 2»",
    "empty list": F + "    examples: [«f(2) == 2»]\n    raises: {}\n    postconditions: x > 0\n",
    "single item": F + "    examples:«\n      -» f(1) == 1  # a«\n      - f(2) == 2»\n",
    "single block": F + "    examples:«\n    -» |\n      y = 1\n      f(y) == 1«\n    - f(2) == 2»\n\n",
    "single mapping": F + "    raises:\n      ValueError: x < -5\n    examples:\n      «- »call: f(-9)\n"
    "«  »      raises: ValueError«\n      - f(2) == 2»\n",
    "last is a block": F
    + "    examples:\n      - |+\n        f(1) == 1\n        # a«\n      - f(2) == 2»\n\n"
    "    description: >\n      Some\n      text.\n",
    "flow list": F + "    examples: [f(1) == 1«, f(2) == 2», ]  # é\n    raises: [{ValueError: x < -5}]\n",
    "flow list on lines": F + "    examples: [\n      f(1) == 1«,»  # a«\n      f(2) == 2»\n    ]\n",
    "flow list with commas": F + "    examples: [\n      f(1) == 1,«\n      f(2) == 2,»\n    ]\n",
    "flow mapping": 'functions: [{description: 😀é, signature: "def f(x: int) -> int", postconditions: x > 0'
    "«, examples: [f(2) == 2]»}]\n",
    "json": '{"functions":[{"signature":"def f(x: int) -> int", "examples": «[»"f(1) == 1"«, f(2) == 2]»}]}',
    "unused anchor": F + "    examples: &own  # - a\n      - f(1) == 1«\n      - f(2) == 2»\n",
    "alias": "x-a: &a [f(1) == 1]\nx-r: &r {ValueError: x < -5}\n"
    + F
    + "    raises: *r\n    examples:«\n      -» *a«\n      - f(2) == 2»\n",
    "shared list": F
    + "    raises: &r\n      ValueError: x < -5\n    preconditions: &p\n    - x < 99\n"
    + "    examples:«\n    -» &a\n      - f(1) == g(1)«\n    - f(2) == 2»\n"
    + G
    + "    raises: *r\n    preconditions: *p\n    examples: *a\n",
    "merged list": "x-a: &a\n  examples: [f(1) == 1]\n  raises: {ValueError: x < -5}\n"
    + F[:-1]
    + "«\n    examples:\n      - f(1) == 1\n      - f(2) == 2»\n    <<: *a\n"
    + G
    + "    <<: *a\n",
    "merged into another": 'functions:\n  - «<<: »&f\n«  »    signature: "def f(x: int) -> int"\n'
    "«  »    postconditions: x > 0«\n    examples:\n      - f(2) == 2»\n" + G + "    <<: *f\n",
    "the function is an alias": 'x-f: &f {signature: "def f(x: int) -> int", postconditions: x > 0}\n'
    "functions:\n  - «<<: »*f«\n    examples:\n      - f(2) == 2»\n",
}
ENCODINGS = {
    "lf": lambda text: text.encode(),
    "crlf and bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


def before_and_after(marked):
    parts = marked.replace("»", "«").split("«")
    return "".join(parts[::2]), "".join(parts)


def only_inserts(old, new):
    remaining = iter(new)
    return all(byte in remaining for byte in old)


def check_added(data, addition):
    """Returns the new bytes."""
    old = sound(data)
    edited, _ = add(data, old, addition)
    new = sound(edited)
    assert only_inserts(data, edited)
    assert addition.is_in(new) and not addition.is_in(old)
    assert len(new.clauses()) - len(old.clauses()) <= 2  # A law's `given` is a clause of its own.
    others = [(name, each) for name, each in old.callables() if name != addition.owner]
    assert set(others) <= set(new.callables())
    return edited


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_example_is_inserted_in_the_style_of_the_file(layout):
    before, after = before_and_after(LAYOUTS[layout])
    for encode in ENCODINGS.values():
        assert add(encode(before), sound(before), NEW)[0] == encode(after)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_kind_of_addition_fits_every_layout(layout):
    data = before_and_after(LAYOUTS[layout])[0].encode()
    for addition in ADDITIONS[1:]:
        check_added(data, addition)


@pytest.mark.parametrize("nothing", ["~", "null", '""'])
def test_a_placeholder_for_no_value_is_replaced(nothing):
    text = F + f"    examples: {nothing}  # a\n    postconditions: x > 0\n"
    expected = F + "    examples:  # a\n      - f(2) == 2\n    postconditions: x > 0\n"
    assert add(text.encode(), sound(text), NEW)[0].decode() == expected


def test_a_condition_goes_before_the_examples_of_its_method():
    edited = check_added(WHOLE.encode(), Addition("Shelf.put", "preconditions", Code("item.name != ''")))
    added = "        preconditions:\n          - item.name != ''\n"
    assert edited.decode() == WHOLE.replace("Add an item.\n", f"Add an item.\n{added}")


def test_a_method_in_a_list_that_two_classes_share_is_refused():
    text = 'classes:\n  - signature: class A\n    methods: &m\n      - signature: "def f(self) -> int"\n'
    text += "        postconditions: result > 0\n  - signature: class B\n    methods: *m\n"
    with pytest.raises(SpeccError) as refused:
        add(text.encode(), sound(text), Addition("B.f", "postconditions", Code("result < 9")))
    [finding] = refused.value.findings
    assert finding.rule == "cannot-edit" and finding.help.endswith("postconditions:\n  - result < 9")


def test_invalid_python_is_named():
    with pytest.raises(SpeccError, match="not valid Python"):
        add(WHOLE.encode(), sound(WHOLE), Addition("share", "preconditions", Code("units >")))


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    value=st.recursive(
        st.text("'\"\\#:,-[]{}&*!|>%@` \t\n\x00\x85\u2028é😀a"),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("k"), inner),
        max_leaves=3,
    ),
    form=st.sampled_from(["share(1) == {!r}", "{!r} == share(1)", "y = {!r}\nshare(1) == y"]),
    owner=st.sampled_from(["share", "Shelf", "Shelf.put"]),
    style=st.fixed_dictionaries(
        {
            "default_flow_style": st.sampled_from([False, None, True]),
            "indent": st.integers(2, 6),
            "line_break": st.sampled_from(["\n", "\r\n"]),
            "explicit_end": st.booleans(),
            "sort_keys": st.just(False),
            "width": st.just(10_000),
        }
    ),
)
def test_any_value_reads_back_from_any_style(value, form, owner, style):
    data = yaml.safe_dump(yaml.safe_load(WHOLE), **style).encode()
    example = Example(Code(form.format(value)))
    edited = check_added(data, Addition(owner, "examples", example))
    old, new = (dict(sound(each).owners())[owner] for each in (data, edited))
    assert new == dataclasses.replace(old, examples=(*old.examples, example))
