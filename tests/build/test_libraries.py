"""Builds of several specs, of classes and of third-party types."""

import shutil
import threading

import pytest

from specc.models import Price
from specc.project.specs import read_specs
from specc.spec.unit_code import split
from tests.build.samples import adder, adding, adding_model, build, checked, saying, statuses
from tests.projects import Project


@pytest.fixture
def chain(project):
    """`p.a` uses `p.z`, against the order of their names, and `p.m` stands alone."""
    project.spec("p.z", adder(1))
    project.spec("p.a", adder(2, uses=["p.z"]))
    project.spec("p.m", adder(3))
    return project


def test_a_spec_is_built_after_what_it_uses_and_checked_again_when_that_changes(chain):
    model = adding_model({2: "add_1(add_1(x))"})
    assert statuses(build(chain, "p.a", model=model)) == {"p.z": "accepted", "p.a": "accepted"}
    assert "result == x + 1" in model.prompts[1]
    assert "from .z import add_1" in chain.read("build/p/a.py")
    assert "[`p.z`](z.md)" in chain.read("build/docs/p/a.md")

    chain.edit("specs/p/z.yaml", "== x + 1", "== 1 + x")
    assert checked(chain, "p.a") == {"p.z": "stale", "p.a": "stale"}
    assert statuses(build(chain, "p.a")) == {"p.z": "accepted", "p.a": "accepted"}

    chain.edit("specs/p/z.yaml", "== 1 + x", "== x - 1")
    model = adding_model({1: "x - 1"})
    assert (build(chain, "p.a", model=model).code, len(model.history)) == (0, 2)
    assert "return x + 2" in chain.read("build/p/a.py")


def test_only_the_users_of_a_failed_spec_wait(chain):
    ran = build(chain, "--attempts", "1", model=adding_model({1: "x"}))
    assert (ran.code, statuses(ran)) == (1, {"p.z": "rejected", "p.a": "waiting", "p.m": "accepted"})


def test_a_cycle_is_shown(chain):
    chain.spec("p.z", adder(1, uses=["p.a"]))
    ran = build(chain)
    assert (ran.code, ran.rules) == (2, ["cycle"])
    assert "p.a -> p.z -> p.a" in ran.findings[0]["message"]


def test_a_dependency_that_is_not_installed_is_named_before_any_request(chain):
    chain.spec("p.m", adder(3) + "dependencies: [no_such_package]\n")
    ran = build(chain)
    assert (ran.code, ran.rules, chain.output()) == (2, ["missing-dependency"], {})
    assert "no_such_package" in ran.findings[0]["message"]


def test_a_changed_contract_leaves_the_other_units_bytes_alone(project):
    def with_helper(amount, step):
        return f"def _step(x: int) -> int:\n    return x + {step}  # own\n\n{adding(amount, '_step(x)')}"

    project.spec("a", adder(1, 2, 3))
    assert build(project, model=saying(*(with_helper(each, each) for each in (1, 2, 3)))).code == 0
    old = split(read_specs(project.settings)["a"], project.read("build/a.py"))
    project.edit("specs/a.yaml", "== x + 1", "== x + 9")
    assert build(project, model=saying(with_helper(1, 9))).code == 0
    new = split(read_specs(project.settings)["a"], project.read("build/a.py"))
    assert [name for name in old if old[name] != new[name]] == ["add_1"]


@pytest.mark.slow
def test_jobs_and_shards_give_the_same_bytes(chain, tmp_path):
    def copy(name):
        other = Project(tmp_path / name)
        shutil.copytree(chain.root, other.root, dirs_exist_ok=True)
        return other

    chain.spec("q", adder(4))
    assert build(serial := copy("serial"), "--jobs", "1", model=adding_model()).code == 0

    model, together = adding_model(), threading.Barrier(3, timeout=120)
    answer = model.respond

    def overlapping(request):
        if len(model.history) <= 3:
            together.wait()
        return answer(request)

    model.respond = overlapping
    assert build(parallel := copy("parallel"), "--jobs", "16", model=model).code == 0
    assert parallel.output() == serial.output()

    shards = [copy(f"shard{index}") for index in (1, 2, 3)]
    for index, shard in enumerate(shards, 1):
        assert build(shard, "--shard", f"{index}/3", model=adding_model()).code == 0
        assert shard.output() != serial.output()
        shutil.copytree(shard.root / "build", chain.root / "build", dirs_exist_ok=True)
    assert (chain.output(), checked(chain)) == (serial.output(), {})


@pytest.mark.parametrize("flag", ["--max-tokens", "--max-cost"])
def test_one_budget_holds_for_all_jobs(project, flag):
    for amount in range(1, 7):
        project.spec(f"m{amount}", adder(amount))
    model = adding_model(dict.fromkeys(range(1, 7), "x"), price=Price(1.0, 1.0))
    ran = build(project, flag, "3500", "--jobs", "6", model=model)
    spent = ran.json[-1]["summary"]
    assert ran.code == 1 and "over-budget" in ran.rules
    assert 0 < spent["tokens_in"] + spent["tokens_out"] == spent["cost"] <= 3500
    assert ran.rules.count("over-budget") == 1
    assert spent["requests"] == len(model.history) > 1


def test_an_unknown_price_is_not_free(chain):
    ran = build(chain, "--max-cost", "5", model=saying(price=None))
    assert (ran.code, ran.rules) == (2, ["unknown-price"])


ACCOUNT = """\
description: Money.
classes:
  - signature: class Account
    description: A balance that is never negative.
    attributes: {balance: int}
    invariants: [self.balance >= 0]
    methods:
      - signature: "def __init__(self) -> None"
        postconditions: [self.balance == 0]
      - signature: "def move(self, cents: int) -> None"
        raises: {ValueError: self.balance + cents < 0}
        postconditions: [self.balance == old.self.balance + cents]
"""
HEAD = """\
class Account:
    def __init__(self) -> None:
        self.balance = 0

    def move(self, cents: int) -> None:
"""
CHANGE = "        self.balance += cents\n"


def test_a_class_is_corrected_by_a_sequence_of_calls(project):
    project.spec("bank", ACCOUNT)
    late = f"{HEAD}{CHANGE}        if self.balance < 0:\n            raise ValueError\n"
    early = f"{HEAD}        if self.balance + cents < 0:\n            raise ValueError\n{CHANGE}"
    ran = build(project, model=(model := saying(late, early)))
    assert ran.code == 0, ran.out
    assert ".move(-1)" in model.prompts[1]
    page = project.read("build/docs/bank.md")
    assert all(
        text in page for text in ("`Account.move`", "self.balance >= 0", "| properties | `Account` | passed")
    )


FRAMES = """\
description: Tables.
dependencies: [pandas]
types: import pandas as pd
functions:
  - signature: "def positive(frame: pd.DataFrame) -> pd.DataFrame"
    description: The rows whose amount is above zero.
    postconditions:
      - len(result) == (frame["amount"] > 0).sum()
    examples:
      - 'positive(pd.DataFrame({"amount": [2, -1]})) == approx(pd.DataFrame({"amount": [2]}))'
"""


@pytest.mark.slow
def test_frames(project):
    project.spec("tables", FRAMES)
    code = "import pandas as pd\ndef positive(frame: pd.DataFrame) -> pd.DataFrame:\n"
    code += '    return frame[frame["amount"] {} 0]\n'
    ran = build(project, model=(model := saying(code.format(">="), code.format(">"))))
    assert ran.code == 0, ran.out
    assert "[0]" in model.prompts[1]
    assert (project.read("build/tables.py").count("import pandas"), checked(project, "--full")) == (1, {})
