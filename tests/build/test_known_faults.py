"""Faults that users of other generators and checkers have met, each through the command line."""

import ast
import json
import shutil
import subprocess

import pytest

from tests.build.samples import (
    CLAMP,
    MODULE,
    adder,
    adding,
    adding_model,
    build,
    checked,
    saying,
    statuses,
)
from tests.projects import Project

SPEC = "specs/num/clamp.yaml"


def function(signature, *lines, top=""):
    keys = "".join(f"    {line}\n" for line in (*lines, "skip: [symbolic]"))
    return f"description: One.\n{top}functions:\n  - signature: {json.dumps(signature)}\n{keys}"


def verified(project, spec, code):
    project.spec("one", spec)
    project.write("given.py", code)
    return project.run("verify", "one", "given.py", "--format", "json")


def test_a_deleted_spec_takes_only_its_unedited_files(built):
    built.spec("num.sums", adder(1))
    build(built, model=adding_model())
    (built.root / SPEC).unlink()
    built.edit("build/docs/num/clamp.md", "Bounds.", "Mine.")
    built.write("build/num/notes.txt", "mine")
    assert checked(built) == {"num.clamp": "orphaned"}
    old = built.output()
    ran = build(built)
    assert (ran.code, statuses(ran)["num.clamp"], checked(built)) == (0, "removed", {})
    gone = {MODULE, "build/tests/test_num__clamp.py", "build/evidence/num/clamp.json"}
    assert built.output() == {path: data for path, data in old.items() if path not in gone}


def test_supplied_code_of_a_deleted_spec_is_copied_first(project):
    project.spec("a", adder(1))
    project.adopt("a", adding(1))
    code = project.read("build/a.py")
    (project.root / "specs/a.yaml").unlink()
    assert (build(project).code, project.output()) == (0, {})
    assert [path.read_text() for path in (project.root / ".specc/replaced").iterdir()] == [code]


def with_crlf(project):
    for path in (path for path in project.root.rglob("*") if path.is_file() and path.name != "lock"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


HARMLESS = {
    "nothing": lambda project: None,
    "comment": lambda project: project.edit(SPEC, "functions:", "# Why.\nfunctions:  # What."),
    "order": lambda project: project.write(SPEC, CLAMP.partition("\n")[2] + "description: 'Bounds.'\n"),
    "model": lambda project: project.edit("pyproject.toml", '"none"', '"openai/other"'),
    "release": lambda project: project.edit("build/evidence/num/clamp.json", '"specc": "', '"specc": "0.0.'),
    "crlf": with_crlf,
}


@pytest.mark.parametrize("change", HARMLESS)
def test_no_request_and_no_byte_follows_from(built, change):
    HARMLESS[change](built)
    old = built.output()
    ran = built.run("build", model=saying())
    assert (ran.code, built.output(), checked(built)) == (0, old, {})
    assert "1 up to date" in ran.out and "no model was called" in ran.out


def test_a_crlf_checkout_keeps_its_code_when_a_contract_changes(built):
    built.edit(SPEC, "clamp(5, 0, 10) == 5", "clamp(6, 0, 10) == 6")
    with_crlf(built)
    old = built.output()
    assert (build(built).code, built.output()[MODULE]) == (0, old[MODULE])


def test_the_bytes_do_not_depend_on_where_the_project_or_the_user_is(project, tmp_path):
    project.spec("p.a", adder(1))
    moved = Project(tmp_path / "élsewhere [1]")
    shutil.copytree(project.root, moved.root, dirs_exist_ok=True)
    build(project, model=adding_model())
    assert moved.run("build", "a.yaml", model=adding_model(), cwd="specs/p").code == 0
    assert moved.output() == project.output()
    assert tmp_path.name.encode() not in b"".join(project.output().values())


@pytest.mark.parametrize(
    "text", ["C:\\new\\u", '""" + str(1 / 0) + """', 'a "word"', "ends in \\", "No", "010"]
)
def test_a_description_stays_text(project, text):
    written = text if text.isalnum() else json.dumps(text)
    project.spec("a", adder(1).replace("Sums.", written).replace("Add 1.", written))
    assert build(project, model=adding_model()).code == 0
    module = ast.parse(project.read("build/a.py"))
    assert ast.get_docstring(module).strip() == text
    assert ast.get_docstring(module.body[-1]).strip() == text


@pytest.mark.parametrize("name", ["my-utils", "class", "types", "2d", "tests", "my-package/a"])
def test_a_bad_file_name_is_refused_with_one_that_works(project, name):
    project.write(f"specs/{name}.yaml", adder(1))
    ran = build(project)
    (finding,) = ran.findings
    assert (ran.code, finding["path"]) == (2, f"specs/{name}.yaml")
    better = finding["help"].split()[-1]
    (project.root / finding["path"]).unlink()
    project.write(better, adder(1))
    assert project.run("lint").code == 0


@pytest.mark.parametrize(
    ("parameter", "condition", "line", "word"),
    [("result", "True", 3, "result"), ("old", "result > 0", 3, "old"), ("x", "reslt > 0", 4, "`result`")],
)
def test_a_bad_name_is_refused_at_its_line(project, parameter, condition, line, word):
    project.spec("a", function(f"def f({parameter}: int) -> int", f"postconditions: [{condition}]"))
    ran = build(project)
    assert (ran.code, ran.findings[0]["line"]) == (2, line)
    assert word in f"{ran.findings[0]['message']} {ran.findings[0]['help']}"


def test_nan_is_equal_to_itself(project):
    signature = "def same(xs: list[float]) -> list[float]"
    lines = "postconditions: [len(result) == len(xs)]", "inputs:", "  xs: st.lists(st.just(float('nan')))"
    spec = function(signature, *lines, "examples:", "  - len(same([float('nan')])) == 1")
    assert verified(project, spec, f"{signature}:\n    return [x + 0.0 for x in xs]\n").code == 0


def test_a_precondition_does_not_use_up_an_iterator(project):
    signature = "def total(xs: Iterator[int]) -> int"
    lines = "preconditions: [sum(xs) > 0]", "postconditions: [result == sum(xs), result > 0]"
    header = "from collections.abc import Iterator\n"
    spec = function(signature, *lines, top=f"types: {header}")
    assert verified(project, spec, f"{header}{signature}:\n    return sum(xs)\n").code == 0


def test_a_printed_call_reproduces_the_failure(project):
    types = "from dataclasses import dataclass\n@dataclass\nclass Box:\n    marks: set[str]\n"
    signature = "def size(box: Box) -> int"
    inputs = "  box: st.builds(Box, st.sets(st.sampled_from(['\\ud800', 'a'])))"
    spec = function(
        signature,
        "postconditions: [result == len(box.marks)]",
        "inputs:",
        inputs,
        top=f"types: {json.dumps(types)}\n",
    )
    code = f"{types}{signature}:\n    return sum(mark.isascii() for mark in box.marks)\n"
    call = verified(project, spec, code).findings[0]["call"]
    assert f"call: {call}\n" in project.run("verify", "one", "given.py").out
    names = {}
    exec(code, names)
    assert eval(call, names) == 0
    assert eval(call, {**names, "size": lambda box: box.marks}) == {"\ud800"}


def test_changing_an_argument_must_be_declared(project):
    signature = "def least(xs: list[int]) -> int"
    lines = "preconditions: [len(xs) > 0]", "postconditions: [result == min(xs)]"
    code = f"{signature}:\n    xs.sort()\n    return xs[0]\n"
    ran = verified(project, function(signature, *lines), code)
    shown = eval(ran.findings[0]["call"], {"least": lambda xs: xs})
    assert ran.code == 1 and shown != sorted(shown)
    assert verified(project, function(signature, *lines, "mutates: [xs]"), code).code == 0


def test_branches_that_build_different_specs_merge(built):
    def git(*args):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *args], cwd=built.root, check=True, capture_output=True)

    git("init", "-b", "base")
    git("add", ".")
    git("commit", "-m", "base")
    for amount in (1, 2):
        git("switch", "-c", f"b{amount}", "base")
        built.spec(f"new.m{amount}", adder(amount))
        build(built, model=adding_model())
        git("add", ".")
        git("commit", "-m", "more")
    git("merge", "--no-edit", "b1")
    assert built.run("check").out.strip() == "3 modules up to date"


def test_one_failure_among_five_leaves_four_written(project):
    for amount in range(1, 6):
        project.spec(f"m{amount}", adder(amount))
    ran = project.run("build", "--attempts", "1", model=adding_model({3: "x"}))
    assert (ran.code, checked(project)) == (1, {"m3": "missing"})
    assert "5 modules: 4 accepted, 1 rejected" in ran.out
    assert ran.out.count("properties passed (40 inputs)") == 4
