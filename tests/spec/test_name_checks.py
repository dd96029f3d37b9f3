import sys

import pytest

from specc.project.imported import missing_modules
from specc.project.modules import ProjectModules
from specc.project.settings import Settings
from specc.pycode.scopes import bound_names, defined_names
from tests.spec.support import HEAD, WHOLE, fault, faults, sound


@pytest.mark.parametrize(
    "lines",
    [
        "postconditions: result == old.x == approx(math.pi) or re and itertools and string",
        "postconditions: all(y == z for y in [x] for z in [y] if (w := z)) and w",
        "postconditions: '(lambda y, z=x: y + z)(1) > 0'",
        "postconditions: await f(x) == result",
        "holdout: |\n      import json\n      for y in json.loads('[1]'):\n          await f(y) == y",
        "raises: {re.error: [x < 0, x > 9]}",
    ],
)
def test_names_in_scope(lines):
    assert sound(f"{HEAD}    {lines}\n")


@pytest.mark.parametrize(
    ("lines", "help"),
    [
        ("postconditions: reslt > 0", "`result`"),
        ("preconditions: result > 0", "only in `postconditions`"),
        ("raises: {KeyError: old.x}", "only in `postconditions`"),
        ("raises: {ValueErorr: x < 0}", "`ValueError`"),
        ("holdout: {call: f(0), raises: Missing}", "`types`"),
        ("preconditions: self.a", "methods"),
        ("preconditions: st.none()", "`inputs`"),
        ("preconditions: n > 0", "`helpers`"),
        ("preconditions: all(y for y in [x]) and y", "`helpers`"),
        ("preconditions: all(y for y in y)", "`helpers`"),
        ("preconditions: true", "`True`"),
        ("preconditions: json.dumps(x) > ''", "`import json`"),
        ("holdout: f(x) == 2", "`helpers`"),
        ("inputs: {x: st.just(x)}", "`helpers`"),
    ],
)
def test_names_out_of_scope(lines, help):
    finding = fault(f"{HEAD}    {lines}\n")
    assert (finding.rule, finding.line) == ("unknown-name", 4) and help in finding.help


@pytest.mark.parametrize(
    ("annotation", "help"),
    [
        ("List[int]", "from typing import List"),
        ("Iterator[int]", "from collections.abc import Iterator"),
        ("list['Decimal']", "from decimal import Decimal"),
        ("re.Pattern[str]", "import re"),
        ("T", "TypeVar"),
        ("Helper", "goes in `types`"),
    ],
)
def test_signatures_see_less(annotation, help):
    finding = fault(HEAD.replace("x: int", f"x: {annotation}") + "helpers: Helper = int")
    assert finding.rule == "unknown-name" and help in finding.help


def test_a_name_in_a_block_is_placed():
    finding = fault(WHOLE.replace("math.isfinite", "maths.isfinite"))
    assert WHOLE.split("\n")[finding.line - 1][finding.column - 1 :].startswith("math.isfinite")


def test_a_name_in_one_quoted_line_is_placed_on_it():
    assert faults(HEAD + r'helpers: "a = 1\nb = 2\nc = gone"') == [("unknown-name", 4)]


def test_types_come_before_the_classes():
    assert faults(WHOLE.replace("helpers: |", "  Shelves = list[Shelf]\nhelpers: |")) == [
        ("unknown-name", 12)
    ]


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ("<= self.room", "<= self._room", "undeclared-member"),
        ("old.self.items", "old.self.item", "undeclared-member"),
        ("old.self.items", "old.items", "bad-old"),
        ("old.self.items", "old(self.items)", "bad-old"),
        ("OverflowError: self", "len: self", "bad-name"),
    ],
)
def test_members(before, after, rule):
    assert fault(WHOLE.replace(before, after)).rule == rule


def test_members_are_inherited():
    child = "uses: p.base\nclasses:\n  - signature: class Child({})\n    invariants: self.{} > 0"
    assert sound(child.format("Shelf", "room"), base=WHOLE)
    assert sound(child.format("Exception", "args"), base=WHOLE)
    assert faults(child.format("Shelf", "rooms"), base=WHOLE) == [("undeclared-member", 4)]


def test_only_public_definitions_come_with_uses():
    text = HEAD + "    preconditions: {}\nuses: p.base\n"
    assert sound(text.format("share(x) and Item"), base=WHOLE)
    for name in ("total", "dataclass", "decimal"):
        assert faults(text.format(name), base=WHOLE) == [("unknown-name", 4)]
    assert faults(text.format("x") + "helpers: share = 1", base=WHOLE) == [("helper-shadows", 6)]


def test_bound_names():
    source = "import a.b, c as d\ne = [f for f in d if (g := f)]\ndef h(i): j = i"
    assert (bound_names(source), defined_names(source)) == (["a", "d", "e", "g", "h"], ["e", "g", "h"])


def test_missing_dependencies_are_named_and_none_is_imported(tmp_path, monkeypatch):
    (tmp_path / "present.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    spec = sound(
        f"{HEAD}dependencies: [present.sub, absent_a]\ntypes: import absent_b.c\nhelpers: import absent_a"
    )
    assert [
        (f.rule, f.line) for f in missing_modules(ProjectModules(Settings(tmp_path / "project")), spec)
    ] == [("missing-dependency", n) for n in (4, 5)]
    assert "present" not in sys.modules
