"""`examples/parking`, run as its guide says, with specc installed as the generated workflow installs it."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import yaml

from tests.review.repository import Repository, git

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/parking"
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST", "GIT"))}
LARGEST_INSTALLATION = 250 * 10**6
TIE = "discounted(Decimal('1.50'), Permit.RESIDENT)"


def run(*command, cwd, code=0, **variables):
    done = subprocess.run(command, cwd=cwd, env=ENV | variables, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def copy_of_specc(folder):
    shutil.copytree(ROOT / "specc", folder / "specc", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def install_as_the_workflow_does(project, runner):
    """Runs the workflow's step on the project's Python. Returns the folder of specc's programs."""
    assert project.run("init").code == 0
    workflow = yaml.safe_load(project.read(".github/workflows/specc.yml"))
    [script] = [step["run"] for step in workflow["jobs"]["check"]["steps"] if step.get("shell") == "python"]
    files = {name: str(runner / name) for name in ("GITHUB_PATH", "GITHUB_ENV")}
    variables = {"SOURCE": "", "OVERRIDE": str(copy_of_specc(runner / "source")), "RUNNER_TEMP": str(runner)}
    python = project.root / ".venv/bin/python"
    run(python, "-c", script, cwd=project.root, **files, **variables)
    assert (runner / "GITHUB_ENV").read_text() == f"SPECC_PYTHON={python}\n"
    return Path((runner / "GITHUB_PATH").read_text().strip())


def test_the_example_is_up_to_date():
    run(sys.executable, "-m", "specc", "check", "--python", sys.executable, cwd=EXAMPLE)


@pytest.mark.slow
def test_the_example_works_with_specc_installed_apart(tmp_path):
    root = shutil.copytree(EXAMPLE, tmp_path / "parking", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    project = Repository(root)
    shutil.copy(EXAMPLE / "pyproject.toml", root)
    project.write(".gitignore", ".venv/\n")
    venv.create(root / ".venv", symlinks=True, with_pip=True)
    python = root / ".venv/bin/python"
    programs = install_as_the_workflow_does(project, tmp_path / "runner")
    files = [path for path in programs.parent.rglob("*") if path.is_file() and not path.is_symlink()]
    assert sum(path.stat().st_size for path in files) < LARGEST_INSTALLATION
    assert not any(path.parent.name in ("litellm", "xllamacpp") for path in files)
    assert run(python, "-c", "import numpy; print(numpy.__version__)", cwd=root).startswith("1.")
    run(python, "-c", "import specc", cwd=root, code=1)
    project.commit()

    def specc(*arguments, code=0):
        return run(programs / "specc", *arguments, cwd=root, code=code)

    assert "2 up to date" in specc("build")
    assert "accepted again" in specc("check", "--full")
    assert "call: " in specc("refine", "parking.rules.fees", code=1)

    project.edit("src/parking/money.py", "ROUND_HALF_UP", "ROUND_HALF_EVEN")
    assert "1 of 2 modules not up to date" in specc("check", code=1)
    assert "`parking.rules.fees.discounted` answers differently" in specc(
        "diff", "--fail-on-breaking", code=1
    )
    answer = ["refine", "parking.rules.fees", "--call", TIE, "--returns", "Decimal('1.13')"]
    subprocess.run([programs / "specc", *answer], cwd=root, env=ENV, capture_output=True)
    assert f"{TIE} == Decimal('1.13')" in project.read("specs/parking/rules/fees.yaml")
    assert "1.12" in specc("build", code=1)
    git(root, "checkout", "src/parking/money.py")
    assert "no model was called" in specc("build")

    run(python, "-m", "pip", "install", "--quiet", "pytest", "hypothesis", cwd=root)
    assert " passed" in run(python, "-m", "pytest", "--quiet", cwd=root)
