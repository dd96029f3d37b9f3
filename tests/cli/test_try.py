"""`specc try`."""

import pytest

SPEC = """
types: |
  from datetime import date
classes:
  - signature: class Counter
    attributes: {count: int}
    invariants: [self.count >= 0]
    methods:
      - signature: "def __init__(self) -> None"
      - signature: "def down(self) -> bool"
        postconditions: [self.count <= old.self.count]
    examples: [Counter().count == 0]
functions:
  - signature: "def top(xs: list[int], n: int) -> list[int]"
    preconditions: [len(xs) > 0, "xs[0] < 1000"]
    raises: {ValueError: n < 0}
    postconditions: [len(result) <= n, all(x in xs for x in result), "result == sorted(result)"]
    examples: ["top([1, 2], 1) == [2]"]
  - signature: "async def is_late(day: date) -> bool"
    postconditions: [result == (day.day > 20)]
invariants:
  - for_all: "n: int"
    holds: len(top([n - abs(n)], 1)) == 1
"""
CODE = """
from datetime import date
class Counter:
    def __init__(self):
        self.count = 0
    def down(self):
        self.count -= 1
        return False
def top(xs, n):
    if n < 0:
        raise ValueError("negative")
    if n == 7:
        xs.append(0)
        return [9, 8]
    if n == 8:
        return xs[99]
    while n == 9:
        pass
    return sorted(xs)[len(xs) - n:] if xs != [0] else []
async def is_late(day):
    return day.day > 20
"""


@pytest.fixture
def files(project):
    project.spec("lists", SPEC)
    project.write("code.py", CODE)
    return project


def tried(project, call):
    return project.run("try", "lists", call, "code.py", "--format", "json")


def test_every_clause_has_its_outcome(files):
    ran = files.run("try", "lists", "top([1], 7)", "--file", "code.py")
    assert ran.code == 1
    assert ran.out.splitlines()[-11:] == [
        "code.py: the contract is broken",
        "  top(xs=[1], n=7) returned [9, 8]",
        "  holds: precondition len(xs) > 0",
        "  holds: precondition xs[0] < 1000",
        "  not applicable: raises ValueError when n < 0",
        "  holds: raises nothing else",
        "  broken: unchanged xs (top changed its argument `xs` from [1] to [1, 0])",
        "  holds: return type list[int]",
        "  holds: postcondition len(result) <= n",
        "  broken: postcondition all(x in xs for x in result) (is false for x = 9: 9 not in [1, 0])",
        "  broken: postcondition result == sorted(result) (is false: [9, 8] != [8, 9])",
    ]


@pytest.mark.parametrize(
    ("call", "code", "verdict", "rule"),
    [
        ("top([3, 1], 1)", 0, "holds", None),
        ("top([3, 1], -1)", 0, "holds", None),
        ("top([1, 2], 1) == [2]", 0, "holds", None),
        ("import asyncio\nasyncio.run(is_late(date(2020, 1, 1)))", 0, "holds", None),
        ("await is_late(date(2020, 1, 1))", 0, "holds", None),
        ("c = Counter()", 0, "holds", None),
        ("c = Counter(); c.down(); c.count", 1, "broken", "invariant"),
        ("top([3, 1], 1) == [1]", 1, "broken", "example"),
        ("top([1], 9)", 1, "broken", "endless"),
        ("top([], 1)", 1, "outside-preconditions", "outside-preconditions"),
        ("top('a', 1)", 2, None, "wrong-type"),
        ("top([1])", 2, None, "bad-call"),
        ("top(ys, 1) == []", 2, None, "bad-call"),
        ("top([1], -1); top([1], 1)", 2, None, "against-raises"),
        ("top(", 2, None, "bad-python"),
        ("bottom(1)", 2, None, "no-unit"),
    ],
)
def test_verdicts(files, call, code, verdict, rule):
    ran = tried(files, call)
    assert (ran.code, ran.json[0].get("verdict"), ran.rules) == (code, verdict, [rule] if rule else []), (
        ran.out
    )


def test_a_call_outside_the_preconditions_is_not_made(files):
    (result,) = tried(files, "top([], 1)").json
    assert [each["outcome"] for each in result["clauses"]] == ["broken", *["not-checked"] * 6]
    assert (result["result"], result["findings"][0]["clause"]) == (None, "top/preconditions/0")


def test_an_exception_is_shown_at_its_line(files):
    (result,) = tried(files, "top([1], 8)").json
    (finding,) = result["findings"]
    assert result["raised"] == "IndexError: list index out of range"
    assert files.read(finding["path"]).splitlines()[finding["line"] - 1].strip() == "return xs[99]"


def test_what_the_gate_reports_fails_here_too(files):
    findings = files.run("verify", "lists", "code.py", "--only", "properties", "--format", "json").findings
    assert len(findings) == 3  # the class, `top` and the law
    for finding in findings:
        (again,) = tried(files, finding["call"]).findings
        assert again["message"].rpartition(": ")[2] == finding["message"].rpartition(": ")[2]


@pytest.mark.parametrize("format", ["github", "markdown"])
def test_other_formats(files, format):
    ran = files.run("try", "lists", "top([1], 7)", "code.py", "--format", format)
    assert ran.code == 1 and "the contract is broken" in ran.out and "holds: return type" in ran.out


def test_the_built_code_is_the_default(files):
    assert files.run("try", "lists", "top([1], 1)", "--format", "json").rules == ["missing"]
    files.write("build/lists.py", CODE)
    assert files.run("try", "lists", "top([1], 1)").code == 0


@pytest.mark.parametrize(("call", "code"), [("is_even(2 * 3)", 1), ("is_even(2 * -3)", 0), ("is_even(7)", 0)])
def test_a_false_result_fails_only_where_a_law_says_so(project, call, code):
    spec = """
    functions:
      - signature: "def is_even(n: int) -> bool"
        examples: [is_even(0)]
    invariants:
      - {for_all: "n: int", given: [n >= 0], holds: is_even(2 * n)}
    """
    project.spec("lists", spec)
    project.write("code.py", "def is_even(n):\n    return n == 0\n")
    assert tried(project, call).code == code
