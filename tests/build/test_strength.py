"""What the commands say of a spec's strength, and the setting `min-strength`."""

import json

import pytest

from tests.review.repository import Repository

SPEC = """
functions:
  - signature: "def size(n: int) -> int"
    postconditions: result >= 0
    examples: size(-2) == 2
"""
CODE = "def size(n: int) -> int:\n    return abs(n)\n"
EVIDENCE = "build/evidence/sizes.json"


@pytest.fixture
def project(tmp_path):
    project = Repository(tmp_path)
    project.spec("sizes", SPEC)
    project.write("given.py", CODE)
    return project


def strengthen(project):
    project.edit("specs/sizes.yaml", "result >= 0", "result == max(n, -n)")


def test_a_weak_spec_is_called_weak_wherever_its_code_is_accepted(project):
    for command in ("verify", "adopt"):
        ran = project.run(command, "sizes", "given.py")
        assert ran.code == 0
        assert (
            "size: weak spec" in ran.out and "could return" in ran.out and "`specc refine sizes`" in ran.out
        )
    weak = project.evidence("sizes")["units"]["size"]["strength"]
    assert weak.keys() == {"tried", "refused"} and 0 < weak["refused"] < weak["tried"]
    page = project.run("report", "-o", "-").out
    assert "Weak spec:" in page and "could return" in page and "1 unit with a weak spec" in page

    project.commit()
    strengthen(project)
    ran = project.run("build")
    assert "size: strength 100%" in ran.out and "weak" not in ran.out and "refine" not in ran.out
    assert "Weak spec:" not in project.run("report", "-o", "-").out
    assert "`sizes.size` has strength 100%, up from" in project.run("diff").out
    [change] = project.run("diff", "--format=json").json[0]["strength"]
    assert change["old"] == weak and change["new"]["refused"] == change["new"]["tried"]


def test_min_strength_fails_a_weak_spec_but_keeps_its_code(project):
    strict = "--min-strength=0.95", "--format=json"
    adopted = project.run("adopt", "sizes", "given.py", *strict)
    assert (adopted.code, adopted.rules) == (1, ["weak-spec"])
    built = project.output()
    for command in ("build", "check"):
        ran = project.run(command, *strict)
        assert (ran.code, ran.rules) == (1, ["weak-spec"]) and "specc refine sizes" in ran.findings[0]["help"]
        assert project.run(command).code == 0
    assert project.output() == built

    project.edit("specs/sizes.yaml", "result >= 0", "result >= max(0, n)")
    ran = project.run("build", *strict)
    assert (ran.code, ran.rules, ran.json[0]["status"]) == (1, ["weak-spec"], "accepted")
    project.edit("specs/sizes.yaml", "result >= max(0, n)", "result == max(n, -n)")
    assert project.run("build", *strict).code == project.run("check", *strict).code == 0


def test_evidence_without_strength_is_up_to_date_until_a_minimum_is_set(project):
    strengthen(project)
    project.adopt("sizes", CODE)
    evidence = project.evidence("sizes")
    del evidence["units"]["size"]["strength"]
    project.write(EVIDENCE, json.dumps(evidence))
    assert project.run("check").code == 0
    assert "strength not measured" in project.run("report", "-o", "-").out
    ran = project.run("check", "--min-strength=1", "--format=json")
    assert (ran.code, ran.rules) == (1, ["no-strength"]) and "specc adopt sizes" in ran.findings[0]["help"]
    assert project.run("adopt", "sizes").code == project.run("check", "--min-strength=1").code == 0


@pytest.mark.parametrize("value", ["95", "-0.1", "nan", "high"])
def test_min_strength_must_be_a_share(project, value):
    ran = project.run("check", f"--min-strength={value}")
    assert ran.code == 2 and "a number from 0 to 1" in ran.out + ran.err


def test_refine_says_that_a_postcondition_is_missing_once_it_has_no_questions(project):
    postconditions = "[result >= 0, result == n or n < 0]"
    project.edit("specs/sizes.yaml", "result >= 0", postconditions)
    assert "run `specc refine sizes`" in project.run("adopt", "sizes", "given.py").out

    def refine():
        return project.run("refine", "--model=none", "--format=json")

    for _ in range(3):
        [module] = refine().json
        if not module["questions"]:
            break
        assert "advice" not in module
        for question in module["questions"]:
            project.run("refine", "--call", question["call"], "--returns", question["answers"][0]["text"])
    assert not module["questions"] and "run `specc build sizes`" in module["advice"][-1]

    assert "run `specc refine sizes`" in project.run("build").out
    wrong_result = project.evidence("sizes")["units"]["size"]["wrong_result"]
    ran = project.run("refine", "--model=none")
    assert ran.code == 0 and "sizes: no questions" in ran.out and wrong_result in ran.out
    assert all(text in ran.out for text in ("add a postcondition", "strong-specs.md", "sizes --conditions"))

    call = wrong_result.split("`")[1]
    assert project.run("refine", "--call", call, "--any").code == 0
    assert refine().json[0]["advice"] == [
        f"size: weak spec, but you said that any answer to `{call}` will do"
    ]
