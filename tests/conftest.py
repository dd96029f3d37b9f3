import signal

import pytest

from tests.projects import Project


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell's background job ignores SIGINT, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
