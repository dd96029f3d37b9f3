import statistics
from collections.abc import Iterable, Sequence
from fractions import Fraction
from statistics import StatisticsError  # noqa: F401


def median(data: Sequence[float]) -> float:
    return statistics.median(data)


def multimode(data: Iterable[str]) -> list[str]:
    return statistics.multimode(data)


def variance(data: list[Fraction]) -> Fraction:
    return statistics.variance(data)
