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
from typing import Self

from specc.cli.formats import Page, plain
from specc.findings import Finding, errors_in, is_obstacle
from specc.progress import Progress

_ERASE_LINE = "\r\x1b[K"


class Exit(IntEnum):
    FINE = 0
    FINDINGS = 1
    FAILED = 2
    INTERRUPTED = 130

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "Exit":
        errors = errors_in(findings)
        if any(map(is_obstacle, errors)):
            return cls.FAILED
        return cls.FINDINGS if errors else cls.FINE


class Console:
    """Any thread may use it. On a terminal, one line at the bottom shows what is under way."""

    def __init__(self, format: str) -> None:
        self.format = format
        self.root = Path()
        self.voice = Progress(self.progress, self.doing)
        self._lock = threading.RLock()
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._doing, self._since = "", 0.0
        self._closed = threading.Event()
        self._held: list[Page] = []

    def __enter__(self) -> Self:
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = "utf-8" if self.format == "markdown" else None
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
        if self._live:
            threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self.doing("")
        if self._held:
            print(import_module("specc.cli.formats.markdown").document(self._held), end="", flush=True)

    def progress(self, text: str) -> None:
        """A line of news."""
        with self._lock:
            print(_ERASE_LINE * self._live + plain(text), file=sys.stderr, flush=True)
            self._draw()

    def doing(self, text: str) -> None:
        """Replace the line that shows what is under way."""
        with self._lock:
            self._doing, self._since = " ".join(plain(text).split()), time.monotonic()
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
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        page = Page(findings, title, lines, data or {}, code, self.root, colour)
        if self.format == "markdown":  # What fits within GitHub's limit is known only at the end.
            self._held.append(page)
        elif text := import_module(f"specc.cli.formats.{self.format}").render(page):
            with self._lock:
                self.doing("")
                print(text, flush=True)

    def _draw(self) -> None:
        if self._live:
            seconds = int(time.monotonic() - self._since)
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            line = self._doing and f"{self._doing[: width - 10]}{f' ({seconds} s)' * bool(seconds)}"
            print(_ERASE_LINE + line, end="", file=sys.stderr, flush=True)

    def _tick(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                self._draw()
