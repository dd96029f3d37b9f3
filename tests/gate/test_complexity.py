"""The `complexity` check. Only its verdicts are asserted, and those hold on a loaded machine."""

import json
import math
import textwrap
from dataclasses import replace

import pytest

from bench.complexity import PROGRAMS, Program, loaded, times_right
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.jobs.child.complexity.growth import Growth
from specc.project.settings import Settings
from specc.spec.reader import parse_spec

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(tmp_path_factory.mktemp("project"))) as gate:
        yield gate


def judged(gate, subject):
    return gate.judge(subject, ["complexity"])


def rules(report):
    return [finding.rule for finding in report.findings]


def subject_of(text, code):
    spec, findings = parse_spec(textwrap.dedent(text), "m", "m.yaml")
    assert spec, findings
    return Candidate(spec, textwrap.dedent(code))


@pytest.mark.parametrize(
    ("bound", "cost", "exceeds"),
    [
        ("n", lambda n: n * n, True),
        ("n log n", lambda n: n * n, True),
        ("log n", lambda n: n, True),
        ("n^2", lambda n: n**3, True),
        ("n", lambda n: 1000 * n + 10**6, False),
        ("n", lambda n: n * math.log2(n), False),
        ("n", lambda n: n**1.5, False),
        ("n", lambda n: n * (100 if n >= 4096 else 1), False),
        ("n", lambda n: n * (100 if n >= 1024 else 1), False),
        ("1", lambda n: min(n, 2048), False),
    ],
)
def test_only_a_repeated_excess_of_about_n_counts(bound, cost, exceeds):
    assert Growth(bound, {2**power: cost(2**power) for power in range(1, 13)}, 1).exceeds is exceeds


def _table(*costs):
    return {2**power: cost for power, cost in enumerate(costs, 16)}


LINEAR, FLAT = _table(10, 20, 40, 80, 160), _table(10, 10, 10, 10, 10)
LUCKY = _table(10, 20, 40, 80, 90)


@pytest.mark.parametrize(
    ("rounds", "exceeds"),
    [
        ([LINEAR, LINEAR, LINEAR, LUCKY], True),
        ([LINEAR, LINEAR, LUCKY, LUCKY], False),
        ([LUCKY, LINEAR, LINEAR, LINEAR], True),
        ([LUCKY] * 4, False),
        ([LINEAR, LINEAR, LINEAR, FLAT], False),
    ],
)
def test_one_lucky_reading_clears_nothing_and_one_flat_round_does(rounds, exceeds):
    least = {size: min(costs[size] for costs in rounds) for size in LINEAR}
    assert Growth("1", least, 1).exceeds_given(rounds) is exceeds


QUICK = ("dedupe-list", "dedupe-set", "dedupe-loops", "sum-of-list", "sum")


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=slow) for name in PROGRAMS]
)
def test_programs_of_known_growth(gate, name):
    assert times_right(gate, PROGRAMS[name], 1) == 1


@slow
def test_dedupe_twenty_times_of_twenty_under_load(gate):
    with loaded(2):
        assert [times_right(gate, PROGRAMS[name], 20) for name in ("dedupe-list", "dedupe-set")] == [20, 20]


def test_a_failure_names_the_bound_and_a_call(gate):
    (finding,) = judged(gate, PROGRAMS["dedupe-loops"].candidate()).findings
    assert (finding.check, finding.clause, finding.unit) == ("complexity", "f/complexity", "f")
    assert "`n`" in finding.message and finding.call == "n = 512\nf(list(range(n)))"


def test_a_pass_is_the_same_each_time(gate):
    first, second = (judged(gate, PROGRAMS["dedupe-set"].candidate()) for _ in range(2))
    assert first == second and [(each.status, each.count) for each in first.results] == [("passed", 1)]


_FIBONACCI = "a, b = 0, 1\nfor _ in range(xs): a, b = b, a + b\nreturn a"
_PAIRS = "return (x + y for x in xs for y in xs)"
_STUCK_IN_C = "return sum(range(10**15 if xs > 100 else 0))"


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (Program("time: n^2", False, "return xs if xs < 2 else f(xs - 1) + f(xs - 2)", "n"), ["complexity"]),
        (Program("memory: n", False, "return len([0] * 2**xs)", "n"), ["endless"]),
        (Program("time: n", False, _PAIRS), ["complexity"]),
        (Program("time: n", False, "return [0][xs > 100]", "n"), ["unexpected-exception"]),
        (Program("time: n", False, "return xs > 100 and __import__('os')._exit(0)", "n"), ["exit"]),
        (Program("time: n", True, _FIBONACCI, "n"), []),
        (Program("memory: 1", True, _FIBONACCI, "n"), []),
        (Program("time: n", True, "return xs and 1 + f(xs - 1)", "n"), []),
        (Program("memory: 1", True, "return (str(x) for x in xs)", "iter(range(n))"), []),
        (Program("memory: 1", True, "return len(xs)", "[[0] * n for _ in range(n)]"), []),
        (Program("time: n", True, "return len(xs)", "[x for x in range(n) for _ in range(n)]"), []),
        pytest.param(Program("time: n", False, "while xs > 100: pass", "n"), ["endless"], marks=slow),
        pytest.param(Program("time: 1", False, "while True: yield 1", "n"), ["endless"], marks=slow),
        pytest.param(Program("time: n", False, _STUCK_IN_C, "n"), ["endless"], marks=slow),
        pytest.param(Program("memory: 1", False, "while True: pass", "n"), ["too-few-sizes"], marks=slow),
    ],
)
@slow
def test_odd_programs(gate, program, expected):
    report = judged(gate, program.candidate())
    assert rules(report) == expected and (report.verdict == "partial") is program.keeps


ONES = """
    helpers: from itertools import islice
    functions:
      - signature: "def ones(n: int) -> object"
        examples: next(ones(1)) == 1
        complexity: {call: CALL, time: n}
"""


@slow
@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("sum(sum(range(100_000)) for _ in ones(n))", "endless"),
        ("sum(islice(ones(n), n)) + sum(range(10**15))", "too-few-sizes"),
    ],
)
def test_time_that_ends_outside_the_unit_is_its_fault_only_while_its_iterator_is_read(gate, call, expected):
    subject = subject_of(ONES.replace("CALL", json.dumps(call)), "def ones(n):\n    while True: yield 1")
    assert rules(judged(gate, subject)) == [expected]


STACK = """
    helpers: |
      def filled(n):
          stack = Stack([])
          for item in range(n):
              stack.push(item)
          return stack
    classes:
      - signature: class Stack
        examples: Stack([]).total == 0
        methods:
          - signature: "def __init__(self, items: list[int]) -> None"
          - signature: "def push(self, item: int) -> None"
            complexity: {call: CALL, time: 1, memory: 1}
          - signature: "@property\\ndef total(self) -> int"
"""
STACK_CODE = """
    class Stack:
        def __init__(self, items): self.items = items[:]
        def push(self, item): BODY
        @property
        def total(self): return sum(self.items)
"""


@pytest.mark.parametrize(
    ("call", "body", "expected"),
    [
        ("Stack([0] * n).push(1)", "self.items.append(item)", []),
        pytest.param("filled(n).push(1)", "self.items.append(item)", [], marks=slow),
        ("Stack([0] * n).push(1)", "self.items = [x for x in (*self.items, item)]", ["complexity"]),
        ("filled(n)", "self.items.append(item)", ["complexity"]),
        ("Stack([0] * n).total", "pass", ["too-few-sizes"]),
    ],
)
def test_methods(gate, call, body, expected):
    report = judged(
        gate, subject_of(STACK.replace("CALL", json.dumps(call)), STACK_CODE.replace("BODY", body))
    )
    assert rules(report) == expected and [result.target for result in report.results] == ["Stack"]


BOUNDED = """
    functions:
      - signature: "async def pairs(size: int) -> int"
        preconditions: CONDITION
        complexity: {call: await pairs(n), time: n}
      - signature: "def other(x: int) -> int"
        examples: other(1) == 1
"""
BOUNDED_CODE = """
    async def pairs(size):
        assert 10 <= size <= 300
        return len([0 for _ in range(size) for _ in range(size)])
    def other(x): return x
"""


def test_sizes_stay_within_the_preconditions(gate):
    report = judged(gate, subject_of(BOUNDED.replace("CONDITION", "10 <= size <= 300"), BOUNDED_CODE))
    assert rules(report) == ["complexity"] and [result.target for result in report.results] == ["pairs"]


def test_too_few_valid_sizes_is_no_pass(gate):
    report = judged(gate, subject_of(BOUNDED.replace("CONDITION", "10 <= size <= 20"), BOUNDED_CODE))
    assert report.verdict == "incomplete" and report.blames_spec and rules(report) == ["too-few-sizes"]


def test_units_out_of_focus_or_without_a_bound_give_no_result(gate):
    subject = replace(subject_of(BOUNDED.replace("CONDITION", "size > 9"), BOUNDED_CODE), focus=["other"])
    assert [result.status for result in judged(gate, subject).results] == ["skipped"]
