"""The interface of a model, with its requests, replies and errors."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Protocol

from specc.findings import Finding, SpeccError

StatusCallback = Callable[[str], None]
"""Takes one line of progress to show to the user."""

POLL_SECONDS = 0.05  # how often a waiting request checks whether it should stop
TEMPLATE_TOKENS_PER_MESSAGE = 16
TEMPLATE_TOKENS_PER_REQUEST = 32
"""Generous allowances for the role markers that a chat template adds."""


@dataclass(frozen=True)
class Message:
    role: str
    """`system`, `user` or `assistant`."""
    content: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    prefill: str = ""
    """The start of the reply. The local model continues it up to the closing fence; others ignore it."""
    temperature: float = 0.0
    seed: int = 0
    max_tokens: int | None = None
    """The longest reply. None leaves it to the model."""


@dataclass(frozen=True)
class Reply:
    text: str
    """With any prefill that was continued, and no reasoning. Empty when the model refused or was silent."""
    model: str
    """The name of the model that answered, with no path and no secret."""
    tokens_in: int
    tokens_out: int
    cost: float | None
    """In US dollars. None is unknown, which is not free."""
    truncated: bool


@dataclass(frozen=True)
class Price:
    """US dollars per token."""

    token_in: float
    token_out: float

    def of(self, tokens_in: int, tokens_out: int) -> float:
        return tokens_in * self.token_in + tokens_out * self.token_out


FREE = Price(0.0, 0.0)


@dataclass(frozen=True)
class Quote:
    """The most that one request can use."""

    tokens_in: int
    tokens_out: int
    price: Price | None


class Model(Protocol):
    name: str
    """For people, with no path and no secret."""
    identity: str
    """Tells apart models of one name. It may hold a secret, so it is only ever hashed."""
    small: bool
    """Whether prompts should be kept short."""

    def quote(self, request: Request) -> Quote:
        """The worst case of `ask(request)`."""

    def ask(self, request: Request) -> Reply:
        """Answer, or raise SpeccError. Any thread may call it."""

    def close(self) -> None:
        """End the requests in flight and free what the model holds. Any thread may call it."""


class PromptRefused(SpeccError):
    """The model will not take this prompt, but it may take others."""


class PromptFiltered(PromptRefused):
    """The provider's content filter has refused the prompt."""

    def __init__(self, model: str, detail: str) -> None:
        message = f"the content filter of {model} refused the prompt ({detail})"
        fix = "reword the spec's descriptions and examples, or choose another model"
        super().__init__(Finding(check="model", rule="prompt-filtered", message=message, help=fix))


class PromptTooLong(PromptRefused):
    """The prompt does not fit the model's context. A shorter one may."""

    def __init__(self, model: str) -> None:
        message = f"the prompt is too long for {model}"
        fix = "shorten the spec's descriptions and examples, or choose a model with a larger context"
        super().__init__(Finding(check="model", rule="prompt-too-long", message=message, help=fix))


def failure(rule: str, message: str, fix: str | None) -> SpeccError:
    """An error that a retry would not fix."""
    return SpeccError(Finding(check="model", rule=rule, message=message, help=fix))


def require(library: str) -> None:
    """specc can be installed without the models' libraries, and llama.cpp has no wheel for some systems."""
    if find_spec(library) is None:
        fix = f"install `{library}` where specc runs, or choose another kind of model with --model"
        raise failure("model-not-installed", f"this model needs `{library}`, which is not installed", fix)


def stopped(model: str) -> SpeccError:
    """The error for a request to a model that has been closed."""
    return failure("model-stopped", f"{model} was stopped before it answered", None)


def most_tokens_in(request: Request) -> int:
    """An upper bound for any tokenizer: one token per byte, and room for the chat template."""
    texts = [request.prefill, *(message.content for message in request.messages)]
    size = sum(len(text.encode(errors="replace")) for text in texts)
    return size + len(texts) * TEMPLATE_TOKENS_PER_MESSAGE + TEMPLATE_TOKENS_PER_REQUEST
