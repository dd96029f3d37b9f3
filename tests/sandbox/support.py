"""Ways to run a snippet as a job, and to see what a sandbox leaves behind."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import pytest

from specc.sandbox import Limits

JOB = "snippet:run"
JOB_SOURCE = """\
import os, sys

def run(source, channel):
    exec(source, {"channel": channel, "send": channel.send, "os": os, "sys": sys})
"""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def run(sandbox, source, preload=(), **limits):
    return sandbox.run(JOB, dedent(source), preload=preload, limits=Limits(**limits))


def sent(sandbox, source, preload=(), **limits):
    """The messages of a job that must return."""
    outcome = run(sandbox, source, preload, **limits)
    assert outcome.ending == "returned", outcome.detail
    return list(outcome.messages)


def refused(outcome):
    return outcome.ending == "crashed" and "PermissionError" in outcome.detail


def processes_in(folder):
    """The live processes that work in a folder, as all of a sandbox's do in the temporary one."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if Path(os.readlink(f"/proc/{pid}/cwd")).is_relative_to(folder):
                found.append(int(pid))
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
