"""A program as a model: the prompt on standard input, the reply on standard output."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO

from specc.models.base import POLL_SECONDS, Quote, Reply, Request, failure, stopped
from specc.models.message_text import (
    BYTES_PER_TOKEN,
    MAX_REPLY_CHARACTERS,
    SHORTEST_KEY,
    clean_reply,
    encodable,
    estimate_tokens,
    excerpt,
)
from specc.sandbox import cleanup

TIMEOUT = 900.0
REPLY_TOKENS = 16_000
MAX_OUTPUT_BYTES = 8 * MAX_REPLY_CHARACTERS
_USAGE = 'write it as --model "command:PROGRAM ARGS"'


class CommandModel:
    """Runs the program once for each request, with no shell, in an empty folder."""

    small = False

    def __init__(self, command: str, timeout: float = TIMEOUT) -> None:
        try:
            self._words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as error:
            raise failure("bad-command", f"cannot read the model's command: {error}", _USAGE) from None
        if not self._words:
            raise failure("bad-command", "the model's command is empty", _USAGE)
        self.name = f"command:{Path(self._words[0]).name}"
        self.identity = f"command:{command}"
        self._timeout = timeout
        self._folder = Path.cwd()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False
        self._lock = threading.Lock()

    def quote(self, request: Request) -> Quote:
        return Quote(estimate_tokens(_prompt(request)), request.max_tokens or REPLY_TOKENS, None)

    def ask(self, request: Request) -> Reply:
        quote = self.quote(request)
        text, cut = clean_reply(self._run(_prompt(request)).decode("utf-8-sig", "replace"))
        kept = text.encode()[: quote.tokens_out * BYTES_PER_TOKEN].decode(errors="ignore")
        return Reply(kept, self.name, quote.tokens_in, estimate_tokens(kept), None, cut or kept != text)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                _kill(process)

    def _run(self, prompt: str) -> bytes:
        """Uses files, since a pipe blocks if the program does not read it or a child keeps it open."""
        with (
            tempfile.TemporaryDirectory(prefix="specc-", ignore_cleanup_errors=True) as empty,
            tempfile.TemporaryFile() as stdin,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            stdin.write(prompt.encode())
            stdin.seek(0)
            process = self._start(empty, stdin, stdout, stderr)
            try:
                with _with_cleanup(process, empty):
                    status = self._wait(process, stdout, stderr)
            finally:
                with self._lock:
                    _kill(process)
                    self._running.discard(process)
                process.wait()
            if self._closed:
                raise stopped(self.name)
            if status != 0:
                detail = self._last_lines(stderr) or self._last_lines(stdout) or "it printed nothing"
                message = f"{self.name} exited with status {status}: {detail}"
                raise failure("command-failed", message, "run it by hand with a prompt on standard input")
            stdout.seek(0)
            return stdout.read(MAX_OUTPUT_BYTES)

    def _start(
        self, empty: str, stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]
    ) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise stopped(self.name)
            try:
                process = subprocess.Popen(
                    self._command(),
                    cwd=empty,
                    env={"PYTHONIOENCODING": "utf-8", **os.environ, "PWD": empty},
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    process_group=None if os.name == "nt" else 0,
                )
            except OSError as error:
                message = f"cannot run {self._words[0]}: {error.strerror}"
                fix = "name a program that is on PATH, or the path of an executable file; no shell is used"
                raise failure("command-not-found", message, fix) from None
            self._running.add(process)
            return process

    def _wait(self, process: subprocess.Popen[bytes], *outputs: IO[bytes]) -> int:
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
            if any(os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES for output in outputs):
                message = f"{self.name} printed more than {MAX_OUTPUT_BYTES:,} bytes"
                raise failure("reply-too-large", message, "make it print one reply and exit")
            if process.returncode is not None:
                return process.returncode
        message = f"{self.name} did not finish in {self._timeout:g} s"
        fix = "make it print one reply and exit, without asking questions"
        raise failure("command-timeout", message, fix)

    def _command(self) -> list[str]:
        """Windows finds a script such as `claude.cmd` only under its full name, which `which` gives."""
        program, *arguments = map(self._absolute, self._words)
        found = shutil.which(program)
        return [os.path.abspath(found) if found else program, *arguments]

    def _absolute(self, word: str) -> str:
        """A word that names a file in the user's folder, made absolute. A bare word such as `run` is left."""
        option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        path = self._folder / value
        has_slash = "/" in value or os.sep in value
        if (has_slash and os.path.exists(path)) or ("." in value and os.path.isfile(path)):
            return f"{option}{equals}{path}"
        return word

    def _last_lines(self, output: IO[bytes]) -> str:
        output.seek(0)
        lines = output.read(MAX_OUTPUT_BYTES).decode(errors="replace").strip().splitlines()
        arguments = [word.rpartition("=")[2] for word in self._words[1:] if "/" not in word]
        return excerpt(" ".join(lines[-3:]), [word for word in arguments if len(word) >= SHORTEST_KEY])


def _prompt(request: Request) -> str:
    """The conversation as one text, with the model's own earlier turns marked."""
    turns = [
        f"Your earlier reply:\n{message.content}" if message.role == "assistant" else message.content
        for message in request.messages
    ]
    return encodable("\n\n".join(turns) + "\n")


@contextmanager
def _with_cleanup(process: subprocess.Popen[bytes], folder: str) -> Iterator[None]:
    """If specc is killed meanwhile, the cleanup process ends the program and removes its folder."""
    command = [sys.executable, "-I", "-S", cleanup.__file__, folder]
    with subprocess.Popen(
        command, bufsize=0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
    ) as watcher:
        assert watcher.stdin
        try:
            watcher.stdin.write(b"%d\n" % process.pid)
            yield
        finally:
            watcher.kill()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End the program and whatever it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
