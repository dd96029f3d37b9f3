"""Any model that litellm can reach."""

import logging
import os
import random
import threading
import time
import warnings
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from specc.models.base import (
    Price,
    PromptTooLong,
    Quote,
    Reply,
    Request,
    StatusCallback,
    failure,
    most_tokens_in,
    require,
)
from specc.models.errors import Endpoint, Refusal, diagnose, diagnose_refusal, refusal_in
from specc.models.interruptible import interruptibly
from specc.models.message_text import chat_messages, clean_reply, estimate_tokens
from specc.models.parameters import Parameters

REPLY_TOKENS = 16_000
UNLISTED_REPLY_TOKENS = 4096
"""For a model whose limit is unknown, since servers refuse a cap above their own."""
_CAP_GROWTH = 4  # Each reply that is cut off has been paid for, so the cap grows in few steps.
_LOWEST_CAP = 256  # A server that has no room for this many tokens needs a shorter prompt.
_KEYS = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "azure": ("AZURE_API_KEY",),
    "gemini": ("GEMINI_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY",),
}
_KEYLESS = ("anthropic", "openai")  # Servers of one's own speak these protocols, and may need no key.
_JITTER = (0.75, 1.25)  # so that parallel jobs do not all retry at the same moment
_importing = threading.Lock()


@dataclass(frozen=True)
class RetryPolicy:
    """All times are in seconds."""

    reply: float = 600
    waits: tuple[float, ...] = (1, 2, 4, 8, 16, 32)
    total: float = 900
    """No retry starts later than this after the first try."""


class HostedModel:
    """Retries after a transient failure, and stops at once after any other."""

    small = False

    def __init__(
        self,
        name: str,
        api_base: str | None,
        progress: StatusCallback,
        retry_policy: RetryPolicy | None = None,
    ) -> None:
        self.name = name
        self.identity = f"{name} {api_base}"
        self._api_base = api_base
        address = urlsplit(api_base or "")
        self._secrets = [address.password or "", *(value for _, value in parse_qsl(address.query))]
        self._progress = progress
        self._retry_policy = retry_policy or RetryPolicy()
        self._parameters = Parameters(name)
        self._reply_tokens: int | None = None
        """The cap on replies, once one has been cut off at the usual cap."""
        self._reached = False
        self._closed = threading.Event()

    def quote(self, request: Request) -> Quote:
        _, listing = self._look_up()
        limit = listing.get("max_output_tokens")
        wanted = (
            request.max_tokens or self._reply_tokens or (REPLY_TOKENS if limit else UNLISTED_REPLY_TOKENS)
        )
        rate_in, rate_out = listing.get("input_cost_per_token"), listing.get("output_cost_per_token")
        price = None if rate_in is None or rate_out is None else Price(rate_in, rate_out)
        return Quote(most_tokens_in(request), min(wanted, limit or wanted), price)

    def ask(self, request: Request) -> Reply:
        return interruptibly(lambda: self._ask_with_retries(request), self._closed, self.name)

    def close(self) -> None:
        self._closed.set()

    def _look_up(self) -> tuple[str, dict[str, Any]]:
        """The provider, and the model's row in litellm's bundled price list."""
        litellm = _litellm()
        try:
            model, provider, *_ = litellm.get_llm_provider(self.name)
        except Exception:  # it raises plain Exception too
            fix = "write PROVIDER/MODEL (openai/MODEL for an OpenAI-style server), local, command:… or none"
            raise failure("unknown-model", f"no provider is known for the model {self.name}", fix) from None
        bare = litellm.model_cost.get(model, {})
        own = bare if bare.get("litellm_provider", "").startswith(provider) else {}
        return provider, litellm.model_cost.get(f"{provider}/{model}", own)

    def _endpoint(self) -> Endpoint:
        provider, listing = self._look_up()
        key = _KEYS[provider][0] if provider in _KEYS else f"the variable that holds the key for {provider}"
        retired_on = listing.get("deprecation_date")
        is_retired = retired_on is not None and retired_on <= date.today().isoformat()
        return Endpoint(self.name, key, self._secrets, retired_on if is_retired else None)

    def _ask_with_retries(self, request: Request) -> Reply:
        deadline = time.monotonic() + self._retry_policy.total
        waits = iter(self._retry_policy.waits)
        while True:
            answer = self._ask_adapting(request)
            if isinstance(answer, Reply):
                self._reached = True
                return answer
            # Outside any handler, so that no traceback leads back to an exception that holds a key.
            if isinstance(answer, Refusal):
                transient = diagnose_refusal(answer, self._endpoint())
            else:
                transient = diagnose(answer, self._endpoint(), self._reached)
            self._reached = True
            backoff = next(waits, None)
            wait = max(transient.retry_after, (backoff or 0) * random.uniform(*_JITTER))
            if backoff is not None and time.monotonic() + wait <= deadline:
                self._progress(f"{self.name}: {transient.cause}; trying again in {wait:.0f} s")
                if not self._closed.wait(wait):
                    continue
            asked = f"; it asks for a wait of {transient.retry_after:.0f} s" if transient.retry_after else ""
            raise failure(
                "model-unavailable", f"gave up on {self.name}: {transient.cause}{asked}", transient.fix
            )

    def _ask_adapting(self, request: Request) -> Reply | Refusal | Exception:
        """Ask, and ask again at once for as long as the server objects to a parameter that can be changed."""
        cap = self.quote(request).tokens_out if request.max_tokens else None
        while True:
            parameters = self._parameters.of(request, cap)
            answer = self._send(request, parameters)
            if isinstance(answer, Reply) and answer.truncated and cap:
                self._raise_cap(cap, answer)
            if not (isinstance(answer, Refusal) and answer.is_bad_request):
                return answer
            if cap and answer.blames_cap(cap):
                if cap // 2 < _LOWEST_CAP:
                    raise PromptTooLong(self.name)
                cap //= 2
                change: str | None = f"it has no room for so long a reply, so the cap is now {cap:,} tokens"
            else:
                change = self._parameters.adapt(parameters, answer.message)
            if change is None:
                return answer
            self._progress(f"{self.name}: {change}")

    def _send(self, request: Request, parameters: dict[str, float]) -> Reply | Refusal | Exception:
        provider, _ = self._look_up()
        keyless = self._api_base and provider in _KEYLESS and not any(map(os.environ.get, _KEYS[provider]))
        try:
            response = _litellm().completion(
                model=self.name,
                messages=chat_messages(request),
                api_base=self._api_base,
                api_key="none" if keyless else None,  # litellm sends nothing without one
                timeout=self._retry_policy.reply,
                max_retries=0,
                drop_params=True,
                **parameters,
            )
        except Exception as error:  # litellm lets many kinds through
            return refusal_in(error) or error
        return _refusal_in_choice(response) or self._reply(response, request, self.quote(request).price)

    def _raise_cap(self, cap: int, cut_off: Reply) -> None:
        """A model that reasons first may need far more tokens than its code has."""
        before = self.quote(Request(())).tokens_out
        if cap < before:  # The budget or the server set this cap.
            return
        self._reply_tokens = cap * _CAP_GROWTH
        if (after := self.quote(Request(())).tokens_out) > before:
            cause = "was cut off at" if cut_off.text else "was all reasoning, and ended at"
            self._progress(f"{self.name}: a reply {cause} {cap:,} tokens, so the cap is now {after:,}")

    def _reply(self, response: Any, request: Request, price: Price | None) -> Reply:
        choice = response.choices[0] if response.choices else None
        raw = str(choice and choice.message.content or "")
        finish = choice and choice.finish_reason
        text, cut = clean_reply("" if finish == "content_filter" else raw, self._secrets)
        # If the server reports no usage, it is estimated, so that the reply does not count as free.
        usage = getattr(response, "usage", None)
        read, written = getattr(usage, "prompt_tokens", 0), getattr(usage, "completion_tokens", 0)
        tokens_in = read or sum(estimate_tokens(message.content) for message in request.messages)
        tokens_out = written or estimate_tokens(raw)
        billed = response._hidden_params.get("response_cost") if read and written else None
        cost = None if price is None else billed or price.of(tokens_in, tokens_out)
        if isinstance(
            stated := getattr(usage, "cost", None), int | float
        ):  # OpenRouter says what it charged.
            cost = float(stated)
        return Reply(text, self.name, tokens_in, tokens_out, cost, cut or finish == "length")


def _refusal_in_choice(response: Any) -> Refusal | None:
    """OpenRouter reports a failure during a reply inside that reply, under the status 200."""
    for choice in response.choices:
        match getattr(choice, "provider_specific_fields", None):
            case {"error": {"code": int(status), "message": str(message)}}:
                return Refusal(status, message)
    return None


def _litellm() -> Any:
    """The library, told to contact nobody else, read no `.env` and print nothing."""
    require("litellm")
    with _importing:
        os.environ.update(
            LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION"
        )
        logging.getLogger("LiteLLM").disabled = True
        warnings.filterwarnings("ignore", module="pydantic")
        import litellm

        litellm.suppress_debug_info = True
        return litellm
