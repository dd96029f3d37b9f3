"""What a started sandbox holds: a workspace, and a runner for each list of modules to preload."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from specc.sandbox import cleanup, job_files, paths
from specc.sandbox.outcome import CLOSED, Limits, Outcome
from specc.sandbox.read_outcome import read_outcome
from specc.sandbox.runners import ForkRunner, RunnerError, SpawnRunner
from specc.sandbox.workspace import Workspace


class Pool:
    """Runs jobs, from any number of threads."""

    def __init__(self, project: Path | None, *, confine: bool, fork: bool) -> None:
        self._paths = paths.visible_paths(project)
        self._confine = confine
        self._runner_class = ForkRunner if fork else SpawnRunner
        self._workspace = Workspace(self._paths.imports)
        self._runners: dict[tuple[str, ...], ForkRunner | SpawnRunner] = {}
        self._lock = threading.RLock()
        self._closed = False

    def runner(self, preload: tuple[str, ...]) -> ForkRunner | SpawnRunner | None:
        """The runner for a preload, started if need be. None once the pool is closed."""
        with self._lock:
            if self._closed:
                return None
            if preload not in self._runners or not self._runners[preload].usable():
                self._runners[preload] = self._runner_class(self._workspace, preload)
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
        setup = job_files.JobSetup(
            job=job,
            payload=payload,
            seconds=limits.seconds,
            memory=limits.memory,
            output=limits.output,
            confine=self._confine,
            readable=self._paths.readable,
            listable=self._paths.listable,
        )
        with self._lock:
            runner = self.runner(preload)
            if runner is None:
                return CLOSED
            folder = self._workspace.folder()
        try:
            (folder / job_files.REQUEST).write_bytes(job_files.encode(setup))
            (folder / job_files.RECORDS).write_bytes(b"")
            (folder / job_files.NOTE).write_bytes(b"")
            try:
                return read_outcome(folder, runner.run(folder, limits.backstop, cancel), limits)
            except RunnerError as error:
                return read_outcome(folder, error, limits)
        finally:
            with suppress(OSError):  # the cleanup process removes whatever stays
                cleanup.remove(str(folder))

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
