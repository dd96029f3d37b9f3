"""What the benchmarks' figures rest on: the scoring, and replies that are kept."""

import gzip
import importlib
import json
import pkgutil
import sys

import pytest

import bench
from bench import cases, catches, frames, humaneval, speed, synthesis
from bench.replay import replaying
from bench.replies import Recorded
from bench.scorer import open_scorer
from specc.gate.results import Report
from specc.models import Message, Request
from tests.scripted import ScriptedModel

TASK = {
    "task_id": "own/0",
    "entry_point": "half",
    "prompt": 'def half(n):\n    """Half of n, rounded down."""\n',
    "contract": '\n    assert type(n) == int and n >= 0, "invalid"\n',
    "canonical_solution": "    return n // 2\n",
    "base_input": [[4], [0], [-2]],
    "plus_input": [[7], [-3]],
    "atol": 0,
    "postconditions": [
        {"code": "assert 0 <= n - 2 * return_value <= 1", "holds_on_reference": True},
        {"code": "assert 2 * return_value == n", "holds_on_reference": False},
    ],
}
FRAME = {
    "queries": [{"query": "Keep the rows where 'a' is above 1"}],
    "ios": [
        {"inputs": [f"pd.DataFrame({{'a': {given}}})"], "output": wanted, "invars": ["df"], "outvar": "out"}
        for given, wanted in [
            ([1, 3], "pd.DataFrame({'a': {1: 3}})"),
            ([2, 0], "pd.DataFrame({'a': {0: 2}})"),
        ]
    ],
}


@pytest.fixture(scope="module")
def scorer():
    with open_scorer() as scorer:
        yield scorer


@pytest.mark.parametrize(
    ("body", "score"),
    [("return abs(n) // 2", "right"), ("return round(n / 2)", "wrong"), ("while True: pass", "slow")],
)
def test_code_is_scored_on_the_hidden_inputs_that_meet_the_contract(scorer, body, score):
    assert scorer.ask("on_inputs", {"task": TASK, "code": f"def half(n):\n    {body}"}) == score


def test_a_tasks_spec_holds_no_hidden_input(scorer):
    (function,) = humaneval.spec_of(TASK, scorer).functions
    assert function.signature.text == "def half(n: int) -> int"
    assert [each.text for each in function.preconditions] == ["n >= 0"]
    assert [each.text for each in function.postconditions] == ["0 <= n - 2 * result <= 1"]
    assert [each.code.text for each in function.examples] == ["half(4) == 2", "half(0) == 0"]


@pytest.mark.slow
def test_a_frame_must_also_match_the_example_that_the_spec_lacks(scorer):
    assert "[2, 0]" not in repr(frames.spec_of(FRAME))
    for bound, score in ((1, "right"), (2, "wrong")):
        code = f"def solve(df):\n    return df[df['a'] > {bound}]"
        assert scorer.ask("on_frames", {"examples": FRAME["ios"], "code": code}) == score


def test_a_kept_reply_is_counted_and_not_asked_for_again(tmp_path):
    request = Request((Message("user", "Hello"),))
    reply = Recorded(ScriptedModel("first"), tmp_path).ask(request)
    again = Recorded(ScriptedModel("second"), tmp_path)
    assert again.ask(request) == reply and again.tokens == reply.tokens_in + reply.tokens_out


@pytest.mark.slow
def test_the_retry_loop_accepts_what_only_the_examples_allow(tmp_path, monkeypatch, capsys):
    def respond(request):
        body = "n // 2" if request.seed else "2 if n else 0"
        return f"```python\ndef half(n: int) -> int:\n    return {body}\n```"

    (tmp_path / "tasks.gz").write_bytes(gzip.compress(json.dumps(TASK).encode()))
    monkeypatch.setattr("bench.arms.open_model", lambda *_: ScriptedModel(respond=respond))
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "tasks.gz"), str(tmp_path / "replies")])
    synthesis.main()
    rows = [line.split(" | ")[1:3] for line in capsys.readouterr().out.splitlines()[2:]]
    assert rows == [["0", "1 (0)"], ["0", "1 (0)"], ["1", "0 (0)"]]


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(bench.__path__)])
def test_every_benchmark_can_be_imported(name):
    assert importlib.import_module(f"bench.{name}").__doc__


def test_a_rejection_is_a_catch_only_if_its_call_breaks_the_oracle(tmp_path):
    def spec(postcondition):
        function = {"signature": "def half(n: int) -> int", "postconditions": postcondition}
        return json.dumps({"functions": [{**function, "preconditions": "n >= 0"}]})

    row = {"task": "own/0", "reference": "", "right": [], "wrong": []}
    row |= {"spec": spec("result > 0"), "oracle": spec("result == old.n // 2")}
    (tmp_path / "cases.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    (case,) = cases.load(tmp_path / "cases.gz")
    with replaying() as replay:

        def outcome(call):
            result = catches.Result("rejected", (("postcondition", call),))
            return catches.outcome(replay, case, "def half(n):\n    return round(n / 2)", result)

        assert outcome("half(3)") == catches.CAUGHT
        assert outcome("half(0)") == catches.UNFOUNDED  # It breaks only the spec.
        assert outcome("half(-1)") == catches.UNFOUNDED  # It does not meet the precondition.


def test_the_headline_speed_leaves_out_what_only_one_side_rejects(tmp_path, monkeypatch):
    text = json.dumps({"functions": [{"signature": "def f(n: int) -> int", "postconditions": "True"}]})
    program = speed.TimedProgram(cases.Case("own/0", text, "", (), (), text), "")
    ours = [(Report("rejected", ()), speed.Cost(1, 1))] * 2
    timings = iter(
        [
            (ours, speed.Cost(3, 3)),  # The third second is specc's start-up.
            (speed.baseline.Baseline("rejected", 1), speed.Cost(10, 4)),
            (speed.baseline.Baseline("stopped", 1), speed.Cost(20, 20)),
        ]
    )
    monkeypatch.setattr(speed, "timed", lambda *_: next(timings))
    rows = speed.rows(tmp_path, "wrong", [program, program], cold=False)
    assert [row.headline() for row in rows if row.is_headline] == [
        "On the 1 rejected by both, specc is 5.0 times as fast as the baseline (2.0 in CPU time)."
    ]
