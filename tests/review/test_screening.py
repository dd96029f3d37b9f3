"""Many variants in one process."""

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.jobs.screening import SCREEN, ScreenRequest
from specc.project.settings import Settings
from specc.spec.reader import parse_spec

SPEC = """
functions:
  - signature: "def f(x: int) -> int"
    postconditions: [result >= x]
    examples: [f(1) == 1]
"""


def test_a_variant_that_fails_or_ends_the_process_does_not_affect_the_next(tmp_path):
    expected = {
        "return x + 1": "caught",
        "return x": "same",
        "__import__('os')._exit(3)": "slow",
        "return abs(x)": "differs",
        "return min(x, 1)": "caught",
        "return x + 0": "same",
    }
    variants = [f"def f(x: int) -> int:\n    {body}\n" for body in expected]
    spec, _ = parse_spec(SPEC, "m", "specs/m.yaml")
    with Gate(Settings(tmp_path)) as gate:
        request = ScreenRequest(variants, ["f"], ["f"], {})
        reply = gate.jobs(Candidate(spec, variants[1])).run(SCREEN, request)
    assert [each.status for each in reply.variants] == list(expected.values())
    assert reply.variants[3].difference.call == "f(-1)"
