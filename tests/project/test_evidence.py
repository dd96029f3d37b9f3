import json
from dataclasses import replace

import pytest

from specc.findings import SpeccError
from specc.project.evidence import digest, dumps, link, loads
from tests.project.support import output


@pytest.fixture
def evidence(settings):
    return replace(output(settings, "money.split")[0], counterexamples={"f": ("('é\ud800',)",)})


def fault(text):
    with pytest.raises(SpeccError) as caught:
        loads(text, "money.split")
    [finding] = caught.value.findings
    assert finding.rule == "unreadable"
    return finding


def test_round_trip(evidence):
    text = dumps(evidence)
    assert loads(text) == evidence
    assert text == json.dumps(json.loads(text), indent=2, sort_keys=True) + "\n"
    assert json.loads(text)["checks"][0] == {"name": "static", "result": "passed", "count": 1}


def test_unknown_keys_are_tolerated(evidence):
    data = json.loads(dumps(evidence))
    data["later"] = data["checks"][0]["later"] = data["units"]["f"]["later"] = [1]
    assert loads(json.dumps(data)) == evidence


@pytest.mark.parametrize(
    ("old", "new", "where"),
    [
        ('"count": 9', '"count": true', "`checks[1].count`"),
        ('"cost": null', '"cost": NaN', "`units.f.cost`"),
        ('"skip": []', '"skip": "all"', "`units.f.skip`"),
        ('"uses": {}', '"uses": []', "`uses`"),
        ('"meaning"', '"moaning"', "`meaning`"),
        ('"version": 1', '"version": "1"', "`version`"),
    ],
)
def test_errors_carry_the_key_path(evidence, old, new, where):
    assert where in fault(dumps(evidence).replace(old, new)).message


@pytest.mark.parametrize("text", ["", "[]", "null", "{", pytest.param("[" * 100_000, id="deep")])
def test_other_text_is_unreadable(text):
    assert "specc adopt money.split" in fault(text).help


def test_a_newer_version_says_to_upgrade():
    assert "upgrade" in fault('{"version": 2}').help


def test_a_merge_conflict_is_recognised():
    finding = fault('{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> topic\n}')
    assert "merge conflict" in finding.message and "specc adopt money.split" in finding.help


def test_digests_are_fixed():
    expected = "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7"
    assert digest("a\n") == digest(b"a\r\n") == expected
    assert link("m", "d") == digest("m d")
