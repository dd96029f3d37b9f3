from pathlib import Path

import pytest

from specc.findings import SpeccError
from specc.project.settings import OPTIONS, Settings, load_settings, settings_at
from tests.project.support import rules, write


def load(root, table="", flags=None, environ=None):
    write(root, "pyproject.toml", f"[tool.specc]\n{table}")
    return load_settings(root, flags or {}, environ or {})


def test_nothing_is_required(tmp_path):
    assert load_settings(tmp_path, {}, {}) == Settings(tmp_path)


def test_flags_beat_variables_which_beat_the_file(tmp_path):
    found = load(
        tmp_path,
        "jobs = 1\nseed = 1\nmax_tokens = 1\nmax-cost = 1\nattempts = 1",
        {"jobs": "3", "seed": None, "max_cost": 0, "command": "build"},
        {"SPECC_JOBS": "2", "SPECC_SEED": "2", "SPECC_ATTEMPTS": "", "SPECC_SANDBOX_FORK": "off"},
    )
    assert (found.jobs, found.seed, found.max_tokens, found.max_cost, found.attempts) == (3, 2, 1, 0, 1)
    assert found.sandbox_fork is False


def test_lists_and_folders(tmp_path):
    found = load(tmp_path, 'model = ["local", "openai/x"]\nout = "./src/"\nstdlib = []')
    assert (found.model, found.out, found.stdlib) == (("local", "openai/x"), "src", ())
    found = load(tmp_path, environ={"SPECC_MODEL": "command:tool a,b", "SPECC_STDLIB": "re, math"})
    assert (found.model, found.stdlib) == (("command:tool a,b",), ("math", "re"))


@pytest.mark.parametrize(
    "line",
    [
        *("jobs = 0", "jobs = true", "jobs = 1.5", "seed = -1", "max-cost = nan", "max-cost = true"),
        *("model = []", "model = 3", 'model = " "', 'stdlib = ["numpy"]', "stdlib = 1", "sandbox-fork = 2"),
        *('out = "../x"', 'out = "a/../.."', 'out = "/x"', 'out = "C:/x"', 'out = ""', 'out = ".specc/x"'),
        'api-base = "localhost:80"',
    ],
)
def test_a_bad_value_names_its_key(tmp_path, line):
    with pytest.raises(SpeccError) as caught:
        load(tmp_path, line)
    [finding] = caught.value.findings
    assert (finding.rule, finding.path) == ("bad-value", "pyproject.toml")
    assert line.split()[0] in finding.message


def test_every_fault_is_reported_with_its_source(tmp_path):
    with pytest.raises(SpeccError) as caught:
        load(tmp_path, "atempts = 3", {"seed": "x"}, {"SPECC_JOBS": "x", "SPECC_MODLE": "x", "SPECC_CI": "1"})
    assert rules(caught.value) == ["unknown-setting", "unknown-setting", "bad-value", "bad-value"]
    key, variable, jobs, seed = caught.value.findings
    assert "`attempts`" in key.help and "SPECC_MODEL" in variable.help
    assert "SPECC_JOBS" in jobs.message and "--seed" in seed.message


def test_a_bad_address_is_not_echoed(tmp_path):
    with pytest.raises(SpeccError) as caught:
        load(tmp_path, environ={"SPECC_API_BASE": "sk-secret"})
    assert "sk-secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("data", "rule"),
    [
        (b"[tool", "bad-pyproject"),
        (b"\xff\xfe", "bad-pyproject"),
        (b"tool = 1", "bad-pyproject"),
        (b"[tool]\nspecc = []", "bad-pyproject"),
        (b"[project]\nrequires-python = 3.11", "bad-value"),
        (b"[tool.specc]\nmax-cost = 1\nmax_cost = 2", "duplicate-setting"),
    ],
)
def test_a_bad_pyproject(tmp_path, data, rule):
    (tmp_path / "pyproject.toml").write_bytes(data)
    with pytest.raises(SpeccError) as caught:
        load_settings(tmp_path, {}, {})
    assert rules(caught.value) == [rule]


@pytest.mark.parametrize(
    ("required", "lowest"),
    [
        *[(">=3.9", "3.9"), ("<4, >= 3.10.2", "3.10"), ("~=3.12", "3.12"), ("==3.13.*", "3.13")],
        *[(">3.9", "3.9"), (">=3.9,!=3.9.*", "3.10"), (">=3.5", "3.7"), ("<4", "3.11")],
    ],
)
def test_lowest_python(tmp_path, required, lowest):
    write(tmp_path, "pyproject.toml", f'\ufeff[project]\nrequires-python = "{required}"')
    assert load_settings(tmp_path, {}, {}).target_python == lowest


@pytest.mark.parametrize(
    ("pyproject", "folders", "cwd", "root"),
    [
        ("", [], "a/b", "."),
        (None, ["specs"], "a/b", "."),
        (None, [], "a/b", "a/b"),
        ("[project]", ["a/specs"], "a/b", "a"),
        ("[tool.specc]", ["a/specs"], "a/b", "."),
        ("[project]", ["specs/a/specs"], "specs/a", "."),
    ],
)
def test_the_root(tmp_path, pyproject, folders, cwd, root):
    if pyproject is not None:
        write(tmp_path, "pyproject.toml", pyproject)
    for folder in (*folders, cwd):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    assert load_settings(tmp_path / cwd, {}, {}).root == tmp_path / root


def test_a_given_root_ignores_what_is_above(tmp_path):
    write(tmp_path, "pyproject.toml", "[tool.specc]\njobs = 9")
    assert settings_at(tmp_path / "new", {}, {}) == Settings(tmp_path / "new")


def test_every_option_is_documented():
    page = (Path(__file__).parents[2] / "docs/reference/settings.md").read_text("utf-8")
    assert [option.key for option in OPTIONS.values() if f"| `{option.key}` |" not in page] == []
