"""Hosted, command and local models behind one small interface.

Importing this package is cheap: a model's libraries load with its first request.
"""

from specc.models.base import (
    Message,
    Model,
    Price,
    PromptFiltered,
    PromptRefused,
    PromptTooLong,
    Quote,
    Reply,
    Request,
    StatusCallback,
)
from specc.models.budget import ModelBudget, OverBudget

__all__ = [
    "Message",
    "Model",
    "ModelBudget",
    "OverBudget",
    "Price",
    "PromptFiltered",
    "PromptRefused",
    "PromptTooLong",
    "Quote",
    "Reply",
    "Request",
    "open_model",
]


def open_model(name: str, api_base: str | None, progress: StatusCallback) -> Model | None:
    """The model that a `--model` value names, or None for `none`. Nothing is read or contacted yet."""
    kind, _, rest = name.partition(":")
    if name == "none":
        return None
    if kind == "command":
        from specc.models.command import CommandModel

        return CommandModel(rest)
    if kind == "local":
        from specc.models.local import LocalModel

        return LocalModel(rest, progress)
    from specc.models.hosted import HostedModel

    return HostedModel(name, api_base, progress)
