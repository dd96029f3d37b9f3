description: From the documentation of `statistics`.
dependencies: statistics
types: |
  from collections.abc import Iterable, Sequence
  from fractions import Fraction
  from statistics import StatisticsError

functions:
  - signature: "def median(data: Sequence[float]) -> float"
    raises:
      StatisticsError: len(data) == 0
    postconditions: result == approx((sorted(data)[len(data) // 2] + sorted(data)[(len(data) - 1) // 2]) / 2)
    examples:
      - median([1, 3, 5]) == 3
      - median([1, 3, 5, 7]) == 4.0

  - signature: "def multimode(data: Iterable[str]) -> list[str]"
    description: The most frequent values, in the order in which they first come.
    postconditions: |
      result == [
          value for counts in [collections.Counter(data)] for value in counts if counts[value] == max(counts.values())
      ]
    examples: multimode("aabbbbccddddeeffffgg") == ["b", "d", "f"]

  - signature: "def variance(data: list[Fraction]) -> Fraction"
    raises:
      StatisticsError: len(data) < 2
    postconditions: result * (len(data) - 1) == sum(x * x for x in data) - sum(data) ** 2 / len(data)
    examples: variance([Fraction(1, 6), Fraction(1, 2), Fraction(5, 3)]) == Fraction(67, 108)

invariants:
  - for_all: "data: list[float]"
    given: len(data) > 0
    holds: median([-x for x in data]) == -median(data)
