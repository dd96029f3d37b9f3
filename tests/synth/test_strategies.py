import pytest

from specc.synth.strategies import own_tests, review_objection
from tests.synth.support import RIGHT, TOTAL, WRONG, build


def build_by(project, strategy, *replies, attempts="1"):
    project.spec("m", TOTAL)
    return build(project, *replies, flags=["--strategy", strategy, "--attempts", attempts])


def test_bare_shows_no_condition_but_the_gate_checks_them_all(project):
    ran, model = build_by(project, "bare", WRONG)
    assert "Add up the numbers" in model.prompts[0]
    assert "result == sum" not in model.prompts[0] and "[1, 2, 3]" not in model.prompts[0]
    assert ran.rules[0] == "postcondition"


def test_a_models_own_tests_are_shown_to_it_and_a_wrong_one_rejects_nothing(project):
    ran, model = build_by(project, "test-first", "assert total([]) == 99", WRONG, RIGHT, attempts="2")
    assert ran.code == 0 and all("assert total([]) == 99" in prompt for prompt in model.prompts[1:])
    record = project.evidence("m")["units"]["total"]
    assert record["attempts"] == 2 and record["tokens_out"] == ran.json[-1]["summary"]["tokens_out"]


@pytest.mark.slow
def test_a_review_guides_a_revision(project):
    ran, model = build_by(project, "self-review", WRONG, "It drops repeats.", RIGHT)
    assert ran.code == 0 and "set(xs)" in model.prompts[1] and "It drops repeats." in model.prompts[2]


def test_a_review_accepts_nothing(project):
    assert build_by(project, "self-review", WRONG, "OK")[0].rules[0] == "postcondition"


@pytest.mark.parametrize("revision", [WRONG, "No code."])
@pytest.mark.slow
def test_a_review_rejects_nothing(project, revision):
    ran, _ = build_by(project, "self-review", RIGHT, "It counts repeats.", revision)
    assert ran.code == 0 and "return sum(xs)" in project.read("build/m.py")


def test_an_unknown_strategy_is_refused(project):
    ran, _ = build_by(project, "clever")
    assert ran.code == 2 and "one of bare, spec, test-first, self-review" in ran.findings[0]["message"]


def test_only_whole_assertions_about_the_unit_are_tests():
    reply = "Tests:\n```python\n  assert f(1) == 2\nassert g(1)\nf(2)\nassert f(1) == 2\nassert f([1,"
    assert own_tests(reply, "f") == ["assert f(1) == 2"]


@pytest.mark.parametrize(
    ("review", "objects"),
    [
        ("**OK**", False),
        ("", False),
        ("The function is correct. It adds them.", False),
        ("Not OK: it is slow", True),
        ("The function is not correct.", True),
        ("The function is incorrect.", True),
        ("It looks right, but it drops repeats.", True),
    ],
)
def test_what_counts_as_an_objection(review, objects):
    assert bool(review_objection(review)) == objects
