"""Which calls `refine` asks about."""

from textwrap import dedent

import pytest

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.progress import Progress
from specc.project.settings import Settings
from specc.review.questions.finder import module_questions
from specc.spec.reader import parse_spec
from specc.spec.unit_code import split

HALF = """
    functions:
      - signature: "def half(n: int) -> int"
        examples: [half(10) == 5, half(4) == 2]
"""
DOWN, UP = (f"def half(n: int) -> int:\n    return {body}\n" for body in ("n // 2", "(n + 1) // 2"))


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(tmp_path_factory.mktemp("project"), inputs=200)) as opened:
        yield opened


@pytest.fixture
def ask(gate):
    def asked(text, code, *others, limit=5):
        spec, findings = parse_spec(dedent(text), "m", "specs/m.yaml")
        assert spec, findings
        opinions = {f"opinion {n}": split(spec, dedent(each)) for n, each in enumerate(others, 1)}
        built = Candidate(spec, f"{spec.types.text}\n{dedent(code)}")
        return module_questions(gate, built, opinions, limit, Progress())

    return asked


def answers(question):
    return {each.text: list(each.sources) for each in question.answers}


def disagreements(found):
    return [each.call for each in found.questions if each.reason == "disagreement"]


def test_a_disagreement_comes_first_on_its_smallest_call_and_only_once(ask):
    found = ask(HALF, DOWN, UP, DOWN.replace("// 2", ">> 1"), UP)
    first = found.questions[0]
    assert answers(first) == {"0": ["built", "opinion 2"], "1": ["opinion 1", "opinion 3"]}
    assert [each.example for each in first.answers] == ["half(1) == 0", "half(1) == 1"]
    assert (disagreements(found), found.findings) == (["half(1)"], [])
    assert all(len(each.answers) > 1 for each in found.questions)


def test_the_call_that_most_opinions_dispute_is_first(ask):
    at_zero, at_seven = (DOWN.replace("n // 2", f"9 if n == {n} else n // 2") for n in (0, 77))
    assert disagreements(ask(HALF, DOWN, at_zero, at_seven, at_seven)) == ["half(77)", "half(0)"]


@pytest.mark.parametrize("answer", ["unspecified: [half(1)]", "holdout: [half(3) == 1]"])
def test_a_difference_that_the_author_has_settled_is_not_asked_on_another_input(ask, answer):
    assert disagreements(ask(f"{HALF}        {answer}\n", DOWN, UP)) == []


def test_an_opinion_that_fails_elsewhere_counts_but_an_answer_that_is_refused_does_not(ask):
    spec = f"{HALF}        postconditions: [abs(2 * result - n) <= 1]\n"
    found = ask(spec, DOWN, UP.replace("return", "return 99 if n <= 1 else"))
    assert disagreements(found) == ["half(3)"]
    assert not any("99" in answers(each) for each in found.questions)


@pytest.mark.parametrize(
    "fixing",
    [
        "        postconditions: [0 <= n - 2 * result <= 1]\n",
        '    invariants:\n      - {for_all: "n: int", holds: 0 <= n - 2 * half(n) <= 1}\n',
    ],
)
def test_a_spec_that_fixes_every_result_gets_no_question(ask, fixing):
    found = ask(HALF + fixing, DOWN, UP)
    assert (found.questions, found.findings) == ([], [])


def test_rounding_is_no_disagreement(ask):
    spec = (
        'functions: [{signature: "def third(x: float) -> float", postconditions: [result == approx(x / 3)]}]'
    )
    code = "def third(x: float) -> float:\n    return x / 3\n"
    assert ask(spec, code, code.replace("/ 3", "* (1 / 3)")).questions == []


def test_without_opinions_it_asks_about_mutants_and_kinds_that_no_example_has(ask):
    spec = """
        functions:
          - signature: "def is_adult(age: int) -> bool"
            examples: [is_adult(40), not is_adult(17)]
    """
    found = ask(spec, "def is_adult(age):\n    return age >= 18\n")
    by_call = {each.call: each for each in found.questions}
    assert answers(by_call["is_adult(18)"]) == {"True": ["built"], "False": ["a mutant"]}
    negative = next(each for call, each in by_call.items() if "-" in call)
    assert answers(negative) == {"False": ["built"], "True": ["an altered result"]}
    assert negative.answers[1].example == f"{negative.call} == True"


def test_a_class_is_asked_about_by_a_short_sequence_of_calls(ask):
    spec = """
        classes:
          - signature: class Pile
            attributes: {items: "list[int]"}
            methods:
              - signature: "def add(self, x: int) -> None"
              - signature: "def top(self) -> int"
                preconditions: [len(self.items) > 0]
            examples:
              - |
                pile = Pile()
                pile.add(5)
                pile.top() == 5
    """
    code = """
        class Pile:
            def __init__(self): self.items = []
            def add(self, x): self.items.append(x)
            def top(self): return self.items[-1]
    """
    first, *rest = ask(spec, code, code.replace("[-1]", "[0]")).questions
    lines = first.call.splitlines()
    assert (first.member, len(lines), lines[-1]) == ("Pile.top", 4, "my_pile.top()")
    assert answers(first).keys() == {"0", "1"}
    assert rest
    for question in (first, *rest):
        names = {}
        exec(dedent(code), names)
        *setup, last = question.call.splitlines()
        exec("\n".join(setup), names)
        assert repr(eval(last, names)) == question.answers[0].text
        assert [each.example for each in question.answers] == [
            f"{question.call} == {each.text}" for each in question.answers
        ]


def test_what_a_function_leaves_in_an_argument_is_its_answer(ask):
    spec = """
        functions:
          - signature: "def tidy(xs: list[int]) -> None"
            mutates: [xs]
            postconditions: [sorted(xs) == sorted(old.xs)]
    """
    code = "def tidy(xs: list[int]) -> None:\n    xs.sort()\n"
    first, *rest = ask(spec, code, code.replace("sort()", "sort(key=abs)")).questions
    assert list(answers(first)) == ["None, and leaves xs as [-1, 0]", "None, and leaves xs as [0, -1]"]
    assert first.answers[1].example.endswith("tidy(xs) is None\nxs == [0, -1]")
    assert rest and all(len({each.example for each in question.answers}) > 1 for question in rest)


def test_a_question_keeps_the_record_of_an_example(ask):
    spec = """
        types: |
          from typing import NamedTuple
          class Rate(NamedTuple):
              base: int
              hourly: int
        functions:
          - signature: "def fee(hours: int, rate: Rate) -> int"
            examples: ["fee(2, Rate(30, 25)) == 80"]
    """
    found = ask(spec, "def fee(hours, rate):\n    return rate.base + hours * rate.hourly\n", limit=1)
    assert found.questions[0].call.endswith("Rate(base=30, hourly=25))")


def test_an_opinion_that_cannot_run_is_left_out(ask):
    endless = DOWN.replace("return", "while n == 3: pass\n    return")
    exits = DOWN.replace("return", "__import__('os')._exit(1)\n    return")
    found = ask(HALF, DOWN, endless, exits, UP, limit=1)
    assert answers(found.questions[0]) == {"0": ["built", "opinion 1"], "1": ["opinion 3"]}
    assert [(each.rule, each.severity) for each in found.findings] == [("unusable", "warning")]


def test_opinions_that_agree_with_each_other_are_another_dispute_than_those_that_do_not(ask):
    others = [DOWN.replace("n // 2", f"{{0: {own}, 77: 1}}.get(n, n // 2)") for own in (8, 9)]
    assert disagreements(ask(HALF, DOWN, *others)) == ["half(77)", "half(0)"]
