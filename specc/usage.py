"""The requests, tokens and money that a run has used. It is separate so that using it loads no model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    """Replayed replies were paid for by an earlier run, so they count only in `replayed`."""

    requests: int = 0
    replayed: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0.0
    """In US dollars, or None if the price of any reply is unknown."""

    def after(self, tokens_in: int, tokens_out: int, cost: float | None) -> "Usage":
        """The usage after one more request."""
        total = None if self.cost is None or cost is None else self.cost + cost
        return Usage(
            self.requests + 1, self.replayed, self.tokens_in + tokens_in, self.tokens_out + tokens_out, total
        )
