import bisect
from collections.abc import Callable


def bisect_left(a: list[int], x: int, lo: int = 0, hi: int | None = None) -> int:
    return bisect.bisect_left(a, x, lo, hi)


def bisect_right(a: list[str], x: int, *, key: Callable[[str], int]) -> int:
    return bisect.bisect_right(a, x, key=key)


def insort(a: list[float], x: float) -> None:
    bisect.insort(a, x)
