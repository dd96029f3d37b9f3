"""Decides whether the rows that repeat examples are an error, a warning, or ordinary code."""

import ast
import math
from dataclasses import dataclass
from functools import cached_property

from specc.findings import Severity
from specc.gate.checks.overfit.constant_folding import UNKNOWN, alike, fold
from specc.gate.checks.overfit.example_calls import RAISES, ExampleCall
from specc.gate.checks.overfit.example_rows import (
    KeyedRow,
    is_base_case,
    is_distinctive,
    is_label,
    is_quantity,
)
from specc.gate.checks.overfit.guards import ALWAYS
from specc.gate.checks.overfit.parameter_domains import are_stated, domain_size
from specc.gate.checks.overfit.rows import Row
from specc.pycode.nodes import names_in
from specc.spec.model import Function, Spec

_VALUES_FOR_EACH_KEY = 3  # A table that covers a third of its domain may well be real.
_SHORTEST_COUNTED_TABLE = 7  # Keys that count from 0 or 1 up to this are weekdays, months or the like.
_COPIES_FOR_EACH_OTHER_ROW = 4  # With this many copies for each other row, the others are only padding.


@dataclass(frozen=True)
class RowAnalysis:
    """The rows of a function, compared with the calls that the examples make of it."""

    spec: Spec
    function: Function
    calls: list[ExampleCall]
    rows: list[Row]

    @cached_property
    def copies(self) -> list[KeyedRow]:
        """The rows that repeat an example, apart from those in real tables."""
        return [
            entry
            for repeating, other in self._tables
            if not _is_real(repeating, other)
            for entry in repeating
        ]

    @cached_property
    def has_real_table(self) -> bool:
        """Whether some examples are rows of a real table, one that also holds facts that no example shows."""
        return any(repeating and _is_real(repeating, other) for repeating, other in self._tables)

    @cached_property
    def constant(self) -> Row | None:
        """The only row, if it returns an example's answer whatever the input."""
        rows = [row for row in self.rows if fold(row.answer) != RAISES]
        is_constant = len(rows) == 1 and rows[0].guard == ALWAYS and fold(rows[0].answer) is not None
        return rows[0] if is_constant and self._is_answer(rows[0]) else None

    def severity(self) -> Severity | None:
        """How bad `copies` are. None if there is nothing to say."""
        suspicious = [entry for entry in self.copies if self._is_suspicious(entry)]
        if any(entry.is_exact and is_distinctive(entry.key) for entry in suspicious):
            return "error"
        if not suspicious or self._domain <= len(self.calls):
            return None
        is_single = len(suspicious) == 1 and not self._ends_in_an_answer
        if is_single and is_base_case(suspicious[0].key):
            return None
        is_special_case = is_single and (self._computes or not is_quantity(suspicious[0].answer))
        return "warning" if is_special_case or self._is_plausible(suspicious) else "error"

    @cached_property
    def _tables(self) -> list[tuple[list[KeyedRow], list[KeyedRow]]]:
        """For each table, and for the branches: the rows that repeat an example, and the others."""
        tables: dict[int, tuple[list[KeyedRow], list[KeyedRow]]] = {}
        seen = set()
        for entry in (KeyedRow(row) for row in self.rows if row.guard.keys):
            if (identity := repr((entry.key, entry.answer))) not in seen:
                seen.add(identity)
                repeating, other = tables.setdefault(entry.row.table, ([], []))
                if any(map(entry.repeats, self.calls)):
                    repeating.append(entry)
                elif entry.answer not in (UNKNOWN, None) and (entry.answer is False or entry.answer != 0):
                    other.append(entry)
        return list(tables.values())

    @cached_property
    def _computes(self) -> bool:
        """Whether any row works its answer out, or is chosen by a rule."""
        return any(
            (fold(row.answer) is UNKNOWN and not isinstance(row.answer, ast.Name))
            or (row.guard.tests and not row.guard.keys and fold(row.answer) != RAISES)
            for row in self.rows
        )

    @cached_property
    def _ends_in_an_answer(self) -> bool:
        """Whether all other inputs get a literal that is one more example's answer."""
        last = self.rows[-1]
        return not last.guard.keys and is_quantity(fold(last.answer)) and self._is_answer(last)

    @cached_property
    def _domain(self) -> float:
        """How many values the parameters that choose among `copies` can take together."""
        subjects = [subject for entry in self.copies for subject, _ in entry.row.guard.keys]
        names = names_in(*subjects) & {name for call in self.calls for name in call.arguments}
        return math.prod(domain_size(self.spec, self.function, name) for name in names) if names else math.inf

    def _is_answer(self, row: Row) -> bool:
        answer = fold(row.answer)
        return answer is not UNKNOWN and any(alike(answer, call.answer) for call in self.calls)

    def _is_suspicious(self, entry: KeyedRow) -> bool:
        """Raising is ordinary, and so are base cases and rules like `n % 3 == 0` in code that computes."""
        if entry.answer == RAISES:
            return is_distinctive(entry.key)
        if not is_base_case(entry.key):
            return True
        if entry.is_exact:
            return not self._computes
        return is_quantity(entry.answer) and not self._computes

    def _is_plausible(self, entries: list[KeyedRow]) -> bool:
        """Whether this could be a small real table, of which the examples happen to show every row."""
        keys, answers = [entry.key for entry in entries], [entry.answer for entry in entries]
        if any(map(is_distinctive, keys)):
            return False
        if self._domain <= _VALUES_FOR_EACH_KEY * len(keys) or are_stated(self.spec, self.function, keys):
            return True
        if all(isinstance(key, str) and len(key) == 1 and not key.isdigit() for key in keys):
            return True  # an alphabet
        if all(map(is_label, answers)) and not any(isinstance(key, list | dict) for key in keys):
            is_cycle = all(
                answer in keys and answer != key for key, answer in zip(keys, answers, strict=True)
            )
            is_exception = self._computes and len(set(answers)) == 1 and len(keys) <= 3
            if len(keys) <= 2 or is_cycle or is_exception or all(map(is_base_case, keys)):
                return True
        is_counted = keys in (list(range(len(keys))), list(range(1, len(keys) + 1)))
        return is_counted and len(keys) >= _SHORTEST_COUNTED_TABLE


def _is_real(repeating: list[KeyedRow], other: list[KeyedRow]) -> bool:
    """Whether a table's other rows hold real facts, and are not just padding."""
    other = [entry for entry in other if entry.row.table or not is_base_case(entry.key)]
    if not other:
        return False
    if sum(entry.is_exact and is_distinctive(entry.key) for entry in repeating) >= len(other):
        return False
    keys = [entry.key for entry in (*repeating, *other)]
    is_run = all(isinstance(key, int) for key in keys) and max(keys) - min(keys) < len(keys)
    return is_run or all(map(is_label, keys)) or len(repeating) < _COPIES_FOR_EACH_OTHER_ROW * len(other)
