"""No code is lost, and `check` notices what makes accepted code untrue."""

import json
import shutil
from importlib.metadata import version

import pytest

from specc.build.renames import follow_renames
from specc.emit.outer_comments import OuterComments, take_outer_comments
from specc.spec.reader import read_spec
from tests.build.samples import MODULE, OTHER, adder, adding, build, checked, saying, statuses


def copies(project):
    return [path.read_text() for path in (project.root / ".specc/replaced").iterdir()]


def spec_of(text):
    return read_spec(text.encode(), "a", "specs/a.yaml").spec


def break_link(path):
    shutil.rmtree(path)
    path.symlink_to("not-mounted")


def point_elsewhere(project):
    (project.root / "notes").mkdir()
    project.edit("pyproject.toml", "inputs", 'specs = "notes"\ninputs')


OUT_OF_REACH = {
    "misspelt": lambda project: project.edit("pyproject.toml", "inputs", 'specs = "spces"\ninputs'),
    "another folder": point_elsewhere,
    "moved": lambda project: (project.root / "specs").rename(project.root / "elsewhere"),
    "link": lambda project: break_link(project.root / "specs"),
    "inner link": lambda project: break_link(project.root / "specs/num"),
}


@pytest.mark.parametrize("change", OUT_OF_REACH)
def test_specs_that_are_out_of_reach_delete_nothing(built, change):
    old = built.output()
    OUT_OF_REACH[change](built)
    ran = build(built)
    assert (ran.code, ran.rules, built.output()) == (2, ["no-specs"], old)


def test_a_models_code_is_copied_before_it_is_replaced_or_removed(built):
    first = built.read(MODULE)
    built.adopt("num.clamp", OTHER)
    assert copies(built) == [first]
    second = built.read(MODULE)
    (built.root / "specs/num/clamp.yaml").unlink()
    assert ".specc/replaced/" in build(built).findings[0]["message"]
    assert sorted(copies(built)) == sorted([first, second])


def test_supplied_code_follows_a_rename_and_a_move(project):
    project.spec("a", adder(1, 2))
    project.adopt("a", adding(1, "1 + x") + adding(2, "add_1(add_1(x))"))
    project.edit("specs/a.yaml", "add_1", "successor")
    assert build(project).code == 0
    assert "successor(successor(x))" in project.read("build/a.py")
    assert project.evidence("a")["units"]["successor"]["origin"] == "supplied"

    project.spec("b", adder(1).replace("add_1", "successor"))
    (project.root / "specs/a.yaml").write_text("description: Nothing.\ntypes: ONE = 1\n")
    assert build(project).code == 0
    assert "1 + x" in project.read("build/b.py")


def test_a_rename_that_cannot_be_followed_stops_the_build(project):
    project.spec("a", adder(1))
    project.adopt("a", adding(1, "1 + x"))
    project.spec("a", adder(1).replace("add_1", "successor").replace("Add 1.", "The next number."))
    old = project.output()
    ran = build(project)
    assert (ran.code, ran.rules, statuses(ran), project.output()) == (1, ["supplied"], {"a": "refused"}, old)


def test_classes_and_methods_are_renamed():
    spec = spec_of(
        """
description: Stacks.
classes:
  - signature: class Pile
    description: A Pile of numbers.
    methods:
      - {signature: "def take(self) -> int", description: Remove the last.}
      - {signature: "def size(self) -> int", description: How many.}
"""
    )
    old = '''
class Stack:
    """A Stack of numbers."""
    def pop(self):
        """Remove the last."""
        return self._items.pop()
    def size(self):
        return Stack.pop, self.pop
'''
    text, old_names = follow_renames(spec, old, ["Stack"])
    assert old_names == {"Pile": "Stack"}
    assert "class Pile:" in text and "def take(self)" in text
    assert "self._items.pop()" in text and "Pile.take, self.take" in text


TALLY = """\
description: Counting.
classes:
  - signature: class Tally
    description: A count.
    methods:
      - signature: "def __init__(self) -> None"
        description: Start at zero.
      - signature: "def bump(self) -> int"
        description: Count one more.
        postconditions: [result > 0]
        examples: [Tally().bump() == 1]
    skip: [symbolic]
"""
TALLY_CODE = """\
class Tally:
    def __init__(self) -> None:
        self._count = 0

    def bump(self) -> int:
        self._count += 1  # mine
        return self._count
"""


def test_supplied_code_follows_a_spec_a_class_and_a_method_renamed_at_once(project):
    project.spec("a", TALLY)
    project.adopt("a", f"# MIT licence\n{TALLY_CODE}")
    (project.root / "specs/a.yaml").unlink()
    project.spec("b", TALLY.replace("Tally", "Counter").replace("bump", "step"))
    assert statuses(build(project)) == {"b": "accepted", "a": "removed"}
    code = project.read("build/b.py")
    assert code.startswith("# MIT licence\n") and "def step(" in code and "# mine" in code


def test_the_first_and_last_comments_stay_through_later_builds(project):
    head = "#!/usr/bin/env python3\n# -*- coding: utf-8 -*-\n# Copyright © Somebody\n#\n# MIT licence\n"
    project.spec("a", adder(1))
    project.adopt("a", f"{head}{adding(1)}\n# vim: set ts=4\n")
    first = project.read("build/a.py")
    assert first.startswith(head) and first.endswith("\n# vim: set ts=4\n") and first.count("MIT") == 1
    assert (project.run("adopt", "a").code, project.read("build/a.py")) == (0, first)
    assert build(project, "--force", model=saying(adding(1, "1 + x"))).code == 0
    assert project.read("build/a.py") == first.replace("x + 1", "1 + x")


@pytest.mark.parametrize(
    ("start", "head"),
    [
        ("# coding: latin-1\n", "# coding: utf-8"),
        ("# About the file.\n\n# About the function.\n", "# About the file."),
        ('"""Copyright Somebody."""\n', "# Copyright Somebody."),
        ('"""Sums."""\n# SPDX-License-Identifier: MIT\nimport math\n', "# SPDX-License-Identifier: MIT"),
    ],
)
def test_which_comments_are_about_the_file(start, head):
    assert take_outer_comments(spec_of(adder(1)), start + adding(1))[0] == OuterComments(head)


@pytest.mark.parametrize(
    "path", ["clamp/__init__.py", "clamp/__init__.pyc", "clamp.cpython-313-darwin.so", "clamp.pyd"]
)
def test_what_hides_a_module_is_named(built, path):
    built.write(f"build/num/{path}", "")
    assert checked(built) == {"num.clamp": "hidden"}
    assert build(built, "--force").findings[0]["path"] == f"build/num/{path}"


def test_what_hides_a_package_is_named(built):
    built.write("build/num/clamp/notes.txt", "A folder with no package hides nothing.")
    built.write("build/num.py", "")  # nor does a module, beside a package
    assert built.run("check", "--format", "json").findings == []
    built.write("num/__init__.py", "")
    ran = built.run("check", "--format", "json")
    assert (ran.code, [each["path"] for each in ran.findings]) == (0, ["num/__init__.py"])
    (built.root / "build/num/__init__.py").unlink()
    assert "hidden" in built.run("check", "--format", "json").rules


@pytest.mark.parametrize("lowest", ["3.9", "3.12"])
def test_another_lowest_python_makes_a_module_stale(built, lowest):
    built.edit("pyproject.toml", "[tool", f'[project]\nrequires-python = ">={lowest}"\n[tool')
    assert checked(built) == {"num.clamp": "stale"}
    assert built.run("vendor", "num", "copy").code == 1


def test_older_evidence_is_stale_only_if_the_code_needs_a_newer_python(project):
    project.spec("a", adder(1))
    project.adopt("a", "def add_1(x: int) -> int:\n    return (y := x) + 1 + y - y\n")
    project.edit("build/evidence/a.json", '"requires_python": "3.11",', "")
    project.edit("pyproject.toml", "[tool", '[project]\nrequires-python = ">=3.8"\n[tool')
    assert checked(project) == {}
    project.edit("pyproject.toml", "3.8", "3.7")
    assert checked(project) == {"a": "stale"}


def test_a_new_version_of_a_dependency_is_named(project):
    project.spec("a", adder(1) + "dependencies: [yaml]\n")
    project.adopt("a", adding(1))
    evidence = project.evidence("a")
    assert evidence["packages"] == {"pyyaml": version("PyYAML")}
    assert project.run("check", "--format", "json").findings == []
    project.write(
        "build/evidence/a.json", json.dumps({**evidence, "packages": {"pyyaml": "0.1", "gone": "1"}})
    )
    ran = project.run("check", "--format", "json")
    assert (ran.code, [each["rule"] for each in ran.findings]) == (0, ["dependency-changed"])
    assert (build(project).code, project.evidence("a")) == (0, evidence)
