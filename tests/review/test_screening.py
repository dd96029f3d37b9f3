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
        "return x": None,
        "__import__('os')._exit(3)": "slow",
        "return abs(x)": None,
        "return min(x, 1)": "caught",
        "return x + 0": None,
    }
    variants = [f"def f(x: int) -> int:\n    {body}\n" for body in expected]
    spec, _ = parse_spec(SPEC, "m", "specs/m.yaml")
    with Gate(Settings(tmp_path)) as gate:
        reply = gate.jobs(Candidate(spec, variants[1])).run(SCREEN, ScreenRequest(variants, ["f"], {}))
    assert reply.statuses == list(expected.values())
