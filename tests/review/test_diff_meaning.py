"""Changes that reading two specs shows."""

import ast

import pytest

from specc.review.diff.signature_changes import class_changes
from tests.review.repository import Repository, kinds

SPEC = """
    description: Shapes.
    types: |
      from collections.abc import Sequence
      from dataclasses import dataclass
      from enum import Enum
      LIMIT = 9
      class Hue(Enum):
          RED = 1
          BLUE = 2
      @dataclass
      class Dot:
          x: int
          y: int
    helpers: |
      def twice(n):
          return 2 * n
    classes:
      - signature: class Pile
        attributes: {size: int}
        methods:
          - signature: "def add(self, x: int) -> None"
          - signature: "def top(self) -> int"
        examples: [Pile().size == 0]
    functions:
      - signature: "def f(xs: list[int], n: int = 1) -> int | None"
        description: Something.
        examples:
          - f([1]) == 1
          - f([2]) == twice(1)
        holdout:
          - f([3]) == 3
        inputs: {n: "st.integers(0, 50)"}
        complexity: {call: "f([0] * n)", time: n}
        skip: [overfit]
    invariants:
      - for_all: "k: int"
        holds: f([k]) == k
      - says: It is fair.
"""


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    repo = Repository(tmp_path_factory.mktemp("shapes"))
    repo.spec("m", SPEC)
    repo.commit()
    return repo


@pytest.fixture
def edited(committed):
    def findings(old, new):
        committed.spec("m", SPEC)
        committed.edit("specs/m.yaml", old, new)
        return kinds(committed.diff())

    return findings


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("skip: [overfit]", "skip: [overfit, symbolic]", "skip-added"),
        ("    attributes:", "    skip: [symbolic]\n    attributes:", "skip-added"),
        ("      - f([1]) == 1\n", "", "example-removed"),
        ("    holdout:\n      - f([3]) == 3\n", "", "holdout-removed"),
        ("inputs: {", "inputs: {xs: 'st.just([])', ", "inputs-narrowed"),
        ("    holds:", "    inputs: {k: st.just(0)}\n    holds:", "inputs-narrowed"),
        ("st.integers(0, 50)", "st.integers(0, 5)", "inputs-changed"),
        ("2 * n", "n + 1", "helper-changed"),
        ("Shapes.", "Shapes.\ndependencies: [numpy]", "dependency-added"),
        ("  LIMIT", "  import numpy\n  LIMIT", "dependency-added"),
        ("time: n}", "time: n^2}", "complexity-weaker"),
        ('    complexity: {call: "f([0] * n)", time: n}\n', "", "complexity-weaker"),
        ("[0] * n", "[0] * min(n, 2)", "complexity-changed"),
        ("    skip:", "    mutates: [xs]\n    skip:", "mutates-added"),
        ('  - for_all: "k: int"\n    holds: f([k]) == k\n', "", "law-removed"),
        ("LIMIT = 9", "LIMIT = 8", "type-changed"),
    ],
)
def test_what_lowers_the_bar_is_a_warning(edited, old, new, rule):
    assert edited(old, new) == [f"warning {rule}"]


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("n: int = 1", "n: int = 2", "default-changed"),
        ("n: int = 1", "*, n: int = 1", "parameter-moved"),
        ("n: int = 1", "n: bool = 1", "parameter-type-changed"),
        ("n: int = 1", "n: int = 1, /", "parameter-moved"),
        ("int | None", "int | str | None", "return-type-changed"),
        ("add(self, x: int)", "add(self, x: int, y: int)", "parameter-added"),
        ("add(self, x: int)", "add(self)", "parameter-removed"),
        ("add(self, x: int)", "add(self, item: int)", "parameter-renamed"),
        ('"def top', '"@property\\ndef top', "signature-changed"),
        ('      - signature: "def top(self) -> int"\n', "", "unit-removed"),
        ("{size: int}", "{size: float}", "attribute-changed"),
        ("f([1]) == 1", "f([1]) == 5", "example-changed"),
        ("      BLUE = 2\n", "", "member-removed"),
        ("      y: int\n", "      y: int\n      z: int\n", "member-added"),
        ("x: int\n      y: int", "y: int\n      x: int", "parameter-moved"),
        ("@dataclass\n", "@dataclass(frozen=True)\n", "signature-changed"),
        ("  LIMIT = 9\n", "", "type-removed"),
    ],
)
def test_what_is_breaking(edited, old, new, rule):
    assert {each for each in edited(old, new) if not each.startswith("note")} == {f"breaking {rule}"}


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("xs: list[int]", "xs: Sequence[int]", "parameter-type-changed"),
        ("int | None", "int", "return-type-changed"),
        ("n: int = 1", "n: int = 1, *, loud: bool = False", "parameter-added"),
        ("    methods:\n", '    methods:\n      - signature: "def clear(self) -> None"\n', "unit-added"),
        ("      y: int\n", "      y: int\n      z: int = 0\n", "member-added"),
        ("      - f([1]) == 1\n", "      - f([1]) == 1\n      - f([7]) == 7\n", "example-added"),
        ("    skip: [overfit]\n", "", "skip-removed"),
        ('    inputs: {n: "st.integers(0, 50)"}\n', "", "inputs-widened"),
        ("time: n}", "time: log n}", "complexity-stronger"),
        ("Something.", "Something else.", "description-changed"),
        ("  - says:", "  - says: It is quick.\n  - says:", "law-added"),
    ],
)
def test_what_is_harmless_is_a_note(edited, old, new, rule):
    assert edited(old, new) == [f"note {rule}"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int | None", "None | int"),
        (
            "      - f([1]) == 1\n      - f([2]) == twice(1)\n",
            "      - f([2]) == twice(1)\n      - f([1])==1\n",
        ),
        ("return 2 * n", "return (2*n)  # double"),
        ("  LIMIT", "  import math\n  LIMIT"),
        ("    methods:\n", '    methods:\n      - signature: "def __init__(self) -> None"\n'),
    ],
)
def test_what_is_no_change(edited, old, new):
    assert edited(old, new) == []


def test_a_new_spec_shows_its_skips_and_dependencies(tmp_path):
    repo = Repository(tmp_path)
    repo.spec("m", SPEC.replace("Shapes.", "Shapes.\n    dependencies: [numpy]"))
    assert kinds(repo.diff()) == ["warning dependency-added", "warning skip-added", "note spec-added"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("inputs = 200", "inputs = 5"),
        ("stdlib = []\n", ""),
        ("paths = 10", "paths = 10\nsandbox-confine = false"),
    ],
)
def test_settings_that_ask_for_less(tmp_path, old, new):
    repo = Repository(tmp_path)
    repo.spec("m", SPEC)
    repo.edit("pyproject.toml", "paths", "stdlib = []\npaths")
    repo.commit()
    repo.edit("pyproject.toml", old, new)
    assert kinds(repo.diff()) == ["warning setting-lowered"]


@pytest.mark.parametrize(
    ("head", "fields", "is_breaking"),
    [
        ("class Dot(BaseModel)", "x: int; y: int", True),
        ("class Dot(BaseModel)", "x: int; y: int = Field(gt=0)", True),
        ("class Dot(BaseModel)", "x: int; y: int = Field(..., gt=0)", True),
        ("class Dot(BaseModel)", "y: int = Field(1, gt=0); x: int", False),
        ("@attrs.define\nclass Dot", "x: int; y: int", True),
        ("@attrs.define\nclass Dot", "y: int = 0; x: int", True),
        ("@attrs.define\nclass Dot", "x: int; y: list = attrs.field(factory=list)", False),
        ("@dataclass\nclass Dot", "x: int; y: int = field(repr=False)", True),
        ("class Dot(TypedDict)", "x: int; y: int", True),
        ("class Dot", "x: int; y: int", False),
    ],
)
def test_a_new_field_is_breaking_if_old_calls_of_the_constructor_fail(head, fields, is_breaking):
    old, new = (ast.parse(f"{head}: {each}").body[0] for each in ("x: int", fields))
    assert any(change.breaking for change in class_changes(old, new)) == is_breaking
