from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

import more_itertools

T = TypeVar("T")


class Peekable(Generic[T]):
    def __init__(self, iterable: Iterable[T]) -> None:
        self._items = more_itertools.peekable(iterable)

    def __iter__(self) -> Iterator[T]:
        return self

    def __bool__(self) -> bool:
        return bool(self._items)

    def __next__(self) -> T:
        return next(self._items)

    def peek(self) -> T:
        return self._items.peek()

    def prepend(self, *items: T) -> None:
        self._items.prepend(*items)


def chunked(iterable: Iterable[T], n: int, strict: bool = False) -> Iterator[list[T]]:
    return more_itertools.chunked(iterable, n, strict)


def unique_everseen(iterable: Iterable[str], key: Callable[[str], str] | None = None) -> Iterator[str]:
    return more_itertools.unique_everseen(iterable, key)


def partition(pred: Callable[[T], bool], iterable: Iterable[T]) -> tuple[Iterator[T], Iterator[T]]:
    return more_itertools.partition(pred, iterable)


def one(iterable: Iterable[T]) -> T:
    return more_itertools.one(iterable)
