"""Amounts that divide exactly, or that fall halfway between two results when they are rounded.

Code that prices or shares an amount multiplies it by a ratio of the other arguments. If that ratio is
`p / q`, then `q` units divide exactly. If `q` is even, `q / 2` and `3 * q / 2` units are ties, and rounding
to even takes one of them up and the other down.
"""

import datetime
import enum
import itertools
import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from specc.search.boundaries import boundary_values, interleaved
from specc.search.pieces import Piece, first_of_each_role
from specc.search.sweeps.base import Base, Changes, Sweep

_NUMBER_TYPES = (Decimal, float, Fraction, int)  # In the order of how likely each is to be an amount.
_SCALES = (1, 100, 10_000)  # A rate may be a fraction, a percentage or basis points.
_SIMPLE_SHARES = (Fraction(1, 2), Fraction(1, 3), Fraction(2, 3))
_SMALL_UNITS = (1, 3, 5, 201)  # A half of each is a tie. The last gives 1.005, which no float holds.
LARGEST_DIVISOR = 10**8  # A larger amount is seldom valid.
# The changes multiply, so each of these takes only the first few.
MOST_AMOUNTS = 4
MOST_FACTORS = 6
MOST_DIVISORS = 16
MOST_OPTIONS = 8


def ties(base: Base) -> Sweep:
    """Fit one amount to the ratios that the other arguments and the literals may form."""

    def fitted(amount: Piece) -> Sweep:
        for divisor in _divisors(base, amount):
            half = divisor // 2
            for units in (divisor,) if divisor % 2 else (half, 3 * half, divisor, -half):
                yield {amount.path: _in_units(amount.value, units)}
        if type(amount.value) is not int:  # The amount may itself be rounded.
            yield from ({amount.path: _in_units(amount.value, units) / 2} for units in _SMALL_UNITS)

    yield from _under_each_option(base, interleaved(map(fitted, _amounts(base))))


def simple_shares(base: Base) -> Sweep:
    """Make the ratio a half or a third, and the amount a few units."""
    shares = list(_shares(base))
    sweep = (
        share | {amount.path: _in_units(amount.value, units)}
        for units, share, amount in itertools.product(_SMALL_UNITS, shares, _amounts(base))
        if amount.path not in share
    )
    yield from _under_each_option(base, sweep)


def _amounts(base: Base) -> list[Piece]:
    numbers = first_of_each_role(piece for kind in _NUMBER_TYPES for piece in base.of_type(kind))
    return [piece for piece in numbers if math.isfinite(piece.value)][:MOST_AMOUNTS]


def _in_units(like: Any, units: int) -> Any:
    """So many of the smallest units of `like`: its last decimal place, a cent, or 1 for an integer."""
    if type(like) is int:
        return units
    if type(like) is Decimal:
        return Decimal(units).scaleb(min(int(like.as_tuple().exponent), 0) or -2)
    return type(like)(Fraction(units, 100))


def _divisors(base: Base, amount: Piece) -> list[int]:
    """The denominators of the likely ratios, without repeats."""
    factors = _factors(base, amount)
    literals = _literal_factors(base)
    product = math.prod(factors, start=Fraction(1))
    ratios = [Fraction(1, 2), *(product / scale for scale in _SCALES)]
    ratios += [product / scale / literal for literal in literals for scale in _SCALES[:2]]  # As in interest.
    ratios += [one / other for one, other in itertools.permutations(factors, 2)]
    alone = []
    for factor in (*factors, *literals):
        alone += [1 / factor, *(factor / scale for scale in _SCALES)]
        alone += [scale / (scale + factor) for scale in _SCALES[:2]]  # As in a price that includes tax.
    divisors = dict.fromkeys(ratio.denominator for ratio in interleaved([ratios, alone]))
    return [each for each in divisors if 1 < each <= LARGEST_DIVISOR][:MOST_DIVISORS]


def _factors(base: Base, amount: Piece) -> list[Fraction]:
    """The other numbers, the days between dates, and the lengths and sums of lists."""
    values = [piece.value for piece in _amounts(base) if piece.role != amount.role]
    days = sorted({piece.value.toordinal() for piece in base.of_type(datetime.date, datetime.datetime)})
    values += [later - earlier for earlier, later in itertools.combinations(days, 2)]
    for piece in first_of_each_role(base.of_type(list)):
        values.append(len(piece.value))
        if all(type(item) is int for item in piece.value):
            values.append(sum(piece.value))
    return [abs(Fraction(str(value))) for value in values if value][:MOST_FACTORS]


def _literal_factors(base: Base) -> list[Fraction]:
    """A rate may be written as text, as in `Decimal("0.075")`."""
    texts = [text for text in base.constants[str] if re.fullmatch(r"[0-9]+\.?[0-9]*", text)]
    numbers = (
        Fraction(str(each)) for each in interleaved([base.constants[int], base.constants[float], texts])
    )
    return [number for number in numbers if number > 0 and number not in (1, 2)][:MOST_FACTORS]


def _shares(base: Base) -> Sweep:
    """Ways to make a ratio simple: a time between two others, a part of a whole, a divisor or a rate."""
    for kind in (datetime.date, datetime.datetime):
        moments = base.of_type(kind)[:3]
        if len(moments) == 3 and len({getattr(each.value, "tzinfo", None) is None for each in moments}) == 1:
            start, end = min(each.value for each in moments), max(each.value for each in moments)
            span = datetime.timedelta(days=(end - start).days // 6 * 6) or end - start  # Halves and thirds.
            first, middle, last = sorted(moments, key=lambda each: each.value)
            for share in _SIMPLE_SHARES:
                between = start + span * share.numerator / share.denominator
                yield {first.path: start, middle.path: between, last.path: start + span}
    integers = [piece for piece in _amounts(base) if type(piece.value) is int]
    for part, whole in itertools.combinations(sorted(integers, key=lambda each: each.value), 2):
        yield from ({part.path: int(30 * share), whole.path: 30} for share in _SIMPLE_SHARES[:2])
    for piece in _amounts(base):
        kind = type(piece.value)
        for text in ("2", "50", "5000") if kind is int else ("0.5", "50"):
            yield {piece.path: kind(text)}


def _under_each_option(base: Base, sweep: Sweep) -> Sweep:
    """Repeat each change for each rounding mode, currency or other choice among a few values."""
    options: list[Changes] = []
    for key in base.domain.annotations:
        values = boundary_values(base.domain, key)
        is_choice = len(values) <= MOST_OPTIONS and all(
            isinstance(each, int | str | enum.Enum) for each in values
        )
        if is_choice and key not in base.domain.inputs:
            options += [{(key,): value} for value in values if value != base.case.get(key)]
    members = [piece for piece in base.pieces if isinstance(piece.value, enum.Enum)]
    for member in dict.fromkeys(piece.value for piece in members if len(piece.path) > 1):
        places = [piece.path for piece in members if piece.value is member]  # They may have to stay equal.
        options += [dict.fromkeys(places, other) for other in type(member) if other is not member]
    for changes in sweep:
        yield changes
        yield from (changes | option for option in options[:MOST_OPTIONS])
