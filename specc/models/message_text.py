"""Cleaning the text that goes to a model and comes back."""

import math
import os
import re
from collections.abc import Iterable

from specc.models.base import Request

MAX_REPLY_CHARACTERS = 1_000_000
BYTES_PER_TOKEN = 4
SHORTEST_KEY = 20  # a shorter secret, such as `password`, may also be a word of the code
_SHORTEST_SECRET_IN_ERRORS = 8  # an error message is not code, so more can be hidden
_EXCERPT_LENGTH = 300

_TAG = "(think|thinking|reasoning)"
_BLOCK = re.compile(rf"^[ \t]*<{_TAG}>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
_LONE_END = re.compile(rf"</{_TAG}>[ \t\r]*$", re.MULTILINE)
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s]+@")
_KEY_SHAPE = re.compile(r"\bsk-[\w*.-]{6,}")


def clean_reply(raw: str, secrets: Iterable[str] = ()) -> tuple[str, bool]:
    """A reply without its reasoning or any key, and whether the size limit cut it."""
    text = encodable(_without_secrets(raw, secrets, SHORTEST_KEY)[:MAX_REPLY_CHARACTERS])
    answer = _BLOCK.sub("", text)
    # Some chat templates write the opening tag themselves, so the reply holds only the closing one.
    if (end := _LONE_END.search(answer)) and f"<{end[1]}>" not in answer[: end.start()]:
        answer = answer[end.end() :]
    if answer != text or not answer.strip():
        answer = answer.lstrip()
    return answer, len(raw) > MAX_REPLY_CHARACTERS


def encodable(text: str) -> str:
    """The text with lone surrogates spelt as escapes, so that UTF-8 can carry it."""
    return text.encode(errors="backslashreplace").decode()


def chat_messages(request: Request) -> list[dict[str, str]]:
    return [{"role": message.role, "content": encodable(message.content)} for message in request.messages]


def estimate_tokens(text: str) -> int:
    """A count for models that report none."""
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def _without_secrets(text: str, others: Iterable[str], shortest: int) -> str:
    """The text with the environment's keys, and any others, hidden."""
    secrets = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    for secret in sorted([*secrets, *others], key=len, reverse=True):
        if len(secret) >= shortest:
            text = text.replace(secret, "[hidden]")
    return text


def excerpt(text: str, others: Iterable[str] = ()) -> str:
    """Someone else's error text as one short, printable line with no secret."""
    text = _without_secrets(text, others, _SHORTEST_SECRET_IN_ERRORS)
    text = _KEY_SHAPE.sub("[hidden]", _URL_PASSWORD.sub("", text))
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:2000]).split())
    return line if len(line) <= _EXCERPT_LENGTH else line[: _EXCERPT_LENGTH - 3] + "..."
