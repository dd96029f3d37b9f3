"""Projects that earlier releases built. Each archive stays as it is, for good."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from specc.project.evidence import VERSION

ARCHIVES = sorted((Path(__file__).parent / "stored").glob("*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def stored(request, project):
    shutil.unpack_archive(request.param, project.root)
    return project


def test_there_is_an_archive_for_the_present_format():
    assert f"format-{VERSION}" in [path.stem for path in ARCHIVES]


def test_it_is_up_to_date_and_a_build_changes_nothing(stored):
    before = stored.output()
    modules = stored.run("check", "--format", "json").json[0]["modules"]
    assert len(modules) >= 3 and {each["status"] for each in modules} == {"current"}
    assert stored.run("build", "--model", "none").code == 0
    assert stored.output() == before


def test_it_can_be_reported_and_vendored(stored):
    assert "share_bill" in stored.run("report", "--output", "-").out
    assert stored.run("vendor", "money", "elsewhere", "--contracts").code == 0
    assert "def share_bill" in stored.read("elsewhere/money/bills.py")


@pytest.mark.slow
def test_its_code_is_accepted_again_and_its_own_tests_pass(stored):
    assert stored.run("check", "--full", "--inputs", "200").code == 0
    command = [sys.executable, "-m", "pytest", "-q", "build/tests"]
    ran = subprocess.run(command, cwd=stored.root, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
