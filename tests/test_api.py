import subprocess
import sys
from unittest import mock

import pytest

import specc
from specc import api
from tests.scripted import ScriptedModel

SPEC = """
description: Sums.
functions:
  - signature: "def double(n: int) -> int"
    postconditions: result - n == n
    examples: double(2) == 4
    skip: symbolic
"""


@pytest.fixture
def root(project):
    project.spec("sums.double", SPEC)
    return project.root


def test_importing_specc_loads_nothing_else():
    code = "import sys; old = {*sys.modules}; import specc; print({*sys.modules} - old, specc.api.__name__)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "{'specc'} specc.api\n"


def test_load(project, root):
    (spec,) = api.load("sums", root=root).values()
    assert (spec.name, spec.path, spec.units) == ("sums.double", root / "specs/sums/double.yaml", ("double",))
    project.edit("specs/sums/double.yaml", "== 4", "== 5")
    with pytest.raises(specc.SpeccError) as caught:
        api.load(spec.path, root=root)
    assert caught.value.findings[0].rule == "against-postcondition"


def test_build(root, capsys):
    refused = api.build(root=root)["sums.double"]
    assert (refused.accepted, refused.path, refused.findings[0].rule) == (False, None, "no-model")
    news = []
    model = ScriptedModel("def double(n: int) -> int:\n    return 2 * n")
    with mock.patch("specc.synth.model_client.open_model", return_value=model):
        built = api.build(root=root, model=("some",), inputs=50, progress=news.append)["sums.double"]
    assert (built.status, built.path) == ("accepted", root / "build/sums/double.py")
    assert api.Check(name="examples", result="passed", count=1, reason="") in built.checks
    again = api.build("sums.double", root=root)["sums.double"]
    assert (again.status, again.accepted, again.checks) == ("current", True, built.checks)
    assert news
    assert capsys.readouterr() == ("", "")


def test_verify(project, root):
    project.write("wrong.py", "def double(n: int) -> int:\n    return n * n\n")
    result = api.verify("sums.double", root / "wrong.py", root=root)
    assert (result.status, result.findings[0].check) == ("rejected", "properties")
    partial = api.verify("sums.double", root / "wrong.py", root=root, only=["examples"])
    assert (partial.status, partial.accepted) == ("partial", False)


def test_verify_reports_a_spec_that_is_below_the_minimum_strength(project, root):
    project.edit("specs/sums/double.yaml", "result - n == n", "result % 2 == 0")
    project.write("right.py", "def double(n: int) -> int:\n    return 2 * n\n")
    result = api.verify("sums.double", root / "right.py", root=root, inputs=50, min_strength=1)
    assert (result.accepted, [finding.rule for finding in result.findings]) == (True, ["weak-spec"])


@pytest.mark.parametrize(
    ("given", "rule"),
    [({"modle": "x"}, "unknown-setting"), ({"attempts": 0}, "bad-value"), ({"root": "absent"}, "bad-value")],
)
def test_a_bad_setting_is_an_error(root, given, rule):
    with pytest.raises(api.SpeccError) as caught:
        api.build(**{"root": root, **given})
    assert [finding.rule for finding in caught.value.findings] == [rule]


def test_a_model_that_cannot_be_reached_is_an_error(root):
    with pytest.raises(api.SpeccError) as caught:
        api.build(root=root, model="command:no-such-program")
    assert caught.value.findings[0].check == "model"
