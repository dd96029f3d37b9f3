import pytest

from specc.pycode.source import Source
from specc.synth.repair.removals import removals
from tests.synth.support import TOTAL, build, code, function, reply, spec_of, total

ON = ["--repairs", "on"]


def repaired(project, unit, body, **keys):
    """The repair's name, after a build in which the model has only this to say."""
    project.spec("m", spec_of(unit, **keys))
    ran, _ = build(project, reply(unit["signature"], body), flags=[*ON, "--attempts", "1"])
    if ran.code:
        assert ran.rules[-1] == "gave-up" and not project.output()
        return None
    (record,) = project.evidence("m")["units"].values()
    assert (record["origin"], record["attempts"]) == ("scripted", 1)
    return record["repair"]


def exactly(signature, value, *examples, **keys):
    return function(signature, *examples, postconditions=[f"result == {value}"], **keys)


SUM = exactly("def f(xs: list[int]) -> int", "sum(xs)", "f([1, 2]) == 3")
CASES = {
    "missing import: `import operator`; missing import: `from functools import reduce`": (
        SUM,
        "return reduce(operator.add, xs, 0)",
    ),
    "wrong name: `xs` in place of `numbers`": (SUM, "return sum(numbers)"),
    "missing return: `return total` added": (SUM, "total = 0\nfor x in xs:\n    total += x"),
    "output: `print` left out; operator: `t += x` in place of `t -= x`": (
        SUM,
        "t = 0\nfor x in xs:\n    print(x)\n    t -= x\nreturn t",
    ),
    "bound: `i < len(xs)` in place of `i <= len(xs)`": (
        SUM,
        "t = i = 0\nwhile i <= len(xs):\n    t += xs[i]\n    i += 1\nreturn t",
    ),
    "wrong name: `s.upper` in place of `s.uppercase`": (
        exactly("def f(s: str) -> str", "s.upper()"),
        "return s.uppercase()",
    ),
    "missing assignment: `s = s.strip()` in place of `s.strip()`": (
        exactly("def f(s: str) -> int", "len(s.strip())"),
        "s.strip()\nreturn len(s)",
    ),
    "swapped variables: `a` and `b`": (
        exactly("def f(a: int, b: int) -> int", "3 * a + b * b"),
        "return 3 * b + a * a",
    ),
    "argument: `';'` in place of `','`": (
        function(
            "def f(xs: list[str]) -> str",
            "f(list('abcdefgh')) == 'a;b;c;d;e;f;g;h'",
            description="Join with ';'.",
        ),
        "return ','.join(xs)",
    ),
    "negation: `x % 2` in place of `not x % 2`": (
        exactly("def f(x: int) -> str", "['even', 'odd'][x % 2]"),
        "return 'odd' if not x % 2 else 'even'",
    ),
    "empty case: `if not xs: return 0` added": (SUM, "return xs[0] + sum(xs[1:])"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_repair_is_named_in_the_evidence(project, name):
    assert repaired(project, *CASES[name]) == name
    assert "pass" not in project.read("build/m.py")


@pytest.mark.slow
def test_a_frame_gets_its_column_and_its_keyword_from_the_spec(project):
    frame = "pd.DataFrame({'a': [1, 1, 2], 'b': [3, 4, 4]})"
    unit = function(
        "def f(df: pd.DataFrame) -> pd.DataFrame",
        f"list(f({frame}).index) == [1, 2]",
        inputs={"df": f"st.just({frame})"},
    )
    name = repaired(project, unit, "return df.drop_duplicates('a')", types="import pandas as pd")
    assert name.startswith("argument: `df.drop_duplicates('a', keep='last')`")


@pytest.mark.slow
def test_a_method_is_repaired(project):
    methods = [
        {"signature": "def __init__(self) -> None", "postconditions": ["self.count == 0"]},
        {
            "signature": "def add(self, n: int) -> None",
            "postconditions": ["self.count == old.self.count + n"],
        },
    ]
    unit = {
        "signature": "class Tally",
        "attributes": {"count": "int"},
        "methods": methods,
        "skip": ["symbolic"],
    }
    project.spec("m", spec_of(classes=[unit]))
    body = "def __init__(self):\n    self.count = 0\ndef add(self, n):\n    self.count -= n"
    assert build(project, reply("class Tally", body), flags=ON)[0].code == 0
    assert "self.count += n" in project.read("build/m.py")


@pytest.mark.slow
def test_a_law_repairs_an_earlier_unit_before_any_request(project):
    up, down = "def up(n: int) -> int", "def down(n: int) -> int"
    law = {"for_all": "n: int", "holds": "down(up(n)) == n"}
    project.spec(
        "m", spec_of(function(up, postconditions=["result > n"]), exactly(down, "n - 1"), invariants=[law])
    )
    ran, _ = build(project, reply(up, "return abs(n) + 1"), reply(down, "return n - 1"), flags=ON)
    assert ran.code == 0 and "abs" not in project.read("build/m.py")


def test_a_repair_saves_a_request_and_the_next_build_changes_no_byte(project):
    project.spec("m", TOTAL)
    ran, _ = build(project, total("return sum(set(xs))"), flags=ON)
    assert ran.code == 0 and ran.json[0]["units"]["total"]["repair"] == "call: `xs` in place of `set(xs)`"
    before = project.output()
    assert build(project, flags=ON)[0].code == 0 and project.output() == before
    assert not (project.root / "specc.rules").exists()


@pytest.mark.slow
def test_no_repair_is_made_where_the_spec_allows_two_that_differ(project):
    unit = function("def f(xs: list[int]) -> list[int]", "f(list(range(10))) == list(range(10))[::-1]")
    assert repaired(project, unit, "return sorted(xs)[::-2]") is None  # `[::-1]`, with `sorted` or not


@pytest.mark.slow
def test_a_lone_lucky_guess_is_not_taken(project):
    unit = function("def f(text: str) -> int", "f(' a  b') == 2")
    assert repaired(project, unit, "return len(text.split(' '))") is None  # `maxsplit=1` fits the example


@pytest.mark.slow
def test_a_variant_that_fits_only_the_known_inputs_is_not_taken(project):
    unit = exactly("def f(a: int, b: int) -> int", "a * b", "f(2, 2) == 4")
    assert repaired(project, unit, "return a - b") is None  # `a + b` fits the example


@pytest.mark.slow
@pytest.mark.parametrize(("most", "taken"), [(4, True), (3000, False)])
def test_a_variant_that_is_right_but_far_slower_is_not_taken(project, most, taken):
    unit = exactly("def f(n: int) -> int", "n", "f(3) == 3", preconditions=[f"-9 <= n <= {most}"])
    body = "for _ in range(int(n**0.5)):\n    pass\nreturn n"
    project.write("specc.rules", "A ** 0.5  =>  A * 0.5\n")
    assert bool(repaired(project, unit, body)) == taken


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("return n > 0 and n % 2 != 0", ""),
        pytest.param("if n % 2 != 0:\n    return n > 0\nreturn False", "", marks=pytest.mark.slow),
        pytest.param("return n > 0 and n % 2 != 0", "A != 0 => A != -1", marks=pytest.mark.slow),
    ],
)
def test_a_condition_is_left_out_and_not_made_constant(project, body, rule):
    project.write("specc.rules", rule)
    assert repaired(project, exactly("def f(n: int) -> bool", "(n > 0)", "f(2)"), body).startswith("term: ")
    assert project.read("build/m.py").endswith("-> bool:\n    return n > 0\n")


CHAIN = "if a:\n    x()\nelif b:\n    y()\nelse:\n    z()\nreturn 1"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CHAIN, "if a:\n    x()\nelse:\n    y()\nreturn 1"),
        (CHAIN, "if b:\n    y()\nelse:\n    z()\nreturn 1"),
        (CHAIN, "x()\nreturn 1"),
        ("for x in a:\n    if x:\n        y()\n        break\n    z()", "for x in a:\n    y()\n    break"),
        ("return 0 <= a < b", "return 0 <= a"),
        ("return a != b", "return True"),
    ],
)
def test_a_removal_leaves_no_dead_code(before, after):
    found = [edit.source for edit in removals(Source(code("def f(a, b)", before)))]
    assert code("def f(a, b)", after) in found
    assert not any("if True" in each or "if False" in each for each in found)


def test_a_holdout_guides_no_repair(project):
    unit = function("def f(n: int) -> bool", "f(9)", "not f(1)", holdout=["f(5)"])
    assert repaired(project, unit, "return n > 5") is None


@pytest.mark.slow
def test_a_repair_must_pass_the_holdout(project):
    unit = function("def f(xs: list[int]) -> int", "f([3, 1, 2]) == 3", holdout=["f([1, -5]) == 5"])
    project.spec("m", spec_of(unit | {"preconditions": ["xs != []"]}))
    bodies = "return max(numbers)", "return max(map(abs, xs))"
    ran, model = build(project, *(reply(unit["signature"], body) for body in bodies), flags=ON)
    assert ran.code == 0 and model.prompts[0] == model.prompts[1]
    record = project.evidence("m")["units"]["f"]
    assert record["holdout_judged"] == 2 and "repair" not in record


@pytest.mark.slow
def test_neither_supplied_code_nor_a_build_with_no_model_is_repaired(project):
    signature = "def f(n: int) -> bool"
    for name in "ab":
        project.spec(name, spec_of(exactly(signature, "(n > 5)")))
    project.adopt("a", code(signature, "return n > 5"))
    assert build(project, reply(signature, "return n > 5"))[0].code == 0
    for name in "ab":
        project.edit(f"specs/{name}.yaml", "n > 5", "n >= 5")
    assert build(project, flags=["a", *ON])[0].code == 1 == project.run("build", "b", *ON).code
    assert build(project, flags=["b", *ON])[0].code == 0
