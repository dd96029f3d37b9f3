import shutil

import pytest

from tests.build.samples import CLAMP, RIGHT, build, saying
from tests.projects import Project

SETTINGS = '[tool.specc]\nmodel = "none"\ninputs = 40\npaths = 10\nrepairs = false\n'


@pytest.fixture
def project(project):
    project.write("pyproject.toml", SETTINGS)
    return project


@pytest.fixture(scope="session")
def _built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built"))
    project.write("pyproject.toml", SETTINGS)
    project.spec("num.clamp", CLAMP)
    ran = build(project, model=saying(RIGHT))
    assert ran.code == 0, ran.out
    return project.root


@pytest.fixture
def built(project, _built):
    """A project in which a model has written `num.clamp`."""
    shutil.copytree(_built, project.root, dirs_exist_ok=True)
    return project
