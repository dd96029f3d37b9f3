"""The files in a job's folder, through which parent and child talk.

They are files, so that a child never blocks on its parent and what it wrote outlives it.
"""

import json
from typing import Any

REQUEST = "request"  # one JSON object, deleted by the child as the job starts
RECORDS = "records"  # one [kind, value] a line: messages, then at most one ending
NOTE = "note"  # a header and two slots, mapped by the child
LOG = "log"  # standard error of an interpreter, until it runs a job
SCRATCH = "scratch"

FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")  # each names the scratch folder

STARTED = b"+"  # from a zygote, once it has forked

# A note goes to the slot that is not in use, and then one store to the header switches slots, so
# that no death leaves half a note. The header is `length << 2 | slot`, and slot 0 means no note.
NOTE_BYTES = 64 * 1024
HEADER_BYTES = 4
SLOT_STARTS = (0, HEADER_BYTES, HEADER_BYTES + NOTE_BYTES)
NOTE_FILE_BYTES = HEADER_BYTES + 2 * NOTE_BYTES

DETAIL_CHARS = 16 * 1024
ENDING_BYTES = 8 * DETAIL_CHARS  # room for the last record, even if every character is escaped

# Escaping to ASCII would merge two adjacent lone surrogates into one character.
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode(value: Any) -> bytes:
    """One line of JSON, in which NaN and lone surrogates survive."""
    return _to_json(value).encode("utf-8", "surrogatepass") + b"\n"


def decode(line: bytes) -> Any:
    """The inverse of `encode`."""
    return json.loads(line.decode("utf-8", "surrogatepass"))
