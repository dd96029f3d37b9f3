import pytest

from tests.draft.support import drafted, python, remarks, spec_of
from tests.scripted import ScriptedModel

STUB = python('def double(n: int) -> int:\n    """Return twice n."""\n    ...')
EXAMPLES = python("assert double(2) == 4\nassert double(-3) == -6")
CONDITIONS = python("def check(n):\n    result = double(n)\n    assert result - n == n")


def test_a_sentence_leads_to_an_accepted_module(project):
    ran, _ = drafted(project, "Double a number", replies=[STUB, EXAMPLES, CONDITIONS])
    assert (ran.code, ran.json[0]["path"]) == (0, "specs/double.yaml")
    assert project.read("specs/double.yaml").startswith("# A model (scripted) wrote this draft.")
    assert spec_of(project, "double") == {
        "description": "Double a number",
        "functions": [
            {
                "signature": "def double(n: int) -> int",
                "description": "Return twice n.",
                "postconditions": ["result - n == n"],
                "examples": ["double(2) == 4", "double(-3) == -6"],
            }
        ],
    }
    model = ScriptedModel(python("def double(n: int) -> int:\n    return 2 * n"))
    assert project.run("build", model=model).code == 0


def test_what_a_weak_model_gets_wrong_is_mended_or_left_out(project):
    replies = [
        "```python\ndef double(n):\n    return n * 2\n\nprint(double(4))\n```",
        "```python\nassert double(2) == 4\nassert double(2) == 5\nassert double(x) == 1\nassert double(\n```",
        "```python\ndef check(n):\n    result = double(n)\n    assert result < 0\n    assert result % 2 == 0",
    ]
    ran, model = drafted(project, "Double a number", replies=replies, small=True)
    (function,) = spec_of(project, "double")["functions"]
    assert function["signature"] == "def double(n: int) -> int"
    assert (function["examples"], function["postconditions"]) == (["double(2) == 4"], ["result % 2 == 0"])
    for claim in ("double(2) == 5", "double(x) == 1", "result < 0"):
        assert f"left out `{claim}`" in remarks(ran)
        assert f"# double: left out `{claim}`" in project.read("specs/double.yaml")
    assert all(request.prefill and request.max_tokens for request in model.history)
    assert (ran.code, project.run("lint").code) == (0, 0)


@pytest.mark.parametrize("replies", [[], [STUB]])
def test_a_skeleton_says_so_and_cannot_be_built(project, replies):
    ran, _ = drafted(project, "Double a number", "--name", "twice", replies=replies)
    assert (ran.code, ran.json[0]["status"]) == (1, "skeleton")
    assert "only a skeleton" in project.read("specs/twice.yaml")
    assert spec_of(project, "twice")["functions"][0]["signature"].startswith("def ")
    assert project.run("lint").code == 2


def test_a_package_has_a_spec_for_each_module(project):
    modules = python('MODULES = {"../Twice.py": "Double a number.", "class": "Halve a number."}')
    halve = [python("def halve(n: int) -> int: ..."), python("assert halve(5) == 2")]
    ran, _ = drafted(project, "Sums", "--package", "sums", replies=[modules, STUB, EXAMPLES, "", *halve])
    assert [each["path"] for each in ran.json] == ["specs/sums/twice.yaml", "specs/sums/my_class.yaml"]
    assert (ran.code, project.run("lint").code) == (0, 0)


def test_a_unit_that_nothing_checks_becomes_a_comment(project):
    stubs = python("def double(n: int) -> int: ...\ndef odd(n: Unheard) -> int: ...\ndef bare() -> int: ...")
    ran, _ = drafted(project, "Sums", replies=[stubs, EXAMPLES])
    assert len(spec_of(project, "double")["functions"]) == 1
    assert '# - signature: "def odd(n: Unheard) -> int"' in project.read("specs/double.yaml")
    assert "bare: left out" in remarks(ran)
    assert ran.code == 0


@pytest.mark.parametrize(
    ("args", "rule"),
    [
        (["Double", "--name", "mine"], "spec-exists"),
        (["Double", "--name", "short"], "spec-exists"),
        (["Double", "--name", "Mine"], "name-clash"),
        (["Double", "--name", "mine.inner"], "name-clash"),
        (["Double", "--package", "mine"], "name-clash"),
        (["Double", "--name", "../up"], "bad-name"),
        (["Double", "--name", ""], "bad-name"),
        (["Double", "--name", "json"], "shadows-stdlib"),
        ([" "], "bad-request"),
        (["specs"], "bad-request"),
        (["absent.py"], "cannot-read"),
        (["absent.py", "--package", "p"], "bad-request"),
    ],
)
def test_a_bad_request_asks_nothing_and_changes_nothing(project, args, rule):
    project.write("specs/mine.yaml", "mine")
    project.write("specs/short.yml", "mine")
    ran, model = drafted(project, *args)
    assert (ran.code, ran.rules, model.history) == (2, [rule], [])
    assert [path.read_text() for path in (project.root / "specs").iterdir()] == ["mine", "mine"]


def test_a_sentence_needs_a_model(project):
    assert project.run("draft", "Double a number", "--format", "json").rules == ["no-model"]


def test_a_reply_is_not_paid_for_twice(project):
    project.write("specs/double.yaml", "mine")
    assert drafted(project, "Double a number", replies=[STUB])[0].rules == ["spec-exists"]
    ran, model = drafted(project, "Double a number", "--name", "other", replies=[EXAMPLES, CONDITIONS])
    assert (ran.code, len(model.history), project.read("specs/double.yaml")) == (0, 2, "mine")


def test_the_budget_holds(project):
    ran, model = drafted(project, "Double a number", "--max-tokens", "100")
    assert (ran.code, ran.rules, model.history) == (2, ["over-budget"], [])
    assert not (project.root / "specs").exists()
