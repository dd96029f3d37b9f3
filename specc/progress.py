"""Callbacks through which long work reports its progress."""

from collections.abc import Callable
from typing import NamedTuple


def _ignore(text: str) -> None:
    pass


class Progress(NamedTuple):
    """Any thread may call the callbacks. By default they do nothing."""

    log: Callable[[str], None] = _ignore
    """Prints a line that stays."""
    status: Callable[[str], None] = _ignore
    """Shows what is being done now, in place of the previous status."""
