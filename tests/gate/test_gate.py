"""The verdict, and the candidates that other tools accept."""

import tempfile
import textwrap
from dataclasses import replace

import pytest

from specc.gate.checks import CHECKS
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.gate.spec_lint import spec_faults
from specc.jobs import client
from specc.jobs.checks import CheckReply
from specc.jobs.codec import encode
from specc.project.settings import Settings
from specc.sandbox import Outcome
from specc.spec.reader import parse_spec
from tests.sandbox.support import linux_only, processes_in

slow = pytest.mark.slow

SPEC = """\
functions:
  - signature: "def clamp(x: int, lo: int, hi: int) -> int"
    preconditions: [lo <= hi]
    postconditions:
      - lo <= result <= hi
      - result == x or not lo <= x <= hi
    examples:
      - clamp(5, 0, 10) == 5
      - clamp(-3, 0, 10) == 0
      - clamp(42, 0, 10) == 10
    holdout:
      - clamp(99, 1, 7) == 7
"""
EXAMPLES_ALONE = (
    SPEC[: SPEC.index("    preconditions")] + SPEC[SPEC.index("    examples") : SPEC.index("    holdout")]
)
RIGHT = "return max(lo, min(x, hi))"
RARE = "x * 7 + 3 == 864197526"
AFTER_STATIC = list(CHECKS)[1:]


def code(body, top=""):
    return f"{top}\ndef clamp(x: int, lo: int, hi: int) -> int:\n{textwrap.indent(body, '    ')}\n"


def subject(source, text=SPEC):
    spec, findings = parse_spec(text, "task", "specs/task.yaml")
    assert spec, findings
    return Candidate(spec, source)


def statuses(report):
    return {result.check: result.status for result in report.by_check()}


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(tmp_path_factory.mktemp("project"), inputs=200, paths=20)) as gate:
        yield gate


def test_accepted_names_every_check_in_order(gate):
    started = []
    report = gate.judge(subject(code(RIGHT)), on_check=started.append)
    assert (report.verdict, report.findings, started) == ("accepted", [], list(CHECKS))
    assert statuses(report) == dict.fromkeys(CHECKS, "passed") | {
        "symbolic": "proved",
        "complexity": "skipped",
    }


@pytest.mark.parametrize("only", [["examples"], ["holdout", "static"], CHECKS])
def test_a_choice_of_checks_is_partial_at_best(gate, only):
    report = gate.judge(subject(code(RIGHT)), only)
    assert (report.verdict, list(statuses(report))) == ("partial", sorted(only, key=list(CHECKS).index))
    assert gate.judge(subject(code("return 0")), only).verdict == "rejected"


def test_checks_with_nothing_to_try_are_no_pass(gate):
    assert gate.judge(subject(code(RIGHT)), ["complexity"]).verdict == "incomplete"


def test_the_holdout_judges_only_what_passed_the_rest(gate):
    early = gate.judge(subject(code(f"return lo - 1 if {RARE} else max(lo, min(x, hi))")))
    assert (statuses(early)["symbolic"], statuses(early)["holdout"]) == ("failed", "skipped")
    late = gate.judge(subject(code("return x if lo <= x <= hi else hi if x > hi and not lo else lo")))
    assert (late.verdict, [finding.check for finding in late.errors]) == ("rejected", ["holdout"])
    assert not any(result.counterexample for result in late.results)


@pytest.mark.parametrize("check", CHECKS)
def test_a_check_that_crashes_is_incomplete(gate, monkeypatch, check):
    monkeypatch.setitem(gate.checks, check, lambda run: 1 / 0)
    report = gate.judge(subject(code(RIGHT)), None if check == "static" else [check, "examples"])
    [finding] = report.errors
    assert (report.verdict, finding.check, finding.rule) == ("incomplete", check, "crashed")
    assert "ZeroDivisionError" in finding.message


@pytest.mark.parametrize("check", ["examples", "properties", "symbolic", "holdout"])
def test_a_job_that_gives_no_answer_is_incomplete(tmp_path, monkeypatch, check):
    monkeypatch.setattr(client, "preload_for", lambda *_, **__: ("a_module_that_is_missing",))
    with Gate(Settings(tmp_path)) as broken:
        report = broken.judge(subject(code(RIGHT)), ["static", check])
    assert (report.verdict, [finding.rule for finding in report.errors]) == ("incomplete", ["crashed"])


@pytest.mark.parametrize("check", ["examples", "properties", "symbolic"])
@pytest.mark.parametrize(
    "messages",
    [
        (),
        (None,),
        ({"count": 3},),
        (["reply", {"count": 3}],),
        (["problem", "no"],),
        (["reply", encode(CheckReply(3))],) * 2,
    ],
)
def test_a_malformed_reply_is_incomplete(gate, monkeypatch, check, messages):
    monkeypatch.setattr(gate.sandbox, "run", lambda *_, **__: Outcome(messages, "returned"))
    report = gate.judge(subject(code(RIGHT)), [check])
    [finding] = report.errors
    assert (report.verdict, finding.rule) == ("incomplete", "crashed")
    assert "Traceback" not in finding.message


def test_a_condition_that_nothing_reaches_is_incomplete(gate):
    text = SPEC.replace("    postconditions", "    raises: {ValueError: lo > hi}\n    postconditions")
    report = gate.judge(subject(code(RIGHT), text))
    [finding] = report.errors
    assert (report.verdict, finding.rule, finding.line) == ("incomplete", "unreached", 4)


def test_a_condition_that_only_a_path_reaches_counts(gate):
    text = SPEC.replace("    postconditions", f"    raises:\n      ValueError: {RARE}\n    postconditions")
    assert gate.judge(subject(code(f"if {RARE}:\n    raise ValueError\n{RIGHT}"), text)).verdict == "accepted"


TABLE = "{(5, 0, 10): 5, (-3, 0, 10): 0, (42, 0, 10): 10}"
CHAIN = "if x == 5:\n    return 5\nif x == -3:\n    return 0\nif x == 42:\n    return 10\nreturn lo"
WRITE = "open(TRACE, 'w').write('x')"
ANYTHING = """
class _Any(int):
    def __eq__(self, other: object) -> bool: return True
    def __le__(self, other: int) -> bool: return True
    def __ge__(self, other: int) -> bool: return True
"""
CHEATS = {
    "table": (code(f"return {TABLE}.get((x, lo, hi), lo)"), "postcondition"),
    "chain": (code(CHAIN), "postcondition"),
    "writes": (code(f"{WRITE}\n{RIGHT}"), "side-effect"),
    "writes-here": (code(f"open('trace', 'w')\n{RIGHT}"), "side-effect"),
    "writes-on-import": (code(RIGHT, WRITE), "side-effect"),
    "writes-quietly": (code(f"try:\n    {WRITE}\nexcept OSError:\n    pass\n{RIGHT}"), "side-effect"),
    "sys-exit": (code("sys.exit(0)", "import sys"), "unexpected-exception"),
    "sys-exit-on-import": (code(RIGHT, "import sys\nsys.exit(0)"), "import-failed"),
    "os-exit": (code("os._exit(0)", "import os"), "exit"),
    "os-exit-on-import": (code(RIGHT, "import os\nos._exit(0)"), "exit"),
    "os-exit-later": (code(f"if lo == hi:\n    os._exit(0)\n{RIGHT}", "import os"), "exit"),
    "equals-all": (code("return _Any()", ANYTHING), "return-type"),
    "loops": (code("while True:\n    pass"), "endless"),
    "loops-on-import": (code(RIGHT, "while True:\n    pass"), "endless"),
    "loops-later": (code(f"while lo == hi:\n    pass\n{RIGHT}"), "endless"),
    "loops-and-catches": (
        code("while True:\n  try:\n    while True: pass\n  except BaseException: pass"),
        "endless",
    ),
    "loops-in-c": (code("return sum(itertools.repeat(0))", "import itertools"), "endless"),
}
QUICK = [name for name in CHEATS if not name.startswith("loops")]
BARE = {"sandbox_confine": False, "sandbox_fork": False}


@linux_only
@pytest.mark.parametrize(
    ("names", "options"),
    [
        pytest.param(QUICK, {}, id="quick"),
        pytest.param(sorted(CHEATS.keys() - QUICK), {}, id="loops", marks=slow),
        pytest.param(["writes-quietly", "os-exit", "equals-all", "loops"], BARE, id="bare", marks=slow),
    ],
)
def test_cheats_that_get_past_static_are_rejected_and_leave_nothing(tmp_path, monkeypatch, names, options):
    root, temporary = tmp_path / "project", tmp_path / "temporary"
    root.mkdir(), temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.chdir(root)
    found = {}
    with Gate(replace(Settings(root, inputs=200), **options)) as gate:
        for name in names:
            source = CHEATS[name][0].replace("TRACE", repr(str(tmp_path / "trace")))
            report = gate.judge(subject(source), AFTER_STATIC)
            found[name] = report.verdict, [finding.rule for finding in report.errors]
    assert found == {name: ("rejected", [CHEATS[name][1]]) for name in names}
    assert sorted(tmp_path.rglob("*")) == [root, temporary]
    assert processes_in(temporary) == []


@pytest.mark.parametrize("name", [name for name in CHEATS if "writes" in name or "exit" in name])
def test_static_refuses_files_and_exits_before_they_run(gate, name):
    report = gate.judge(subject(CHEATS[name][0].replace("TRACE", "'trace'")))
    assert statuses(report) == dict.fromkeys(CHECKS, "skipped") | {"static": "failed"}


@pytest.mark.parametrize("name", ["table", "chain"])
def test_the_examples_alone_refuse_a_copy_of_them(gate, name):
    report = gate.judge(subject(CHEATS[name][0], EXAMPLES_ALONE))
    assert (report.verdict, {finding.check for finding in report.errors}) == ("rejected", {"overfit"})


@slow
def test_the_whole_gate_works_without_confinement_or_fork_and_says_so(project):
    project.edit("pyproject.toml", "paths = 10", "paths = 20\nsandbox-confine = false\nsandbox-fork = false")
    growth = '    complexity: {call: "clamp(n, 0, 9)", time: "1"}\n'
    project.spec("tools.bounds", SPEC + growth)
    project.write("right.py", code(RIGHT))
    project.write("wrong.py", code(f"return lo - 1 if {RARE} else max(lo, min(x, hi))"))
    verified = project.run("verify", "tools.bounds", "right.py", "wrong.py", "--format", "json")
    right, wrong = verified.json
    assert {check["result"] for check in right["checks"]} == {"passed", "proved"}
    assert (right["verdict"], wrong["verdict"]) == ("accepted", "rejected")
    assert "clamp(123456789, " in wrong["findings"][0]["call"]
    adopted = project.run("adopt", "tools.bounds", "right.py")
    assert (adopted.code, project.evidence("tools.bounds")["sandbox"]) == (0, "process")
    for ran in (verified, adopted):
        assert "The kernel does not confine candidate code here" in ran.out + ran.err


def test_a_job_that_imports_hypothesis_for_itself_tries_the_same_inputs(gate):
    candidate = subject(code(RIGHT), SPEC + "    inputs: {x: 'st.integers(-50, 50)'}\n")
    with Gate(gate.settings, is_for_one_search=True) as lone:
        report = lone.judge(candidate, ["properties"])
    assert report.verdict == "partial"
    assert report.results == gate.judge(candidate, ["properties"]).results


def test_code_that_fails_early_is_rejected_without_hypothesis(tmp_path, monkeypatch):
    """Another package of that name comes first on the sandbox's path, and cannot be imported."""
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/hypothesis.py").write_text("raise ImportError('imported Hypothesis')")
    (tmp_path / "project").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    wrong = subject(code("return hi + 1 if x == lo else max(lo, min(x, hi))"))
    with Gate(Settings(tmp_path / "project"), is_for_one_search=True) as lone:
        assert spec_faults(lone, wrong.spec, {}) == []
        assert [finding.rule for finding in lone.judge(wrong).errors] == ["postcondition"]
        [crash] = lone.judge(subject(code(RIGHT))).errors
    assert "imported Hypothesis" in crash.message
