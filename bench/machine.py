"""Measuring the CPU time that a benchmark uses, and loading the machine on purpose."""

import contextlib
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# Positions in /proc/PID/stat, counted from the field after the program's name. See proc(5).
_PARENT, _CHILDREN_USER_TICKS, _CHILDREN_SYSTEM_TICKS = 1, 13, 14


class Cost(NamedTuple):
    """Seconds on the clock, and of CPU time in all processes."""

    clock: float
    cpu: float


def cpu_seconds() -> float:
    """The CPU time of this process, of its children that have ended, and of finished sandbox jobs.

    Jobs are children of the sandbox's fork server, which is still running, so their time is read from /proc.
    """
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # The process has just ended.
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[_PARENT]) == os.getpid():
                ticks += int(fields[_CHILDREN_USER_TICKS]) + int(fields[_CHILDREN_SYSTEM_TICKS])
    return time.process_time() + ended.ru_utime + ended.ru_stime + ticks / os.sysconf("SC_CLK_TCK")


def timed(function: Callable[..., T], *arguments: object) -> tuple[T, Cost]:
    """What a function returns, and what it costs."""
    start = _now()
    result = function(*arguments)
    end = _now()
    return result, Cost(end.clock - start.clock, end.cpu - start.cpu)


def _now() -> Cost:
    return Cost(time.perf_counter(), cpu_seconds())


@contextlib.contextmanager
def loaded(processes: int) -> Iterator[None]:
    """Keep that many processors and their caches busy."""
    loop = "while True: sorted(set(range(10**6)))"
    busy = [subprocess.Popen([sys.executable, "-c", loop]) for _ in range(processes)]
    try:
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()
