"""What a table of costs by size says about a bound."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

BOUNDS: dict[str, Callable[[int], float]] = {
    "1": lambda n: 1,
    "log n": math.log2,
    "n": lambda n: n,
    "n log n": lambda n: n * math.log2(n),
    "n^2": lambda n: n * n,
}
MIN_SIZES = 3
"""The fewest sizes on which an excess can be seen twice."""

_WINDOWS = {5: 0.7, MIN_SIZES: 1.5}
"""Over so many of the largest sizes, costs must outgrow the bound by this power of `n`.

A logarithm gives about 0.15. The short window is for exponential code, which allows few sizes.
"""
_SUSTAINED = 0.4
"""Each part of a window must outgrow the bound by this power of `n`, so that one jump is not enough."""


@dataclass(frozen=True)
class Growth:
    """Costs under `floor`, or under `floor_per_item` for each item of a linear bound, count as that much."""

    bound: str
    costs: Mapping[int, float]
    floor: float
    floor_per_item: float = 0

    @property
    def exceeds(self) -> bool:
        """Whether the costs outgrow the bound by about a factor of `n`, or more."""
        return any(
            self._is_steep(sizes, power) and self._is_repeated(sizes) for sizes, power in self._windows()
        )

    def exceeds_given(self, rounds: Sequence[Mapping[int, float]]) -> bool:
        """These costs are the least of `rounds`. A processor's speed varies, so one lucky measurement can
        flatten a step of them. If they are steep all the same, most of the rounds decide.
        """
        if self.exceeds:
            return True
        votes = sum(replace(self, costs=costs).exceeds for costs in rounds)
        return 2 * votes > len(rounds) and any(self._is_steep(*window) for window in self._windows())

    @property
    def is_doubtful(self) -> bool:
        """Whether larger sizes, or more measurements, might show an excess."""
        sizes = sorted(self.costs)[-MIN_SIZES:]
        return len(sizes) < MIN_SIZES or self._excess(sizes[0], sizes[-1]) >= _SUSTAINED * 0.75

    def _windows(self) -> list[tuple[list[int], float]]:
        sizes = sorted(self.costs)
        return [(sizes[-count:], power) for count, power in _WINDOWS.items() if len(sizes) >= MIN_SIZES]

    def _is_steep(self, sizes: list[int], power: float) -> bool:
        return self._excess(sizes[0], sizes[-1]) >= power

    def _is_repeated(self, sizes: list[int]) -> bool:
        """Whether the excess shows in each half of the sizes, and still in the last step."""
        spans = [*itertools.pairwise((sizes[0], sizes[len(sizes) // 2], sizes[-1])), sizes[-2:]]
        return all(self._excess(*span) >= _SUSTAINED for span in spans)

    def _excess(self, small: int, large: int) -> float:
        return math.log(self._relative(large) / self._relative(small), large / small)

    def _relative(self, size: int) -> float:
        allowed = BOUNDS[self.bound](size)
        return max(self.costs[size], self.floor, self.floor_per_item * min(allowed, size)) / allowed
