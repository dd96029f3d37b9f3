"""The hooks under real pre-commit, and the steps of the workflow that `init` writes."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from tests.review.repository import Repository, git
from tests.review.shop import BROKEN, UNBUILT

ROOT = Path(__file__).parents[2]
CODE = "def tax(cents: int) -> int:\n    return cents // 5\n"


def built(root, top):
    project = Repository(root, top)
    project.spec("money.tax", UNBUILT)
    assert project.run("init").code == 0
    project.adopt("money.tax", CODE)
    return project


def environment(**more):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("GIT_", "GITHUB_"))}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return inherited | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull} | {k: str(v) for k, v in more.items()}


@pytest.fixture(scope="module")
def hooks(tmp_path_factory):
    """A repository of this specc, and the variables under which pre-commit installs it."""
    pytest.importorskip("pre_commit", reason="pre-commit is not installed")
    home = tmp_path_factory.mktemp("hooks")
    shutil.copytree(ROOT / "specc", home / "source/specc", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, home / "source")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "specc"]):
        git(home / "source", *arguments)
    # The dependencies are large, so pip is shown those of the tests, and installs only specc.
    (home / "borrowed").mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if not each.name.startswith(("specc", "pip")):
            (home / "borrowed" / each.name).symlink_to(each)
    source = {"repo": str(home / "source"), "rev": git(home / "source", "rev-parse", "HEAD")}
    return source, environment(PRE_COMMIT_HOME=home / "cache", PYTHONPATH=home / "borrowed")


@pytest.mark.slow
@pytest.mark.parametrize("folder", [".", "libs/app"])
def test_the_hooks_stop_a_bad_commit(tmp_path, hooks, folder):
    source, variables = hooks
    project = built(tmp_path / folder, tmp_path)
    listed = [
        {"id": f"specc-{name}"} | ({} if folder == "." else {"entry": f"sh -c 'cd {folder} && specc {name}'"})
        for name in ("lint", "check")
    ]
    (tmp_path / ".pre-commit-config.yaml").write_text(yaml.dump({"repos": [{**source, "hooks": listed}]}))

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    def commit():
        project.git("add", "--all")
        ran = run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "A change")
        results = [line.rpartition(".")[2] for line in ran.stderr.splitlines() if line.startswith("specc ")]
        assert (ran.returncode == 0) == (results == ["Passed", "Passed"]), ran.stderr
        return results, ran.stderr

    assert run(sys.executable, "-m", "pre_commit", "install").returncode == 0
    results, said = commit()
    assert results == ["Passed", "Passed"], said
    project.spec("money.tax", BROKEN)
    results, said = commit()
    assert results[0] == "Failed" and "`rate` is not defined" in said
    project.spec("money.tax", UNBUILT.replace("100", "101"))
    results, said = commit()
    assert results == ["Passed", "Failed"] and "money.tax is stale" in said
    (project.root / "specs/money/tax.yaml").unlink()
    results, said = commit()
    assert results[1] == "Failed" and "spec that is gone" in said


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("folder", [".", "libs/my app"])
def test_the_workflow_passes_actionlint(tmp_path, folder):
    assert Repository(tmp_path / folder, tmp_path).run("init").code == 0
    [workflow] = (tmp_path / ".github/workflows").iterdir()
    ran = subprocess.run(["actionlint", workflow], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, "")


@pytest.mark.slow
def test_the_workflow_reviews_a_pull_request(tmp_path):
    top, summary = tmp_path / "checkout", tmp_path / "summary.md"
    project = built(top / "libs/app", top)
    project.commit()
    [file] = (top / ".github/workflows").iterdir()
    workflow = yaml.safe_load(file.read_text())
    steps = {step.get("name"): step for step in workflow["jobs"]["check"]["steps"]}

    def run(name):
        """As a runner does for `shell: bash`."""
        return subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", steps[name]["run"]],
            cwd=top / workflow["defaults"]["run"]["working-directory"],
            env=environment(GITHUB_STEP_SUMMARY=summary, RUNNER_TEMP=tmp_path),
            capture_output=True,
            text=True,
        )

    assert run("Check").returncode == 0
    assert run("Summarise the change").returncode != 0  # There is no earlier commit.
    project.edit("specs/money/tax.yaml", "cents", "amount")
    project.commit()
    checked = run("Check")
    assert checked.returncode == 1 and "::error file=libs/app/specs/money/tax.yaml," in checked.stdout
    assert run("Summarise the change").returncode == 0
    assert "**Breaking:**" in summary.read_text()
    assert run("Write the report").returncode == 0
    assert "money.tax is stale" in (tmp_path / "report.html").read_text()


def test_a_pull_request_is_not_blamed_for_later_changes_to_its_base(tmp_path):
    project = Repository(tmp_path)
    assert project.run("init").code == 0
    project.commit()
    for branch, name in ((["-b", "pull"], "mine"), (["-"], "theirs")):
        project.git("checkout", *branch)
        project.spec(name, UNBUILT)
        project.commit()
    project.git("merge", "--no-edit", "pull")
    steps = yaml.safe_load(project.read(".github/workflows/specc.yml"))["jobs"]["check"]["steps"]
    [command] = [step["run"] for step in steps if step.get("name") == "Summarise the change"]
    summary = project.run(*command.partition("|")[0].split()[1:]).out
    assert "`mine` is new" in summary and "`theirs` is new" not in summary


@pytest.mark.slow
def test_a_review_folds_all_that_was_built_and_nothing_else(tmp_path):
    project = built(tmp_path / "libs/app", tmp_path)
    project.commit()
    folded = project.git("ls-files", ":(attr:linguist-generated)").splitlines()
    assert sorted(folded) == sorted(f"libs/app/{path}" for path in project.output())
    assert "libs/app/build/money/tax.py" in folded
