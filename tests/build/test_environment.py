"""Candidates run on the interpreter that the `python` setting names."""

import venv

import pytest

from specc import api
from specc.project import environment
from specc.project.settings import Settings
from specc.sandbox.interpreter import own_interpreter

SPEC = """
dependencies: PACKAGE
functions:
  - signature: "def taxed(cents: int) -> int"
    postconditions: result == cents * 2
    examples: taxed(3) == 6
"""
CODE = "import rates\n\n\ndef taxed(cents):\n    return cents * rates.FACTOR\n"
ISOLATED = """
import importlib.util

FACTOR = 2
assert not any(map(importlib.util.find_spec, ["numpy", "litellm", "pytest"]))
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A project whose environment has one package, and a Hypothesis that must not be used."""
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    monkeypatch.chdir(tmp_path)
    venv.create(tmp_path / "env", symlinks=True)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    (site / "rates.py").write_text(ISOLATED)
    (site / "hypothesis.py").write_text("raise ImportError('too old')")
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/tax.yaml").write_text(SPEC.replace("PACKAGE", "rates"))
    (tmp_path / "right.py").write_text(CODE)
    return tmp_path


def error_of(root, **settings):
    with pytest.raises(api.SpeccError) as raised:
        api.verify("tax", "right.py", root=root, **settings)
    [finding] = raised.value.findings
    return finding


def test_code_runs_with_the_projects_packages_and_none_of_speccs(root):
    result = api.verify("tax", "right.py", root=root, python="env", inputs=100)
    assert result.accepted, result.findings
    counts = {check.name: check.count for check in result.checks}
    assert counts["properties"] > 0 and counts["symbolic"] > 0


def test_the_type_checker_sees_the_projects_packages(root):
    (root / "wrong.py").write_text(CODE.replace("FACTOR", "RATE"))
    result = api.verify("tax", "wrong.py", root=root, python=root / "env/bin/python")
    assert [finding.check for finding in result.findings] == ["static"]


def test_a_missing_package_names_the_environment_that_has_it(root):
    finding = error_of(root)
    assert finding.rule == "missing-dependency" and 'set `python = "env"`' in finding.help


def test_a_package_that_only_specc_has_is_missing(root):
    (root / "specs/tax.yaml").write_text(SPEC.replace("PACKAGE", "yaml"))
    finding = error_of(root, python="env")
    assert finding.rule == "missing-dependency" and "for the interpreter env" in finding.help


@pytest.mark.parametrize("python", ["absent", "specs", "right.py", "true"])
def test_a_setting_that_names_no_python_is_refused(root, python):
    finding = error_of(root, python=python)
    assert finding.rule == "no-interpreter" and python in finding.message


@pytest.mark.parametrize(
    ("version", "advice"),
    [
        ("3.99", "uv tool install --force --python '/my env/python' URL"),
        ("3.9", "needs Python 3.11 or later"),
    ],
)
def test_another_version_of_python_says_what_to_install(root, monkeypatch, version, advice):
    other = own_interpreter()._replace(executable="/my env/python", version=version)
    monkeypatch.setattr(environment, "describe", lambda executable: other)
    monkeypatch.setattr(environment, "install_source", lambda: "URL")
    with pytest.raises(api.SpeccError, match=f"is Python {version}") as raised:
        environment.interpreter_of(Settings(root, python="env"))
    assert advice in raised.value.findings[0].help
