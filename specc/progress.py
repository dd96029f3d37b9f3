"""Callbacks through which long work reports its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


def _ignore(text: str) -> None:
    pass


class Progress(NamedTuple):
    """Any thread may call the callbacks. By default they do nothing."""

    log: Callable[[str], None] = _ignore
    """Prints a line that stays."""
    status: Callable[[str], None] = _ignore
    """Shows what the calling thread is doing now, in place of its previous status."""

    @contextmanager
    def task(self, text: str) -> Iterator[None]:
        """Show a status until the block ends. A worker thread needs this, or its last status would stay."""
        self.status(text)
        try:
            yield
        finally:
            self.status("")
