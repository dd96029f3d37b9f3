"""What a job uses to send messages and notes to the parent process."""

import mmap
import os
from os import _exit, write  # bound now, in case the job's code replaces them
from typing import Any, NoReturn

from specc.sandbox import job_files
from specc.sandbox.audit_hook import AuditHook
from specc.sandbox.outcome import Ending


class Channel:
    def __init__(self, folder: str, output: int, hook: AuditHook) -> None:
        flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._records = os.open(os.path.join(folder, job_files.RECORDS), flags)
        with open(os.path.join(folder, job_files.NOTE), "r+b", buffering=0) as file:
            file.truncate(job_files.NOTE_FILE_BYTES)
            self._notes = mmap.mmap(file.fileno(), job_files.NOTE_FILE_BYTES)
        self._header = memoryview(self._notes)[: job_files.HEADER_BYTES].cast("I")
        self._output = output
        self._sent = 0
        self._hook = hook

    def send(self, message: Any) -> None:
        """Deliver a JSON value. Going over `Limits.output` ends the job as "crashed"."""
        record = job_files.encode(["message", message])
        self._sent += len(record)
        if self._sent > self._output:
            self.end("crashed", f"the job sent more than {self._output} bytes")
        self._write(record)

    def note(self, text: str) -> None:
        """Say what is about to happen. The parent gets the last note (up to 64 KiB) even after a crash."""
        data = text.encode("utf-8", "surrogatepass")[: job_files.NOTE_BYTES]
        size = len(data)
        slot = 2 if self._header[0] & 1 else 1  # the slot that is not in use
        start = job_files.SLOT_STARTS[slot]
        self._notes[start : start + size] = data
        self._header[0] = size << 2 | slot

    def watch(self, on: bool) -> None:
        """While on, writes in the scratch folder are refused and recorded too."""
        self._hook.watching = on

    @property
    def attempts(self) -> list[str]:
        """What the audit hook has refused, such as "write to 'a.txt'". The job may clear it."""
        return self._hook.attempts

    def end(self, ending: Ending, detail: str) -> NoReturn:
        """Record how the job ended, and leave at once. The sandbox calls this; a job just returns."""
        try:
            self._write(job_files.encode([ending, detail[-job_files.DETAIL_CHARS :]]))
            _exit(0)
        finally:
            _exit(1)

    def _write(self, record: bytes) -> None:
        while record:
            record = record[write(self._records, record) :]
