"""Shares a search between the outcomes of a call: by returning, or by each exception in `raises`."""

from collections import Counter, defaultdict
from random import Random

from specc.contracts.values.plans import Case

RETURNED = ""
"""The outcome of an input that reaches the postconditions. Any other is the name of an exception."""
FAVOUR_CHANCE = 0.85  # The other mutations start from any input, so that no outcome is left out.
ANY_PARENT_CHANCE = 0.3  # Code with few branches has few inputs that reach something new.
MOST_MISSES = 200  # So many mutations in a row that give no new input of an outcome suggest it has no more.


class OutcomeShares:
    """Chooses the inputs to mutate, so that an outcome which few inputs have gets an equal share."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._inputs: defaultdict[str, list[Case]] = defaultdict(list)
        self._corpus: defaultdict[str, list[Case]] = defaultdict(list)
        self._features: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self._misses: Counter[str] = Counter()

    @property
    def returned(self) -> list[Case]:
        """The valid inputs that reached the postconditions."""
        return self._inputs.get(RETURNED, [])

    def add(self, outcome: str, case: Case, features: set[tuple[int, int]]) -> None:
        """Count a valid input."""
        self._inputs[outcome].append(case)
        self._misses[outcome] = 0
        if not features <= self._features[outcome] or not self._corpus[outcome]:
            self._features[outcome] |= features
            self._corpus[outcome].append(case)

    def is_behind(self, outcome: str, total: int) -> bool:
        """Whether it has less than its share of `total` inputs, and mutation may still find more."""
        if len(self._inputs) < 2 or outcome not in self._inputs or self._misses[outcome] >= MOST_MISSES:
            return False
        return len(self._inputs[outcome]) < total // len(self._inputs)

    def parent(self, total: int) -> Case | None:
        """Usually an input whose outcome is behind, if there is one, since a small change may keep that."""
        behind = [outcome for outcome in self._inputs if self.is_behind(outcome, total)]
        if not behind or self._random.random() > FAVOUR_CHANCE:
            return None
        outcome = self._random.choice(behind)
        self._misses[outcome] += 1
        cases = self._inputs if self._random.random() < ANY_PARENT_CHANCE else self._corpus
        return self._random.choice(cases[outcome])
