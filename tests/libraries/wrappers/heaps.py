import heapq
from collections.abc import Callable, Iterable, Iterator


def heappush(heap: list[int], item: int) -> None:
    heapq.heappush(heap, item)


def heappop(heap: list[int]) -> int:
    return heapq.heappop(heap)


def nsmallest(n: int, iterable: Iterable[int], key: Callable[[int], int] | None = None) -> list[int]:
    return heapq.nsmallest(n, iterable, key)


def merge(*iterables: Iterable[int], reverse: bool = False) -> Iterator[int]:
    return iter(heapq.merge(*iterables, reverse=reverse))
