"""A job's process: it limits and confines itself, runs the job, and records how the job ended."""

import importlib
import math
import os
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Sequence
from typing import Any, NoReturn

from specc.sandbox import job_files
from specc.sandbox.audit_hook import AuditHook
from specc.sandbox.channel import Channel
from specc.sandbox.outcome import MIB

if sys.platform != "win32":
    import resource
if sys.platform == "linux":
    from specc.sandbox import kernel

FILE_BYTES = 64 * MIB
OPEN_FILES = 256


def main(*entries: str) -> NoReturn:
    """Run the one job of a fresh interpreter, whose working folder is the job's scratch folder."""
    folder = os.path.dirname(os.getcwd())
    failure = preload(entries)
    run(folder, failure, spent=time.process_time())


def preload(entries: Sequence[str]) -> str | None:
    """Import each "module" and call each "module:function". Returns the cause of a failure."""
    if sys.platform != "win32":  # ignored and blocked signals are inherited from whoever started specc
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        for name in ("SIGALRM", "SIGCHLD", "SIGPROF", "SIGTERM", "SIGVTALRM", "SIGXCPU"):
            signal.signal(signal.Signals[name], signal.SIG_DFL)
    for entry in entries:
        try:
            target = _resolve(entry)
            if ":" in entry:
                target()
        except BaseException:
            return f"could not preload {entry}\n{traceback.format_exc()}"
    return None


def run(folder: str, failure: str | None, *, spent: float = 0) -> NoReturn:
    """Run the job that waits in `folder`. `spent` is CPU time that is not the job's."""
    path = os.path.join(folder, job_files.REQUEST)
    with open(path, "rb") as file:
        setup = job_files.JobSetup(*job_files.decode(file.read()))
    os.remove(path)
    scratch = os.path.join(folder, job_files.SCRATCH)
    hook = AuditHook(scratch)
    channel = Channel(folder, setup.output, hook)
    if failure is not None:
        channel.end("crashed", failure)
    try:
        _enter_scratch(scratch)
        _limit(setup.seconds + spent, setup.memory, setup.output)
        if sys.platform == "linux":
            kernel.die_with_parent()
            if setup.confine:
                kernel.confine(scratch, setup.readable, setup.listable)
        hook.install()
        _resolve(setup.job)(setup.payload, channel)
    except SystemExit as error:
        code = error.code or 0
        channel.end("exited", str(int(code) if isinstance(code, int) else 1))
    except BaseException as error:
        channel.end("crashed", _describe(error))
    channel.end("returned", "")


def _resolve(name: str) -> Any:
    module_name, _, function = name.partition(":")
    module = importlib.import_module(module_name)
    return getattr(module, function) if function else module


def _enter_scratch(scratch: str) -> None:
    """Move into the scratch folder, and discard whatever is printed."""
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(job_files.FOLDER_VARIABLES, scratch))
    tempfile.tempdir = scratch
    sys.dont_write_bytecode = True
    os.dup2(1, 2)  # standard output is the null device


def _limit(seconds: float, memory: int, output: int) -> None:
    if sys.platform == "win32":
        return
    cpu = max(1, math.ceil(seconds))
    _lower(resource.RLIMIT_CPU, cpu, grace=1)  # SIGXCPU, and SIGKILL if that is ignored
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_FSIZE, max(FILE_BYTES, output + job_files.ENDING_BYTES))
    _lower(resource.RLIMIT_NOFILE, OPEN_FILES)
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as file:
            mapped = int(file.read().split()[0]) * resource.getpagesize()
        _lower(resource.RLIMIT_AS, mapped + memory)


def _lower(kind: int, limit: int, *, grace: int = 0) -> None:
    _, ceiling = resource.getrlimit(kind)
    if ceiling == resource.RLIM_INFINITY:
        ceiling = limit + grace
    resource.setrlimit(kind, (min(limit, ceiling), min(limit + grace, ceiling)))


def _describe(error: BaseException) -> str:
    try:
        traceback.clear_frames(error.__traceback__)  # after a MemoryError, this makes room
        return "".join(traceback.format_exception(error))
    except BaseException:
        return type(error).__name__
