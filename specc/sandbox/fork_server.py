"""The fork server: a process that preloads modules once, and then forks a child for each job.

For each job the parent passes a new connection over the control socket. It sends the job's folder on that
connection, and gets back STARTED and then the child's exit status. Closing the connection kills the child.
Payloads never pass through this process, so no child inherits another's.
"""

import gc
import os
import selectors
import signal
import socket
import traceback
from contextlib import suppress
from typing import NoReturn

from specc.sandbox import child, job_files

OBJECTS_PER_COLLECTION = 20_000  # Imports and searches make many objects, and few that form cycles.


def main(control: str, *entries: str) -> NoReturn:
    """Serve until the control socket closes or SIGTERM arrives."""
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    failure = child.preload(entries)
    gc.freeze()
    _ForkServer(socket.socket(fileno=int(control)), failure).serve()
    os._exit(0)


class _ForkServer:
    def __init__(self, control: socket.socket, failure: str | None) -> None:
        self._control = control
        self._failure = failure
        self._connections: dict[int, socket.socket] = {}
        self._signals, self._wakeup = socket.socketpair()
        self._selector = selectors.PollSelector()
        self._selector.register(control, selectors.EVENT_READ)
        self._selector.register(self._signals, selectors.EVENT_READ)
        self._wakeup.setblocking(False)
        signal.set_wakeup_fd(self._wakeup.fileno())
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, lambda *_: None)

    def serve(self) -> None:
        try:
            while self._step():
                pass
        finally:
            for pid in self._connections:
                os.kill(pid, signal.SIGKILL)
            for pid in self._connections:
                os.waitpid(pid, 0)

    def _step(self) -> bool:
        """Handle one event. Returns whether to go on."""
        key, _ = self._selector.select()[-1]
        if key.fileobj is self._control:
            _, descriptors, _, _ = socket.recv_fds(self._control, 1, 1)
            if not descriptors:
                return False
            self._start(socket.socket(fileno=descriptors[0]))
        elif key.fileobj is self._signals:
            if signal.SIGTERM in self._signals.recv(4096):
                return False
            self._reap()
        else:
            self._selector.unregister(key.fileobj)
            os.kill(key.data, signal.SIGKILL)
        return True

    def _start(self, connection: socket.socket) -> None:
        folder = os.fsdecode(connection.recv(job_files.PACKET_BYTES))
        pid = os.fork()
        if pid == 0:
            self._become_child(connection, folder)
        self._connections[pid] = connection
        self._selector.register(connection, selectors.EVENT_READ, pid)
        with suppress(OSError):
            connection.sendall(job_files.STARTED)

    def _become_child(self, connection: socket.socket, folder: str) -> NoReturn:
        try:
            signal.set_wakeup_fd(-1)
            for number in (signal.SIGCHLD, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
            server_sockets = (self._control, self._signals, self._wakeup)
            for inherited in (connection, *server_sockets, *self._connections.values()):
                inherited.close()
            child.run(folder, self._failure)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _reap(self) -> None:
        for pid in list(self._connections):
            ended, status, usage = os.wait4(pid, os.WNOHANG)
            if ended:
                with self._connections.pop(pid) as connection:
                    with suppress(KeyError):
                        self._selector.unregister(connection)
                    exit_status = [os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime]
                    with suppress(OSError):
                        connection.sendall(job_files.encode(exit_status))
