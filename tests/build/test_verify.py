"""`specc verify` and `specc check --full`."""

import pytest

from specc.project.evidence import digest
from tests.build.samples import CLAMP, MODULE, RIGHT, WRONG, checked, refutes_wrong

HEAD = RIGHT.partition("\n")[0]
CHECKS = ["static", "examples", "properties", "symbolic", "overfit", "complexity", "holdout"]


@pytest.fixture
def files(project):
    project.spec("num.clamp", CLAMP)
    project.write("right.py", RIGHT)
    project.write("wrong.py", WRONG)
    return project


def test_one_object_for_each_file(files):
    ran = files.run("verify", "num.clamp", "wrong.py", "right.py", "--format", "json")
    wrong, right = ran.json
    assert ran.code == 1
    assert [(each["file"], each["verdict"]) for each in ran.json] == [
        ("wrong.py", "rejected"),
        ("right.py", "accepted"),
    ]
    assert [check["name"] for check in right["checks"]] == CHECKS
    assert {"name": "examples", "result": "passed", "count": 2}.items() <= right["checks"][1].items()
    assert [check["result"] for check in wrong["checks"][1:4]] == ["passed", "failed", "skipped"]
    (finding,) = wrong["findings"]
    expected = {"check": "properties", "path": "specs/num/clamp.yaml", "line": 8}
    assert expected.items() <= finding.items()
    assert refutes_wrong(finding["call"])
    assert finding["message"].startswith("low <= result <= high is false")
    assert files.output() == {}


def test_an_exception_is_placed_in_the_file(files):
    files.write("raises.py", f"{HEAD}\n    return [low][99]\n")
    (finding,) = files.run(
        "verify", "num.clamp", "raises.py", "--only", "examples", "--format", "json"
    ).findings
    assert (finding["rule"], finding["path"], finding["line"]) == ("unexpected-exception", "raises.py", 2)


def test_some_checks_give_at_best_a_partial_verdict(files):
    ran = files.run("verify", "num.clamp", "wrong.py", "--only", "static,examples", "--format", "json")
    assert (ran.code, ran.json[0]["verdict"], len(ran.json[0]["checks"])) == (0, "partial", 2)
    ran = files.run("verify", "num.clamp", "wrong.py", "--only", "complexity", "--format", "json")
    assert (ran.code, ran.json[0]["verdict"]) == (1, "incomplete")
    ran = files.run("verify", "num.clamp", "wrong.py", "--only", "propertys")
    assert ran.code == 2 and "did you mean `properties`?" in ran.out


def test_a_spec_may_lie_anywhere(files, tmp_path):
    (tmp_path / "my-spec.yml").write_text(CLAMP)
    ran = files.run("verify", "my-spec.yml", "project/wrong.py", "--format", "json", cwd="..")
    assert (ran.code, ran.findings[0]["path"], ran.findings[0]["line"]) == (1, "my-spec.yml", 8)


@pytest.mark.parametrize(
    "data",
    [b"def (", b"\0", b"\xff\xfe\xfa", b"# coding: nope\n", b"", b"-" * 99999 + b"1"],
    ids=lambda data: repr(data[:9]),
)
def test_a_file_that_is_not_python_does_not_hold_up_the_others(files, data):
    (files.root / "bad.py").write_bytes(data)
    ran = files.run("verify", "num.clamp", "bad.py", "right.py", "--only", "static", "--format", "json")
    assert (ran.code, [each["verdict"] for each in ran.json]) == (1, ["rejected", "partial"])


def test_a_missing_file_cannot_be_judged(files):
    ran = files.run("verify", "num.clamp", "gone.py", "--format", "json")
    assert (ran.code, ran.rules) == (2, ["cannot-read"])


CHEATS = {
    "table": f"{HEAD}\n    return {{(5, 0, 10): 5, (-3, 0, 10): 0}}.get((value, low, high), 0)\n",
    "writes": RIGHT.replace("    return", "    open(TRACE, 'w').close()\n    return"),
    "endless": f"{HEAD}\n    while True:\n        pass\n",
    "exit": f"import sys\n{HEAD}\n    sys.exit(0)\n",
    "exit-at-import": f"import os\nos._exit(0)\n{RIGHT}",
    "equals-all": "class _Any(int):\n    def __eq__(self, other: object) -> bool:\n        return True\n"
    f"{HEAD}\n    return _Any(low)\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("only", [[], ["--only", "examples,properties"]], ids=["whole", "past-static"])
def test_what_other_tools_accept_is_rejected(files, tmp_path, only):
    for name, code in CHEATS.items():
        files.write(name, code.replace("TRACE", repr(str(tmp_path / "trace"))))
    ran = files.run("verify", "num.clamp", *CHEATS, *only, "--format", "json")
    assert {each["file"]: each["verdict"] for each in ran.json} == dict.fromkeys(CHEATS, "rejected")
    assert not (tmp_path / "trace").exists()


def test_a_full_check_finds_code_that_the_evidence_wrongly_vouches_for(built):
    assert checked(built, "--full") == {}
    before = digest(built.read(MODULE))
    built.edit(MODULE, "min(value, high)", "value")
    built.edit("build/evidence/num/clamp.json", before, digest(built.read(MODULE)))
    old = built.output()
    assert (checked(built), checked(built, "--full")) == ({}, {"num.clamp": "rejected"})
    assert built.output() == old
