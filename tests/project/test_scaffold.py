import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml

from specc.project import install_source, layout, scaffold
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
    sessions = re.findall(r"^def (\w+)", pasted, re.MULTILINE)
    assert "specc_build" in sessions and all(name.startswith("specc_") for name in sessions)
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


@pytest.mark.parametrize(("parent", "module"), [("src", "src/acme_shop"), (".", "acme_shop")])
def test_modules_go_inside_an_existing_package(root, parent, module):
    pyproject = '[project]\nname = "Acme-Shop"  # no final newline'
    write(root, "pyproject.toml", pyproject)
    write(root, ".gitignore", "build/\n")
    for package in ("acme_shop", "other", "tests"):
        write(root, f"{parent}/{package}/__init__.py", "")
    assert notes(root) == [("layout", "pyproject.toml")]
    settings = load_settings(root, {}, {})
    specs, findings = lint_specs(settings)
    assert (list(specs), findings) == (["acme_shop.demo.clamp"], [])
    assert layout.module_path(settings, "acme_shop.demo.clamp") == f"{module}/demo/clamp.py"
    spec = root / specs["acme_shop.demo.clamp"].path
    assert (spec.parent / spec.read_text().splitlines()[0].split("$schema=")[1]).is_file()
    assert tracked(root, "generated/evidence/a.json", "build/lib/a.py") == ["generated/evidence/a.json"]
    text = (root / "pyproject.toml").read_text()
    assert text.startswith(pyproject + "\n")
    assert ('include = ["acme_shop*"]' in text) == (parent == ".")
    assert scaffold.init(root) == ([], [])


def test_a_project_that_has_specs_keeps_its_layout(root, settings):
    write(root, "pyproject.toml", '[project]\nname = "acme"\n')
    write(root, "src/acme/__init__.py", "")
    write(root, ".gitignore", "build/\n")
    write_spec(settings, "money.split")
    assert "pyproject.toml" not in scaffold.init(root)[0]
    setuptools = ["build/lib/acme/a.py", "build/lib.linux-x86_64/a.so", "build/bdist.linux-x86_64/a"]
    assert tracked(root, "build/money/split.py", *setuptools) == ["build/money/split.py"]


@pytest.fixture
def session(root, monkeypatch):
    """Runs a session of the noxfile. Returns what it installs, and the last program that it runs."""
    pytest.importorskip("nox")
    scaffold.init(root)

    def run_session(name, pip_error="", system="posix"):
        installed, ran = [], []

        def run(program, *arguments, env=None):
            if "venv" in arguments:
                os.makedirs(arguments[-1], exist_ok=True)
            variables = {key: os.path.relpath(value) for key, value in (env or {}).items()}
            ran.append([os.path.relpath(program), *arguments, variables])

        def pip(command, **options):
            installed.append(command[4:])
            return SimpleNamespace(returncode=len(pip_error), stderr=pip_error)

        with monkeypatch.context() as patch:
            patch.setattr("nox.session", lambda **options: lambda function: function)
            patch.setattr(subprocess, "run", pip)
            function = runpy.run_path("noxfile.py")[name]
            function.__globals__["os"] = SimpleNamespace(name=system, environ=os.environ)
            function(SimpleNamespace(run=run, log=len, error=sys.exit, posargs=["-x"]))
        return installed, ran[-1]

    return run_session


def test_the_sessions_install_only_when_something_has_changed(root, session, monkeypatch):
    specc, project = [".nox/specc/bin/python", "-P", "-m", "specc"], ".nox/specc-project/bin/python"
    testing, variables = ["pytest", "hypothesis"], {"SPECC_PYTHON": project}
    assert session("build") == ([[SOURCE], testing], [*specc, "build", "-x", variables])
    assert session("check") == ([], [*specc, "check", "-x", variables])
    assert session("tests") == ([], [project, "-m", "pytest", "build/tests", "-x", {}])
    write(root, "pyproject.toml", '[project]\ndependencies = ["numpy<2"]')
    assert session("diff")[0] == [[*testing, "numpy<2"]]
    write(root, "pyproject.toml", '[tool.specc]\npython = ".venv"')
    monkeypatch.setenv("INSTALL_SPECC_FROM", "../specc")
    assert session("diff") == ([["../specc"]], [*specc, "diff", "-x", {}])
    assert load_settings(root, {}, {"INSTALL_SPECC_FROM": "../specc"}).root == root


def test_the_sessions_name_python_in_full_on_windows(session):
    program, *_, variables = session("build", system="nt")[1]
    assert program == ".nox/specc/Scripts/python.exe"
    assert variables == {"SPECC_PYTHON": ".nox/specc-project/Scripts/python.exe"}


@pytest.mark.parametrize(
    "url", ["https://me:hunter2@example.org/a.git", "https://example.org/a.whl?key=hunter2"]
)
def test_a_failed_installation_shows_no_credential(session, monkeypatch, url):
    monkeypatch.setenv("INSTALL_SPECC_FROM", url)
    with pytest.raises(SystemExit, match=r"cannot get https://.*example\.org") as stopped:
        session("check", pip_error=f"cannot get {url}")
    assert "hunter2" not in str(stopped.value)


@pytest.mark.parametrize(
    ("url", "masked"),
    [
        ("git+https://me:hunter2@example.org/a.git@abc", ["me:hunter2"]),
        ("https://example.org/a.whl?key=hunter2#subdirectory=b", ["key=hunter2"]),
        ("git+ssh://git@example.org/a.git", []),
    ],
)
def test_the_workflow_takes_a_secret_and_masks_its_credentials_first(root, monkeypatch, capsys, url, masked):
    scaffold.init(root)
    steps = yaml.safe_load((root / WORKFLOW).read_text())["jobs"]["check"]["steps"]
    [step] = [step for step in steps if step.get("shell") == "python"]
    assert step["env"]["OVERRIDE"].startswith("${{ secrets.INSTALL_SPECC_FROM ")
    for name, value in {"SOURCE": SOURCE, "OVERRIDE": url, "RUNNER_TEMP": str(root)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("venv.create", lambda *args, **options: None)
    monkeypatch.setattr(subprocess, "call", lambda command: print(f"pip cannot get {command[-1]}") or 1)
    with pytest.raises(SystemExit, match=r"^pip failed\.$"):
        exec(step["run"], {})
    masks = [f"::add-mask::{credential}" for credential in masked]
    assert capsys.readouterr().out.splitlines() == [*masks, f"pip cannot get {url}"]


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
