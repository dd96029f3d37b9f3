"""How long work speaks to the person who is waiting for it."""

from collections.abc import Callable
from typing import NamedTuple


def _ignore(text: str) -> None:
    pass


class Progress(NamedTuple):
    """Silent unless it is given functions. Any thread may call them."""

    tell: Callable[[str], None] = _ignore
    """A line of news."""
    doing: Callable[[str], None] = _ignore
    """What is under way, which the next call replaces."""
