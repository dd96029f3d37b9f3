"""The limits of a job, and its outcome."""

from dataclasses import dataclass
from typing import Any, Literal

MIB = 1 << 20

Ending = Literal["returned", "exited", "timeout", "killed", "crashed"]


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    """CPU time, rounded up to a whole second."""
    memory: int = 512 * MIB
    """Bytes of address space on top of what the preloaded process maps."""
    output: int = 16 * MIB
    """Bytes of all messages together."""
    wall: float | None = None
    """Seconds on the clock, for a job that sleeps or blocks. Derived from `seconds` if absent."""

    @property
    def backstop(self) -> float:
        """The wall-clock limit. It is generous by default, so that a busy machine does not reach it."""
        return 10 * self.seconds + 5 if self.wall is None else self.wall


@dataclass(frozen=True)
class Outcome:
    """A job's messages, how it ended, and its last note."""

    messages: tuple[Any, ...]
    ending: Ending
    detail: str = ""
    """The exit code, the signal's name, the limit that was reached, or the traceback."""
    note: str | None = None


CLOSED = Outcome((), "killed", "the sandbox is closed")


@dataclass(frozen=True)
class ProcessExit:
    """How a job's process ended, as seen from outside."""

    code: int
    """The exit code, or minus the number of the signal."""
    cpu: float = 0
    """The CPU seconds that it used."""
    overdue: bool = False
    """Whether the wall-clock limit ended it."""
