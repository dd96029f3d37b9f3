import pytest

from specc.models import Price
from tests.scripted import ScriptedModel

SPEC = """
    functions:
      - signature: "def half(n: int) -> int"
        examples:
          - half(10) == 5
          - half(4) == 2
        holdout:
          - half(86420) == 43210
"""
DOWN, UP, SHIFT, WRONG = (
    f"def half(n: int) -> int:\n    return {body}\n"
    for body in ("n // 2", "(n + 1) // 2", "n >> 1", "n % 1000 // 2")
)


@pytest.fixture
def built(project):
    project.spec("m", SPEC)
    project.adopt("m", DOWN)
    return project


def against(project, code):
    project.write("other.py", code)
    return project.run("audit", "--against", "other.py", "--format", "json")


def opinions(project, model, count, *args):
    return project.run("audit", "--opinions", str(count), "--format", "json", *args, model=model)


def test_a_file_is_a_gap_only_if_it_passes_and_differs(built):
    ran = against(built, UP)
    [gap] = ran.json[0]["gaps"]
    assert (ran.code, gap["kind"], gap["example"], gap["other"]) == (1, "against", "- half(1) == 0", "1")

    ran = against(built, SHIFT)
    assert (ran.code, ran.findings, ran.json[0]["programs"]["same"]) == (0, [], 1)

    ran = against(built, WRONG)
    assert (ran.code, [(each["rule"], each["line"]) for each in ran.findings]) == (0, [("ruled-out", 7)])


def test_a_file_that_is_of_no_use_is_an_error(built):
    for code, rule in [("def half(:\n", "syntax"), ("def double(n): return n\n", "missing-unit")]:
        ran = against(built, code)
        assert (ran.code, ran.rules, ran.findings[0]["path"]) == (2, [rule], "other.py")
    ran = built.run("audit", "--against", "absent.py")
    assert ran.code == 2 and "absent.py" in ran.out


@pytest.mark.slow
def test_units_of_a_file_are_tried_together_and_then_alone(project):
    spec = """
        functions:
          - signature: "def encode(n: int) -> int"
            examples: [encode(0) == 0]
          - signature: "def decode(n: int) -> int"
            postconditions: [encode(result) == n]
          - signature: "def third(n: float) -> float"
            examples: [third(3.0) == approx(1.0)]
    """
    code = "def encode(n): return {0}\ndef decode(n): return {0}\ndef third(n): return {1}\n"
    project.spec("m", spec)
    project.adopt("m", code.format("n", "n / 3"))
    [result] = against(project, code.format("-n", "n * (1 / 3)")).json
    assert [gap["unit"] for gap in result["gaps"]] == ["encode", "decode"]
    assert result["programs"]["rounding"] == 1
    [result] = against(project, code.format("n + 1", "abs(n) / 3")).json
    assert ([gap["unit"] for gap in result["gaps"]], result["programs"]["caught"]) == (["third"], 2)


def test_opinions_see_neither_the_holdout_nor_the_built_code(built, monkeypatch):
    monkeypatch.setenv("SPECC_JOBS", "1")
    model = ScriptedModel(WRONG, UP, SHIFT, UP)
    before = built.output()
    ran = opinions(built, model, 3)
    result, summary = ran.json
    [gap] = result["gaps"]
    assert (ran.code, gap["change"], gap["call"], gap["covers"]) == (1, "opinion 1", "half(1)", 1)
    assert (result["programs"]["same"], summary["summary"]["requests"]) == (1, 4)
    assert not any(secret in prompt for prompt in model.prompts for secret in ("86420", "43210", "n // 2"))
    assert len({request.seed for request in model.history}) == 4
    assert all(request.temperature > 0 for request in model.history)
    assert built.output() == before


@pytest.mark.parametrize("limit", [("--max-tokens", "10"), ("--max-cost", "0.001")])
def test_opinions_stay_within_the_budget(built, limit):
    model = ScriptedModel(price=Price(0.001, 0.001))
    ran = opinions(built, model, 2, *limit)
    assert (ran.code, ran.rules, model.history) == (1, ["over-budget"], [])


def test_no_opinion_is_not_agreement(built):
    ran = opinions(built, ScriptedModel("I cannot."), 1, "--attempts", "1")
    assert (ran.code, ran.rules, ran.json[0]["status"]) == (1, ["no-opinion"], "incomplete")
    ran = opinions(built, None, 1)
    assert (ran.code, ran.rules) == (2, ["no-model"])


@pytest.mark.slow
def test_an_example_may_settle_a_gap_by_an_exception_that_the_spec_declares(project):
    spec = """
        classes:
          - signature: class Box
            methods:
              - signature: "def __init__(self, n: int) -> None"
              - signature: "def is_empty(self) -> bool"
              - signature: "def take(self) -> int"
                raises: {LookupError: self.is_empty()}
            examples: [Box(1).take() == 1]
    """
    code = """
        class Box:
            def __init__(self, n):
                self._n = n
            def is_empty(self):
                return self._n == 0
            def take(self):
                if self.is_empty():
                    raise LookupError
                return self._n
    """
    project.spec("m", spec)
    project.adopt("m", code)
    [gap] = against(project, code.replace("_n = n", "_n = max(n, 0)").replace("== 0", "<= 0")).json[0]["gaps"]
    assert gap["other"] == "raises LookupError" and gap["example"].endswith(".take() == -1")
