"""`specc adopt`."""

import shutil
import subprocess

import pytest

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
    refutes_wrong,
)

EVIDENCE = "build/evidence/num/clamp.json"


def origins(project, name):
    return {unit: record["origin"] for unit, record in project.evidence(name)["units"].items()}


def test_an_edit_is_taken_in_only_if_it_passes(built):
    built.edit(MODULE, "max(low, min(value, high))", "max(low, value)")
    edited = built.output()
    ran = built.run("adopt", "num.clamp", "--format", "json")
    assert (ran.code, refutes_wrong(ran.findings[0]["call"]), built.output()) == (1, True, edited)
    assert checked(built) == {"num.clamp": "edited"}

    built.edit(MODULE, "max(low, value)", "min(high, max(value, low))  # why")
    ran = built.run("adopt", "specs/num/clamp.yaml", "--format", "json")
    assert (ran.code, ran.findings) == (0, [])
    assert "# why" in built.read(MODULE)
    assert (origins(built, "num.clamp"), checked(built)) == ({"clamp": "supplied"}, {})


def test_adopting_what_is_there_changes_nothing(built):
    old = built.output()
    assert built.run("adopt", "num.clamp").code == 0
    assert built.output() == old


def test_a_file_may_hold_one_unit_of_several(project):
    project.spec("a", adder(1, 2))
    build(project, model=adding_model())
    project.write("build/docs/a.md", "an edit elsewhere")
    project.adopt("a", adding(2, "2 + x"))
    assert origins(project, "a") == {"add_1": "scripted", "add_2": "supplied"}


def test_conflicted_evidence_is_settled_and_still_credits_the_model(built, tmp_path):
    old = built.output()
    for name, attempts in (("base", 5), ("theirs", 7)):
        (tmp_path / name).write_text(built.read(EVIDENCE).replace('"attempts": 1', f'"attempts": {attempts}'))
    git = [shutil.which("git"), "merge-file", "--diff3", built.root / EVIDENCE, "base", "theirs"]
    assert subprocess.run(git, cwd=tmp_path).returncode == 1
    assert checked(built) == {"num.clamp": "unreadable"}
    assert build(built).rules == ["unreadable"]
    assert built.run("adopt", "num.clamp").code == 0
    assert built.output() == old


def test_a_module_without_evidence_is_supplied(built):
    (built.root / EVIDENCE).unlink()
    assert built.run("adopt", "num.clamp").code == 0
    assert (origins(built, "num.clamp"), checked(built)) == ({"clamp": "supplied"}, {})


@pytest.mark.parametrize(
    ("code", "rule", "line"),
    [
        (f"<<<<<<< HEAD\n{RIGHT}=======\n{OTHER}>>>>>>> other\n", "syntax", 1),
        (f"{RIGHT}\nprint(clamp(1, 2, 3))\n", "unused-code", 4),
        (f"import os\n\n{WRONG.replace('max(low, value)', 'os.getpid()')}", None, 1),
        (RIGHT.replace("value", "number"), None, 1),
        ("", "missing-unit", 3),
        ("\0", "syntax", None),
        ("x = " + "-" * 100_000 + "1\n", None, None),
    ],
    ids=["conflict", "leftover", "import", "parameter", "empty", "null", "deep"],
)
def test_a_refusal_points_into_the_given_file(built, code, rule, line):
    old = built.output()
    shutil.rmtree(built.root / "build") if rule == "missing-unit" else None
    built.write("given.py", code)
    ran = built.run("adopt", "num.clamp", "given.py", "--format", "json")
    first = ran.findings[0]
    assert (
        ran.code == 1
        and first["rule"] == (rule or first["rule"])
        and first["line"] == (line or first["line"])
    )
    assert first["path"] == ("specs/num/clamp.yaml" if rule == "missing-unit" else "given.py")
    assert built.output() in (old, {})


def test_a_file_with_none_of_the_units_is_refused(built):
    built.write("given.py", "# The wrong file.\n")
    assert built.run("adopt", "num.clamp", "given.py", "--format", "json").rules == ["missing-unit"]


def test_an_edit_to_the_specs_types_is_not_silently_dropped(project):
    project.spec("a", adder(1) + "types: STEP = 1\n")
    project.adopt("a", adding(1, "x + STEP"))
    project.edit("build/a.py", "STEP = 1", "STEP = 2")
    edited = project.output()
    ran = project.run("adopt", "a", "--format", "json")
    assert (ran.code, ran.rules, project.output()) == (1, ["changed-type"], edited)


@pytest.mark.parametrize(
    ("args", "rule"),
    [(["num.clamp"], "missing"), (["num.clamp", "gone.py"], "cannot-read"), (["num"], "not-one-spec")],
)
def test_nothing_to_adopt(project, args, rule):
    project.spec("num.clamp", CLAMP)
    project.spec("num.sums", adder(1))
    ran = project.run("adopt", *args, "--format", "json")
    assert (ran.code, ran.rules) == (2, [rule])


def test_it_waits_for_what_it_uses(project):
    project.spec("p.a", adder(1))
    project.spec("p.b", adder(2, uses=["p.a"]))
    project.write("given.py", adding(2))
    ran = project.run("adopt", "p.b", "given.py", "--format", "json")
    assert (ran.code, ran.json[0]["status"], project.output()) == (1, "waiting", {})
