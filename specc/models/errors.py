"""Telling a provider's transient failures from those that the user has to fix.

litellm's exception classes blur the causes, so this reads the HTTP errors that they were raised from.
"""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from specc.models.base import PromptFiltered, PromptTooLong, failure
from specc.models.message_text import excerpt

_QUOTA = re.compile("insufficient_quota|exceeded your current quota|credit balance|usage limits", re.I)
_TOO_LONG = re.compile(r"context.(length|window|size)|prompt is too long|request.too.large", re.I)
_QUOTA_ID = re.compile(r'"quotaId":\s*"([^"]*)"')  # Gemini names the quota, which may be one for each minute.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_REPLY = re.compile("max_tokens|completion|output.?tokens", re.I)
_FILTERED = re.compile(
    "content.(filter|policy|management policy)|invalid_prompt|moderation|was flagged", re.I
)
_BAD_KEY = re.compile("API_KEY_INVALID|API key (not valid|expired)|incorrect API key", re.I)
_ERRORS_IN_A_200 = ("Exception", "OpenRouterException")  # What litellm raises for an error in a reply's body.
_NO_KEY = re.compile("api.?key|credentials", re.I)
_CHECK_ADDRESS = "check the network and --api-base, which ends in /v1 for most openai/ servers"


@dataclass(frozen=True)
class TransientFailure:
    """A failure that may not happen again."""

    cause: str
    fix: str
    """What to do if it keeps happening."""
    retry_after: float = 0.0


@dataclass(frozen=True)
class Endpoint:
    """What the messages about a model need to know of it."""

    model: str
    key: str
    """The variable that holds its key."""
    secrets: Sequence[str]
    retired_on: str | None
    """The day on which the model was retired, if that has passed."""


@dataclass(frozen=True)
class Refusal:
    """An error that the server itself sent."""

    status: int
    body: str
    retry_after: str = "0"
    is_too_long: bool = False
    """Whether litellm recognised it as this provider's way to say that the context is full."""

    @property
    def message(self) -> str:
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(self.body)["error"]["message"])
        return self.body

    @property
    def is_bad_request(self) -> bool:
        """Whether a parameter may be the cause."""
        return self.status in (400, 422) and not _FILTERED.search(self.body)

    def blames_cap(self, cap: int) -> bool:
        """Whether the server says that a reply of `cap` tokens is too many. It then quotes the number."""
        return self.is_bad_request and bool(
            re.search(rf"\b{cap}\b", self.message) and _REPLY.search(self.message)
        )


def refusal_in(error: Exception) -> Refusal | None:
    """The server's answer that litellm raised `error` for, if there was one."""
    chain = _chain(error)
    links: dict[str, Any] = {type(link).__name__: link for link in chain}
    is_too_long = "ContextWindowExceededError" in links
    if "HTTPStatusError" in links:
        response = links["HTTPStatusError"].response
        return Refusal(
            response.status_code, response.text, response.headers.get("retry-after", "0"), is_too_long
        )
    first: Any = chain[-1]
    if type(first).__name__ in _ERRORS_IN_A_200 and isinstance(getattr(first, "status_code", None), int):
        return Refusal(first.status_code, str(getattr(first, "message", first)), is_too_long=is_too_long)
    return None


def diagnose(error: Exception, endpoint: Endpoint, reached: bool) -> TransientFailure:
    """Describe a transient failure to get any answer, or raise SpeccError.

    `reached` means that the server has answered before.
    """
    chain = _chain(error)
    kinds = {type(link).__name__ for link in chain}
    model, key = endpoint.model, endpoint.key
    detail = excerpt(str(chain[-1]), endpoint.secrets)
    if kinds & {"LocalProtocolError", "UnicodeEncodeError"}:
        message = f"the key for {model} holds a character that HTTP cannot carry"
        raise failure("model-key", message, f"set {key} again, with no line break, space or curly quote")
    if "Timeout" in kinds:
        return TransientFailure("no answer came in time", "try again later, or choose a faster model")
    if kinds & {"ConnectError", "UnsupportedProtocol", "InvalidURL"} and not reached:
        raise failure("model-unreachable", f"cannot connect to {model}: {detail}", _CHECK_ADDRESS)
    if kinds & {"ConnectError", "ReadError", "WriteError", "RemoteProtocolError"}:
        return TransientFailure(f"the connection was lost: {detail}", _CHECK_ADDRESS)
    if kinds & {"ImportError", "ModuleNotFoundError"}:
        raise failure("model-package", f"{model} needs another package: {detail}", "install it beside specc")
    if "AuthenticationError" in kinds or (_NO_KEY.search(detail) and "<" not in detail):
        raise failure("model-key", f"there is no key for {model}", f"set {key}")
    if kinds & {"BadRequestError", "UnsupportedParamsError"}:
        raise failure(
            "model-request", f"litellm cannot ask {model}: {detail}", "check --model and --api-base"
        )
    return TransientFailure("the answer was not in the provider's protocol", _CHECK_ADDRESS)


def diagnose_refusal(refusal: Refusal, endpoint: Endpoint) -> TransientFailure:
    """Describe a transient refusal, or raise SpeccError."""
    status, body, model = refusal.status, refusal.body, endpoint.model
    detail = f"HTTP {status}: {excerpt(refusal.message, endpoint.secrets)}"
    quotas = _QUOTA_ID.findall(body)
    if any("PerDay" in quota for quota in quotas):
        fix = "try again tomorrow, raise the limit with the provider, or choose another --model"
        raise failure("model-quota", f"today's quota for {model} is used up ({detail})", fix)
    if status == 402 or (status < 500 and _QUOTA.search(body) and not quotas):
        fix = "add credit or raise the limit with the provider, or choose another --model"
        raise failure("model-quota", f"the quota for {model} is used up ({detail})", fix)
    if status in (400, 403) and _FILTERED.search(body):
        raise PromptFiltered(model, detail)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        fix = f"set {endpoint.key} to one that may use it"
        raise failure("model-key", f"{model} refused the key ({detail})", fix)
    if status == 413 or refusal.is_too_long or (status < 500 and _TOO_LONG.search(body)):
        raise PromptTooLong(model)
    if status in (408, 409, 429) or status >= 500:
        fix = "try again later, with fewer --jobs" if status == 429 else "try again later"
        delay = _RETRY_DELAY.search(body)
        return TransientFailure(detail, fix, _seconds(delay[1] if delay else refusal.retry_after))
    if status in (404, 405):
        fix = f"check --model; {_CHECK_ADDRESS}"
        if endpoint.retired_on:
            fix = f"its provider retired it on {endpoint.retired_on}, so choose a newer --model"
        raise failure("model-not-found", f"{model} was not found ({detail})", fix)
    raise failure("model-request", f"{model} refused the request ({detail})", "check --model and --api-base")


def _seconds(retry_after: str) -> float:
    """The header is a count of seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) is not None and cause not in chain:
        chain.append(cause)
    return chain
