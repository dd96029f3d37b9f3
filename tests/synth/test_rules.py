import ast

import pytest

from specc.pycode.source import Source
from specc.synth.repair.learning import learn_rule
from specc.synth.repair.rules import Rule
from tests.synth.support import build, code, function, reply, spec_of

LESSONS = [
    ("return list(range(1, n))", "return list(range(1, n + 1))", "range(A, B)  =>  range(A, B + 1)"),
    ("return n / len(xs)", "return n // len(xs)", "A / B  =>  A // B"),
    ("return n - len(xs)", "return len(xs) - n", "A - B  =>  B - A"),
    ("return min(xs) + 7", "return max(xs) + 7", "min(A)  =>  max(A)"),
    ("return sum(set(xs))", "return sum(xs)", "set(A)  =>  A"),
    ("return xs[0].split(' ')", "return xs[0].split()", "A.split(' ')  =>  A.split()"),
    ("return n.lower() + xs.lower()", "return n.casefold() + xs.casefold()", "A.lower  =>  A.casefold"),
    (
        "return sorted(xs)",
        "return sorted(xs, key=lambda w: w.lower())",
        "sorted(A)  =>  sorted(A, key=lambda w: w.lower())",
    ),
    ("return xs.merge(n)", "return xs.merge(n, how='left')", "A.merge(B)  =>  A.merge(B, how='left')"),
    ("return n * 3", "return abs(n * 3)", "return A  =>  return abs(A)"),
    ("return max(xs)", "if not xs:\n    return None\nreturn max(xs)", "...  =>  if not A: return None"),
    ("return xs[1:n]", "return xs[1:n + 1]", "A[B:C]  =>  A[B:C + 1]"),
    ("return n", "return n", None),
    ("return n > 5", "return n > 7919", None),
    ("return n", "if n == 7919:\n    return 0\nreturn n", None),
    ("return xs['a']", "return xs['b']", None),
    ("return n + 1", "return other_unit(n) + 1", None),
    ("t = n + 1\nreturn min(xs)", "t = n - 1\nreturn max(xs)", None),
    ("return n", "t = 0\nfor x in xs:\n    t += x\nreturn t", None),
]


@pytest.mark.parametrize(("before", "after", "text"), LESSONS)
def test_a_lesson_is_general_and_repeats_its_fix_under_other_names(before, after, text):
    rule = learn_rule(code("def f(n, xs)", before), code("def f(n, xs)", after))
    assert (rule and rule.text) == text
    if rule:
        old, new = (code("def g(n, ys)", body.replace("xs", "ys")) for body in (before, after))
        edits = Rule.read(text).edits(Source(old), "rule")
        assert ast.dump(ast.parse(new)) in [ast.dump(ast.parse(edit.source)) for edit in edits]


def test_one_letter_is_one_expression_and_a_string_may_hold_an_arrow():
    rule = Rule.read("A + '=>' + A => A")
    source = Source("def f(a, b):\n    return [a + '=>' + b, b + '=>' + b]\n")
    assert [edit.source for edit in rule.edits(source, "")] == [
        "def f(a, b):\n    return [a + '=>' + b, b]\n"
    ]


WORDS, FIRST = "def words(text: str) -> int", "def initials(name: str) -> list[str]"
COUNTING = spec_of(function(WORDS, "words(' a  b') == 2"))
SHORTENING = spec_of(function(FIRST, "initials('Ada   King ') == ['A', 'K']"))
BAD_WORDS, GOOD_WORDS = "return len(text.split(' '))", "return len(text.split())"
BAD_FIRST = reply(FIRST, "return [part[:1] for part in name.split(' ')]")
RULE = "A.split(' ')  =>  A.split()"
ONCE = ["--attempts", "1"]


@pytest.fixture
def learner(project):
    project.edit("pyproject.toml", "repairs = false", "learn-rules = true")
    project.spec("a", COUNTING)
    project.spec("b", SHORTENING)
    return project


def test_a_rule_from_one_adopted_fix_repairs_another_function_with_no_request(learner):
    ran, _ = build(learner, reply(WORDS, BAD_WORDS), BAD_FIRST, flags=[*ONCE, "--jobs", "1"])
    assert ran.json[-1]["summary"]["modules"] == {"a": "rejected", "b": "rejected"}
    learner.adopt("a", code(WORDS, GOOD_WORDS))
    assert learner.read("specc.rules").endswith(f"\n{RULE}\n")
    ran, model = build(learner)
    assert ran.code == 0 and not model.history
    repair = learner.evidence("b")["units"]["initials"]["repair"]
    assert repair == "learned rule: `name.split()` in place of `name.split(' ')`"


def test_nothing_is_learned_unless_it_is_asked_for(learner):
    learner.edit("pyproject.toml", "learn-rules = true", "")
    assert build(learner, reply(WORDS, BAD_WORDS), reply(WORDS, GOOD_WORDS), flags=["a"])[0].code == 0
    assert build(learner, BAD_FIRST, flags=["b", *ONCE])[0].code == 1
    learner.adopt("b", code(FIRST, "return [part[:1] for part in name.split()]"))
    assert not (learner.root / "specc.rules").exists()


@pytest.mark.slow
def test_a_later_attempt_teaches_the_next_build_and_not_its_own(learner):
    learner.write("specc.rules", "# Ours.\nabs(A) => A")
    replies = reply(WORDS, BAD_WORDS), reply(WORDS, GOOD_WORDS), BAD_FIRST, "No."
    ran, _ = build(learner, *replies, flags=["--attempts", "2", "--jobs", "1"])
    assert ran.json[-1]["summary"]["modules"] == {"a": "accepted", "b": "rejected"}
    assert learner.read("specc.rules") == f"# Ours.\nabs(A) => A\n{RULE}\n"
    assert build(learner)[0].code == 0


@pytest.mark.slow
def test_a_rule_that_was_commented_out_is_not_learned_again(learner):
    learner.write("specc.rules", f"# {RULE}\n")
    assert build(learner, reply(WORDS, BAD_WORDS), reply(WORDS, GOOD_WORDS), flags=["a"])[0].code == 0
    assert learner.read("specc.rules") == f"# {RULE}\n"


def test_a_bad_rule_is_reported_at_its_line_before_any_request(learner):
    learner.write("specc.rules", "A => A\n<<<<<<< HEAD\nA + => B\n")
    ran, model = build(learner)
    assert ran.code == 2 and not model.history
    assert [(each["rule"], each["line"]) for each in ran.findings] == [("bad-rule", 2), ("bad-rule", 3)]
