"""Turn what a dead job left in its folder into an Outcome. None of it is trusted."""

import codecs
import signal
import sys
from pathlib import Path
from typing import Any

from specc.sandbox import wire
from specc.sandbox.outcome import Death, Ending, Limits, Outcome

_GARBAGE: tuple[Ending, str] = ("crashed", "the job wrote something other than messages to its channel")


def examine(folder: Path, death: Death | tuple[Ending, str], limits: Limits) -> Outcome:
    """The outcome of a job, given how its process died or why it was lost."""
    with (folder / wire.RECORDS).open("rb") as file:
        *lines, unfinished = file.read(limits.output + wire.ENDING_BYTES).split(b"\n")
    messages, claim = _parse(lines)
    if not isinstance(death, Death):
        ending, detail = death
    elif claim is _GARBAGE or (unfinished and death.code >= 0 and not death.overdue):
        ending, detail = _GARBAGE
    else:
        ending, detail = _ending(death, claim, limits)
    return Outcome(tuple(messages), ending, detail, _note(folder / wire.NOTE))


def _parse(lines: list[bytes]) -> tuple[list[Any], tuple[Ending, str] | None]:
    """The messages, and the ending that the child recorded."""
    messages: list[Any] = []
    for line in lines:
        try:
            record = wire.decode(line)
        except (ValueError, RecursionError):
            return messages, _GARBAGE
        match record:
            case ["message", message]:
                messages.append(message)
            case ["returned" | "exited" | "crashed" as ending, str(detail)]:
                return messages, (ending, detail)
            case _:
                return messages, _GARBAGE
    return messages, None


def _ending(death: Death, claim: tuple[Ending, str] | None, limits: Limits) -> tuple[Ending, str]:
    if claim is not None and death.code == 0:
        return claim
    if death.overdue:
        return "timeout", f"still running after {limits.backstop:g} s"
    if death.code >= 0:
        return "exited", str(death.code)
    name = {number.value: number.name for number in signal.Signals}.get(-death.code, f"signal {-death.code}")
    if name == "SIGXCPU" or (name == "SIGKILL" and death.cpu >= limits.seconds):
        return "timeout", f"used more than {limits.seconds:g} s of CPU time"
    return "killed", name


def _note(path: Path) -> str | None:
    with path.open("rb") as file:
        size, slot = divmod(int.from_bytes(file.read(wire.HEADER_BYTES), sys.byteorder), 4)
        if slot not in (1, 2) or size > wire.NOTE_BYTES:
            return None
        file.seek(wire.SLOT_STARTS[slot])
        data = file.read(size)
    try:  # incrementally, which drops a character that the size limit cut in two
        return codecs.getincrementaldecoder("utf-8")("surrogatepass").decode(data)
    except UnicodeDecodeError:
        return None
