"""Says how much a call would settle that the examples and the earlier questions have not."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from specc.jobs.child.compare.pool import Trial, Variant

Topic = tuple[Literal["mutant", "kind", "branch", "combination"], object]
"""Something that a call can settle. A combination is a kind of input at a place in the code."""
Groups = frozenset[frozenset[Variant]]
"""The opinions that dispute a call, grouped by their answers."""
WEIGHTS = {"mutant": 2.0, "kind": 1.0, "branch": 0.5, "combination": 0.1}
"""A mutant is known to be allowed and different. Branches and combinations are many, and overlap."""
REPEAT_DISCOUNT = 0.25
"""An answer shows either an opinion or the built code to be wrong, so its next dispute counts for less."""
COMFORTABLE_LENGTH = 30
"""Arguments with so many characters halve the worth of a call."""
STRANGE_RECORD_DISCOUNT = 0.3
"""The author knows what to expect of the examples' records, and not of one whose every field is odd."""


@dataclass(frozen=True, eq=False)
class Option:
    """A call that could be asked about: that at `index` in the calls of `trial`."""

    trial: Trial
    index: int
    opinions: Mapping[Variant, float]
    """Those that give another answer which the conditions allow, each with how much that counts."""
    groups: Groups
    mutants: frozenset[Variant]
    """The surviving mutants that answer differently."""
    path: frozenset[int]
    """The places that the built code reached."""
    topics: frozenset[Topic]

    @property
    def dispute(self) -> frozenset[Variant]:
        return frozenset(self.opinions)

    def keeps_dispute_of(self, other: "Option") -> bool:
        """Whether the opinions that agree against the built code on the other call do so on this one."""
        return all(any(group <= own for own in self.groups) for group in other.groups)

    @property
    def ease(self) -> float:
        """How easy the call is to answer, up to 1."""
        brevity = 1 / (1 + (self.trial.length(self.index) / COMFORTABLE_LENGTH) ** 2)
        return brevity * STRANGE_RECORD_DISCOUNT ** len(self.trial.strange_records)


class Settled:
    """What the spec's own calls, and the questions so far, have in them."""

    def __init__(self) -> None:
        self._calls: set[tuple[str, int]] = set()
        self._disputes: set[Groups] = set()
        self._disputed_paths: set[tuple[Groups, frozenset[int]]] = set()
        self._times: Counter[Variant] = Counter()
        self._excused: set[Variant] = set()
        self._topics: set[Topic] = set()

    def add(self, option: Option, *, any_answer: bool = False) -> None:
        """With `any_answer`, the author does not mind the difference, wherever else it shows."""
        self._calls.add((option.trial.stored.text, option.index))
        self._disputes.add(option.groups)
        self._disputed_paths.add((option.groups, option.path))
        self._times.update(option.dispute)
        self._topics |= option.topics
        if any_answer:
            self._excused |= option.dispute | option.mutants

    def is_new_dispute(self, option: Option) -> bool:
        """Whether no earlier call has divided the opinions in this way."""
        return bool(option.opinions) and option.groups not in self._disputes

    def new_topics(self, option: Option) -> frozenset[Topic]:
        return option.topics - self._topics

    def repeats(self, option: Option) -> bool:
        """Whether it would settle the same thing as an earlier call."""
        if (option.trial.stored.text, option.index) in self._calls:
            return True
        differing = option.dispute or option.mutants
        if differing and differing <= self._excused:
            return True
        if option.opinions and (option.groups, option.path) in self._disputed_paths:
            return True
        return not self.is_new_dispute(option) and option.topics <= self._topics

    def rank(self, option: Option) -> tuple[bool, float, float]:
        """Higher is better. New disagreements come first, those of the most opinions before the others.

        Opinions seldom agree on a wrong answer by chance, so each counts once for every member of its group.
        """
        doubt = sum(
            len(group) * option.opinions[each] * REPEAT_DISCOUNT ** self._times[each]
            for group in option.groups
            for each in group
        )
        if self.is_new_dispute(option):
            return True, doubt, option.ease
        counts = Counter[str](sort for sort, _ in self.new_topics(option))
        breadth = sum(weight * counts[sort] for sort, weight in WEIGHTS.items())
        return False, breadth * (1 + doubt) * option.ease, 0
