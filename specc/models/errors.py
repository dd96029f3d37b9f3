"""Telling a provider's transient failures from those that the user has to fix.

litellm's exception classes blur the causes, so this reads the HTTP errors that they were raised from.
"""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from specc.models.base import PromptTooLong, failure
from specc.models.text import excerpt

_QUOTA = re.compile("insufficient_quota|exceeded your current quota|credit balance|usage limits", re.I)
_TOO_LONG = re.compile(r"context.(length|window|size)|prompt is too long|request.too.large", re.I)
_NO_KEY = re.compile("api.?key|credentials", re.I)
_CHECK_ADDRESS = "check the network and --api-base, which ends in /v1 for most openai/ servers"


@dataclass(frozen=True)
class TransientFailure:
    """A failure that may not happen again."""

    cause: str
    fix: str
    """What to do if it keeps happening."""
    retry_after: float = 0.0


def diagnose(
    error: Exception, model: str, key: str, secrets: Iterable[str], reached: bool
) -> TransientFailure:
    """Describe a transient failure, or raise SpeccError. `reached` means that the server answered before."""
    chain = _chain(error)
    kinds = {type(link).__name__ for link in chain}
    refusal: Any = next((link for link in chain if type(link).__name__ == "HTTPStatusError"), None)
    if refusal is not None:
        return _refused(refusal.response, model, key, secrets, "ContextWindowExceededError" in kinds)
    detail = excerpt(str(chain[-1]), secrets)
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


def _refused(response: Any, model: str, key: str, secrets: Iterable[str], too_long: bool) -> TransientFailure:
    status, body = response.status_code, response.text
    words = body
    with suppress(ValueError, LookupError, TypeError):
        words = str(response.json()["error"]["message"])
    detail = f"HTTP {status}: {excerpt(words, secrets)}"
    if status == 402 or (status < 500 and _QUOTA.search(body)):
        fix = "add credit or raise the limit with the provider, or choose another --model"
        raise failure("model-quota", f"the quota for {model} is used up ({detail})", fix)
    if status in (401, 403):
        raise failure("model-key", f"{model} refused the key ({detail})", f"set {key} to one that may use it")
    if status in (408, 409, 429) or (status >= 500 and not too_long):
        fix = "try again later, with fewer --jobs" if status == 429 else "try again later"
        return TransientFailure(detail, fix, _seconds(response.headers.get("retry-after", "0")))
    if too_long or status == 413 or _TOO_LONG.search(body):
        raise PromptTooLong(model)
    if status in (404, 405):
        raise failure(
            "model-not-found", f"{model} was not found ({detail})", f"check --model; {_CHECK_ADDRESS}"
        )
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
