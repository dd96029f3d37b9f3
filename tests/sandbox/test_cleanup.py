"""No process or folder outlives a sandbox, however it ends."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from specc.sandbox import Sandbox
from specc.sandbox.paths import PACKAGE
from tests.sandbox.support import linux_only, processes_in, run, sent, wait_until

pytestmark = linux_only

WAIT = "open('started', 'w').close(); import time; time.sleep(100)"
DRIVER = """
import signal
from specc.sandbox import Sandbox
signal.signal(signal.SIGINT, signal.default_int_handler)
with Sandbox(**{mode}) as sandbox:
    sandbox.run("snippet:run", {source!r}, preload={preload})
"""


def await_start(temporary):
    wait_until(lambda: any("started" in files for _, _, files in os.walk(temporary)))
    assert len(processes_in(temporary)) >= 2


def leftovers(temporary):
    return processes_in(temporary) + os.listdir(temporary)


def test_nothing_starts_until_it_is_needed(project, temporary):
    with Sandbox(project):
        assert leftovers(temporary) == []


def test_scratch_goes_with_its_job_whatever_it_holds(sandbox, project):
    source = f"""
        send(os.getcwd())
        os.symlink({str(project)!r}, 'link')
        os.mkdir('locked', 0)
        for _ in range(15):
            os.mkdir('d' * 250); os.chdir('d' * 250)
    """
    (scratch,) = sent(sandbox, source)
    assert not os.path.exists(scratch)
    assert os.listdir(project) == ["spec.yaml"]


def test_close_ends_running_jobs_and_refuses_later_ones(project, temporary, mode):
    with ThreadPoolExecutor(4) as pool, Sandbox(project, **mode) as sandbox:
        futures = [pool.submit(run, sandbox, WAIT) for _ in range(4)]
        await_start(temporary)
        sandbox.close()
        assert leftovers(temporary) == []
    assert [future.result().ending for future in futures] == ["killed"] * 4
    assert run(sandbox, "send(1)").ending == "killed"


@pytest.mark.parametrize("number", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("preload", [(), ("stall",)], ids=["in a job", "in a preload"])
def test_nothing_outlives_the_parent(jobs, temporary, mode, number, preload):
    (jobs / "stall.py").write_text(WAIT)
    parent = subprocess.Popen(
        [sys.executable, "-c", DRIVER.format(mode=mode, source=WAIT, preload=preload)],
        cwd=PACKAGE.parent,
        env={**os.environ, "PYTHONPATH": str(jobs)},
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        await_start(temporary)
    finally:
        os.killpg(parent.pid, signal.Signals[number])  # to its whole group, as a terminal does
    assert parent.wait(60) == -signal.Signals[number]
    wait_until(lambda: not leftovers(temporary))


def test_a_fork_server_that_died_while_idle_costs_no_job(project, temporary):
    with Sandbox(project) as sandbox:
        (server,) = sent(sandbox, "send(os.getppid())")
        os.kill(server, signal.SIGKILL)
        os.waitid(os.P_PID, server, os.WEXITED | os.WNOWAIT)
        assert sent(sandbox, "send(1)") == [1]
    assert leftovers(temporary) == []


def test_a_fork_server_that_dies_under_a_job_is_a_crash(project, temporary):
    with ThreadPoolExecutor(1) as pool, Sandbox(project) as sandbox:
        (server,) = sent(sandbox, "send(os.getppid())")
        future = pool.submit(run, sandbox, WAIT)
        await_start(temporary)
        os.kill(server, signal.SIGKILL)
        assert future.result().ending == "crashed"
        assert sent(sandbox, "send(1)") == [1]
    assert leftovers(temporary) == []
