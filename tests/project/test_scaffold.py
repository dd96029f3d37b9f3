import json
import os
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml

from specc.project import install_source, scaffold
from specc.project.settings import load_settings
from specc.project.specs import lint_specs
from tests.project.support import tree, write, write_spec

SOURCE = "git+https://example.org/specc.git@abc"
WORKFLOW = ".github/workflows/specc.yml"


@pytest.fixture
def root(settings, monkeypatch):
    monkeypatch.setattr(scaffold, "install_source", lambda: SOURCE)
    monkeypatch.delenv("INSTALL_SPECC_FROM", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git(settings.root, "init")
    return settings.root


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True, check=True).stdout


def tracked(root, *paths):
    """Those of `paths` that git would add."""
    for path in paths:
        write(root, path, "")
    return [path for path in paths if git(root, "ls-files", "-o", "--exclude-standard", f":(literal){path}")]


def folded(root, *paths):
    return [path for path in paths if git(root, "check-attr", "linguist-generated", path).endswith(" set\n")]


def notes(root):
    return [(note.rule, note.path) for note in scaffold.init(root)[1]]


def test_an_empty_folder_becomes_a_project_once(root, settings):
    written = ["specs/demo/clamp.yaml", "specs/specc.schema.json", "noxfile.py", WORKFLOW]
    assert scaffold.init(root) == ([*written, ".gitignore", ".gitattributes"], [])
    specs, findings = lint_specs(settings)
    assert (list(specs), findings) == (["demo.clamp"], [])
    spec = root / written[0]
    assert (spec.parent / spec.read_text().splitlines()[0].split("$schema=")[1]).samefile(root / written[1])
    before = tree(root)
    assert scaffold.init(root) == ([], [])
    assert tree(root) == before


def test_the_users_files_are_kept(root, settings):
    write_spec(settings, "money.split")
    mine = ["specs/specc.schema.json", "noxfile.py", WORKFLOW]
    for path in mine:
        write(root, path, "# mine\n")
    (root / ".gitignore").write_bytes(b"caf\xe9\r\n.nox/\r\nlast")
    written, kept = scaffold.init(root)
    assert written == [".gitignore", ".gitattributes"]
    assert [note.path for note in kept] == mine
    assert {(root / path).read_text() for path in mine} == {"# mine\n"}
    ignore = (root / ".gitignore").read_bytes()
    assert ignore.startswith(b"caf\xe9\r\n.nox/\r\nlast\r\n") and ignore.count(b".nox/") == 1
    write(root, "noxfile.py", pasted := kept[1].help.partition("\n\n")[2])
    compile(pasted, "noxfile.py", "exec")
    assert ("kept", "noxfile.py") not in notes(root)


@pytest.mark.parametrize("project", [".", "libs/my app"])
def test_output_is_tracked_despite_the_usual_pattern(root, project):
    write(root, ".gitignore", "build/\n.env\n")
    assert notes(root / project) == []
    output = ["build/demo/clamp.py", "build/evidence/demo/clamp.json"]
    junk = ["build/demo/__pycache__/a.pyc", "build/tests/.hypothesis/a", "build/.env", ".nox/a", ".specc/a"]
    assert tracked(root / project, *output, *junk) == output
    assert folded(root / project, *output, "specs/demo/clamp.yaml") == output


def test_a_pattern_that_still_hides_output_is_reported(root):
    write(root, ".gitignore", "*.json\n")
    assert notes(root) == [("ignored-output", ".gitignore")]


def test_the_folders_come_from_the_settings(root):
    write(root, "pyproject.toml", '[tool.specc]\nspecs = "contracts"\nout = "src"\nartifacts = "var/a [b]"')
    write(root, ".gitignore", "var/\na*/\n")
    assert scaffold.init(root)[0][:2] == ["contracts/demo/clamp.yaml", "contracts/specc.schema.json"]
    output = ["src/demo/clamp.py", "var/a [b]/tests/test_demo__clamp.py"]
    assert tracked(root, *output) == folded(root, *output, "src/demo/mine.py", "var/a [b]/mine.py") == output


def test_a_project_inside_another_gets_its_own_root(root):
    write(root, "pyproject.toml", '[tool.specc]\nout = "src"')
    assert "pyproject.toml" in scaffold.init(root / "inner")[0]
    assert load_settings(root / "inner", {}, {}).root == root / "inner"


@pytest.mark.parametrize("project", [".", "libs/it's: $(a)"])
def test_the_workflow_runs_in_the_project(root, project):
    write(root / project, "pyproject.toml", '[project]\nrequires-python = ">=3.13"')
    [path] = [path for path in scaffold.init(root / project)[0] if path.endswith(".yml")]
    file = (root / project / path).resolve()
    assert file.parent == root / ".github/workflows"
    workflow = yaml.safe_load(file.read_text())
    assert workflow["defaults"]["run"]["working-directory"] == project
    steps = workflow["jobs"]["check"]["steps"]
    assert (steps[1]["with"]["python-version"], steps[2]["env"]["SOURCE"]) == ("3.13", SOURCE)
    assert not any("${{" in step.get("run", "") for step in steps)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_workflows_pass_actionlint(root):
    for project in (".", "libs/it's: ${{ a"):
        scaffold.init(root / project)
    run = subprocess.run(["actionlint"], cwd=root, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_the_sessions_install_only_when_something_has_changed(root, monkeypatch):
    pytest.importorskip("nox")
    scaffold.init(root)

    def commands(name):
        """The programs that a session runs, and their arguments."""
        ran = []

        def run(program, *arguments, **options):
            (root / ".nox/specc").mkdir(parents=True, exist_ok=True)
            ran.append([os.path.basename(program), *arguments])

        session = SimpleNamespace(run=run, log=len, posargs=["-x"])
        monkeypatch.setattr("nox.session", lambda **options: lambda function: function)
        runpy.run_path("noxfile.py")[name](session)
        return ran

    install = ["python", "-m", "pip", "install"]
    assert commands("build")[1:] == [[*install, SOURCE, "pytest"], ["specc", "build", "-x"]]
    assert commands("check") == [["specc", "check", "-x"]]
    assert commands("tests") == [["pytest", "build/tests", "-x"]]
    write(root, "pyproject.toml", '[project]\ndependencies = ["attrs"]')
    monkeypatch.setenv("INSTALL_SPECC_FROM", "../specc")
    assert commands("diff")[1:] == [[*install, "../specc", "pytest", "attrs"], ["specc", "diff", "-x"]]
    assert load_settings(root, {}, {"INSTALL_SPECC_FROM": "../specc"}).root == root


@pytest.mark.parametrize(
    ("source", "rule"),
    [(None, "unknown-source"), ("file:///a.whl", "local-source"), ("git+file:///a@abc", "local-source")],
)
def test_a_source_that_others_cannot_use_is_reported(root, monkeypatch, source, rule):
    monkeypatch.setattr(scaffold, "install_source", lambda: source)
    assert notes(root) == [(rule, None)]


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("record", "source"),
    [
        (None, None),
        ({"url": "https://me:p@ss@example.org/specc.git", **GIT}, SOURCE),
        ({"url": "https://token@example.org/specc.git", **GIT}, SOURCE),
        ({"url": "ssh://git@example.org/a", **GIT}, "git+ssh://git@example.org/a@abc"),
        ({"url": "file:///a", "subdirectory": "b", **GIT}, "git+file:///a@abc#subdirectory=b"),
        ({"url": "https://example.org/a.whl?token=1", "archive_info": {}}, "https://example.org/a.whl"),
        ({"url": "file:///my%20specc", "dir_info": {"editable": True}}, "file:///my%20specc"),
    ],
)
def test_the_source_is_pips_record_without_credentials(tmp_path, monkeypatch, record, source):
    write(tmp_path, "specc-1.dist-info/METADATA", "Name: specc\n")
    if record:
        write(tmp_path, "specc-1.dist-info/direct_url.json", json.dumps(record))
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    assert install_source.install_source() == source
