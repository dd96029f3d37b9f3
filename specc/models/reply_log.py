"""Prompts and replies on disk, so that an interrupted build does not pay twice."""

import hashlib
import json
import threading
import uuid
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from specc.findings import SpeccError
from specc.models.base import Model, Reply, Request, failure
from specc.project import disk


@dataclass(frozen=True)
class LogEntry:
    """The file for one request and its reply."""

    path: Path

    def read(self) -> Reply | None:
        """The reply, unless it is missing or damaged."""
        try:
            record = json.loads(self.path.read_bytes())
            reply = Reply(**{**record["reply"], "text": "".join(record["reply"]["text"])})
            return reply if record["checksum"] == _digest(asdict(reply)) else None
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return None

    def write(self, request: Request, reply: Reply, *, replay: bool) -> None:
        """Store both, whole or not at all. Texts are lists of lines, for people to read."""
        messages = [{"role": m.role, "content": m.content.splitlines(True)} for m in request.messages]
        record = {
            "request": {**asdict(request), "messages": messages},
            "reply": {**asdict(reply), "text": reply.text.splitlines(True)},
            "checksum": _digest(asdict(reply)),
        }
        try:
            disk.write_atomic(self.path if replay else _archive_path(self.path), json.dumps(record, indent=1))
        except SpeccError as error:
            raise _unwritable(error) from error


class ReplyLog:
    """A folder for each topic. Its `*.pending.json` files can be replayed; the rest are only a log."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._asked: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._lock = threading.Lock()

    def next_entry(self, model: Model, request: Request, topic: str) -> LogEntry:
        """A request that is repeated within a run wants another answer, so each time has its own entry."""
        key = _digest([model.identity, asdict(request)])
        with self._lock:
            self._asked[topic][key] += 1
            return LogEntry(self._folder_of(topic) / f"{key}-{self._asked[topic][key]}.pending.json")

    def settle(self, topic: str) -> None:
        """Keep the topic's entries as a log that is never replayed."""
        with self._lock:
            self._asked.pop(topic, None)
            try:
                for path in sorted(self._folder_of(topic).glob("*.pending.json")):
                    with suppress(FileNotFoundError):  # another build settled it first
                        path.replace(_archive_path(path, path.stat().st_mtime))
            except OSError as error:
                raise _unwritable(error) from error

    def _folder_of(self, topic: str) -> Path:
        return self._folder / quote(topic, safe="")


def _archive_path(path: Path, written: float | None = None) -> Path:
    """A name for an entry that is not to be replayed. Such names sort by time."""
    when = datetime.now(UTC) if written is None else datetime.fromtimestamp(written, UTC)
    return path.with_name(f"{when:%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:6]}.json")


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:24]


def _unwritable(error: Exception) -> SpeccError:
    message = f"cannot keep the log of prompts and replies: {error}"
    return failure("log-unwritable", message, "free some disk space, or make the folder writable")
