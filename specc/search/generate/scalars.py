"""Strategies for values that have no parts. They favour small values, which Hypothesis seldom gives."""

import contextlib
import datetime
import math
import pathlib
import string
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from hypothesis.internal.intervalsets import IntervalSet
from hypothesis.strategies._internal.strings import OneCharStringStrategy

from specc.search.generate.narrowing import Narrowing
from specc.search.scalar_ranges import ODD_CHARACTERS

Strategy = st.SearchStrategy[Any]

_ALPHABETS = ("ab", "abAB ", "012-. ", string.ascii_lowercase + "  ", string.printable[:95] + ODD_CHARACTERS)


def scalar_strategy(kind: Any, limits: Narrowing, inner: Narrowing) -> Strategy | None:
    """None for a type that is not a scalar. `inner` limits the characters of a string."""
    if kind is int:
        return _integers(limits)
    if kind is float:
        return _fractional(limits, float, (1, 2, 4, 10, 100, 10**9))
    if kind is Decimal:
        return _fractional(
            limits, lambda value: Decimal(value.numerator) / value.denominator, (1, 10, 100, 10**4)
        )
    if kind is Fraction:
        return _fractional(limits, Fraction, (1, 2, 3, 6, 7, 100))
    if kind is complex:
        return st.builds(complex, *[_fractional(Narrowing(), float, (1, 2, 100))] * 2)
    if kind is str:
        return _texts(limits, inner)
    if kind in (bytes, bytearray):
        return st.binary(min_size=limits.shortest, max_size=limits.longest).map(kind)
    if kind in (datetime.date, datetime.datetime):
        low, high = (kind(year, 1, 1) for year in (1900, 2200))
        between = st.dates if kind is datetime.date else st.datetimes
        return _mixed(between, limits, [(kind(2023, 12, 1), kind(2024, 4, 1)), (low, high)], high - low)
    if kind is datetime.timedelta:
        spans = [datetime.timedelta(days=days) for days in (2, 10_000)]
        whole = _mixed(st.timedeltas, limits, [(-span, span) for span in spans], spans[1])
        return whole | whole.map(lambda span: datetime.timedelta(span.days, span.seconds))
    if isinstance(kind, type) and issubclass(kind, pathlib.PurePath):
        segment = st.sampled_from(["a", "b.txt", "..", "/", ".c", "d e"])
        return st.lists(segment, max_size=4).map(lambda segments: kind(*segments))
    simple: dict[Any, Strategy] = {bool: st.booleans(), type(None): st.none()}
    return simple.get(kind)


def _characters_in(alphabet: str) -> Strategy:
    """The characters of a text strategy.

    Given the alphabet itself, Hypothesis first classifies all of Unicode, which takes as long as a search.
    """
    return OneCharStringStrategy(IntervalSet.from_string(alphabet)) if alphabet else st.nothing()


def _mixed(
    between: Callable[..., Strategy], limits: Narrowing, windows: list[tuple[Any, Any]], reach: Any
) -> Strategy:
    """Draw from each window, clipped to the limits, and from within `reach` of each limit."""
    low, high = limits.low, limits.high
    with contextlib.suppress(OverflowError):
        if low is not None:
            windows.append((low, low + reach))
    with contextlib.suppress(OverflowError):
        if high is not None:
            windows.append((high - reach, high))
    if low is not None and high is not None:
        windows.append((low, high))
    clipped = [(a if low is None else max(a, low), b if high is None else min(b, high)) for a, b in windows]
    return st.one_of([between(start, end) for start, end in clipped if start <= end])


def _integers(limits: Narrowing, scale: int = 1, widest: int = 10**20) -> Strategy:
    """Integers that meet the limits once they are divided by `scale`."""
    step, shift = (limits.multiple, limits.remainder) if scale == 1 else (1, 0)
    whole = Narrowing()
    if limits.low not in (None, math.inf, -math.inf):
        low = (Fraction(limits.low) * scale - shift) / step
        whole.low = math.floor(low) + 1 if limits.low_is_open else math.ceil(low)
    if limits.high not in (None, math.inf, -math.inf):
        high = (Fraction(limits.high) * scale - shift) / step
        whole.high = math.ceil(high) - 1 if limits.high_is_open else math.floor(high)
    windows = [(-size * scale, size * scale) for size in (3, 10, 100, 10_000, widest)]
    return _mixed(st.integers, whole, windows, 10 * scale).map(lambda number: number * step + shift)


def _fractional(
    limits: Narrowing, convert: Callable[[Fraction], Any], denominators: tuple[int, ...]
) -> Strategy:
    def over(denominator: int) -> Strategy:
        numerators = _integers(limits, denominator, 10**9)
        return numerators.map(lambda numerator: convert(Fraction(numerator, denominator)))

    return st.one_of([over(denominator) for denominator in denominators])


def _texts(limits: Narrowing, inner: Narrowing) -> Strategy:
    if limits.pattern is not None:
        alphabet = "".join(sorted({*_ALPHABETS[-1], *limits.pattern.pattern}))
        return st.from_regex(limits.pattern, fullmatch=True, alphabet=alphabet)
    alphabets = _ALPHABETS if inner.among is None else ["".join(c for c in inner.among if len(c) == 1)]
    middle = "".join(limits.contains)
    around = len(limits.prefix) + len(middle) + len(limits.suffix)
    shortest = max(0, limits.shortest - around)
    longest = None if limits.longest is None else max(0, limits.longest - around)
    characters = map(_characters_in, alphabets)
    texts = st.one_of([st.text(each, min_size=shortest, max_size=longest) for each in characters])
    return texts.map(
        lambda text: limits.prefix + text[: len(text) // 2] + middle + text[len(text) // 2 :] + limits.suffix
    )
