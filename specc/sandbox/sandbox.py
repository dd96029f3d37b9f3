"""The `Sandbox` class, through which the rest of specc runs jobs."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from specc.sandbox import levels
from specc.sandbox.outcome import CANCELLED, CLOSED, Limits, Outcome

if TYPE_CHECKING:
    from specc.sandbox.pool import Pool

_CAN_FORK = hasattr(os, "fork") and sys.platform != "darwin"  # macOS's libraries do not survive it
_DEFAULT_LIMITS = Limits()


class Sandbox:
    """Runs jobs in confined children. It is thread-safe, and starts nothing until it is needed.

    `project` is the folder that jobs must not read, by default the working folder.
    """

    def __init__(self, project: Path | None = None, *, confine: bool = True, fork: bool = True) -> None:
        self._project = project
        self._confine = confine and sys.platform == "linux"
        self._fork = fork and _CAN_FORK
        self._lock = threading.RLock()
        self._pool: Pool | None = None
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
        with suppress(OSError):  # `run` reports it
            if self._fork and (pool := self._open()):
                pool.runner(preload)

    def run(
        self,
        job: str,
        payload: Any,
        *,
        preload: tuple[str, ...] = (),
        limits: Limits = _DEFAULT_LIMITS,
        cancel: threading.Event | None = None,
    ) -> Outcome:
        """Call `job`, a "module:function", as `function(payload, channel)` in a confined child.

        Each entry of `preload` is a "module" to import or a "module:function" to call beforehand,
        unconfined. Jobs with the same `preload` share that work. Setting `cancel` ends the job.
        """
        try:
            pool = self._open()
            outcome = pool.run(job, payload, preload, limits, cancel) if pool else CLOSED
        except OSError as error:  # a full disk, or a folder that `close` removed under the job
            outcome = Outcome((), "crashed", f"the sandbox could not run the job: {error}")
        if self._closed:
            return CLOSED
        return CANCELLED if cancel and cancel.is_set() else outcome

    def close(self) -> None:
        """End all jobs at once and leave nothing behind. Their outcomes, and later ones, are "killed"."""
        with self._lock:
            self._closed = True
        if self._pool:
            self._pool.close()

    def _open(self) -> "Pool | None":
        from specc.sandbox.pool import Pool  # its imports are slow, and many commands run no job

        with self._lock:
            if self._pool is None and not self._closed:
                self._pool = Pool(self._project, confine=self._confine, fork=self._fork)
            return self._pool

    def _mechanisms(self) -> tuple[str, ...]:
        if not self._confine:
            return ()
        with self._probing:
            if self._probed is None:
                # A sandbox of its own waits for no preload, and works after this one is closed.
                with Sandbox(self._project, fork=False) as sandbox:
                    self._probed = sandbox.run("specc.sandbox.kernel:probe", None).messages
            return self._probed
