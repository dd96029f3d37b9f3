"""A search that ends after a few inputs is no pass, and the summary says what was tested."""

import pytest
import yaml

from specc.cli.phrases import checks_data, describe_checks
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from tests.contracts.support import parsed


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(root=tmp_path_factory.mktemp("project"), inputs=100)) as gate:
        yield gate


def judged(gate, functions, source, only):
    return gate.judge(Candidate(parsed(yaml.safe_dump({"functions": functions})), source), only)


@pytest.mark.parametrize(
    ("only", "verdict", "rules"),
    [(["properties"], "incomplete", ["few-inputs"]), (["properties", "symbolic"], "partial", [])],
)
def test_a_few_inputs_pass_only_with_a_proof(gate, only, verdict, rules):
    function = {"signature": "def f(n: int) -> int", "preconditions": ["n + n + n == 6 - n - n - n"]}
    report = judged(gate, [{**function, "postconditions": ["result == 1"]}], "def f(n): return n", only)
    assert (report.verdict, [finding.rule for finding in report.findings]) == (verdict, rules)


def test_the_summary_counts_the_inputs_that_reached_the_postconditions(gate):
    checked = {"preconditions": ["-5 <= n < 25"], "raises": {"ValueError": "n < 0"}}
    functions = [
        {"signature": "def f(n: int) -> int", "postconditions": ["True"], **checked},
        {"signature": "def g() -> int", "postconditions": ["True"]},
    ]
    source = "def f(n):\n    if n < 0: raise ValueError\n    return n\ndef g(): return 1"
    report = judged(gate, functions, source, ["properties"])
    [check] = checks_data(report)
    assert (check["count"], check["reached"]) == (31, 26)
    summary = describe_checks(report)
    assert summary.startswith("properties passed (31 inputs, of which 26 reached the postconditions; ")
    assert summary.endswith("; only 1 for g)")
