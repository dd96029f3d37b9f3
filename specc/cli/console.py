"""Results on standard output, and progress on standard error."""

import io
import os
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Self

from specc.cli.formats import Output, plain
from specc.cli.hide_holdout import without_holdout
from specc.findings import Finding, errors_in, is_setup_error
from specc.progress import Progress

_ERASE_LINE = "\r\x1b[K"
QUIET_SECONDS = 10
"""Without a terminal, the current step is logged once nothing has been printed for this long."""


class Exit(IntEnum):
    OK = 0
    FINDINGS = 1
    FAILED = 2
    INTERRUPTED = 130

    @classmethod
    def of(cls, findings: Iterable[Finding], not_accepted: bool = False) -> "Exit":
        errors = errors_in(findings)
        if any(map(is_setup_error, errors)):
            return cls.FAILED
        return cls.FINDINGS if errors or not_accepted else cls.OK


class _Status(NamedTuple):
    text: str
    since: float


class Console:
    """Any thread may use it. On a terminal, a line at the bottom shows the newest status of any thread."""

    def __init__(self, format: str, hide_holdout: bool = False) -> None:
        self.format = format
        self._hide_holdout = hide_holdout
        self.root = Path()
        self.colour = (
            sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )
        self.progress = Progress(self.log, self.status)
        self._lock = threading.RLock()
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._statuses: dict[int, _Status] = {}
        """For each thread that is at work, by its id. The newest is last."""
        self._printed_at = time.monotonic()
        self._closed = threading.Event()
        self._held: list[Output] = []

    def __enter__(self) -> Self:
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = "utf-8" if self.format == "markdown" else None
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._closed.set()
            self._statuses.clear()
            self._draw()
        if self._held:
            print(import_module("specc.cli.formats.markdown").document(self._held), end="", flush=True)

    def log(self, text: str) -> None:
        with self._lock:
            self._erase()
            print(plain(text), file=sys.stderr, flush=True)
            self._printed_at = time.monotonic()
            self._draw()

    def status(self, text: str) -> None:
        with self._lock:
            self._statuses.pop(threading.get_ident(), None)
            if text and not self._closed.is_set():
                line = " ".join(plain(text).split())
                self._statuses[threading.get_ident()] = _Status(line, time.monotonic())
            self._draw()

    def emit(
        self,
        findings: Sequence[Finding],
        *,
        title: str = "",
        lines: Sequence[str] = (),
        data: Mapping[str, object] | None = None,
        code: str | None = None,
    ) -> None:
        """Print one result. `title`, `lines` and `code` are for people, and `data` is for JSON."""
        if self._hide_holdout:
            findings = [without_holdout(finding) for finding in findings]
        output = Output(findings, title, lines, data or {}, code, self.root, self.colour)
        if self.format == "markdown":  # What fits within GitHub's limit is known only at the end.
            self._held.append(output)
        elif text := import_module(f"specc.cli.formats.{self.format}").render(output):
            with self._lock:
                self._erase()
                print(text, flush=True)
                self._printed_at = time.monotonic()
                self.status("")

    def _newest_status(self) -> _Status | None:
        return next(reversed(self._statuses.values()), None)

    def _erase(self) -> None:
        if self._live:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)

    def _draw(self) -> None:
        status = self._newest_status()
        if status is None:
            self._erase()
        elif self._live:
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            line = status.text[: width - len(" (9999 s) ")]
            if seconds := int(time.monotonic() - status.since):
                line += f" ({seconds} s)"
            print(_ERASE_LINE + line, end="", file=sys.stderr, flush=True)

    def _tick(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                status = self._newest_status()
                if status is None:  # The line may hold a prompt.
                    continue
                if self._live:
                    self._draw()
                elif time.monotonic() - self._printed_at >= QUIET_SECONDS:
                    self.log(f"{status.text} ...")
