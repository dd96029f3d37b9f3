import tempfile

import pytest

from specc.sandbox import Sandbox
from tests.sandbox.support import JOB_SOURCE

MODES = {
    "confined-forked": {},
    "confined-fresh": {"fork": False},
    "plain-forked": {"confine": False},
    "plain-fresh": {"confine": False, "fork": False},
}


@pytest.fixture(scope="module", autouse=True)
def jobs(tmp_path_factory):
    """A folder on sys.path that holds the job."""
    folder = tmp_path_factory.mktemp("jobs")
    (folder / "snippet.py").write_text(JOB_SOURCE)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield folder


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "spec.yaml").write_text("holdout")
    return folder


@pytest.fixture(scope="module", params=MODES)
def mode(request):
    return MODES[request.param]


@pytest.fixture(scope="module")
def sandbox(project, mode):
    with Sandbox(project, **mode) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def confined(project):
    """A sandbox with all of the kernel's protection."""
    with Sandbox(project) as sandbox:
        if sandbox.level != "kernel":
            pytest.skip("needs Landlock and seccomp")
        yield sandbox


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """An empty folder that new sandboxes take for the system's temporary one."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder
