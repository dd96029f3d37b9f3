"""Running a blocking library call so that Ctrl-C and `close` need not wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from specc.models.base import POLL_SECONDS, stopped

T = TypeVar("T")


def interruptibly(work: Callable[[], T], closed: threading.Event, model: str) -> T:
    """The result of `work`, which runs in a thread that never delays the exit. Ctrl-C sets `closed`."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        if not closed.is_set():
            threading.Thread(target=run, daemon=True).start()
        while not closed.is_set() and not outcome.done():
            wait([outcome], timeout=POLL_SECONDS)
    except KeyboardInterrupt:
        closed.set()
        raise
    if not outcome.done():
        raise stopped(model)
    return outcome.result()
