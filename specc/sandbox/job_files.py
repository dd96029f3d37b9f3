"""The files in a job's folder, through which parent and child talk.

With files in place of pipes, a child never waits for its parent, and what it wrote survives a crash.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

REQUEST = "request"  # a `JobSetup` as JSON, deleted by the child as the job starts
RECORDS = "records"  # one [kind, value] a line: messages, then at most one ending
NOTE = "note"  # a header and two slots, mapped by the child
LOG = "log"  # standard error of an interpreter, until it runs a job
SCRATCH = "scratch"

FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")  # each names the scratch folder

STARTED = b"+"  # sent by the fork server, once it has forked
PACKET_BYTES = 4096  # the most that passes to or from the fork server at once: a path, or an exit status

# A note goes to the slot that is not in use, and then one store to the header switches slots, so
# that a crash never leaves half a note. The header is `length << 2 | slot`, and slot 0 means no note.
NOTE_BYTES = 64 * 1024
HEADER_BYTES = 4
SLOT_STARTS = (0, HEADER_BYTES, HEADER_BYTES + NOTE_BYTES)
NOTE_FILE_BYTES = HEADER_BYTES + 2 * NOTE_BYTES

DETAIL_CHARS = 16 * 1024
ENDING_BYTES = 8 * DETAIL_CHARS  # room for the last record, even if every character is escaped

# Escaping to ASCII would merge two adjacent lone surrogates into one character.
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class JobSetup(NamedTuple):
    """What a child is to run, with the `Limits` and the confinement that it must put on itself first."""

    job: str
    payload: Any
    seconds: float
    memory: int
    output: int
    confine: bool
    readable: Sequence[str]
    listable: Sequence[str]


def encode(value: Any) -> bytes:
    """One line of JSON, in which NaN and lone surrogates survive."""
    return _to_json(value).encode("utf-8", "surrogatepass") + b"\n"


def decode(line: bytes) -> Any:
    return json.loads(line.decode("utf-8", "surrogatepass"))
