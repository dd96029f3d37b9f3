"""A model with queued replies and a history."""

import threading
from collections import deque
from collections.abc import Callable

from specc.models import Price, Quote, Reply, Request
from specc.models.base import FREE, most_tokens_in
from specc.models.message_text import estimate_tokens

Step = str | Reply | Exception


class ScriptedModel:
    """Gives the queued steps in order, then those that `respond` computes. An exception is raised."""

    def __init__(
        self,
        *steps: Step,
        respond: Callable[[Request], Step] | None = None,
        name: str = "scripted",
        small: bool = False,
        price: Price | None = FREE,
    ) -> None:
        self.name = self.identity = name
        self.small = small
        self.price = price
        self.queue = deque(steps)
        self.respond = respond
        self.history: list[Request] = []
        self.closed = False
        self._lock = threading.Lock()

    @property
    def prompts(self) -> list[str]:
        """Each request so far, as one text."""
        return [prompt_of(request) for request in self.history]

    def quote(self, request: Request) -> Quote:
        return Quote(most_tokens_in(request), request.max_tokens or 1000, self.price)

    def ask(self, request: Request) -> Reply:
        with self._lock:
            self.history.append(request)
            step = self.queue.popleft() if self.queue else None
        if step is None:
            assert self.respond, f"no reply is queued for:\n{prompt_of(request)}"
            step = self.respond(request)
        if isinstance(step, Exception):
            raise step
        if isinstance(step, Reply):
            return step
        tokens_in, tokens_out = estimate_tokens(prompt_of(request)), estimate_tokens(step)
        cost = self.price.of(tokens_in, tokens_out) if self.price else None
        return Reply(step, self.name, tokens_in, tokens_out, cost, truncated=False)

    def close(self) -> None:
        self.closed = True


def prompt_of(request: Request) -> str:
    return "\n\n".join(message.content for message in request.messages)
