import math
from fractions import Fraction


class Ratio:
    numerator: int
    denominator: int

    def __init__(self, numerator: int = 0, denominator: int = 1) -> None:
        self.numerator, self.denominator = Fraction(numerator, denominator).as_integer_ratio()

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(*(self._value() + other._value()).as_integer_ratio())

    def __floor__(self) -> int:
        return math.floor(self._value())

    def _value(self) -> Fraction:
        return Fraction(self.numerator, self.denominator)


def limit_denominator(value: Fraction, max_denominator: int = 1000000) -> Fraction:
    return value.limit_denominator(max_denominator)


def rounded(value: Fraction) -> int:
    return round(value)
