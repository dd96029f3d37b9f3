"""A review that meets an input on which the built code breaks its contract."""

import pytest

from tests.review.repository import Repository

SPEC = """
    functions:
      - signature: "def size(n: int) -> int"
        postconditions: [result >= 0]
        examples: [size(2) == 2]
        skip: [symbolic]
"""
RIGHT = "def size(n):\n    return abs(n)\n"
BUGGY = "def size(n):\n    return -1 if str(n * 7).endswith('9' * 4) else abs(n)\n"
"""The gate's search does not find 2857."""
OTHER = "def size(n):\n    return 0 if n == 2857 else abs(n)\n"


def assert_bug_is_kept(project, ran):
    [bug] = [each for each in ran.findings if each["rule"] == "bug"]
    assert (bug["call"], bug["line"], bug["severity"]) == ("size(2857)", 3, "error")
    assert "gap" not in ran.rules
    again = project.run("verify", "m", "build/m.py", "--only", "properties", "--format", "json")
    assert [each["call"] for each in again.findings] == ["size(2857)"]


@pytest.mark.parametrize("command", ["audit", "refine"])
def test_it_is_a_bug_and_the_gate_tries_the_input_from_then_on(project, command):
    project.spec("m", SPEC)
    project.adopt("m", BUGGY)
    project.write("other.py", OTHER)
    assert_bug_is_kept(project, project.run(command, "--against", "other.py", "--format", "json"))
    project.adopt("m", RIGHT)
    assert project.evidence("m")["counterexamples"] == {"size": ["{'n': 2857}"]}


def test_diff_says_that_a_new_answer_breaks_the_contract(tmp_path):
    project = Repository(tmp_path)
    project.spec("m", SPEC)
    project.adopt("m", OTHER)
    project.commit()
    project.adopt("m", BUGGY)
    assert_bug_is_kept(project, project.run("diff", "--format", "json"))
