import signal

import pytest

from tests.projects import Project

collect_ignore = ["recorded"]  # It holds generated tests, as data.


def pytest_addoption(parser):
    parser.addoption("--refresh-recorded", action="store_true", help="rewrite tests/recorded/*/expected")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell's background job ignores SIGINT, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(autouse=True)
def no_progress_by_the_clock(monkeypatch):
    """What a command prints must not depend on how busy the machine is."""
    monkeypatch.setattr("specc.cli.console.QUIET_SECONDS", float("inf"))
