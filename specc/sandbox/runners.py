"""The two ways to give a job a process: fork it from a fork server, or start a fresh interpreter."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from specc.sandbox import cleanup, job_files
from specc.sandbox.outcome import ProcessExit
from specc.sandbox.workspace import STARTUP_SECONDS, Workspace, startup_log

_GRACE_SECONDS = 10  # for the fork server to end its children
_POLL_SECONDS = 0.005  # between two looks at a spawned process


class RunnerError(Exception):
    """The sandbox could not start a job's process, or lost it. The job is not at fault."""


class ForkRunner:
    """Runs jobs in children of one fork server."""

    def __init__(self, workspace: Workspace, preload: tuple[str, ...]) -> None:
        self._workspace = workspace
        self._folder = workspace.folder()
        self._closing = threading.RLock()
        self._control, server_end = socket.socketpair()
        with server_end:
            args = [str(server_end.fileno()), *preload]
            self._server = workspace.spawn(
                "specc.sandbox.fork_server", args, self._folder, [server_end.fileno()]
            )
        self._closed = False

    def usable(self) -> bool:
        """Whether the fork server is still running. If it has died, the runner closes."""
        if self._server.poll() is not None:
            self.close()
        return not self._closed

    def run(self, folder: Path, backstop: float) -> ProcessExit:
        """Run the job that waits in `folder`, until its process is gone."""
        connection, server_end = socket.socketpair()
        try:
            with connection:
                with server_end:
                    connection.sendall(os.fsencode(folder))
                    socket.send_fds(self._control, [b"."], [server_end.fileno()])
                _receive(connection, len(job_files.STARTED), STARTUP_SECONDS)
                return _wait_for_exit(connection, backstop)
        except OSError as error:
            self.close()
            raise RunnerError(
                f"the sandbox's fork server failed (exit code {self._server.returncode}): {error}\n"
                + startup_log(self._folder)
            ) from error

    def close(self) -> None:
        """End the fork server, which first kills and reaps its children."""
        with self._closing:
            if self._closed:
                return
            self._closed = True
            self._server.terminate()
            self._control.close()
            with suppress(subprocess.TimeoutExpired):
                self._server.wait(_GRACE_SECONDS)
            self._workspace.end(self._server)


def _wait_for_exit(connection: socket.socket, backstop: float) -> ProcessExit:
    with suppress(TimeoutError):
        return ProcessExit(*job_files.decode(_receive(connection, job_files.PACKET_BYTES, backstop)))
    # The job is overdue. Closing the connection makes the fork server kill it.
    with suppress(OSError):  # it has just ended by itself
        connection.shutdown(socket.SHUT_WR)
    code, cpu = job_files.decode(_receive(connection, job_files.PACKET_BYTES, STARTUP_SECONDS))
    return ProcessExit(code, cpu, overdue=True)


def _receive(connection: socket.socket, size: int, seconds: float) -> bytes:
    connection.settimeout(max(seconds, _POLL_SECONDS))
    data = connection.recv(size)
    if not data:
        raise ConnectionError("it hung up")
    return data


class SpawnRunner:
    """Runs each job in a fresh interpreter."""

    def __init__(self, workspace: Workspace, preload: tuple[str, ...]) -> None:
        self._workspace = workspace
        self._preload = preload
        self._lock = threading.RLock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def usable(self) -> bool:
        return not self._closed

    def run(self, folder: Path, backstop: float) -> ProcessExit:
        """Run the job that waits in `folder`, until its process is gone."""
        with self._lock:
            if self._closed:
                raise RunnerError("the sandbox is closed")
            process = self._workspace.spawn("specc.sandbox.child", self._preload, folder)
            self._running.add(process)
        try:
            ended = self._wait(process, folder / job_files.REQUEST, backstop)
        finally:
            self._end(process)
        if (folder / job_files.REQUEST).exists():
            raise RunnerError(
                f"the sandbox's interpreter failed to start (exit code {ended.code})\n{startup_log(folder)}"
            )
        return ended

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

    def _wait(self, process: subprocess.Popen[bytes], request: Path, backstop: float) -> ProcessExit:
        deadline = time.monotonic() + STARTUP_SECONDS
        started = False
        while (ended := self._poll(process)) is None:
            if not started and not request.exists():
                started = True
                deadline = time.monotonic() + backstop
            if time.monotonic() >= deadline:
                cleanup.kill(process.pid)
                return ProcessExit(process.wait(), overdue=True)
            time.sleep(_POLL_SECONDS)
        return ended

    def _poll(self, process: subprocess.Popen[bytes]) -> ProcessExit | None:
        with self._lock:
            if sys.platform == "win32" or process.returncode is not None:
                code = process.poll()
                return None if code is None else ProcessExit(code)
            ended, status, usage = os.wait4(process.pid, os.WNOHANG)  # Popen does not tell the CPU time
            if not ended:
                return None
            process.returncode = os.waitstatus_to_exitcode(status)
            return ProcessExit(process.returncode, usage.ru_utime + usage.ru_stime)
