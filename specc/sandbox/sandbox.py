"""The `Sandbox` class, through which the rest of specc runs jobs."""

import os
import sys
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from specc.sandbox import cleanup, job_files, levels
from specc.sandbox.interpreter import Interpreter, own_interpreter
from specc.sandbox.outcome import CLOSED, Limits, Outcome
from specc.sandbox.paths import VisiblePaths, visible_paths
from specc.sandbox.read_outcome import read_outcome
from specc.sandbox.runners import ForkRunner, RunnerError, SpawnRunner
from specc.sandbox.workspace import Workspace

_CAN_FORK = hasattr(os, "fork") and sys.platform != "darwin"  # macOS's libraries do not survive it
_DEFAULT_LIMITS = Limits()
_PROBE = "specc.sandbox.kernel:probe"


class Sandbox:
    """Runs jobs in confined children. It is thread-safe, and starts nothing until it is needed.

    `project` is the folder that jobs must not read, by default the working folder. Jobs run on `interpreter`
    with its packages, by default on specc's own.
    """

    def __init__(
        self,
        project: Path | None = None,
        *,
        confine: bool = True,
        fork: bool = True,
        interpreter: Interpreter | None = None,
    ) -> None:
        self._interpreter = interpreter or own_interpreter()
        self._project = project
        self._confine = confine and sys.platform == "linux"
        self._fork = fork and _CAN_FORK
        self._lock = threading.RLock()
        self._workspace: Workspace | None = None
        self._runners: dict[tuple[str, ...], ForkRunner | SpawnRunner] = {}
        self._closed = False
        self._probing = threading.Lock()
        self._probed: tuple[str, ...] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def level(self) -> str:
        """The confinement that a real child was seen to have: "kernel", "partial" or "process"."""
        return levels.level(self._mechanisms())

    @property
    def protection(self) -> str:
        """What the level means, in words for the user."""
        return levels.protection(self._mechanisms())

    def warm(self, preload: tuple[str, ...]) -> None:
        """Start the fork server for `preload`, without waiting for it."""
        with self._lock, suppress(OSError):  # `run` reports such an error
            if self._fork and not self._closed:
                self._runner(preload)

    def run(
        self, job: str, payload: Any, *, preload: tuple[str, ...] = (), limits: Limits = _DEFAULT_LIMITS
    ) -> Outcome:
        """Call `job`, a "module:function", as `function(payload, channel)` in a confined child.

        Each entry of `preload` is a "module" to import or a "module:function" to call beforehand,
        unconfined. Jobs with the same `preload` share that work.
        """
        try:
            with self._lock:
                if self._closed:
                    return CLOSED
                runner = self._runner(preload)
                folder = self._open_workspace().folder()
            try:
                self._write_job(folder, job, payload, limits)
                outcome = read_outcome(folder, runner.run(folder, limits.backstop), limits)
            except RunnerError as error:
                outcome = read_outcome(folder, error, limits)
            finally:
                with suppress(OSError):  # the cleanup process removes whatever stays
                    cleanup.remove(str(folder))
        except OSError as error:  # a full disk, or a folder that `close` removed under the job
            outcome = Outcome((), "crashed", f"the sandbox could not run the job: {error}")
        return CLOSED if self._closed else outcome

    def close(self) -> None:
        """End all jobs at once and leave nothing behind. Their outcomes, and later ones, are "killed"."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
            try:
                for runner in self._runners.values():
                    runner.close()
            finally:
                if self._workspace:
                    self._workspace.close()

    @cached_property
    def _paths(self) -> VisiblePaths:
        return visible_paths(self._project, self._interpreter)

    def _open_workspace(self) -> Workspace:
        if self._workspace is None:
            self._workspace = Workspace(self._interpreter.executable, self._paths)
        return self._workspace

    def _runner(self, preload: tuple[str, ...]) -> ForkRunner | SpawnRunner:
        """The runner for `preload`, which is started if need be. The caller must hold the lock."""
        if preload not in self._runners or not self._runners[preload].usable():
            runner_class = ForkRunner if self._fork else SpawnRunner
            self._runners[preload] = runner_class(self._open_workspace(), preload)
        return self._runners[preload]

    def _write_job(self, folder: Path, job: str, payload: Any, limits: Limits) -> None:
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
        (folder / job_files.REQUEST).write_bytes(job_files.encode(setup))
        (folder / job_files.RECORDS).touch()
        (folder / job_files.NOTE).touch()

    def _mechanisms(self) -> tuple[str, ...]:
        if not self._confine:
            return ()
        with self._probing:
            if self._probed is None:
                self._probed = self._probe().messages
            return self._probed

    def _probe(self) -> Outcome:
        with self._lock:
            preload = next(iter(self._runners), None) if self._fork else None
        if preload is not None:  # Forking costs a tenth of what a new interpreter does.
            outcome = self.run(_PROBE, None, preload=preload)
            if outcome.ending == "returned":
                return outcome
        # A sandbox of its own works after this one is closed, or if its preload failed.
        with Sandbox(self._project, fork=False, interpreter=self._interpreter) as sandbox:
            return sandbox.run(_PROBE, None)
