import os
import re
import shutil
import subprocess
import sys
import textwrap
from hashlib import sha256
from pathlib import Path

import pytest

from specc.emit.generated_tests import SHARED_MODULE, import_test, shared_source
from specc.jobs.child.test_writer.corpus import most_varied, traits_of
from specc.jobs.child.test_writer.strategies import strategy_for
from tests.build.samples import fenced
from tests.projects import Project
from tests.scripted import ScriptedModel

BASE_SPEC = """
    types: |
      from dataclasses import dataclass

      @dataclass(frozen=True)
      class Point:
          x: int
          y: int
    functions:
      - signature: "def half(n: int) -> int"
        preconditions: n % 2 == 0
        postconditions: result * 2 == n
        examples: half(4) == 2
    invariants:
      - for_all: "n: int"
        holds: half(n) + half(n) == n
"""
BASE_CODE = """
    def half(n):
        return n // 2
"""
SPEC = """
    uses: kit.base
    types: |
      from collections.abc import Callable, Iterator
      from datetime import date
    helpers: |
      def test_sum(items):
          return sum(items)
    classes:
      - signature: class Account
        attributes: {balance: int}
        invariants: self.balance >= 0
        methods:
          - signature: "def __init__(self, balance: int = 0) -> None"
            raises: {ValueError: balance < 0}
            postconditions: self.balance == balance
          - signature: "def deposit(self, cents: int) -> None"
            preconditions: cents > 0
            postconditions: self.balance == old.self.balance + cents
          - signature: "def is_empty(self) -> bool"
            postconditions: result == (self.balance == 0)
        examples:
          - |
            account = Account()
            account.is_empty()
            account.deposit(5)
            account.balance == 5
    functions:
      - signature: "def split(cents: int, *, parts: int = 2) -> list[int]"
        preconditions: parts <= 20
        raises: {ValueError: parts < 1, OverflowError: cents < 0}
        postconditions: [test_sum(result) == cents, len(result) == parts]
        examples:
          - split(10, parts=3) == [4, 3, 3]
          - {call: "split(10, parts=0)", raises: ValueError}
        holdout: split(3) == [2, 1]
      - signature: "def opened(given: int, support: list[int]) -> Account"
        preconditions: given >= 0
        postconditions: result == Account(given)
        examples: opened(1, []) == Account(1)
      - signature: "def doubled(items: Iterator[int]) -> Iterator[int]"
        postconditions:
          - list(result) == [2 * item for item in items]
          - all(item % 2 == 0 for item in result)
        examples: list(doubled(iter([1]))) == [2]
      - signature: "async def third(x: float) -> float"
        inputs: {x: "st.floats(0, 10)"}
        postconditions: result * 3 == approx(x)
        examples: await third(1.0) == approx(0.3333333)
      - signature: "def moved(point: Point, day: date, step: Callable[[int], int]) -> Point"
        postconditions: result.x == step(point.x) and result.y == day.day
        examples: 'moved(Point(1, 2), date(2020, 1, 5), lambda n: n + 1) == Point(2, 5)'
"""
CODE = """
    from kit.base import Point

    class Account:
        def __init__(self, balance=0):
            if balance < 0:
                raise ValueError("negative")
            self.balance = balance

        def deposit(self, cents):
            self.balance += cents

        def is_empty(self):
            return self.balance == 0

    def split(cents, *, parts=2):
        if parts < 1:
            raise ValueError("no parts")
        if cents < 0:
            raise OverflowError("negative")
        share, rest = divmod(cents, parts)
        return [share + (index < rest) for index in range(parts)]

    def opened(given, support):
        return Account(given)

    def doubled(items):
        for item in items:
            yield 2 * item

    async def third(x):
        return x / 3

    def moved(point, day, step):
        return Point(step(point.x), day.day)
"""
TESTS = "build/tests/test_kit__all.py"


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("kit"))
    for name, spec, code in (("kit.base", BASE_SPEC, BASE_CODE), ("kit.all", SPEC, CODE)):
        project.spec(
            name, re.sub(r"(?m)^      - signature: .*\n", r"\g<0>        skip: [symbolic, overfit]\n", spec)
        )
        project.adopt(name, code)
    return project


def run_pytest(root, *args):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider", "-W", "error"]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run([*command, *args], cwd=root, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "text",
    [
        "from kit.all import Account, doubled, moved, opened, split, third\nfrom kit.base import Point\n",
        "def test_split_example_1():\n    assert split(10, parts=3) == [4, 3, 3]\n",
        "raises(ValueError):\n        split(10, parts=0)\n",
        "def test_split_holdout_1():",
        "    assert account.is_empty()\n    account.deposit(5)\n    assert account.balance == 5\n",
        "    assert len(result) == parts\n",
        "    assume(parts <= 20)\n    check_split(cents, parts=parts)\n",
        "    assert self.balance == old.self.balance + cents\n",
        "class AccountMachine(RuleBasedStateMachine):",
        ".same(opened(1, []), Account(1))",
        "x=st.floats(0, 10)",
        "def test_doubled_corpus():",
        "def test_moved_contract(",
    ],
)
def test_the_tests_show_the_examples_and_conditions(kit, text):
    assert text in kit.read(TESTS)
    assert "not run as" not in kit.read(TESTS)


def test_a_law_that_could_break_a_precondition_draws_only_listed_values(kit):
    assert "@given(n=support.values(" in kit.read("build/tests/test_kit__base.py").partition("check_law_1")[2]


def test_the_tests_pass_and_catch_mistakes_that_the_examples_miss(kit, tmp_path):
    ran = run_pytest(kit.root, "build/tests")
    assert ran.returncode == 0, ran.stdout
    shutil.copytree(kit.root / "build", tmp_path / "build")
    broken = Project(tmp_path)
    broken.edit("build/kit/all.py", "self.balance += cents", "self.balance = cents")
    broken.edit("build/kit/all.py", "cents < 0:\n        raise", "cents <= 0:\n        raise")
    broken.edit("build/kit/all.py", "yield 2 * item", "yield 2 * abs(item)")
    broken.edit("build/kit/all.py", "return Account(given)", "support.clear()\n    return Account(given)")
    failed = run_pytest(tmp_path, TESTS, "-k", "corpus or example").stdout
    assert re.findall(r"FAILED \S+::test_(\w+)", failed) == [
        f"{name}_corpus" for name in ("Account", "split", "opened", "doubled")
    ]


def test_what_plain_python_cannot_run_is_left_out_with_a_comment(project):
    project.spec(
        "waits",
        """
        helpers: |
          def twice(x):
              return 2 * later(x)
        functions:
          - signature: "async def later(x: int) -> int"
            postconditions: twice(x) == 2 * x
            examples: [twice(1) == 2, later(3) == 3]
        """,
    )
    project.adopt("waits", "async def later(x):\n    return x\n")
    text = project.read("build/tests/test_waits.py")
    assert "# Example 1 of later does not run as a plain test." in text
    assert "# The contract of later does not run as a plain test." in text
    assert re.findall(r"def (test\w+)", text) == ["test_later_example_2"]


def test_a_past_counterexample_becomes_a_regression_test(project):
    project.spec("kit.base", BASE_SPEC)
    wrong = "def half(n):\n    return abs(n) // 2\n"
    model = ScriptedModel(fenced(wrong), fenced(textwrap.dedent(BASE_CODE)))
    assert project.run("build", "--model", "command:scripted", model=model).code == 0
    text = project.read("build/tests/test_kit__base.py")
    assert re.search(r"def test_half_regression_1\(\):\n.*\n    check_half\(-2\)\n", text)


def test_refresh_replaces_the_tests_of_an_earlier_release_and_keeps_the_code(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored/format-1.zip", tmp_path)
    project = Project(tmp_path)
    project.edit("pyproject.toml", '"none"', '"command:false"')
    before = project.output()
    assert project.run("build", "--refresh").code == 0
    after = project.output()
    assert [path for path in after if "/_support_" in path and path.endswith(".py")] == [
        f"build/tests/{SHARED_MODULE}.py"
    ]
    modules = [path for path in before if path.endswith(".py") and not path.startswith("build/tests/")]
    assert modules and all(after[path] == before[path] for path in modules)
    assert run_pytest(project.root, "build/tests").returncode == 0
    assert project.run("build", "--refresh", "--force").code == 2


def test_the_shared_file_never_changes_under_one_name():
    """Tests from other releases import it too. To change it, give it the next number."""
    digest = sha256(shared_source().encode()).hexdigest()[:16]
    assert (SHARED_MODULE, digest) == ("_support_v1", "a558b1169d731e7f")


def test_the_last_resort_imports_the_module(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "lonely.py").write_text("raise SystemExit(7)")
    (tmp_path / "tests/run.py").write_text(f"{import_test('lonely', ['..'])}\ntest_import()")
    assert subprocess.run([sys.executable, "-B", tmp_path / "tests/run.py"]).returncode == 7


def test_the_corpus_prefers_rare_shapes():
    lists = [*([n, n + 5, n + 10] for n in range(10, 60)), [], [7, 7], [3, -1]]
    traits = [list(traits_of({"items": each})) for each in lists]
    chosen = [lists[index] for index in most_varied(traits, [1] * len(lists), 8)]
    assert [] in chosen and [7, 7] in chosen and [3, -1] in chosen


@pytest.mark.parametrize(
    ("annotation", "tried", "strategy"),
    [
        ("int", [-3, 40, 10**9], "st.integers(-3, 40)"),
        ("list[str] | None", [["ba"], None], "st.lists(st.text('ab', max_size=2), max_size=2) | st.none()"),
        ("int", [10**9], None),
        ("Point", [1], None),
    ],
)
def test_strategies_stay_within_what_was_tried(annotation, tried, strategy):
    assert strategy_for(annotation, tried, "st") == strategy
