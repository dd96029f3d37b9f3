"""Confinement by the Linux kernel, and a test of what it achieves. Importable on Linux only."""

import os
import signal
from collections.abc import Callable, Iterable

from specc.sandbox import job_files, landlock, libc, seccomp
from specc.sandbox.channel import Channel

_LANDLOCK = landlock.abi()
_SECCOMP = seccomp.available()
if _SECCOMP:
    seccomp.program(os.uname().machine, 0)  # assembled once, so that forked children inherit it


def die_with_parent() -> None:
    libc.prctl(libc.PR_SET_PDEATHSIG, signal.SIGKILL)


def confine(scratch: str, readable: Iterable[str], listable: Iterable[str]) -> None:
    """Apply what the kernel offers. If that fails this raises, so that no job runs with less."""
    if _LANDLOCK or _SECCOMP:
        libc.prctl(libc.PR_SET_NO_NEW_PRIVS, 1)
    if _LANDLOCK:
        landlock.restrict(_LANDLOCK, scratch, readable, listable)
    if _SECCOMP:
        seccomp.restrict()


def probe(payload: None, channel: Channel) -> None:
    """A job that tries one harmless thing against each mechanism, and reports those that held."""
    if _LANDLOCK and _denied(lambda: os.open(os.path.join(os.pardir, job_files.RECORDS), os.O_RDONLY)):
        channel.send("landlock" if _LANDLOCK >= landlock.FULL_ABI else "old landlock")
    if _SECCOMP and _denied(lambda: os.getsid(0)):
        channel.send("seccomp")


def _denied(action: Callable[[], object]) -> bool:
    try:
        action()
    except PermissionError:
        return True
    return False
