"""A Python audit hook that refuses side effects, and records them in case the code catches the error."""

import os
import sys
from types import FrameType
from typing import Any

MAX_ATTEMPTS = 100

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC

# An event that changes files, with its verb and the positions of the paths that it changes.
_FILE_EVENTS = {
    "open": ("write to", (0,)),
    "os.chflags": ("change the flags of", (0,)),
    "os.chmod": ("change the mode of", (0,)),
    "os.chown": ("change the owner of", (0,)),
    "os.link": ("link", (0, 1)),
    "os.mkdir": ("create the folder", (0,)),
    "os.remove": ("delete", (0,)),
    "os.removexattr": ("change the attributes of", (0,)),
    "os.rename": ("rename", (0, 1)),
    "os.rmdir": ("delete", (0,)),
    "os.setxattr": ("change the attributes of", (0,)),
    "os.symlink": ("create the link", (1,)),
    "os.truncate": ("truncate", (0,)),
    "os.utime": ("change the times of", (0,)),
    "shutil.rmtree": ("delete", (0,)),  # its own deletions name files relative to a descriptor
    "sqlite3.connect": ("open the database", (0,)),
}

_SOCKET_EVENTS = ("socket.__new__", "socket.bind", "socket.connect", "socket.sendto")
_HOST_EVENTS = ("socket.getaddrinfo", "socket.gethostbyaddr", "socket.gethostbyname", "socket.getnameinfo")
_OS_PROCESS_EVENTS = ("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile")
_OTHER_EVENTS = {
    **dict.fromkeys(_SOCKET_EVENTS, "open a socket"),
    **dict.fromkeys(_HOST_EVENTS, "look up a host"),
    **dict.fromkeys(_OS_PROCESS_EVENTS, "start a process"),
    **dict.fromkeys(("os.system", "subprocess.Popen", "_winapi.CreateProcess"), "start a process"),
    **dict.fromkeys(("os.kill", "os.killpg"), "signal another process"),
}


class AuditHook:
    def __init__(self, scratch: str) -> None:
        self.watching = False
        self.attempts: list[str] = []
        self._scratch = os.path.join(scratch, "")

    def install(self) -> None:
        """Add the hook to this process. Python offers no way to remove it."""
        events = frozenset(_FILE_EVENTS | _OTHER_EVENTS)

        def hook(event: str, args: tuple[Any, ...]) -> None:  # Kept short, since every id() calls it.
            if event in events:
                self._check(event, args)

        sys.addaudithook(hook)

    def _check(self, event: str, args: tuple[Any, ...]) -> None:
        attempt = self._file_attempt(event, args) if event in _FILE_EVENTS else _other_attempt(event, args)
        if attempt is not None:
            if len(self.attempts) < MAX_ATTEMPTS:
                self.attempts.append(attempt)
            raise PermissionError(f"the sandbox does not let code {attempt}")

    def _file_attempt(self, event: str, args: tuple[Any, ...]) -> str | None:
        if event == "open" and not args[2] & _WRITE_FLAGS:
            return None
        if event == "sqlite3.connect" and args[0] == ":memory:":
            return None
        verb, positions = _FILE_EVENTS[event]
        for position in positions:
            if isinstance(args[position], int):  # a descriptor, which was checked when it was opened
                continue
            path = os.fsdecode(args[position])
            if event == "open" and path == os.devnull:
                continue
            if self.watching or not os.path.join(os.path.realpath(path), "").startswith(self._scratch):
                return f"{verb} {path!r}"
        return None


def _other_attempt(event: str, args: tuple[Any, ...]) -> str | None:
    if event == "os.kill" and args[0] == os.getpid():
        return None
    if event.startswith("socket.") and _in_socketpair():  # every asyncio loop has one
        return None
    return _OTHER_EVENTS[event]


def _in_socketpair() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_globals.get("__name__") == "socket" and frame.f_code.co_name.endswith("socketpair"):
            return True
        frame = frame.f_back
    return False
