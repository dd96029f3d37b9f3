"""Measuring the CPU time that a benchmark uses, and loading the machine on purpose."""

import contextlib
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

# Positions in /proc/PID/stat, counted from the field after the program's name. See proc(5).
_PARENT, _CHILDREN_USER_TICKS, _CHILDREN_SYSTEM_TICKS = 1, 13, 14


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
