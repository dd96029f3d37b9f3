"""specc outside its checkout, and its output where specc is absent."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.build.samples import MODULE, RIGHT, adder, adding_model, build, fenced

CHECKOUT = Path(__file__).parents[2]
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))}


def run(*command, cwd, code=0):
    done = subprocess.run(command, cwd=cwd, env=ENV, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def pip(*args, cwd):
    return run(sys.executable, "-m", "pip", *args, "--quiet", "--no-deps", cwd=cwd)


def environment(folder, *packages):
    """A new Python with `packages`, which borrows every other package from this one, apart from specc."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    for package in packages:
        pip("--python", python, "install", package, cwd=folder)
    (site,) = folder.glob("lib/*/site-packages")
    # The `.pth` file of an editable specc is not followed from there.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for program in ("ruff", "ty"):
        (folder / "bin" / program).symlink_to(Path(sysconfig.get_path("scripts"), program))
    return python


@pytest.mark.slow
def test_a_module_and_its_tests_need_no_specc(built, tmp_path):
    script = "import sys; sys.path.append('build'); from num.clamp import clamp; print(clamp(9, 1, 3))"
    assert run(sys.executable, "-I", "-S", "-B", "-c", script, cwd=built.root) == "3\n"
    python = environment(tmp_path / "env")
    assert "No module named" in run(python, "-c", "import specc", cwd=built.root, code=1)
    tests = [python, "-B", "-m", "pytest", "--disable-plugin-autoload", "build/tests"]
    assert "::test_clamp_contract PASSED" in run(*tests, "-v", cwd=built.root)
    built.edit(MODULE, "min(value, high)", "value")
    assert "result <= high" in run(*tests, cwd=built.root, code=1)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_and_build_in_an_empty_folder(tmp_path, source):
    copy, empty = tmp_path / "copy", tmp_path / "empty"
    shutil.copytree(CHECKOUT / "specc", copy / "specc", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy)
    if source == "wheel":
        pip("wheel", ".", "--wheel-dir", tmp_path, cwd=copy)
        package = next(tmp_path.glob("*.whl")).as_uri()
    else:
        for args in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "all"]):
            run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", *args, cwd=copy)
        package = f"git+{copy.as_uri()}"
    specc = environment(tmp_path / "env", package).with_name("specc")
    shutil.rmtree(copy)
    (tmp_path / "reply").write_text(fenced(RIGHT))
    empty.mkdir()

    run(specc, "init", cwd=empty)
    assert package in (empty / "noxfile.py").read_text()
    assert "symbolic proved" in run(specc, "build", "--model", f"command:cat {tmp_path}/reply", cwd=empty)
    assert "1 up to date" in run(specc, "build", cwd=empty)
    run(specc, "check", cwd=empty)


@pytest.fixture
def library(project):
    project.spec("sums.base", adder(1))
    project.spec("sums.more.two", adder(2, uses=["sums.base"]))
    assert build(project, model=adding_model({2: "add_1(add_1(x))"})).code == 0
    return project


def test_a_package_works_under_another(library, tmp_path):
    assert library.run("vendor", "sums", str(tmp_path / "app/_vendor")).code == 0
    script = "import sys; sys.path.append('.'); from app._vendor.sums.more.two import add_2; print(add_2(5))"
    assert run(sys.executable, "-I", "-S", "-c", script, cwd=tmp_path) == "7\n"
    library.edit("specs/sums/base.yaml", "Sums.", "More.")
    assert library.run("vendor", "sums", str(tmp_path / "other")).code == 1
    assert not (tmp_path / "other").exists()


@pytest.mark.slow
def test_a_vendored_project_installs_and_passes_its_tests_and_mypy(library, tmp_path):
    assert library.run("vendor", "sums", str(tmp_path), "--package", "--contracts").code == 0
    pip("wheel", "./sums", "--wheel-dir", ".", cwd=tmp_path)
    python = environment(tmp_path / "env", next(tmp_path.glob("*.whl")))
    assert "No module named" in run(python, "-c", "import specc", cwd=tmp_path, code=1)
    assert "Success" in run(python, "-m", "mypy", cwd=tmp_path / "sums")
    shutil.rmtree(tmp_path / "sums/sums")  # so that what is tested is what was installed
    assert "::test_add_2_corpus PASSED" in run(python, "-m", "pytest", "-v", cwd=tmp_path / "sums")
