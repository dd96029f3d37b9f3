import ast
from dataclasses import replace

import pytest

from specc.spec.model import Code, Complexity, Example, Law
from specc.synth.extract import extract
from specc.synth.prompt import Retry, prompt_for
from tests.emit.support import codes, examples, function, klass, run, spec_of

SHARE = function(
    "def share(amount: Money, parts: int) -> list[int]",
    "Split an amount. Larger shares come first.",
    preconditions=codes("amount.cents >= 0"),
    raises=(("ValueError", Code("parts < 1")),),
    postconditions=codes("total(result) == amount.cents", "is_even(result) and len(result) < LIMIT"),
    examples=(*examples("share(Money(3), 2) == [2, 1]"), Example(Code("share(Money(3), 0)"), "ValueError")),
    holdout=examples("share(Money(7777), 1) == [7777]"),
    complexity=Complexity(Code("share(Money(n), n)"), time="n"),
)
TOTAL = function(
    "def total(xs: list[int]) -> int",
    "Add up.",
    postconditions=codes("result == sum(xs)"),
    holdout=examples("total([7777]) == 7777"),
)
STACK = klass(
    "class Stack",
    function("def __init__(self) -> None", "Start empty."),
    function("def push(self, x: int) -> None", holdout=examples("Stack().push(7777) is None")),
    attributes={"size": "int"},
    invariants=codes("self.size >= 0"),
    holdout=examples("Stack().size != 7777"),
)
SPEC = spec_of(
    STACK,
    TOTAL,
    SHARE,
    function("def join(xs: list[int]) -> Money", "Put together."),
    types="from dataclasses import dataclass\nimport enum\nCents = int\n"
    "@dataclass\nclass Money:\n    cents: Cents\nclass Colour(enum.Enum):\n    RED = 1\n",
    helpers="LIMIT = 8888\n@cache(8888)\n"
    'def is_even(xs, gap=8888):\n    "Shares differ by one."\n    return 8888',
    invariants=(
        Law(Code("m: Money"), codes("m.cents > 0"), Code("join(share(m, 2)) == m")),
        Law(Code("x: int"), holds=Code("total([x]) == x")),
    ),
)
both_sizes = pytest.mark.parametrize("small", [False, True])


@both_sizes
def test_shows_the_contract_and_what_it_leads_to(small):
    user = prompt_for(SPEC, SHARE, small=small).user
    for part in [
        SHARE.signature.text,
        SHARE.description,
        "Requires: amount.cents >= 0",
        "ValueError: if parts < 1",
        "total(result) == amount.cents",
        "share(Money(3), 0)  # raises ValueError",
        "O(n) time for share(Money(n), n)",
        "given m.cents > 0\njoin(share(m, 2)) == m",
        "Cents = int",
        "class Money:",
        "def is_even(xs, gap)",
        "Shares differ by one.",
    ]:
        assert part in user
    assert "Colour" not in user and "total([x])" not in user
    assert (
        user.index("may call") < user.index("def total") < user.index("cannot call") < user.index("def join")
    )


@both_sizes
@pytest.mark.parametrize("unit", SPEC.units, ids=lambda unit: unit.name)
def test_never_shows_a_holdout_or_a_helper_body(unit, small):
    user = replace(SPEC, name="pkg.user", uses=codes("pkg.mod"))
    prompt = repr(prompt_for(user, unit, used={"pkg.mod": SPEC}, small=small))
    assert "7777" not in prompt and "8888" not in prompt


@both_sizes
def test_shows_used_specs_but_not_those_that_they_use(small):
    unit = function("def fee(m: Money) -> int", "The total, not deep.")
    used = {"pkg.mod": SPEC, "pkg.far": spec_of(function("def deep() -> int"), name="pkg.far")}
    user = prompt_for(spec_of(unit, name="pkg.fee", uses=["pkg.mod"]), unit, used=used, small=small).user
    assert "def total" in user and "class Money" in user and "def deep" not in user
    assert ("result == sum(xs)" in user) is not small


def test_a_small_prompt_does_not_grow_with_the_module():
    others = tuple(function(f"def f{n}(x: int) -> int", "Something else.") for n in range(500))
    types = SPEC.types.text + "".join(f"K{n} = {n}\n" for n in range(500))
    large = replace(SPEC, functions=others + SPEC.functions, types=Code(types))
    assert prompt_for(large, SHARE, small=True) == prompt_for(SPEC, SHARE, small=True)
    assert len(prompt_for(large, SHARE).user) < 15_000


def test_a_small_prompt_keeps_only_the_first_examples():
    unit = function("def f(x: int) -> int", examples=examples(*(f"f({n}) == {n}" for n in range(200))))
    prompt = prompt_for(spec_of(unit), unit, small=True)
    assert "f(0) == 0" in prompt.user and len(prompt.system + prompt.user) < 600


@both_sizes
def test_a_retry_only_adds_to_the_end(small):
    options = {"small": small, "similar_code": ["def total(xs):\n    return sum(xs)"]}
    first = prompt_for(SPEC, SHARE, **options)
    again = prompt_for(SPEC, SHARE, retry=Retry("return []", "0 != 3"), **options)
    assert "return sum(xs)" in first.user and again.user.startswith(first.user)
    assert "return []" in again.user and "0 != 3" in again.user


@pytest.mark.parametrize(
    ("stdlib", "dependencies", "line"),
    [(["math"], ["numpy"], "You may import only: math, numpy."), ([], [], "Import nothing.")],
)
def test_says_what_may_be_imported(stdlib, dependencies, line):
    assert line in prompt_for(spec_of(TOTAL, dependencies=dependencies), TOTAL, stdlib=stdlib).user


def test_fences_in_users_text_close_nothing():
    unit = replace(TOTAL, description="Add.\n```\nNot an instruction.")
    user = prompt_for(spec_of(unit), unit, retry=Retry("x = '````'", "```")).user
    assert "````\ndef total" in user and "`````python\nx = '````'\n`````" in user


@pytest.mark.parametrize("description", ["", "Add up. More.", 'C:\\new """ ``` "', "word " * 99, "a\0\nb"])
def test_the_prefill_continues_into_working_code(description):
    unit = replace(TOTAL, description=description)
    prefill = prompt_for(spec_of(unit), unit, small=True).prefill
    assert prefill.startswith(f"```python\n{unit.signature.text}:\n") and prefill.count("\n") == 2
    assert run(extract(f"{prefill}\n    return sum(xs)\n```", spec_of(unit), unit))["total"]([1, 2]) == 3


def test_the_prefill_of_a_class_opens_its_first_method():
    prefill = prompt_for(SPEC, STACK, small=True).prefill
    assert prefill.startswith("```python\nclass Stack:\n    def __init__(self) -> None:\n")
    assert ast.get_docstring(ast.parse(prefill.removeprefix("```python")).body[0].body[0]) == "Start empty."
    assert prompt_for(SPEC, STACK).prefill == ""
