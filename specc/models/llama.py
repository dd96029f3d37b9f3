"""llama.cpp in this process. No other file imports xllamacpp."""

import json
import os
import secrets
import tempfile
from collections.abc import Callable
from typing import Any

from specc.cores import available_cores
from specc.models.base import PromptTooLong, Reply, Request, failure
from specc.models.early_stop import first_unused_statement, is_repeating
from specc.models.message_text import chat_messages, clean_reply, encodable, excerpt
from specc.models.weights import Weights

CONTEXT = 4096
BATCH = 64
"""Prompt tokens that are read between two chances to stop."""
FENCE = "```"
SOCKET_PATH_LIMIT = 100  # in bytes; systems allow 104 to 108 for a Unix socket


class Llama:
    """Loaded weights, which answer one request at a time."""

    def __init__(self, weights: Weights) -> None:
        # Threads that spin while they wait are many times slower when the gate shares their cores.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        import xllamacpp  # type: ignore[import-untyped]

        self.name = f"local:{weights.name}"
        params = xllamacpp.CommonParams()
        params.model.path = str(weights.path)
        params.verbosity = -1
        params.warmup = params.ui = params.endpoint_slots = False
        params.n_ctx = CONTEXT
        params.n_batch = params.n_ubatch = BATCH
        params.cache_ram_mib = 1024
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
        params.n_threads_http = 1
        # The server always listens, so it gets a random key and, if possible, a socket that is then deleted.
        params.api_keys = [secrets.token_hex()]
        with tempfile.TemporaryDirectory(prefix="specc-") as private:
            socket = os.path.join(private, "s.sock")
            usable = os.name == "posix" and len(socket.encode()) < SOCKET_PATH_LIMIT
            params.hostnames = [socket if usable else "127.0.0.1"]
            try:
                self._server = xllamacpp.Server(params)
            except RuntimeError:
                fix = "check that it is a whole GGUF file of a chat model and fits in memory, or delete it"
                raise failure("model-unloadable", f"llama.cpp cannot load {weights.path}", fix) from None

    def answer(self, request: Request, longest: int, cancelled: Callable[[], bool]) -> Reply | None:
        """The reply, prefill included, or None when it was cancelled."""
        prefill = encodable(request.prefill)
        start = prefill.rstrip(" \t\n")
        chunks: list[dict[str, Any]] = []
        written = ""
        end = None

        def take(chunk: dict[str, Any]) -> bool:
            nonlocal written, end
            chunks.append(chunk)
            written += "".join(choice["delta"].get("content") or "" for choice in chunk.get("choices", ()))
            end = first_unused_statement(start, written)
            return end is not None or is_repeating(written) or cancelled()

        fenced = start.count(FENCE) % 2 == 1
        body: dict[str, Any] = {
            "messages": chat_messages(request) + ([{"role": "assistant", "content": start}] if start else []),
            "temperature": request.temperature,
            "seed": request.seed % (2**32 - 1),  # the last value asks for a random seed
            "max_tokens": longest,
            "stop": [f"\n{FENCE}"] if fenced else [],
            "cache_prompt": True,
            "stream": True,
            "stream_options": {"include_usage": True},
            "return_progress": True,
            "timings_per_token": True,
        }
        if prefill != start:
            # A line break and the next indent are one token, so a prompt that ended with the break would
            # say that no indent follows. The model is made to write the closing white space itself.
            body["grammar"] = f"root ::= {json.dumps(prefill[len(start) :])} .*"
        self._server.handle_chat_completions(body, take)
        if cancelled():
            return None
        repeating = is_repeating(written)
        if end is None and not repeating and "usage" not in chunks[-1]:
            error = chunks[-1].get("error", chunks[-1])
            if error.get("type") == "exceed_context_size_error":
                raise PromptTooLong(self.name)
            message = f"{self.name} failed: {excerpt(str(error.get('message')))}"
            raise failure("model-failed", message, "choose a chat model that llama.cpp supports")
        choices = [choice for chunk in chunks for choice in chunk["choices"]]
        cut = repeating or choices[-1]["finish_reason"] == "length"
        text, _ = clean_reply(start + written[:end] + (f"\n{FENCE}" if fenced and not cut else ""))
        counts = next(chunk["timings"] for chunk in reversed(chunks) if "timings" in chunk)
        return Reply(text, self.name, counts["cache_n"] + counts["prompt_n"], counts["predicted_n"], 0.0, cut)

    def close(self) -> None:
        del self._server


def _threads() -> int:
    """Every core of a small machine. On a larger one, half are taken to be hyperthreads."""
    cores = available_cores()
    return min(16, max(min(cores, 4), cores // 2))
