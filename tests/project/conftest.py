import pytest

from specc.project.settings import Settings


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """An empty project, which is also the working folder."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Settings(root)
