"""Work that starts before its turn, on a core that would be idle."""

import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Generic, TypeVar

T = TypeVar("T")


class Ahead(Generic[T]):
    """`work` is given an event that says when to give up. What it returns after that is never used."""

    def __init__(self, workers: Executor, work: Callable[[threading.Event], T]) -> None:
        self._work = work
        self._unwanted = threading.Event()
        self._future: Future[T] = workers.submit(work, self._unwanted)

    def result(self) -> T:
        """Wait for it, or do it here if no worker has begun it. So a worker may call this too."""
        return self._work(self._unwanted) if self._future.cancel() else self._future.result()

    def drop(self) -> None:
        """End it, without waiting."""
        self._future.cancel()
        self._unwanted.set()
