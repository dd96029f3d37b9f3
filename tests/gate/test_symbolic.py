from collections import Counter

import pytest
import yaml

from bench import proofs
from bench.proof_programs import generate
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.spec.reader import parse_spec

CLAMP = {
    "signature": "def f(x: int, lo: int, hi: int) -> int",
    "raises": {"ValueError": "lo > hi"},
    "postconditions": ["lo <= result <= hi", "result == x or not lo <= x <= hi"],
}
CLAMPING = "if lo > hi: raise ValueError\nreturn max(lo, min(x, hi))"
SAME = {"signature": "def f(x: int) -> int", "postconditions": ["result == x"]}
RARE = "x * 7 + 3 == 864197526"
ALONE_OR_AFTER_INPUTS = [("symbolic",), pytest.param(("properties", "symbolic"), marks=pytest.mark.slow)]
POINT = "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Point:\n    x: int\n    y: int\n"


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(root=tmp_path_factory.mktemp("project"))) as gate:
        yield gate


def subject_of(document, source):
    spec, findings = parse_spec(yaml.safe_dump(document, sort_keys=False), "task", "specs/task.yaml")
    assert spec, findings
    return Candidate(spec, source)


def judged(gate, function, body, top="", only=("symbolic",), **keys):
    source = f"{keys.get('types', '')}{top}\n{function['signature']}:\n    " + body.replace("\n", "\n    ")
    return gate.judge(subject_of({**keys, "functions": [function]}, source), only).results[-1]


def always(parameters, **keys):
    return {"signature": f"def f({parameters}) -> bool", "postconditions": ["result"], **keys}


@pytest.mark.parametrize("only", ALONE_OR_AFTER_INPUTS)
def test_a_correct_clamp_is_proved(gate, only):
    result = judged(gate, CLAMP, CLAMPING, only=only)
    assert (result.check, result.status, result.target) == ("symbolic", "proved", "f")
    assert result.coverage.reached_sites == [branch.site for branch in result.coverage.branches]
    assert (
        result.coverage.clauses["f/raises/0"] + result.coverage.clauses["f/postconditions/0"] == result.count
    )


@pytest.mark.parametrize("only", ALONE_OR_AFTER_INPUTS)
def test_a_function_that_is_wrong_at_one_computed_constant_is_rejected(gate, only):
    # The search would solve a linear equation by itself.
    rare = "x % 1000003 == 456420 and x % 999983 == 458880 and 0 < x < 10**9"
    result = judged(gate, SAME, f"return 0 if {rare} else x", only=only)
    [finding] = result.findings
    assert (result.status, result.counterexample) == ("failed", "{'x': 123456789}")
    assert (finding.check, finding.call, finding.line) == ("symbolic", "f(123456789)", 4)


@pytest.mark.parametrize(
    ("parameters", "bug"),
    [
        ("a: int, b: int", "a > 1000 and b == 3 * a + 7"),
        ("s: str", "s.startswith('ab') and s[2:].startswith('cd')"),
        ("s: str", "re.fullmatch(r'[a-c]{2}-\\d\\d', s)"),
        ("xs: list[int]", "len(xs) > 1 and sum(xs) == 98765"),
        ("xs: tuple[int, ...]", "sum(xs) == 98765"),
        ("xs: set[int]", "sum(xs) == 98765"),
        ("xs: Iterator[int]", "sum(xs) == 98765"),
        ("*xs: int", "sum(xs) == 98765"),
        ("d: dict[str, int]", "sum(d.values()) == 98765"),
        ("x: int | None, flag: bool", f"flag and x and {RARE}"),
        ("x: float", "1234.5 < 2 * x < 1234.6"),
        ("p: Point", "p.x - p.y == 98765"),
        ("b: bytes", "len(b) == 2 and b[0] * 256 + b[1] == 54321"),
        ("day: datetime.date", "day.year * 2 == 3000 and day.month == 7"),
    ],
)
def test_planted_bugs_are_found(gate, parameters, bug):
    types = f"import datetime\nimport re\nfrom collections.abc import Iterator\n{POINT}"
    result = judged(gate, always(parameters), f"return not ({bug})", types=types)
    assert result.status == "failed"
    assert eval(result.findings[0].call, _defined(f"{types}def f({parameters}): return {bug}"))


def _defined(source):
    exec(source, namespace := {"__name__": __name__})
    return namespace


def test_a_counterexample_is_shrunk(gate):
    result = judged(gate, always("xs: list[int], x: int"), f"return not {RARE}")
    assert result.findings[0].call == "f([], 123456789)"


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        pytest.param(f"while {RARE}: pass\nreturn x", "endless", marks=pytest.mark.slow),
        (f"if {RARE}: raise KeyError\nreturn x", "unexpected-exception"),
        (f"return str(x) if {RARE} else x", "return-type"),
        (f"if {RARE}: open('trace', 'w')\nreturn x", "side-effect"),
    ],
)
def test_the_whole_contract_applies(gate, body, rule):
    [finding] = judged(gate, SAME, body).findings
    assert (finding.rule, finding.call) == (rule, "f(123456789)")


@pytest.mark.slow
def test_an_example_leads_past_narrow_preconditions(gate):
    narrow = ["len(s.split('/')) == 3", "all(len(part) == 3 and part.isdigit() for part in s.split('/'))"]
    function = always("s: str, x: int", preconditions=narrow, examples=["f('123/456/789', 1)"])
    assert judged(gate, function, f"return not {RARE}").status == "failed"


def test_inputs_do_not_narrow_the_contract(gate):
    result = judged(gate, {**SAME, "inputs": {"x": "st.integers(0, 9)"}}, f"return 0 if {RARE} else x")
    assert result.findings[0].call == "f(123456789)"
    assert "add a precondition" in result.findings[0].help


def test_inputs_keep_slow_calls_out(gate):
    function = {**SAME, "inputs": {"x": "st.integers(0, 9)"}}
    result = judged(gate, function, "if x == 50: [0 for _ in range(10**9)]\nreturn x")
    assert (result.status, result.expensive) == ("passed", 1)


@pytest.mark.parametrize(
    ("function", "body", "top"),
    [
        (always("x: float"), "return x == x", ""),
        (always("x: int"), "return x / 2 != 0.25", ""),
        (always("x: object"), "return not isinstance(x, complex)", ""),
        (always("x: int = None"), "return x is not None", ""),
        (always("xs: list[int]"), "return True", ""),
        (always("x: int"), "return len(hex(x)) > 2", ""),
        (always("x: int"), "return x.__class__ is int", ""),
        (always("x: int"), "try: return x == x\nexcept Exception: return True", ""),
        (always("x: int"), "seen.append(1)\nreturn len(seen) < 9999", "seen = []"),
        (always("x: int"), "global n\nn += 1\nreturn n < 9999", "n = 0"),
        (always("x: int"), "return next(calls) < 9999", "calls = iter(range(99999))"),
        (always("x: int"), "was, last[0] = last[0], x\nreturn type(was) is int", "last = [0]"),
        (always("x: int"), "box.n += 1\nreturn box.n < 9999", "class Box:\n    n = 0\nbox = Box()"),
        (always("x: int"), "return len(range(x)) >= 0", ""),
        (always("x: int"), "return _known(x)", "from math import isfinite as _known"),
        (always("x: int", preconditions=["math.isfinite(x)"]), "return True", ""),
        (always("x: int"), "match x:\n    case int(12345): return False\nreturn True", ""),
        (always("s: str"), "return len(s) != 1 or bool(s.encode())", ""),
        (always("s: str"), "return len(s) != 2 or not END.match(s)", "import re\nEND = re.compile('a$')"),
        (always("x: int"), "for _ in range(9999 * (x == 5)): pass\nreturn True", ""),
    ],
)
def test_nothing_is_proved_that_was_not_followed_exactly(gate, function, body, top):
    result = judged(gate, function, body, top)
    assert (result.status, result.count > 0) == ("passed", True)


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("return x in range(5) or not 0 <= x < 5", ""),
        ("return all(x + step > x for step in range(1, 3))", ""),
        ("return _abs(x) >= LIMITS['least']", "LIMITS = {'least': 0}\ndef _abs(x): return abs(x)"),
        (
            "return x + 1 > x",
            "import re\nWORD = re.compile('a')\ndef _other(s): return WORD.match(s.upper())",
        ),
    ],
)
def test_tables_helpers_and_unrelated_code_do_not_prevent_a_proof(gate, body, top):
    assert judged(gate, always("x: int"), body, top).status == "proved"


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (always("x: list[complex]"), "CrossHair cannot model complex"),
        (always("x: int", skip=["symbolic"]), "the spec lists it under `skip`"),
        (always("x: int", preconditions=["x < x"]), "CrossHair found no path that gives a valid input"),
    ],
)
def test_what_is_left_out_is_skipped_with_its_reason(gate, function, reason):
    result = judged(gate, function, "return False")
    assert (result.status, result.reason) == ("skipped", reason)


def test_a_crash_is_incomplete(gate):
    result = judged(gate, SAME, f"if {RARE}: os._exit(0)\nreturn x", "import os")
    assert result.status == "incomplete"


@pytest.mark.parametrize(
    ("body", "status"), [("return -x", "proved"), (f"return 0 if {RARE} else -x", "failed")]
)
def test_laws(gate, body, status):
    function = {"signature": "def f(x: int) -> int", "examples": ["f(1) == -1"]}
    result = judged(gate, function, body, invariants=[{"for_all": "n: int", "holds": "f(f(n)) == n"}])
    assert (result.target, result.status) == ("invariants/0", status)


@pytest.mark.slow
@pytest.mark.parametrize(("floor", "status"), [("0", "passed"), (f"-({RARE})", "failed")])
def test_call_sequences_of_a_class(gate, floor, status):
    methods = [{"signature": "def __init__(self) -> None"}, {"signature": "def take(self, x: int) -> None"}]
    cls = {"signature": "class Tank", "attributes": {"level": "int"}, "invariants": ["self.level >= 0"]}
    source = f"""class Tank:
    def __init__(self): self.level = 5
    def take(self, x): self.level = max({floor}, self.level - x)
"""
    subject = subject_of({"classes": [{**cls, "methods": methods}]}, source)
    assert [result.status for result in gate.judge(subject, ("symbolic",)).results] == [status]


@pytest.mark.slow
def test_results_repeat(gate):
    function = {"signature": "def f(s: str) -> str", "postconditions": ["len(result) <= len(s)"]}
    first, second = (judged(gate, function, "return ' '.join(s.split())") for _ in range(2))
    assert first == second
    assert 0 < first.count <= gate.settings.paths


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("return list({x, y})[0] < 99", ""),
        ("first, *_ = set([x, y])\nreturn first < 99", ""),
        ("items = set([x, y]) | {3}\nreturn items.pop() < 99", ""),
        ("return max(set([x, y]), key=bool) < 99", ""),
        ("return [*{1: 0, 8: 0}.keys() - [x]] != [99]", ""),
        ("return [name for name in NAMES][0] != x", "NAMES = frozenset(['a', 'b'])"),
        ("return [*_make([x, y])] != [99]", "_make = set"),
        ("return +(x > y) < 2", ""),
        ("upper = 'a'.swapcase\nreturn upper() == 'A'", ""),
        ("try: return x == x\nexcept ERRORS: return True", "ERRORS = (TypeError,)"),
    ],
)
def test_set_order_and_renamed_gaps_in_the_model_prevent_a_proof(gate, body, top):
    function = always("x: int, y: int", preconditions=["x == 1", "y == 8"])
    assert judged(gate, function, body, top).status == "passed"


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("return len(set([x, x])) == 1", ""),
        ("return x in SMALL or x != 1", "SMALL: set[int] = {1, 2}"),
        ("return sorted(set([x, x + 1]))[0] == x", ""),
    ],
)
def test_a_set_whose_order_is_not_seen_allows_a_proof(gate, body, top):
    assert judged(gate, always("x: int"), body, top).status == "proved"


def test_generated_programs_are_proved_only_if_they_are_right():
    statuses = Counter(
        (program.breaks_contract(), status) for program, status in proofs.judge(map(generate, range(24)))
    )
    assert statuses[True, "proved"] == statuses[False, "failed"] == 0
    assert statuses[False, "proved"] > 0
    assert statuses[True, "failed"] > 0


@pytest.mark.parametrize(
    ("postcondition", "body"),
    [
        ("result == 0", "return int(sum(xs) * 7919 + 3 == 977654312094)"),
        ("result == (1 if sum(xs) * 7 + 3 == 864197526 else 0)", "return 0"),
        ("result == 0", "return 0 // (sum(xs) * 7 + 3 - 864197526)"),
    ],
)
def test_a_rare_value_with_no_branch_of_its_own_is_found_after_a_search(gate, postcondition, body):
    function = {"signature": "def f(xs: list[int]) -> int", "postconditions": [postcondition]}
    result = judged(gate, function, body, only=("properties", "symbolic"))
    assert (result.check, result.status) == ("symbolic", "failed")


def test_fewer_paths_are_followed_when_a_search_has_left_nothing_to_aim_at(gate):
    function = {"signature": "def f(xs: list[int]) -> int", "postconditions": ["result >= 0"]}
    alone, after_search = (
        judged(gate, function, "return sum(x for x in xs if x > 0)", only=only)
        for only in (("symbolic",), ("properties", "symbolic"))
    )
    assert 0 < after_search.count < alone.count / 2
