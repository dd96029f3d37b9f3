"""Signals, a second build, a full disk, terminals and locales."""

import errno
import os
import shutil
import signal
from contextlib import suppress

import pytest

from tests.build.processes import Outside
from tests.build.samples import adder, adding_model, build, checked
from tests.projects import Project
from tests.sandbox.support import linux_only, wait_until

pytestmark = linux_only


@pytest.fixture
def outside(project, tmp_path):
    project.spec("a", adder(1, 2))
    outside = Outside(project, tmp_path / "outside")
    yield outside
    outside.hold.unlink(missing_ok=True)


def held(outside):
    """A build that has one reply, and is waiting for the second."""
    outside.hold.touch()
    process = outside.start(*outside.build)
    wait_until(lambda: "add_2" in outside.requests or process.poll() is not None)
    return process


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)], ids=["ctrl-c", "kill"]
)
def test_a_stopped_build_leaves_nothing_and_no_reply_is_paid_for_twice(project, outside, number, code):
    project.spec("a", adder(5))
    build(project, model=adding_model())
    project.spec("a", adder(5, 1, 2))
    old = project.output()
    process = held(outside)
    os.killpg(process.pid, number)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, project.output()) == (code, old)
    outside.wait_until_none_is_left()
    assert not os.listdir(outside.temporary)

    outside.hold.unlink()
    ran = project.run(*outside.build)
    assert (ran.code, outside.requests) == (0, ["add_1", "add_2", "add_2"])
    assert "replies reused from an unfinished build: 1" in ran.out


@pytest.mark.slow
def test_a_second_build_waits_and_then_has_nothing_to_do(project, outside):
    first = held(outside)
    second = outside.start(*outside.build)
    assert "waiting for another specc" in second.stderr.readline()
    assert checked(project) == {"a": "missing"}
    outside.hold.unlink()
    assert "1 accepted" in first.communicate()[0] and "1 up to date" in second.communicate()[0]
    assert (first.returncode, second.returncode, outside.requests) == (0, 0, ["add_1", "add_2"])


def test_a_full_disk_loses_neither_the_output_nor_the_reply(project, monkeypatch):
    def fsync(descriptor):
        if "/build/docs/" in os.readlink(f"/proc/self/fd/{descriptor}"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    project.spec("a", adder(1))
    build(project, model=adding_model())
    project.spec("a", adder(1, 2))
    old = project.output()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        ran = build(project, model=adding_model())
    assert (ran.code, ran.rules, project.output()) == (2, ["cannot-write"], old)
    assert "No space left" in ran.findings[0]["message"]
    assert build(project).code == 0


def test_results_that_cannot_be_written_give_exit_2(outside):
    with open("/dev/full", "w") as full:
        process = outside.start("check", stdout=full)
    assert (process.communicate()[1], process.returncode) == (
        "error: [Errno 28] No space left on device\n",
        2,
    )
    reader, writer = os.pipe()
    os.close(reader)
    process = outside.start("check", stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == ("", 2)


@pytest.mark.slow
def test_another_locale_and_hash_seed_give_the_same_bytes(project, outside, tmp_path):
    project.spec("a", adder(1, 2).replace("Sums.", "Σ \N{SNAKE}"))
    project.spec("b", adder(3))
    other = Project(tmp_path / "other")
    shutil.copytree(project.root, other.root, dirs_exist_ok=True)
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONHASHSEED": "7"}
    process = outside.start(*outside.build, "--attempts", "1", env=env)
    out, err = process.communicate()
    assert (process.returncode, "return x  # \\U0001f40d" in out) == (1, True), out + err
    assert "\N{SNAKE}" in project.read("build/a.py")
    assert other.run(*outside.build, "a").code == 0
    assert other.output() == project.output()


@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_a_terminal_shows_what_is_under_way(project, outside, monkeypatch, term):
    monkeypatch.setenv("TERM", term)
    project.spec("a", adder(1))
    ours, theirs = os.openpty()
    with open(theirs, "w") as terminal:
        ran = project.run(*outside.build, err=terminal)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as screen:  # reading on past the end fails
        while data := screen.read(4096):
            shown += data
    assert ran.code == 0 and "\x1b" not in ran.out
    assert b"attempt 1: passed\r\n" in shown
    if term == "dumb":
        assert b"\x1b" not in shown
    else:
        assert b"\x1b[Ka: asking command:" in shown and b"\x1b[Ka: properties" in shown
        assert shown.endswith(b"\r\x1b[K")


@pytest.mark.slow
def test_kills_at_seeded_points(tmp_path):
    from bench.kills import trials

    results = list(trials(tmp_path, 4, seed=0))
    assert [result.faults for result in results] == [[]] * 4
    assert all(result.killed for result in results)
