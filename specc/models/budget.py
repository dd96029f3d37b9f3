"""Keeping a run's requests within `--max-cost` and `--max-tokens`."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from specc.models.base import Model, Quote, Reply, Request, failure
from specc.models.reply_log import ReplyLog
from specc.usage import Usage

SHORTEST_REPLY = 64
"""In tokens. A budget that leaves room for less is spent."""


class OverBudget(Exception):
    """The run's limit leaves no room for another request."""


class ModelBudget:
    """Every request of a run goes through this, to be counted and logged. Any thread may use it."""

    def __init__(
        self, log_folder: Path, max_cost: float | None = None, max_tokens: int | None = None
    ) -> None:
        self._log = ReplyLog(log_folder)
        self._max_cost = max_cost
        self._max_tokens = max_tokens
        self.spent = Usage()
        self._in_flight: list[Quote] = []
        self._changed = threading.Condition()

    def ask(self, model: Model, request: Request, topic: str) -> Reply:
        """Replay the reply that an interrupted run paid for, or else ask within the limits."""
        entry = self._log.next_entry(model, request, topic)
        if (reply := entry.read()) is not None:
            with self._changed:
                self.spent = replace(self.spent, replayed=self.spent.replayed + 1)
            return reply
        while True:
            quote = model.quote(request)
            sent, reply = self._ask_within_limits(model, request, quote)
            is_lowered = sent.max_tokens is not None and sent.max_tokens < quote.tokens_out
            is_all_reasoning = reply.truncated and not reply.text
            asks_again = is_all_reasoning and model.quote(request).tokens_out > quote.tokens_out
            # A reply that this run's budget cut short must not stand in for a whole one in the next.
            entry.write(sent, reply, replay=not (reply.truncated and (is_lowered or asks_again)))
            if is_all_reasoning and is_lowered:
                raise OverBudget(
                    f"{model.name} spent the {sent.max_tokens:,} tokens that the budget left on reasoning, "
                    "and wrote no code; raise --max-cost or --max-tokens"
                )
            if not asks_again:
                return reply

    def _ask_within_limits(self, model: Model, request: Request, quote: Quote) -> tuple[Request, Reply]:
        """The request as it was sent, and its reply."""
        if self._max_cost is not None and quote.price is None:
            message = f"the price of {model.name} is unknown, so --max-cost cannot be enforced"
            raise failure("unknown-price", message, "limit the run with --max-tokens instead")
        with self._reservation(quote) as tokens_out:
            limited = self._max_cost is not None or self._max_tokens is not None
            sent = replace(request, max_tokens=tokens_out) if limited else request
            reply = model.ask(sent)
            with self._changed:
                self.spent = self.spent.after(reply.tokens_in, reply.tokens_out, reply.cost)
        return sent, reply

    def settle(self, topic: str) -> None:
        """Mark the topic's replies as used, so that the same requests reach the model again."""
        self._log.settle(topic)

    @contextmanager
    def _reservation(self, quote: Quote) -> Iterator[int]:
        """Reserve the most that a request can use while it runs. Yields the longest reply that is allowed."""
        with self._changed:
            self._changed.wait_for(lambda: not self._in_flight or self._room(quote) == quote.tokens_out)
            held = replace(quote, tokens_out=self._room(quote))
            if held.tokens_out < min(SHORTEST_REPLY, quote.tokens_out):
                raise OverBudget(self._over_budget_message(quote))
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
        return self._max_tokens - self.spent.tokens_in - self.spent.tokens_out - held - quote.tokens_in

    def _cost_room(self, quote: Quote) -> float:
        if self._max_cost is None or quote.price is None:
            return math.inf
        held = sum(q.price.of(q.tokens_in, q.tokens_out) for q in self._in_flight if q.price)
        left = self._max_cost - (self.spent.cost or 0.0) - held - quote.price.of(quote.tokens_in, 0)
        if left < 0:
            return -1
        return left / quote.price.token_out if quote.price.token_out else math.inf

    def _over_budget_message(self, quote: Quote) -> str:
        shortest = min(SHORTEST_REPLY, quote.tokens_out)
        if quote.price is None or self._token_room(quote) < shortest:
            used = self.spent.tokens_in + self.spent.tokens_out
            return (
                f"--max-tokens {self._max_tokens} leaves no room for another request: "
                f"{used} are spent, and it may need {quote.tokens_in + shortest} or more"
            )
        return (
            f"--max-cost {self._max_cost:g} leaves no room for another request: ${self.spent.cost or 0:.4f} "
            f"is spent, and it may need ${quote.price.of(quote.tokens_in, shortest):.4f} or more"
        )
