"""The two ways to give a job a process: fork it from a zygote, or start a fresh interpreter."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from specc.sandbox import keeper, wire
from specc.sandbox.outcome import Death
from specc.sandbox.workspace import STARTUP_SECONDS, Workspace, last_words

_GRACE_SECONDS = 10
_POLL_SECONDS = 0.005
_CANCEL_SECONDS = 0.02


class RunnerError(Exception):
    """A job got no process, or lost it, through no act of its own."""


class Forking:
    """Runs jobs in children of one zygote."""

    def __init__(self, workspace: Workspace, preload: tuple[str, ...]) -> None:
        self._workspace = workspace
        self._folder = workspace.folder()
        self._closing = threading.RLock()
        self._control, theirs = socket.socketpair()
        with theirs:
            args = [str(theirs.fileno()), *preload]
            self._zygote = workspace.spawn("specc.sandbox.zygote", args, self._folder, [theirs.fileno()])
        self._closed = False

    def usable(self) -> bool:
        """Whether the zygote still serves. One that has died is cleared away."""
        if self._zygote.poll() is not None:
            self.close()
        return not self._closed

    def run(self, folder: Path, backstop: float, cancel: threading.Event | None = None) -> Death:
        """Run the job that waits in `folder`, until its process is gone."""
        line, theirs = socket.socketpair()
        try:
            with line:
                with theirs:
                    line.sendall(os.fsencode(folder))
                    socket.send_fds(self._control, [b"."], [theirs.fileno()])
                _receive(line, len(wire.STARTED), STARTUP_SECONDS)
                return _await_death(line, backstop, cancel)
        except OSError as error:
            self.close()
            raise RunnerError(
                f"the sandbox's zygote failed (exit code {self._zygote.returncode}): {error}\n"
                + last_words(self._folder)
            ) from error

    def close(self) -> None:
        """End the zygote, which first kills and reaps its children."""
        with self._closing:
            if self._closed:
                return
            self._closed = True
            self._zygote.terminate()
            self._control.close()
            with suppress(subprocess.TimeoutExpired):
                self._zygote.wait(_GRACE_SECONDS)
            self._workspace.end(self._zygote)


def _await_death(line: socket.socket, backstop: float, cancel: threading.Event | None) -> Death:
    deadline = time.monotonic() + backstop
    while not _is_overdue(deadline, cancel):
        with suppress(TimeoutError):
            return Death(*wire.decode(_receive(line, 4096, _CANCEL_SECONDS if cancel else backstop)))
    with suppress(OSError):  # it has just ended by itself
        line.shutdown(socket.SHUT_WR)
    code, cpu = wire.decode(_receive(line, 4096, STARTUP_SECONDS))
    return Death(code, cpu, overdue=True)


def _is_overdue(deadline: float, cancel: threading.Event | None) -> bool:
    return time.monotonic() >= deadline or bool(cancel and cancel.is_set())


def _receive(line: socket.socket, size: int, seconds: float) -> bytes:
    line.settimeout(max(seconds, _POLL_SECONDS))
    data = line.recv(size)
    if not data:
        raise ConnectionError("it hung up")
    return data


class Spawning:
    """Runs each job in a fresh interpreter."""

    def __init__(self, workspace: Workspace, preload: tuple[str, ...]) -> None:
        self._workspace = workspace
        self._preload = preload
        self._lock = threading.RLock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def usable(self) -> bool:
        """Whether it still takes jobs."""
        return not self._closed

    def run(self, folder: Path, backstop: float, cancel: threading.Event | None = None) -> Death:
        """Run the job that waits in `folder`, until its process is gone."""
        with self._lock:
            if self._closed:
                raise RunnerError("the sandbox is closed")
            process = self._workspace.spawn("specc.sandbox.child", self._preload, folder)
            self._running.add(process)
        try:
            death = self._wait(process, folder / wire.REQUEST, backstop, cancel)
        finally:
            self._end(process)
        if (folder / wire.REQUEST).exists():
            raise RunnerError(
                f"the sandbox's interpreter failed to start (exit code {death.code})\n{last_words(folder)}"
            )
        return death

    def close(self) -> None:
        """End every running job."""
        with self._lock:
            self._closed = True
            for process in list(self._running):
                self._end(process)

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            if process in self._running:
                self._running.remove(process)
                self._workspace.end(process)

    def _wait(
        self, process: subprocess.Popen[bytes], request: Path, backstop: float, cancel: threading.Event | None
    ) -> Death:
        deadline = time.monotonic() + STARTUP_SECONDS
        started = False
        while (death := self._poll(process)) is None:
            if not started and not request.exists():
                started = True
                deadline = time.monotonic() + backstop
            if _is_overdue(deadline, cancel):
                keeper.kill(process.pid)
                return Death(process.wait(), overdue=True)
            time.sleep(_POLL_SECONDS)
        return death

    def _poll(self, process: subprocess.Popen[bytes]) -> Death | None:
        with self._lock:
            if sys.platform == "win32" or process.returncode is not None:
                code = process.poll()
                return None if code is None else Death(code)
            ended, status, usage = os.wait4(process.pid, os.WNOHANG)  # Popen does not tell the CPU time
            if not ended:
                return None
            process.returncode = os.waitstatus_to_exitcode(status)
            return Death(process.returncode, usage.ru_utime + usage.ru_stime)
