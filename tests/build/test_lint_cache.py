"""`lint` does not repeat a job that found no fault."""

import pytest

from specc.gate import gate
from specc.jobs.client import JobClient

SPEC = """\
description: Halves.
types: from limits import LOWEST
functions:
  - signature: "def half(n: int) -> int"
    description: Half of it.
    preconditions: [n >= LOWEST]
    postconditions: [0 <= n - 2 * result <= 1]
    examples: ["half(4) == 2"]
"""


@pytest.fixture
def jobs(monkeypatch):
    started, run = [], JobClient.run
    monkeypatch.setattr(JobClient, "run", lambda self, *args: started.append(args) or run(self, *args))
    return started


def rules(project):
    return [each["rule"] for each in project.run("lint", "--format", "json").findings]


def test_a_job_runs_again_only_after_a_change_or_a_fault(project, jobs, monkeypatch):
    project.write("limits.py", "LOWEST = 0\n")
    project.spec("pkg.half", SPEC)
    assert rules(project) == rules(project) == []
    assert len(jobs) == 1

    monkeypatch.setattr(gate, "installation_digest", lambda _: "after an upgrade")
    assert rules(project) == []
    assert len(jobs) == 2

    project.write("limits.py", "LOWEST = 5\n")
    assert rules(project) == rules(project) == ["outside-preconditions"]
