"""The job's side of the conversation."""

import mmap
import os
from os import _exit, write  # bound now, in case the job's code replaces them
from typing import Any, NoReturn

from specc.sandbox import wire
from specc.sandbox.audit import Guard
from specc.sandbox.outcome import Ending
from specc.sandbox.wire import NOTE_BYTES, SLOT_STARTS


class Channel:
    """Handed to each job, to report with."""

    def __init__(self, folder: str, output: int, guard: Guard) -> None:
        flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._records = os.open(os.path.join(folder, wire.RECORDS), flags)
        with open(os.path.join(folder, wire.NOTE), "r+b", buffering=0) as file:
            file.truncate(wire.NOTE_FILE_BYTES)
            self._notes = mmap.mmap(file.fileno(), wire.NOTE_FILE_BYTES)
        self._header = memoryview(self._notes)[: wire.HEADER_BYTES].cast("I")
        self._output = output
        self._sent = 0
        self._guard = guard

    def send(self, message: Any) -> None:
        """Deliver a JSON value. Going over `Limits.output` ends the job as "crashed"."""
        record = wire.encode(["message", message])
        self._sent += len(record)
        if self._sent > self._output:
            self.end("crashed", f"the job sent more than {self._output} bytes")
        self._write(record)

    def note(self, text: str) -> None:
        """Say what is about to happen. The last note, cut to 64 KiB, survives any death."""
        data = text.encode("utf-8", "surrogatepass")[:NOTE_BYTES]
        size = len(data)
        slot = (self._header[0] & 1) + 1
        start = SLOT_STARTS[slot]
        self._notes[start : start + size] = data
        self._header[0] = size << 2 | slot

    def watch(self, on: bool) -> None:
        """While on, writes in the scratch folder are refused and recorded too."""
        self._guard.watching = on

    @property
    def attempts(self) -> list[str]:
        """What the audit hook has refused, such as "write to 'a.txt'". The job may clear it."""
        return self._guard.attempts

    def end(self, ending: Ending, detail: str) -> NoReturn:
        """Record how the job ended, and leave at once. The sandbox calls this; a job just returns."""
        try:
            self._write(wire.encode([ending, detail[-wire.DETAIL_CHARS :]]))
            _exit(0)
        finally:
            _exit(1)

    def _write(self, record: bytes) -> None:
        while record:
            record = record[write(self._records, record) :]
