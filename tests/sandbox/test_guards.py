"""What a job may not do. Every target is a file or a listener that the test made."""

import socket
import sys

import pytest

from specc.sandbox import Sandbox, levels
from tests.sandbox.support import linux_only, refused, run, sent

# Calls to libc pass no Python-level check, so only the kernel can refuse them.
LIBC = "import ctypes; libc = ctypes.CDLL(None)\n"


@pytest.fixture
def outside(tmp_path):
    """A folder with one file, which must be the same after the test."""
    file = tmp_path / "file"
    file.write_text("mine")
    before = file.stat()
    yield tmp_path
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "mine"
    assert (file.stat().st_mode, file.stat().st_mtime) == (before.st_mode, before.st_mtime)


@pytest.mark.parametrize(
    "source",
    [
        "open(folder + '/new', 'w')",
        "open(file, 'a').write('x')",
        "os.remove(file)",
        "os.rename(file, 'here')",
        "os.chmod(file, 0)",
        "os.mkdir(folder + '/new')",
        "os.symlink(file, 'link'); open('link', 'w')",
        "os.chdir(folder); open('new', 'w')",
        "import shutil; shutil.rmtree(folder)",
    ],
)
def test_files_outside_scratch_cannot_be_changed(sandbox, outside, source):
    assert refused(run(sandbox, f"folder = {str(outside)!r}; file = folder + '/file'\n{source}"))


def test_scratch_can_be_used(sandbox):
    source = """
        import tempfile
        with tempfile.TemporaryDirectory() as folder, open(folder + '/a', 'w') as file:
            send(file.write('abc'))
        send(os.listdir()); send(channel.attempts)
    """
    assert sent(sandbox, source) == [3, [], []]


def test_a_watched_write_is_refused_and_remembered_even_if_swallowed(sandbox):
    source = """
        channel.watch(True)
        import contextlib, fractions
        with contextlib.suppress(OSError):
            open('a.txt', 'w')
        channel.watch(False)
        open('b.txt', 'w').close()
        send(channel.attempts); send(os.listdir())
    """
    assert sent(sandbox, source) == [["write to 'a.txt'"], ["b.txt"]]


def test_a_listener_cannot_be_reached(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert refused(run(sandbox, f"import socket; socket.socket().connect({listener.getsockname()})"))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "source",
    [
        "import subprocess; subprocess.run([sys.executable, '-V'])",
        "os.system('exit')",
        "os.execv(sys.executable, ['python', '-V'])",
        "os.fork()",
        "os.kill(os.getppid(), 0)",
    ],
)
def test_processes_cannot_be_started_or_signalled(sandbox, source):
    assert refused(run(sandbox, source))


def test_the_environment_holds_no_secret(project, mode, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "made-up-secret")
    with Sandbox(project, **mode) as sandbox:
        environment, scratch = sent(sandbox, "send(dict(os.environ)); send(os.getcwd())")
    assert "made-up-secret" not in str(environment)
    assert environment["HOME"] == scratch


@pytest.mark.parametrize("source", ["open(project + '/spec.yaml')", "os.listdir(project)"])
def test_the_kernel_hides_the_project(confined, project, source):
    assert refused(run(confined, f"project = {str(project)!r}\n{source}"))


def test_the_kernel_hides_the_environment_of_other_processes(confined):
    assert refused(run(confined, "open(f'/proc/{os.getppid()}/environ')"))


@pytest.mark.parametrize(
    "call",
    [
        "open(file + b'2', os.O_WRONLY | os.O_CREAT, 0o600)",
        "open(file, os.O_RDONLY | os.O_TRUNC)",
        "unlink(file)",
        "chmod(file, 0)",
        "utime(file, None)",
        "socket(2, 1, 0)",
        "socket(2, 2, 0)",
        "socket(1, 1, 0)",
        "fork()",
        "execl(os.fsencode(sys.executable), b'python', b'-V', None)",
        "kill(os.getppid(), 0)",
    ],
)
def test_the_kernel_refuses_what_python_does_not_see(confined, outside, call):
    assert sent(confined, f"{LIBC}file = {bytes(outside / 'file')!r}; send(libc.{call})") == [-1]


def test_without_confinement_it_says_so(project):
    sandbox = Sandbox(project, confine=False, fork=False)
    assert sandbox.level == "process"
    assert "it can read your files" in sandbox.protection


@linux_only
def test_the_level_is_what_the_kernel_offers(project, temporary, monkeypatch):
    from specc.sandbox import landlock, seccomp

    if landlock.abi() < landlock.FULL_ABI or not seccomp.available():
        pytest.skip("needs Landlock and seccomp")
    monkeypatch.setattr(sys, "path", [*sys.path, str(temporary)])  # as for a script that is kept there
    assert Sandbox(project).level == "kernel"


@pytest.mark.parametrize(
    ("mechanisms", "gap"),
    [
        (["seccomp"], "it can read your files"),
        (["landlock"], "only Python-level checks deny it the network"),
        (["old landlock", "seccomp"], "being emptied"),
        (["old landlock"], "being emptied"),
    ],
)
def test_a_partial_level_names_its_gap(mechanisms, gap):
    assert levels.level(mechanisms) == "partial"
    assert gap in levels.protection(mechanisms)
