"""`specc build` on one module: its attempts, its flags, and giving up."""

import pytest

from specc.models.base import failure
from tests.build.samples import (
    CLAMP,
    MODULE,
    OTHER,
    RIGHT,
    WRONG,
    adder,
    adding,
    adding_model,
    build,
    checked,
    fenced,
    refutes_wrong,
    saying,
    statuses,
)
from tests.loopback import Loopback
from tests.scripted import ScriptedModel

CANDIDATE = ".specc/candidates/num.clamp.py"


@pytest.mark.slow
def test_a_server_is_sent_the_counterexample_and_never_the_holdout(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789abcdef")
    project.spec("num.clamp", CLAMP)
    with Loopback(fenced(WRONG), fenced(RIGHT)) as server:
        ran = project.run("build", "--model", "openai/x", "--api-base", server.url)
    assert ran.code == 0, ran.out
    first, second = (seen.prompt for seen in server.history)
    assert refutes_wrong(second) and not refutes_wrong(first)
    assert "4242" not in first + second
    assert "in 2 attempts" in ran.out and "2 requests" in ran.out and "symbolic proved" in ran.out
    assert "attempt 1" in ran.err
    evidence = project.evidence("num.clamp")
    assert evidence["units"]["clamp"]["origin"] == "openai/x"
    assert len(evidence["counterexamples"]["clamp"]) == 1
    written = b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())
    assert b"sk-test" not in written


def test_giving_up_shows_the_best_candidate_the_clause_the_input_and_what_to_do(project):
    project.spec("num.clamp", CLAMP)
    worse = WRONG.replace("max(low, value)", "low")
    ran = project.run("build", "--attempts", "2", model=saying(WRONG, worse))
    assert ran.code == 1
    assert "return max(low, value)" in ran.out and "return low" not in ran.out
    assert "specs/num/clamp.yaml:8" in ran.out and "low <= result <= high" in ran.out
    assert refutes_wrong(ran.out.partition("call: ")[2])
    assert f"specc adopt num.clamp {CANDIDATE}" in ran.out
    assert project.output() == {}

    project.edit(CANDIDATE, "max(low, value)", "max(low, min(value, high))")
    assert project.run("adopt", "num.clamp", CANDIDATE).code == 0
    assert checked(project) == {}


def test_a_model_that_repeats_itself_is_asked_differently_and_then_stopped(project):
    project.spec("a", adder(1))
    model = adding_model({1: "x"})
    ran = build(project, "--attempts", "3", model=model)
    assert (ran.code, ran.rules[-1]) == (1, "gave-up")
    assert len(set(model.history)) == len(model.history) == 3
    assert model.prompts[2] != model.prompts[1]


def test_a_second_try_starts_from_what_the_first_achieved(project):
    project.spec("a", adder(1, 2))
    assert build(project, "--attempts", "1", model=adding_model({2: "x"})).code == 1
    assert build(project, model=saying(adding(2))).code == 0
    attempts = {name: unit["attempts"] for name, unit in project.evidence("a")["units"].items()}
    assert attempts == {"add_1": 1, "add_2": 2}


def test_a_unit_that_met_its_new_contract_is_not_paid_for_again(project):
    project.spec("a", adder(1, 2))
    build(project, model=adding_model())
    project.edit("specs/a.yaml", "== x +", "== x -")
    old = project.output()
    assert build(project, "--attempts", "1", model=adding_model({1: "x - 1", 2: "x"})).code == 1
    assert project.output() == old
    assert build(project, model=saying(adding(2, "x - 2"))).code == 0


def test_without_a_model_it_says_what_is_needed(project):
    project.spec("a", adder(1))
    ran = project.run("build", "--format", "json")
    assert (ran.code, ran.rules, statuses(ran)) == (1, ["no-model"], {"a": "incomplete"})
    assert not (project.root / ".specc/candidates/a.py").exists()


def test_a_model_that_cannot_be_reached_is_reported_once_with_exit_2(project):
    for amount in (1, 2, 3):
        project.spec(f"m{amount}", adder(amount))
    model = ScriptedModel(failure("bad-key", "the key was refused", "set a key"))
    ran = build(project, "--jobs", "1", model=model)
    assert (ran.code, ran.rules, len(model.history)) == (2, ["bad-key"], 1)


def test_a_fault_in_any_spec_stops_the_build_before_a_request(project):
    project.spec("a", adder(1))
    project.spec("num.clamp", CLAMP.replace("clamp(5, 0, 10)", "clamp(5, 10, 0)"))
    ran = build(project)
    assert ran.code == 2
    assert [(each["path"], each["line"]) for each in ran.findings] == [("specs/num/clamp.yaml", 11)]
    assert project.run("lint", "--format", "json").findings == ran.findings
    assert (project.run("lint").code, project.run("lint", "a").code) == (2, 0)


def test_a_changed_contract_is_first_tried_on_the_present_code(built):
    before, units = built.read(MODULE), built.evidence("num.clamp")["units"]
    built.edit("specs/num/clamp.yaml", "    examples:\n", "    examples:\n      - clamp(11, 0, 10) == 10\n")
    assert checked(built) == {"num.clamp": "stale"}
    assert statuses(build(built)) == {"num.clamp": "accepted"}
    assert built.read(MODULE) == before
    assert built.evidence("num.clamp")["units"]["clamp"]["tokens_in"] == units["clamp"]["tokens_in"]


def test_keep_is_suggested_only_for_a_changed_description(built):
    built.edit("specs/num/clamp.yaml", "nearest", "closest")
    reworded = built.run("build", "--format", "json")
    forced = built.run("build", "--force", "--format", "json")
    assert reworded.rules[-1] == forced.rules[-1] == "no-model"
    assert "--keep" in reworded.findings[-1]["help"]
    assert "--keep" not in forced.findings[-1]["help"]


def test_a_changed_description_goes_to_the_model_unless_it_is_kept(built):
    built.edit("specs/num/clamp.yaml", "nearest", "closest")
    assert build(built, "--keep").code == 0
    assert "closest" in built.read(MODULE)
    built.edit("specs/num/clamp.yaml", "closest", "best")
    assert build(built, model=(model := saying(OTHER))).code == 0
    assert "max(low, min(value, high))" in model.prompts[0]
    assert "min(high, max(value, low))" in built.read(MODULE)


def test_force_asks_from_the_spec_alone_and_the_same_code_changes_no_file(built):
    before = built.output()
    ran = build(built, "--force", model=(model := saying(RIGHT)))
    (prompt,) = model.prompts
    assert "max(low, min(value, high))" not in prompt and "The code so far" not in prompt
    assert "The code so far" not in built.run("build", "--force", "--dry-run").out
    assert (ran.code, built.output()) == (0, before)


def test_force_replaces_an_edit_and_keeps_a_copy(built):
    built.edit(MODULE, "    return", "    # mine\n    return")
    edited = built.output()
    ran = build(built)
    assert (ran.code, ran.rules, built.output()) == (1, ["edited"], edited)
    assert build(built, "--force", "--attempts", "1", model=saying(WRONG)).code == 1
    assert built.output() == edited
    assert build(built, "--force", model=saying(OTHER)).code == 0
    (copy,) = (built.root / ".specc/replaced").iterdir()
    assert copy.read_bytes() == edited[MODULE]
    assert checked(built) == {}


def test_supplied_code_is_replaced_only_under_force(project):
    project.spec("a", adder(1))
    project.adopt("a", adding(1, "1 + x"))
    project.edit("specs/a.yaml", "== x + 1", "== x - 1")
    assert build(project).rules[-1] == "supplied"
    assert build(project, "--force", model=adding_model({1: "x - 1"})).code == 0
    (copy,) = (project.root / ".specc/replaced").iterdir()
    assert "1 + x" in copy.read_text()


def test_a_dry_run_shows_the_real_prompt_and_changes_nothing(built):
    built.spec("a", adder(1))
    (built.root / "specs/num/clamp.yaml").unlink()
    old = built.output()
    ran = build(built, "--dry-run")
    assert (ran.code, statuses(ran), built.output()) == (0, {"a": "planned", "num.clamp": "planned"}, old)
    assert "because it has no code" in ran.json[0]["reasons"][-1]
    build(built, model=(model := adding_model()))
    assert ran.json[0]["prompts"]["add_1"].startswith(model.prompts[0])


@pytest.mark.parametrize("path", [MODULE, "build/docs/num/clamp.md"])
def test_a_lost_file_is_made_again(built, path):
    old = built.output()
    (built.root / path).unlink()
    assert checked(built) == {"num.clamp": "missing"}
    assert build(built, model=saying(RIGHT) if path == MODULE else None).code == 0
    assert (built.output()[path], checked(built)) == (old[path], {})


@pytest.mark.parametrize("path", ["build/a.py", "build/docs/a.md"])
def test_a_file_of_the_users_is_refused_before_a_request(project, path):
    project.spec("a", adder(1))
    project.write(path, "mine = 1\n")
    ran = build(project)
    assert (ran.code, ran.rules, project.output()) == (1, ["foreign"], {path: b"mine = 1\n"})


def test_an_index_of_the_users_stays(project):
    project.spec("a", adder(1))
    project.write("build/docs/README.md", "Mine.\n")
    assert build(project, "--force", model=adding_model()).code == 0
    assert (project.read("build/docs/README.md"), checked(project)) == ("Mine.\n", {})


def test_a_renamed_spec_keeps_its_code_even_through_a_failed_build(built):
    (built.root / "specs/num/clamp.yaml").unlink()
    law = "invariants:\n  - for_all: 'x: int'\n    holds: clamp(x, 0, 0) == {}\n"
    built.spec("other.bound", CLAMP + law.format(1))
    old = built.output()
    assert statuses(built.run("build", "--format", "json"))["num.clamp"] == "waiting"
    assert built.output() == old
    built.spec("other.bound", CLAMP + law.format(0))
    assert statuses(build(built, "other")) == {"other.bound": "accepted"}
    assert statuses(build(built)) == {"other.bound": "current", "num.clamp": "removed"}
    assert built.evidence("other.bound")["units"]["clamp"]["origin"] == "scripted"
    assert not (built.root / "build/num").exists()
