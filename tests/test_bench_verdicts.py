"""The benchmark that compares the verdicts of `specc verify` with known ones."""

import pytest

from bench import verdicts

SPEC = """\
functions:
  - signature: "def negate(flag: bool) -> bool"
    postconditions: result != flag
"""
RIGHT = "def negate(flag):\n    return not flag\n"
WRONG = "def negate(flag):\n    return flag\n"


def write_case(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def test_each_verdict_is_scored_against_the_name_of_its_program(tmp_path, capsys):
    write_case(
        tmp_path / "flag", {"spec.yaml": SPEC, "right.py": RIGHT, "right_2.py": WRONG, "wrong.py": WRONG}
    )
    write_case(tmp_path / "other", {"spec.yaml": SPEC, "right.py": RIGHT})
    assert verdicts.main([str(tmp_path), "--only", "fl*"]) == 1
    printed = capsys.readouterr().out
    assert (
        "| flag | NO | right.py accepted; right_2.py rejected (postcondition); wrong.py rejected" in printed
    )
    assert printed.endswith("Wrong programs rejected: 1 of 1\nRight programs accepted: 1 of 2\n")


def test_a_fault_in_the_spec_is_not_counted_as_a_rejection(tmp_path, capsys):
    write_case(tmp_path, {"spec.yaml": SPEC.replace("!= flag", "!= flog"), "wrong.py": WRONG})
    assert verdicts.main([str(tmp_path)]) == 1
    printed = capsys.readouterr().out
    assert "wrong.py not judged, exit 2 (" in printed
    assert "Wrong programs rejected: 0 of 1" in printed


def test_the_project_gets_the_code_under_src(tmp_path):
    write_case(tmp_path / "case", {"spec.yaml": SPEC, "right.py": RIGHT, "src/shop/rates.py": "VAT = 20\n"})
    verdicts.make_project(tmp_path / "case", tmp_path / "project")
    assert (tmp_path / "project/src/shop/rates.py").read_text("utf-8") == "VAT = 20\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "no spec.yaml in missing"),
        (["--only", "other"], "no case matches other"),
        (["--specc", "./missing"], "no program ./missing"),
        ([], "no right*.py or wrong*.py"),
    ],
)
def test_a_run_that_would_measure_nothing_is_refused(tmp_path, monkeypatch, capsys, arguments, message):
    write_case(tmp_path / "flag", {"spec.yaml": SPEC})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        verdicts.main(["flag", *arguments])
    assert message in capsys.readouterr().err
