"""Projects that hold their own environment, or specc itself."""

import shutil
import subprocess
import sys
import venv

import pytest

from specc.sandbox import Sandbox
from specc.sandbox.paths import PACKAGE
from tests.sandbox.support import JOB_SOURCE, refused, run, sent

pytestmark = pytest.mark.usefixtures("confined")

DRIVER = """
import sys
from pathlib import Path
from specc.sandbox import Sandbox

source = f"import specc.findings, library; send(library.VALUE); open({sys.argv[1]!r} + '/spec.yaml')"
with Sandbox(Path(sys.argv[1])) as sandbox:
    outcome = sandbox.run("snippet:run", source)
    print(sandbox.level, *outcome.messages, outcome.detail.splitlines()[-1])
"""


@pytest.mark.parametrize(("editable", "working"), [(False, "."), (True, "."), (True, "specs")])
def test_an_environment_in_the_project_is_readable_and_the_rest_is_not(tmp_path, editable, working):
    venv.create(tmp_path / ".venv", symlinks=True)
    (packages,) = tmp_path.glob(".venv/lib/python*/site-packages")
    shutil.copytree(PACKAGE, (tmp_path if editable else packages) / "specc")
    if editable:
        (packages / "specc.pth").write_text(str(tmp_path))
    (packages / "snippet.py").write_text(JOB_SOURCE)
    (packages / "library.py").write_text("VALUE = 42")
    (tmp_path / "specs").mkdir()
    (tmp_path / "spec.yaml").write_text("holdout")
    command = [tmp_path / ".venv/bin/python", "-c", DRIVER, tmp_path]
    printed = subprocess.check_output(command, cwd=tmp_path / working, text=True)
    assert printed.startswith("kernel 42 PermissionError")
    assert "spec.yaml" in printed


def test_a_source_folder_offers_its_modules_and_nothing_else(project, tmp_path, monkeypatch):
    (tmp_path / "library.py").write_text("VALUE = 42")
    (tmp_path / ".env").write_text("made-up-secret")
    monkeypatch.syspath_prepend(tmp_path)
    with Sandbox(project) as sandbox:
        assert sent(sandbox, "import library; send(library.VALUE)") == [42]
        assert refused(run(sandbox, f"open({str(tmp_path / '.env')!r})"))


@pytest.mark.parametrize("working", [".", "specs"])
def test_a_module_of_the_project_shadows_no_other(tmp_path, monkeypatch, mode, working):
    (tmp_path / "specs").mkdir()
    (tmp_path / "random.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path / working)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    with Sandbox(tmp_path, **mode) as sandbox:
        assert sent(sandbox, "import random; send(random.choice([1]))") == [1]
