"""Conditions that a model proposes for a weak spec: which are chosen, and which become questions."""

from unittest import mock

from specc.progress import Progress
from specc.review.questions.conditions import propose_conditions
from specc.synth.model_client import ModelClient
from tests.draft.support import python
from tests.projects import _sandbox
from tests.scripted import ScriptedModel

SPEC = """
functions:
  - signature: "def order(xs: list[int]) -> list[int]"
    description: The items in rising order.
    examples: order([2, 1]) == [1, 2]
    holdout: order([77, 5]) == [5, 77]
    skip: symbolic
"""
CODE = "def order(xs: list[int]) -> list[int]:\n    return sorted(xs, key=int)\n"
RISING = "all((a <= b for a, b in zip(result, result[1:])))"
SAME_ITEMS = "collections.Counter(result) == collections.Counter(xs)"


def checker(*conditions):
    return python(
        "def check(xs):\n    result = order(xs)\n" + "".join(f"    assert {each}\n" for each in conditions)
    )


def proposed(project, *replies, spec=SPEC, code=CODE):
    project.spec("m", spec)
    project.write("build/m.py", code)
    model = ScriptedModel(*replies, respond=lambda request: "I cannot say.")
    with (
        mock.patch("specc.gate.gate.Sandbox", _sandbox),
        mock.patch("specc.synth.model_client.open_model", return_value=model),
        ModelClient(project.settings, print) as client,
    ):
        return propose_conditions(project.settings, "m", client, Progress()), model


def test_a_second_round_rules_out_what_the_first_left_and_needless_conditions_are_dropped(project):
    useless = ["len(result) >= 0", "result == xs", "result == unheard", "result[5] > 0"]
    found, model = proposed(project, checker(RISING, "len(result) == len(xs)", *useless), checker(SAME_ITEMS))
    assert {each.proposal.text for each in found.conditions} == {RISING, SAME_ITEMS}
    assert found.conditions[0].before.refused == 0 and found.conditions[-1].after.share == 1
    assert not found.questions
    first, second = model.prompts
    assert "could return" in first and "could return" in second and RISING in second
    assert "key=int" not in first and "77" not in first
    assert project.read("specs/m.yaml") == SPEC.lstrip()


def test_a_proposal_that_the_code_breaks_becomes_a_question(project):
    found, _ = proposed(
        project, checker("len(result) == len(xs)"), code=CODE.replace("(xs, key=int)", "(set(xs))")
    )
    [question] = found.questions
    assert (question.call, question.answers[0].text) == ("order([0, 0])", "[0]")
    assert "len(result) == len(xs)" in question.note and not found.conditions


def test_a_proposal_that_raises_on_a_result_of_the_code_becomes_a_question(project):
    found, _ = proposed(project, checker("result[0] == min(xs)"))
    assert [question.call for question in found.questions] == ["order([])"]


def test_a_law_is_chosen_or_asked_about(project):
    laws = """
def law_reversal(xs: list[int]):
    if not len(xs) > 0:
        return
    assert order(xs[::-1]) == order(xs)
def law_idle(xs: list[int]):
    assert order(xs) == xs
"""
    found, _ = proposed(project, python(laws))
    [chosen] = found.conditions
    assert str(chosen.proposal) == "for all xs: list[int], given len(xs) > 0: order(xs[::-1]) == order(xs)"
    [question] = found.questions
    assert [answer.text for answer in question.answers] == ["False", "True"]


def test_methods_get_postconditions_and_questions_about_their_state(project):
    spec = """
    classes:
      - signature: class Tally
        attributes: {count: int}
        invariants: self.count >= 0
        skip: symbolic
        methods:
          - signature: "def bump(self) -> None"
    """
    code = "class Tally:\n    def __init__(self): self.count = 0\n    def bump(self): self.count += 1\n"
    reply = """
def check_bump(self):
    result = self.bump()
    assert self.count == old.self.count + 1
    assert self.count < 2
"""
    found, _ = proposed(project, python(reply), spec=spec, code=code)
    assert [(each.proposal.owner, each.proposal.text) for each in found.conditions] == [
        ("Tally.bump", "self.count == old.self.count + 1")
    ]
    [question] = found.questions
    assert question.call.endswith("my_tally.bump()\nmy_tally.count") and question.answers[0].text == "2"


def test_a_strong_spec_costs_no_request(project):
    found, model = proposed(project, spec=f"{SPEC}    postconditions: result == sorted(xs)\n")
    assert not (found.conditions or found.questions or model.history)
