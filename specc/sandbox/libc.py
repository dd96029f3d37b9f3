"""Raw Linux calls."""

import ctypes
import os

PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl = _libc.syscall, _libc.prctl


def syscall(number: int, *args: int | bytes) -> int:
    """Make a system call, passing bytes by address. Raises OSError."""
    return _checked(_syscall(*_words(number, *args)))


def prctl(option: int, first: int, second: int | bytes = 0) -> int:
    """Call prctl(2). Raises OSError."""
    return _checked(_prctl(*_words(option, first, second, 0, 0)))


def _words(*args: int | bytes) -> list[ctypes.c_long | bytes]:
    return [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result
