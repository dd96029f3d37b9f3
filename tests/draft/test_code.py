import pytest

from tests.draft.support import drafted, python, remarks, spec_of


def test_what_is_drafted_from_code_is_true_of_it(project):
    project.write("half.py", "def half(n: int) -> int:\n    return n // 2\n")
    replies = [
        python("assert half(4) == 2\nassert half(-1) == 0"),
        python("def check(n):\n    assert n > -9\n    result = half(n)\n"
               "    assert result != 7\n    assert 0 <= n - 2 * result <= 1"),
    ]  # fmt: skip
    ran, _ = drafted(project, "half.py", replies=replies)
    assert spec_of(project, "half")["functions"] == [
        {
            "signature": "def half(n: int) -> int",
            "postconditions": ["0 <= n - 2 * result <= 1"],
            "examples": ["half(4) == 2", "half(-1) == -1"],
        }
    ]
    assert "the model expected `half(-1) == 0`" in remarks(ran)
    assert "left out `result != 7`" in remarks(ran)
    assert (ran.code, ran.json[0]["verdict"]) == (0, "accepted")


def test_a_draft_keeps_only_the_conditions_and_laws_that_raise_its_strength(project):
    project.write("flip.py", "def flip(text: str) -> str:\n    return text[::-1]\n")
    replies = [
        python("assert flip('ab') == 'ba'"),
        python("def check(text):\n    result = flip(text)\n    assert len(result) >= 0"),
        python("def law_twice(text: str):\n    assert flip(flip(text)) == text"),
    ]
    ran, model = drafted(project, "flip.py", replies=replies)
    spec = spec_of(project, "flip")
    assert spec["invariants"] == [{"for_all": "text: str", "holds": "flip(flip(text)) == text"}]
    assert "postconditions" not in spec["functions"][0] and "left out `len(result) >= 0`" in remarks(ran)
    assert "could return" in model.prompts[-1]
    assert (ran.code, ran.json[0]["verdict"]) == (0, "accepted")


@pytest.mark.slow
def test_with_no_model_the_code_and_its_doctests_are_enough(project):
    project.write(
        "lib/my-stats.py",
        '''
        """Small sums."""

        class Negative(ValueError):
            pass

        def last(xs):
            """
            >>> last([1, 2])
            2
            >>> last([1])
            7
            """
            return xs[-1]

        def push(xs: list[int], x: int) -> int:
            """
            >>> push([1], 2)
            2
            """
            if x < 0:
                raise Negative("below zero")
            xs.append(x)
            return len(xs)
        ''',
    )
    ran = project.run("draft", "lib/my-stats.py", "--format", "json")
    last, push = spec_of(project, "my_stats")["functions"]
    assert last == {
        "signature": "def last(xs: list[int]) -> int",
        "preconditions": ["len(xs) > 0"],
        "examples": ["last([1, 2]) == 2"],
    }
    assert (push["mutates"], push["raises"]) == (["xs"], {"Negative": "x < 0"})
    assert "left out `last([1]) == 7`" in remarks(ran)
    assert "IndexError" in remarks(ran)
    assert "with no model's help" in project.read("specs/my_stats.yaml")
    assert (ran.code, ran.json[0]["verdict"]) == (0, "accepted")


@pytest.mark.slow
def test_a_class_is_drafted_and_then_adopted(project):
    project.write(
        "tally.py",
        """
        class Tally:
            def __init__(self) -> None:
                self.count: int = 0

            def bump(self) -> None:
                self.count += 1
        """,
    )
    replies = [
        python("it = Tally()\nit.bump()\nassert it.count == 1"),
        python("def check(self):\n    assert self.count >= 0\n    assert self.count < 3"),
    ]
    ran, _ = drafted(project, "tally.py", replies=replies)
    (tally,) = spec_of(project, "tally")["classes"]
    assert (tally["attributes"], tally["invariants"]) == ({"count": "int"}, ["self.count >= 0"])
    assert tally["examples"] == ["it = Tally()\nit.bump()\nit.count == 1\n"]
    assert (ran.code, project.run("adopt", "tally", "tally.py").code) == (0, 0)


@pytest.mark.slow
def test_a_bug_in_the_code_is_reported_and_no_condition_stays_unchecked(project):
    project.write("share.py", "def share(n: int) -> int:\n    return 12 // (n - 3)\n")
    replies = [python("assert share(4) == 12"), python("assert result <= 12")]
    ran, _ = drafted(project, "share.py", replies=replies)
    assert "postconditions" not in spec_of(project, "share")["functions"][0]
    assert "share(3)" in remarks(ran)
    assert (ran.code, ran.json[0]["verdict"]) == (1, "rejected")


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("def f(:", "syntax"),
        ("def _f(): ...", "no-units"),
        ("raise ValueError\ndef f(n: int) -> int: ...", "cannot-run"),
    ],
)
def test_code_that_cannot_be_drafted_costs_no_request(project, code, rule):
    project.write("given.py", code)
    ran, model = drafted(project, "given.py")
    assert (ran.code, ran.rules, model.history) == (2, [rule], [])
    assert not (project.root / "specs").exists()
