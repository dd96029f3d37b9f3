"""What one run has spent, held within its limits."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from specc.models.base import Model, Quote, Reply, Request, failure
from specc.models.reply_log import Journal

SHORTEST_REPLY = 64
"""In tokens. A budget that leaves room for less is spent."""


class OverBudget(Exception):
    """The run's limit leaves no room for another request."""


@dataclass(frozen=True)
class Spend:
    """Replayed replies were paid for by an earlier run, so they add to `replayed` alone."""

    requests: int = 0
    replayed: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0.0
    """None once any reply had no known price."""


class Ledger:
    """The one way to a model during a run. Any thread may use it."""

    def __init__(
        self, log_folder: Path, max_cost: float | None = None, max_tokens: int | None = None
    ) -> None:
        self._journal = Journal(log_folder)
        self._max_cost = max_cost
        self._max_tokens = max_tokens
        self._spent = Spend()
        self._in_flight: list[Quote] = []
        self._changed = threading.Condition()

    @property
    def spent(self) -> Spend:
        return self._spent

    def ask(self, model: Model, request: Request, topic: str) -> Reply:
        """Replay the reply that an interrupted run paid for, or else ask within the limits."""
        entry = self._journal.next_entry(model, request, topic)
        if (reply := entry.read()) is not None:
            with self._changed:
                self._spent = replace(self._spent, replayed=self._spent.replayed + 1)
            return reply
        quote = model.quote(request)
        if self._max_cost is not None and quote.price is None:
            message = f"the price of {model.name} is unknown, so --max-cost cannot be held"
            raise failure("unknown-price", message, "limit the run with --max-tokens instead")
        with self._reservation(quote) as tokens_out:
            lowered = tokens_out < quote.tokens_out
            limited = self._max_cost is not None or self._max_tokens is not None
            sent = replace(request, max_tokens=tokens_out) if limited else request
            reply = model.ask(sent)
            self._charge(reply)
        # A reply that this run's budget cut short must not stand in for a whole one in the next.
        entry.write(sent, reply, replay=not (lowered and reply.truncated))
        return reply

    def settle(self, topic: str) -> None:
        """Mark the topic's replies as used, so that the same requests reach the model again."""
        self._journal.settle(topic)

    @contextmanager
    def _reservation(self, quote: Quote) -> Iterator[int]:
        """Hold the worst case while a request runs, and give the longest reply that it may have."""
        with self._changed:
            self._changed.wait_for(lambda: not self._in_flight or self._room(quote) == quote.tokens_out)
            held = replace(quote, tokens_out=self._room(quote))
            if held.tokens_out < min(SHORTEST_REPLY, quote.tokens_out):
                raise OverBudget(self._shortfall(quote))
            self._in_flight.append(held)
        try:
            yield held.tokens_out
        finally:
            with self._changed:
                self._in_flight.remove(held)
                self._changed.notify_all()

    def _room(self, quote: Quote) -> int:
        """The longest reply that both limits leave room for."""
        return math.floor(max(-1, min(quote.tokens_out, self._token_room(quote), self._cost_room(quote))))

    def _token_room(self, quote: Quote) -> float:
        if self._max_tokens is None:
            return math.inf
        held = sum(q.tokens_in + q.tokens_out for q in self._in_flight)
        return self._max_tokens - self._spent.tokens_in - self._spent.tokens_out - held - quote.tokens_in

    def _cost_room(self, quote: Quote) -> float:
        if self._max_cost is None or quote.price is None:
            return math.inf
        held = sum(q.price.of(q.tokens_in, q.tokens_out) for q in self._in_flight if q.price)
        left = self._max_cost - (self._spent.cost or 0.0) - held - quote.price.of(quote.tokens_in, 0)
        if left < 0:
            return -1
        return left / quote.price.token_out if quote.price.token_out else math.inf

    def _shortfall(self, quote: Quote) -> str:
        shortest = min(SHORTEST_REPLY, quote.tokens_out)
        if quote.price is None or self._token_room(quote) < shortest:
            used = self._spent.tokens_in + self._spent.tokens_out
            return (
                f"--max-tokens {self._max_tokens} leaves no room for another request: "
                f"{used} are spent, and it may need {quote.tokens_in + shortest} or more"
            )
        return (
            f"--max-cost {self._max_cost:g} leaves no room for another request: ${self._spent.cost or 0:.4f} "
            f"is spent, and it may need ${quote.price.of(quote.tokens_in, shortest):.4f} or more"
        )

    def _charge(self, reply: Reply) -> None:
        with self._changed:
            before = self._spent
            self._spent = replace(
                before,
                requests=before.requests + 1,
                tokens_in=before.tokens_in + reply.tokens_in,
                tokens_out=before.tokens_out + reply.tokens_out,
                cost=None if before.cost is None or reply.cost is None else before.cost + reply.cost,
            )
