"""Limit the system calls of this process to a list, with a seccomp filter."""

import ctypes
import errno
import functools
import os
import struct
import sys

from specc.sandbox import libc
from specc.sandbox.syscalls import ALLOWED, CONDITIONAL, MACHINES

_MODE_FILTER = 2
_OP_BYTES = 8

_LOAD, _AND, _JUMP_EQUAL, _JUMP_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _KILL, _ERRNO = 0x7FFF0000, 0x80000000, 0x00050000

_CLONE3 = 435
_CLONE_THREAD = 0x10000
_AF_UNIX, _SOCK_STREAM, _SOCK_TYPE_MASK = 1, 1, 0xF
_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # duplicates, flags and locks; not F_SETOWN, which sends signals
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, TIOCGWINSZ and the FIO family
_PRCTLS = (15, 16)  # a thread's name


def available() -> bool:
    """Whether there is a filter for this machine, and the kernel takes filters."""
    if os.uname().machine not in MACHINES or sys.maxsize < 1 << 32:
        return False
    try:
        libc.prctl(libc.PR_SET_SECCOMP, _MODE_FILTER, 0)
    except OSError as error:
        return error.errno == errno.EFAULT  # it got as far as reading the null filter
    return False


def restrict() -> None:
    """Install the filter. It cannot be removed afterwards."""
    code = program(os.uname().machine, os.getpid())
    buffer = ctypes.create_string_buffer(code)
    libc.prctl(
        libc.PR_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(code) // _OP_BYTES, ctypes.addressof(buffer))
    )


def program(machine: str, pid: int) -> bytes:
    """The BPF program for one process."""
    own = _require(0, (pid,))
    return _common(machine) + _rules(machine, {"kill": own, "tgkill": own, "tkill": own}) + _fallback()


@functools.cache
def _common(machine: str) -> bytes:
    column, arch = MACHINES[machine]
    code = _op(_LOAD, _ARCH) + _op(_JUMP_EQUAL, arch, 1, 0) + _op(_RETURN, _KILL) + _op(_LOAD, _NUMBER)
    allowed = [number for numbers in ALLOWED.values() if (number := numbers[column]) is not None]
    for index, number in enumerate(allowed, 1):
        code += _op(_JUMP_EQUAL, number, len(allowed) - index, index == len(allowed))
    conditions = {
        "clone": _require(0, (_CLONE_THREAD,), mask=_CLONE_THREAD),
        "fcntl": _require(1, _FCNTLS),
        "ioctl": _require(1, _IOCTLS),
        "prctl": _require(0, _PRCTLS),
        "prlimit64": _require(2, (0,)) + _require(2, (0,), high=True),  # reading limits, not setting them
        "socketpair": _require(0, (_AF_UNIX,)) + _require(1, (_SOCK_STREAM,), mask=_SOCK_TYPE_MASK),
    }
    return code + _op(_RETURN, _ALLOW) + _rules(machine, conditions)


def _rules(machine: str, conditions: dict[str, bytes]) -> bytes:
    """Allow each of these calls if it gets past its condition."""
    column, _ = MACHINES[machine]
    code = b""
    for name, condition in conditions.items():
        body = condition + _op(_RETURN, _ALLOW)
        code += _op(_JUMP_EQUAL, CONDITIONAL[name][column], 0, len(body) // _OP_BYTES) + body
    return code


def _require(argument: int, values: tuple[int, ...], *, mask: int = 0xFFFFFFFF, high: bool = False) -> bytes:
    """Refuse the call unless one half of an argument is among `values`."""
    half = 4 if high else 0  # Each argument has eight bytes, and a filter loads four at a time.
    code = _op(_LOAD, _ARGUMENTS + 8 * argument + half) + _op(_AND, mask)
    for index, value in enumerate(values):
        code += _op(_JUMP_EQUAL, value, len(values) - index, 0)
    return code + _op(_RETURN, _ERRNO | errno.EPERM)


def _fallback() -> bytes:
    """Refuse the rest. Calls from clone3 on seem absent, so that libc falls back to older ones."""
    return (
        _op(_JUMP_AT_LEAST, _CLONE3, 0, 1)
        + _op(_RETURN, _ERRNO | errno.ENOSYS)
        + _op(_RETURN, _ERRNO | errno.EPERM)
    )


def _op(code: int, operand: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_true, if_false, operand)
