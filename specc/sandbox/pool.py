"""The working parts of a sandbox: a workspace, and a runner for each preload."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from specc.sandbox import keeper, paths, remains, wire
from specc.sandbox.outcome import CLOSED, Death, Ending, Limits, Outcome
from specc.sandbox.runners import Forking, RunnerError, Spawning
from specc.sandbox.workspace import Workspace


class Pool:
    """Runs jobs, from any number of threads."""

    def __init__(self, project: Path | None, *, confine: bool, fork: bool) -> None:
        self._paths = paths.survey(project)
        self._confine = confine
        self._fork = fork
        self._workspace = Workspace(self._paths.imports)
        self._runners: dict[tuple[str, ...], Forking | Spawning] = {}
        self._lock = threading.RLock()
        self._closed = False

    def runner(self, preload: tuple[str, ...]) -> Forking | Spawning | None:
        """The runner for a preload, started if need be. None once the pool is closed."""
        with self._lock:
            if self._closed:
                return None
            if preload not in self._runners or not self._runners[preload].usable():
                self._runners[preload] = (Forking if self._fork else Spawning)(self._workspace, preload)
            return self._runners[preload]

    def run(
        self,
        job: str,
        payload: Any,
        preload: tuple[str, ...],
        limits: Limits,
        cancel: threading.Event | None = None,
    ) -> Outcome:
        """Run one job to its end, and remove its folder."""
        request = self._request(job, payload, limits)
        with self._lock:
            runner = self.runner(preload)
            if runner is None:
                return CLOSED
            folder = self._workspace.folder()
        try:
            (folder / wire.REQUEST).write_bytes(request)
            (folder / wire.RECORDS).write_bytes(b"")
            (folder / wire.NOTE).write_bytes(b"")
            death: Death | tuple[Ending, str]
            try:
                death = runner.run(folder, limits.backstop, cancel)
            except RunnerError as error:
                death = ("crashed", str(error).strip())
            return remains.examine(folder, death, limits)
        finally:
            with suppress(OSError):  # the keeper removes whatever stays
                keeper.remove(str(folder))

    def close(self) -> None:
        """End every process and remove every folder."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
            try:
                for runner in self._runners.values():
                    runner.close()
            finally:
                self._workspace.close()

    def _request(self, job: str, payload: Any, limits: Limits) -> bytes:
        return wire.encode(
            {
                "job": job,
                "payload": payload,
                "seconds": limits.seconds,
                "memory": limits.memory,
                "output": limits.output,
                "confine": self._confine,
                "readable": self._paths.readable,
                "listable": self._paths.listable,
            }
        )
