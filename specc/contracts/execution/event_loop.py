"""Runs `async` code to its end, on a virtual clock that skips every sleep."""

import inspect
import selectors
from typing import Any

from specc.contracts.exceptions import ResourceExhausted
from specc.contracts.values.copying import DRAIN_CAP


class _VirtualClock(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout is None:
            raise ResourceExhausted("steps", endless=True)
        self.now += timeout
        return []


def run_async(value: Any) -> Any:
    """Await an awaitable, or read an asynchronous generator. Any other value is returned as it is."""
    if inspect.isasyncgen(value):
        return _yielded(value)
    if not inspect.isawaitable(value):
        return value
    import asyncio

    selector = _VirtualClock()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now  # type: ignore[method-assign]
    loop.set_exception_handler(lambda *_: None)
    try:
        return loop.run_until_complete(value)
    finally:
        loop.close()


def _yielded(generator: Any) -> Any:
    async def items() -> list[Any]:
        seen = []
        async for item in generator:
            seen.append(item)
            if len(seen) == DRAIN_CAP:
                break
        return seen

    return iter(run_async(items()))
