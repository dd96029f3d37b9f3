import pytest
import yaml

from specc.gate.feasibility import no_result
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.spec.reader import parse_spec

COLOUR = "import enum\nclass Colour(enum.Enum):\n    RED = 1\n    BLUE = 2\n"
FLAGS = COLOUR.replace("enum.Enum", "enum.Flag")
POINT = "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Point:\n    x: int\n    y: int\n"
LITERAL = "from typing import Literal\n"
DECIMAL = "from decimal import Decimal\n"
CENTS = "class Cents(int):\n    pass\n"
BETWEEN = ["lo <= result <= hi"]
SHARES = ["sum(result) == cents", "max(result, default=0) >= 0", "len(result) == parts"]


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(root=tmp_path_factory.mktemp("project"))) as gate:
        yield gate


def candidate_of(signature, conditions, body="raise NotImplementedError", types="", helpers="", **keys):
    function = {"signature": f"def f{signature}", "postconditions": conditions, **keys}
    document = {"types": types, "helpers": helpers, "functions": [function]}
    text = yaml.safe_dump({key: value for key, value in document.items() if value}, sort_keys=False)
    spec, findings = parse_spec(text, "task", "specs/task.yaml")
    assert spec, findings
    return Candidate(spec, f"{types}\ndef f{signature}:\n    {body}\n")


@pytest.mark.slow
def test_a_counterexample_of_the_gate_is_blamed_on_the_clause(gate):
    candidate = candidate_of(
        "(x: int) -> int", ["result > x", "result < x", "result != x + 9"], "return x + 1"
    )
    [result] = gate.judge(candidate, ("properties",)).results
    finding = no_result(gate, candidate, "f", result.counterexample)
    assert (finding.check, finding.rule, finding.call) == ("spec", "no-result", "f(0)")
    assert (finding.path, finding.line, finding.clause) == ("specs/task.yaml", 5, "f/postconditions/1")
    assert finding.message.endswith("`result > x` and `result < x`")


@pytest.mark.parametrize(
    ("signature", "conditions", "case", "keys"),
    [
        ("(lo: int, hi: int) -> int", BETWEEN, "{'lo': 1, 'hi': 0}", {}),
        ("(lo: float, hi: float) -> float", BETWEEN, "{'lo': 0.5, 'hi': 0.25}", {}),
        ("(cents: int, parts: int) -> list[int]", SHARES, "{'cents': 1, 'parts': 0}", {}),
        ("(n: int) -> list[str]", ["len(result) == n"], "{'n': -1}", {}),
        ("(n: int) -> int", ["2 * result == n"], "{'n': 3}", {}),
        ("(xs: list[int]) -> int", ["result in xs"], "{'xs': []}", {}),
        ("(xs: list[int]) -> int", ["result == max(xs)"], "{'xs': []}", {}),
        ("(s: str) -> str", ["len(result) < len(s)"], "{'s': ''}", {}),
        ("(x: int) -> bool", ["result == (x >= 0)", "result != (x <= 0)"], "{'x': 0}", {}),
        ("(x: int) -> Literal['a', 'b']", ["len(result) == x"], "{'x': 2}", {"types": LITERAL}),
        (
            "(x: int) -> Colour | None",
            ["result is not None", "result.value == x"],
            "{'x': 3}",
            {"types": COLOUR},
        ),
        ("(n: int) -> Point", ["0 < result.x < result.y < n"], "{'n': 2}", {"types": POINT}),
        ("(x: int) -> None", ["x > 0"], "{'x': 0}", {}),
        ("(x: int) -> complex", ["x > 0", "result.real > 0"], "{'x': 0}", {}),
    ],
)
def test_no_result_will_do(gate, signature, conditions, case, keys):
    finding = no_result(gate, candidate_of(signature, conditions, **keys), "f", case)
    assert finding is not None
    assert finding.check == "spec"


@pytest.mark.parametrize(
    ("signature", "conditions", "case", "keys"),
    [
        ("(lo: int, hi: int) -> int", BETWEEN, "{'lo': 1, 'hi': 1}", {}),
        ("(lo: int, hi: int) -> int", BETWEEN, "{'lo': 1, 'hi': 0}", {"preconditions": ["lo <= hi"]}),
        ("(lo: int, hi: int) -> int", BETWEEN, "{'lo': 1, 'hi': 0}", {"raises": {"ValueError": "lo > hi"}}),
        ("(lo: float, hi: float) -> float", BETWEEN, "{'lo': 1e300, 'hi': 1e300}", {}),
        pytest.param(
            "(cents: int, parts: int) -> list[int]",
            SHARES,
            "{'cents': 1, 'parts': 5000}",
            {},
            marks=pytest.mark.slow,
        ),
        ("(x: float) -> float", ["result + 1 == result", "0 < result < x"], "{'x': 1e20}", {}),
        ("(x: float) -> float", ["result == x"], "{'x': float('nan')}", {}),
        ("(x: float) -> float", ["not result < x", "not result >= x"], "{'x': 0.0}", {}),
        ("(x: float) -> list[float]", ["result == [x]"], "{'x': float('nan')}", {}),
        ("(x: int) -> int | None", ["result is None or x < result < x"], "{'x': 0}", {}),
        ("(xs: list[int]) -> list[int]", ["result is xs"], "{'xs': []}", {}),
        (
            "(xs: list[int]) -> list[int]",
            ["own(result, xs)"],
            "{'xs': []}",
            {"helpers": "def own(a, b):\n    return a is b"},
        ),
        ("(xs: list[int]) -> None", ["len(xs) > len(old.xs)"], "{'xs': []}", {"mutates": ["xs"]}),
        ("(x: int) -> int", ["result == x", "f(-x) == -result"], "{'x': 1}", {"body": "return 7"}),
        ("(x: int) -> int", ["isinstance(result, Cents)"], "{'x': 1}", {"types": CENTS}),
        ("(x: int) -> Colour", ["result.value == x"], "{'x': 3}", {"types": FLAGS}),
        ("(x: int) -> object", ["result == 'a'"], "{'x': 3}", {}),
        ("(x: int) -> int", ["result > 0", "math.isqrt(result) == x"], "{'x': 1000}", {}),
        ("(x: int) -> str", ["len(result) == 1", "result.isalpha()", "ord(result) > x"], "{'x': 999}", {}),
        ("(x: int) -> float", ["result == Decimal('0.5')"], "{'x': 1}", {"types": DECIMAL}),
        ("(x: Decimal) -> float", ["result == x"], "{'x': Decimal('0.5')}", {"types": DECIMAL}),
        ("(x: int) -> str", ["len(result) == 2", "bool(re.match('a$', result))"], "{'x': 1}", {}),
        ("(x: int) -> int", ["result > x", "result < x"], "not a case", {}),
    ],
)
def test_a_spec_that_can_be_met_is_never_blamed(gate, signature, conditions, case, keys):
    assert no_result(gate, candidate_of(signature, conditions, **keys), "f", case) is None


def test_only_a_function_has_a_result(gate):
    assert (
        no_result(gate, candidate_of("(x: int) -> int", ["result != result"]), "invariants/0", "{}") is None
    )
