"""`specc refine --call` records one answer, or refuses it and changes nothing."""

import os

import pytest

from tests.projects import Project
from tests.scripted import ScriptedModel

SPEC = """\
# Shares and shelves.
functions:
  - signature: "def share(units: int, parts: int) -> list[int]"
    preconditions:
      - units >= 0  # Debts are another matter.
    raises:
      OverflowError: parts > 99
    postconditions:
      - len(result) == max(parts, 0)
    examples:
      - share(4, 2) == [2, 2]
classes:
  - signature: class Shelf
    attributes: {items: "list[str]"}
    methods:
      - signature: "def put(self, item: str) -> bool"
      - signature: "def at(self, index: int) -> str"
        raises:
          IndexError: index < 0
      - signature: "def count(self) -> int"
        postconditions: result == len(self.items)
    examples:
      - |
        shelf = Shelf()
        shelf.put("tea")
        shelf.at(0) == "tea"
"""
CODE = """\
class Shelf:
    def __init__(self) -> None:
        self.items: list[str] = []

    def put(self, item: str) -> bool:
        self.items.append(item)
        return len(self.items) == 1

    def at(self, index: int) -> str:
        if index < 0:
            raise IndexError(index)
        return self.items[index] if index < len(self.items) else ""

    def count(self) -> int:
        return len(self.items)


def share(units: int, parts: int) -> list[int]:
    if parts > 99:
        raise OverflowError(parts)
    return [units // parts for _ in range(parts)]
"""
PATH = "specs/shop.yaml"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop"))
    project.spec("shop", SPEC)
    project.adopt("shop", CODE)
    return project


@pytest.fixture
def shop(built):
    built.write(PATH, SPEC)
    return built


def answer(project, call, *flags):
    return project.run("refine", "shop", "--call", call, *flags, "--format", "json")


def new_lines(project):
    old = SPEC.splitlines()
    lines = project.read(PATH).splitlines()
    assert [line for line in old if line not in lines] == []
    return [line.strip() for line in lines if line not in old]


def test_a_value_is_one_new_line_and_is_added_once(shop):
    ran = answer(shop, "share(3, 2)", "--returns", "[2, 1]")
    assert shop.read(PATH) == SPEC.replace("[2, 2]\n", "[2, 2]\n      - share(3, 2) == [2, 1]\n")
    assert ran.code == 0 and "the built code is now wrong" in ran.findings[0]["message"]
    again = answer(shop, "share(3,2)", "--returns", "[2,1]")
    assert again.code == 0 and again.json[0]["added"] == [] and len(new_lines(shop)) == 1


def test_an_answer_that_the_code_gives_is_no_warning(shop):
    ran = shop.run("refine", "--call", "share(0, 1)", "--returns", "[0]")
    assert ran.code == 0 and "wrong" not in ran.out and "specc build shop" in ran.out


def test_statements_that_give_false_do_not_fail_the_example(shop):
    ran = answer(shop, "s = Shelf(); s.put('a'); s.put('b: #'); s.at(1)", "--returns", "'b: #'")
    assert (ran.code, ran.findings) == (0, [])
    assert new_lines(shop) == ["- \"s = Shelf(); _ = s.put('a'); _ = s.put('b: #'); s.at(1) == 'b: #'\""]


@pytest.mark.parametrize(
    ("call", "flags", "rule"),
    [
        ("share(3,", ["--returns", "1"], "bad-python"),
        ("share(3, 1)", ["--returns", "1; 2"], "bad-python"),
        ("x = share(3, 1)", ["--any"], "bad-call"),
        ("len([])", ["--returns", "0"], "no-unit"),
        ("share(3, 1)", ["--returns", "three"], "unknown-name"),
        ("share(3)", ["--returns", "[3]"], "bad-call"),
        ("share(1 // 0, 1)", ["--any"], "bad-call"),
        ("share(3.5, 1)", ["--returns", "[3]"], "wrong-type"),
        ("share(3, 1)", ["--returns", "'3'"], "against-type"),
        ("share(-1, 1)", ["--any"], "outside-preconditions"),
        ("share(3, 1)", ["--returns", "[1, 2]"], "against-postcondition"),
        ("share(4, parts=2)", ["--returns", "[3, 1]"], "examples-disagree"),
        ("share(3, 100)", ["--returns", "[]"], "against-raises"),
        ("share(3, 100)", ["--raises", "KeyError"], "against-raises"),
        ("share(3, 0)", ["--raises", "ValueError", "--when", "parts < 0"], "condition-misses"),
        ("share(3, 0)", ["--raises", "ValueError", "--when", "parts < 5"], "condition-too-wide"),
        ("share(3, 0)", ["--invalid", "--requires", "parts >= 0"], "condition-misses"),
        ("share(3, 0)", ["--invalid", "--requires", "parts > 5"], "condition-too-wide"),
        ("s = Shelf(); s.put(1); s.count()", ["--returns", "1"], "wrong-type"),
        ("s = Shelf(); s.count()", ["--returns", "1"], "against-postcondition"),
        ("s = Shelf(); s.at(-1); s.count()", ["--returns", "0"], "against-raises"),
        ("s = Shelf(); s.at(0)", ["--invalid", "--requires", "0 < index"], "condition-too-wide"),
        ("s = Shelf(); s.at(0)", ["--raises", "KeyError", "--when", "index == 0"], "condition-too-wide"),
        ("share(3, 0)", [], "bad-flags"),
        ("share(3, 0)", ["--any", "--when", "True"], "bad-flags"),
    ],
)
def test_a_bad_answer_changes_nothing(shop, call, flags, rule):
    ran = answer(shop, call, *flags)
    assert (ran.code, ran.rules) == (2, [rule])
    assert shop.read(PATH) == SPEC


@pytest.mark.parametrize(
    ("call", "flags", "proposal"),
    [
        ("share(3, 0)", ["--raises", "ValueError"], '--when "parts <= 0"'),
        ("share(3, -1)", ["--invalid"], '--requires "parts >= 0"'),
        ("s = Shelf()\ns.put('')", ["--invalid"], '--requires "len(item) > 0"'),
        ("s = Shelf()\ns.put('a')\ns.at(1)", ["--raises", "KeyError"], '--when "index >= len(self.items)"'),
    ],
)
def test_a_condition_is_proposed_and_never_assumed(shop, call, flags, proposal):
    [finding] = answer(shop, call, *flags).findings
    assert finding["rule"] == "needs-condition" and finding["help"].startswith(f"add {proposal}")
    assert shop.read(PATH) == SPEC


def test_raising_adds_its_condition_once(shop):
    assert answer(shop, "share(3, 0)", "--raises", "ValueError", "--when", "parts < 1").code == 0
    assert answer(shop, "share(3, -1)", "--raises", "ValueError").code == 0
    calls = ["- call: share(3, 0)", "raises: ValueError", "- call: share(3, -1)", "raises: ValueError"]
    assert new_lines(shop) == ["ValueError: parts < 1", *calls]


def test_an_invalid_input_adds_a_precondition_once(shop):
    for _ in range(2):
        assert answer(shop, "share(3, 0)", "--invalid", "--requires", "parts > 0").code == 0
    assert new_lines(shop) == ["- parts > 0"]


def test_any_answer_leaves_the_build_up_to_date(shop):
    assert answer(shop, "share(3, 2)", "--any").code == 0
    assert new_lines(shop) == ["unspecified:", "- share(3, 2)"]
    assert shop.run("check").code == 0


def test_an_unbuilt_spec_behind_a_link_keeps_its_link_and_its_mode(project):
    project.write("elsewhere.yaml", SPEC)
    target = project.root / "elsewhere.yaml"
    target.chmod(0o640)
    (project.root / "specs").mkdir()
    (project.root / PATH).symlink_to(target)
    assert answer(project, "share('3', 1)", "--any").code == 2
    assert answer(project, "share(3, 0)", "--raises", "ValueError", "--when", "parts < 1").code == 0
    assert (project.root / PATH).is_symlink() and "parts < 1" in target.read_text()
    assert os.stat(target).st_mode & 0o777 == 0o640


def test_questions_are_printed_without_a_terminal(shop):
    ran = shop.run("refine", "--questions", "1", "--format", "json")
    [module] = ran.json
    [question] = module["questions"]
    assert (ran.code, list(module), module["findings"]) == (1, ["name", "findings", "questions"], [])
    assert list(question) == ["unit", "call", "answers"] and "built" in question["answers"][0]["from"]
    text = shop.run("refine", "--questions", "1")
    assert text.code == 1 and question["call"].splitlines()[-1] in text.out and "--returns" in text.out
    assert shop.read(PATH) == SPEC


def test_proposed_conditions_are_printed_and_not_written(project):
    spec = 'functions:\n  - signature: "def twice(n: int) -> int"\n    examples: twice(2) == 4\n'
    project.spec("shop", spec)
    project.adopt("shop", "def twice(n: int) -> int:\n    return n * 2\n")
    reply = "```python\ndef check(n):\n    result = twice(n)\n    assert result - n == n\n```"
    model = ScriptedModel(respond=lambda request: reply)
    flags = ["refine", "--opinions", "0", "--model", "scripted"]
    [module] = project.run(*flags, "--format", "json", model=model).json
    [condition] = module["conditions"]
    assert (condition["owner"], condition["yaml"]) == ("twice", "postconditions:\n  - result - n == n")
    assert "from 0% to 100%" in project.run(*flags, "--format", "markdown", model=model).out
    assert project.read(PATH) == spec
