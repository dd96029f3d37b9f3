"""Reads the outcome of a job from the files that its process left. None of their contents is trusted."""

import codecs
import signal
import sys
from pathlib import Path
from typing import Any

from specc.sandbox import job_files
from specc.sandbox.outcome import Ending, Limits, Outcome, ProcessExit
from specc.sandbox.runners import RunnerError

_CORRUPT: tuple[Ending, str] = ("crashed", "the job wrote something other than messages to its channel")


def read_outcome(folder: Path, ended: ProcessExit | RunnerError, limits: Limits) -> Outcome:
    """The outcome of a job, given how its process ended or why the runner lost it."""
    with (folder / job_files.RECORDS).open("rb") as file:
        *lines, unfinished = file.read(limits.output + job_files.ENDING_BYTES).split(b"\n")
    messages, recorded = _parse(lines)
    ending: Ending
    if isinstance(ended, RunnerError):
        ending, detail = "crashed", str(ended).strip()
    elif recorded is _CORRUPT or (unfinished and ended.code >= 0 and not ended.overdue):
        ending, detail = _CORRUPT
    else:
        ending, detail = _ending(ended, recorded, limits)
    return Outcome(tuple(messages), ending, detail, _note(folder / job_files.NOTE))


def _parse(lines: list[bytes]) -> tuple[list[Any], tuple[Ending, str] | None]:
    """The messages, and the ending that the child recorded."""
    messages: list[Any] = []
    for line in lines:
        try:
            record = job_files.decode(line)
        except (ValueError, RecursionError):
            return messages, _CORRUPT
        match record:
            case ["message", message]:
                messages.append(message)
            case ["returned" | "exited" | "crashed" as ending, str(detail)]:
                return messages, (ending, detail)
            case _:
                return messages, _CORRUPT
    return messages, None


def _ending(ended: ProcessExit, recorded: tuple[Ending, str] | None, limits: Limits) -> tuple[Ending, str]:
    if recorded is not None and ended.code == 0:
        return recorded
    if ended.overdue:
        return "timeout", f"still running after {limits.backstop:g} s"
    if ended.code >= 0:
        return "exited", str(ended.code)
    name = {number.value: number.name for number in signal.Signals}.get(-ended.code, f"signal {-ended.code}")
    if name == "SIGXCPU" or (name == "SIGKILL" and ended.cpu >= limits.seconds):
        return "timeout", f"used more than {limits.seconds:g} s of CPU time"
    return "killed", name


def _note(path: Path) -> str | None:
    with path.open("rb") as file:
        size, slot = divmod(int.from_bytes(file.read(job_files.HEADER_BYTES), sys.byteorder), 4)
        if slot not in (1, 2) or size > job_files.NOTE_BYTES:
            return None
        file.seek(job_files.SLOT_STARTS[slot])
        data = file.read(size)
    try:  # incrementally, which drops a character that the size limit cut in two
        return codecs.getincrementaldecoder("utf-8")("surrogatepass").decode(data)
    except UnicodeDecodeError:
        return None
