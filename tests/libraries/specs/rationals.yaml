description: From the documentation of `fractions`.
types: from fractions import Fraction

classes:
  - signature: class Ratio
    attributes: {numerator: int, denominator: int}
    invariants:
      - self.denominator > 0
      - math.gcd(self.numerator, self.denominator) == 1
    methods:
      - signature: "def __init__(self, numerator: int = 0, denominator: int = 1) -> None"
        raises:
          ZeroDivisionError: denominator == 0
        postconditions: self.numerator * denominator == numerator * self.denominator
      - signature: "def __add__(self, other: Ratio) -> Ratio"
        postconditions: |
          result.numerator * self.denominator * other.denominator
          == (self.numerator * other.denominator + other.numerator * self.denominator) * result.denominator
      - signature: "def __floor__(self) -> int"
        postconditions: result * self.denominator <= self.numerator < (result + 1) * self.denominator
    examples:
      - Ratio(16, -10).numerator == -8
      - math.floor(Ratio(355, 113)) == 3

functions:
  - signature: "def limit_denominator(value: Fraction, max_denominator: int = 1000000) -> Fraction"
    preconditions: max_denominator >= 1
    postconditions:
      - result.denominator <= max_denominator
      - |
        all(
            abs(result - value) <= abs(Fraction(round(value * d), d) - value)
            for d in range(1, min(max_denominator, 12) + 1)
        )
    examples: limit_denominator(Fraction("3.1415926535897932"), 1000) == Fraction(355, 113)

  - signature: "def rounded(value: Fraction) -> int"
    description: The nearest integer, rounding half to even.
    postconditions:
      - abs(result - value) <= Fraction(1, 2)
      - result % 2 == 0 or abs(result - value) < Fraction(1, 2)
