"""A model on this machine, with no key and no server."""

import atexit
import threading
from pathlib import PurePath
from typing import TYPE_CHECKING

from specc.models.base import FREE, Quote, Reply, Request, StatusCallback, most_tokens_in, require, stopped
from specc.models.interruptible import interruptibly

if TYPE_CHECKING:
    from specc.models.llama import Llama
    from specc.models.weights import Weights

REPLY_TOKENS = 1024


class LocalModel:
    """Loads with the first request, and answers one at a time."""

    small = True

    def __init__(self, source: str, progress: StatusCallback) -> None:
        shown = PurePath(source).name if source.lower().endswith(".gguf") else source
        self.name = f"local:{shown}" if source else "local"
        self.identity = f"local:{source}"
        self._source = source
        self._progress = progress
        self._weights: Weights | None = None
        self._llama: Llama | None = None
        self._closed = threading.Event()
        self._fetching = threading.Lock()
        self._running = threading.Lock()

    def quote(self, request: Request) -> Quote:
        return Quote(most_tokens_in(request), request.max_tokens or REPLY_TOKENS, FREE)

    def ask(self, request: Request) -> Reply:
        return interruptibly(lambda: self._answer(request), self._closed, self.name)

    def close(self) -> None:
        """Waits for llama.cpp to pause, because a process that exits while it computes can crash."""
        self._closed.set()
        with self._running:
            if self._llama is not None:
                self._llama.close()
                self._llama = None
        atexit.unregister(self.close)

    def _answer(self, request: Request) -> Reply:
        require("xllamacpp")  # before a download that could not be used
        from specc.models.llama import Llama
        from specc.models.weights import find_weights

        with self._fetching:
            self._check_open()
            weights = self._weights = self._weights or find_weights(self._source, self._report)
        with self._running:
            self._check_open()
            if self._llama is None:
                atexit.register(self.close)
                self._report(f"loading {weights.name}")
                self._llama = Llama(weights)
            reply = self._llama.answer(request, self.quote(request).tokens_out, self._closed.is_set)
        if reply is None:
            raise stopped(self.name)
        return reply

    def _report(self, line: str) -> None:
        """Raises if the model has been closed, which is how a download or a conversion is stopped."""
        self._check_open()
        self._progress(line)

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise stopped(self.name)
