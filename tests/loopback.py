"""A real HTTP server on 127.0.0.1 that speaks OpenAI's and Anthropic's protocols.

with Loopback("first reply", Fail(429, retry_after="1"), "second reply") as server:
    ...  # --model openai/x --api-base {server.url}, or --model anthropic/x
    assert "counterexample" in server.history[1].prompt
"""

import json
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class Seen:
    """One request, as it arrived."""

    path: str
    headers: dict[str, str]
    """Names are in lower case."""
    body: dict[str, Any]

    @property
    def anthropic(self) -> bool:
        return self.path.endswith("/messages")

    @property
    def prompt(self) -> str:
        """The text of all its messages."""
        contents = [self.body.get("system", []), *(m["content"] for m in self.body.get("messages", []))]
        blocks = [[{"text": content}] if isinstance(content, str) else content for content in contents]
        return "\n\n".join(block["text"] for content in blocks for block in content)


@dataclass(frozen=True)
class Say:
    """A reply. Token counts default to a quarter of the characters."""

    text: str | None
    cut_off: bool = False
    refused: bool = False
    reasoning: str | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None


@dataclass(frozen=True)
class Fail:
    """An error in the protocol's own form."""

    status: int
    message: str = "it failed"
    code: str = "api_error"
    retry_after: str | None = None


@dataclass(frozen=True)
class Raw:
    """Any body at all."""

    body: str
    status: int = 200
    content_type: str = "text/html"


class Stall:
    """No answer until the server stops."""


class Drop:
    """The connection closes with no answer."""


Step = str | Say | Fail | Raw | Stall | Drop


class Loopback:
    """Gives the queued steps in order, then those that `respond` computes, each after `delay` seconds."""

    def __init__(self, *steps: Step, respond: Callable[[Seen], Step] | None = None, delay: float = 0) -> None:
        self.queue = deque(steps)
        self.respond = respond
        self.delay = delay
        self.history: list[Seen] = []
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def step_for(self, seen: Seen) -> Step:
        with self._lock:
            self.history.append(seen)
            if self.queue:
                return self.queue.popleft()
        return self.respond(seen) if self.respond else Fail(400, "the test queued no more replies")


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, loopback: Loopback) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.loopback = loopback


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        loopback = self.server.loopback
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        step = loopback.step_for(seen)
        loopback.stopping.wait(None if isinstance(step, Stall) else loopback.delay)
        match Say(step) if isinstance(step, str) else step:
            case Say() as say:
                self._send(200, json.dumps(_message(say, seen) if seen.anthropic else _completion(say, seen)))
            case Fail() as fail:
                self._send(fail.status, json.dumps(_error(fail, seen)), retry_after=fail.retry_after)
            case Raw() as raw:
                self._send(raw.status, raw.body, raw.content_type)

    def _send(
        self, status: int, body: str, content_type: str = "application/json", retry_after: str | None = None
    ) -> None:
        data = body.encode()
        with suppress(ConnectionError):  # the client gave up
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            if retry_after is not None:
                self.send_header("Retry-After", retry_after)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep test output clean."""


def _usage(say: Say, seen: Seen) -> tuple[int, int]:
    return (
        len(seen.prompt) // 4 if say.tokens_in is None else say.tokens_in,
        len(say.text or "") // 4 if say.tokens_out is None else say.tokens_out,
    )


def _completion(say: Say, seen: Seen) -> dict[str, Any]:
    read, written = _usage(say, seen)
    message = {"role": "assistant", "content": say.text, "reasoning_content": say.reasoning}
    if say.refused:
        message |= {"content": None, "refusal": say.text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": seen.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if say.cut_off else "stop"}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def _message(say: Say, seen: Seen) -> dict[str, Any]:
    read, written = _usage(say, seen)
    thinking = [{"type": "thinking", "thinking": say.reasoning, "signature": "s"}] if say.reasoning else []
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": seen.body["model"],
        "content": thinking + ([] if say.text is None else [{"type": "text", "text": say.text}]),
        "stop_reason": "refusal" if say.refused else "max_tokens" if say.cut_off else "end_turn",
        "usage": {"input_tokens": read, "output_tokens": written},
    }


def _error(fail: Fail, seen: Seen) -> dict[str, Any]:
    error = {"type": fail.code, "message": fail.message}
    return {"type": "error", "error": error} if seen.anthropic else {"error": {**error, "code": fail.code}}
