"""Built classes, laws, and modules that use each other."""

import shutil

import pytest

from tests.review.repository import Repository, kinds

pytestmark = pytest.mark.slow

PILE = """
    classes:
      - signature: class Pile
        attributes: {size: int}
        invariants:
          - self.size >= 0
        methods:
          - signature: "def add(self, x: int) -> None"
            postconditions:
              - self.size == old.self.size + 1
          - signature: "def take(self) -> int"
            preconditions:
              - self.size > 0
        examples:
          - |
            pile = Pile()
            pile.add(4)
            pile.take() == 4
"""
STACK = """
    class Pile:
        size: int

        def __init__(self) -> None:
            self.size = 0
            self._items: list[int] = []

        def add(self, x: int) -> None:
            self._items.append(x)
            self.size += 1

        def take(self) -> int:
            self.size -= 1
            return self._items.pop()
"""
HALF = """
    types: |
      MOST = 100
    functions:
      - signature: "def half(n: int) -> int"
        postconditions: ["abs(2 * result - n) <= 1"]
      - signature: "def double(n: int) -> int"
        postconditions: [result == n + n]
    invariants:
      - for_all: "n: int"
        holds: half(double(n)) == n
"""
HALVING = """
    MOST = 100

    def half(n: int) -> int:
        return n // 2

    def double(n: int) -> int:
        return 2 * n
"""
MIDDLE = """
    uses: [shop.half]
    functions:
      - signature: "def middle(n: int) -> int"
        preconditions: [0 <= n <= MOST]
        postconditions: [0 <= result <= n]
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    built = Repository(tmp_path_factory.mktemp("built"))
    for name, spec, code in (
        ("pile", PILE, STACK),
        ("half", HALF, HALVING),
        ("middle", MIDDLE, "from .half import half\n\ndef middle(n: int) -> int:\n    return half(n)\n"),
    ):
        built.spec(f"shop.{name}", spec)
        built.adopt(f"shop.{name}", code)
    built.commit()
    return built.root


@pytest.fixture
def repo(original, tmp_path):
    return Repository(shutil.copytree(original, tmp_path / "project"))


def last_answer(source, call):
    *before, last = call.splitlines()
    names = {}
    exec("\n".join([source, *before]), names)
    return eval(last, names)


def test_a_class_that_answers_differently_shows_calls_that_replay(repo):
    old = repo.read("build/shop/pile.py")
    repo.adopt("shop.pile", STACK.replace("pop()", "pop(0)"))
    found, author = repo.diff()
    assert kinds([found, author]) == ["breaking behaviour-changed", "note code-changed"]
    answers = [last_answer(source, found["call"]) for source in (old, repo.read("build/shop/pile.py"))]
    assert found["message"].splitlines()[1:] == [f"old: {answers[0]}", f"new: {answers[1]}"]


def test_a_methods_precondition_is_shown_on_an_instance(repo):
    repo.edit("specs/shop/pile.yaml", "self.size > 0", "self.size > 1")
    [found] = repo.diff()
    assert kinds([found]) == ["breaking precondition-stronger"]
    assert found["call"].splitlines() == ["my_pile = Pile()", "my_pile.add(0)", "my_pile.take()"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("self.size >= 0", "self.size >= -1", "warning invariant-weaker"),
        ("self.size >= 0", "0 <= self.size < 3", "note invariant-stronger"),
        ("== old.self.size + 1", ">= old.self.size", "warning postcondition-weaker"),
    ],
)
def test_the_conditions_of_a_class(repo, old, new, expected):
    repo.edit("specs/shop/pile.yaml", old, new)
    assert kinds(repo.diff()) == [expected]


def test_a_law_that_is_given_less(repo):
    repo.edit("specs/shop/half.yaml", "    holds:", "    given: [n >= 0]\n    holds:")
    [found] = repo.diff()
    assert kinds([found]) == ["warning law-weaker"]
    assert "-1" in found["call"]


def test_new_code_reaches_the_modules_that_use_it_and_only_the_units_that_changed(repo):
    repo.adopt("shop.half", HALVING.replace("n // 2", "(n + 1) // 2"))
    assert [(each["rule"], each["unit"], each["call"]) for each in repo.diff()] == [
        ("behaviour-changed", "half", "half(1)"),
        ("behaviour-changed", "middle", "middle(1)"),
        ("code-changed", "half", None),
    ]


def test_a_used_constant_tightens_the_users_precondition(repo):
    repo.edit("specs/shop/half.yaml", "MOST = 100", "MOST = 99")
    found = repo.diff()
    assert kinds(found) == ["breaking precondition-stronger", "warning type-changed"]
    assert (found[0]["path"], found[0]["call"]) == ("specs/shop/middle.yaml", "middle(100)")


def test_a_new_use_is_a_dependency(repo):
    repo.edit("specs/shop/middle.yaml", "[shop.half]", "[shop.half, shop.pile]")
    assert kinds(repo.diff()) == ["warning dependency-added"]
