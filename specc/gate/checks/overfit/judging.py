"""Whether the rows that repeat examples are a shortcut, a doubtful case, or ordinary code."""

import ast
import math
from dataclasses import dataclass
from functools import cached_property

from specc.findings import Severity
from specc.gate.checks.overfit.domains import are_stated, domain_size
from specc.gate.checks.overfit.examples import RAISES, Shown
from specc.gate.checks.overfit.folding import UNKNOWN, alike, fold
from specc.gate.checks.overfit.guards import ALWAYS
from specc.gate.checks.overfit.matching import Entry, is_base, is_label, is_peculiar, is_quantity
from specc.gate.checks.overfit.rows import Row
from specc.spec.model import Function, Spec


@dataclass(frozen=True)
class Comparison:
    """The rows of a function, set against the calls that the examples make of it."""

    spec: Spec
    function: Function
    calls: list[Shown]
    rows: list[Row]

    @cached_property
    def copies(self) -> list[Entry]:
        """The rows that repeat an example, less those of tables that know more than the examples do."""
        return [entry for own, other in self._tables if not _is_real(own, other) for entry in own]

    @cached_property
    def has_real_table(self) -> bool:
        """Whether some examples are rows of a table that knows more than they do."""
        return any(own and _is_real(own, other) for own, other in self._tables)

    @cached_property
    def constant(self) -> Row | None:
        """The only row, if it returns an example's answer whatever the input."""
        rows = [row for row in self.rows if fold(row.answer) != RAISES]
        is_constant = len(rows) == 1 and rows[0].guard == ALWAYS and fold(rows[0].answer) is not None
        return rows[0] if is_constant and self._is_answer(rows[0]) else None

    def severity(self) -> Severity | None:
        """How bad `copies` are. None if there is nothing to say."""
        telling = [entry for entry in self.copies if self._is_telling(entry)]
        if any(entry.is_exact and is_peculiar(entry.key) for entry in telling):
            return "error"
        count = len(telling) + (bool(telling) and self._ends_in_an_answer)
        if not telling or self._domain <= len(self.calls) or (count == 1 and is_base(telling[0].key)):
            return None
        is_special_case = count == 1 and (self._computes or not is_quantity(telling[0].answer))
        return "warning" if is_special_case or self._is_plausible(telling) else "error"

    @cached_property
    def _tables(self) -> list[tuple[list[Entry], list[Entry]]]:
        """For each table, and for the branches: the rows that repeat an example, and the others."""
        tables: dict[int, tuple[list[Entry], list[Entry]]] = {}
        seen = set()
        for entry in (Entry(row) for row in self.rows if row.guard.keys):
            if (identity := repr((entry.key, entry.answer))) not in seen:
                seen.add(identity)
                own, other = tables.setdefault(entry.row.table, ([], []))
                if any(map(entry.repeats, self.calls)):
                    own.append(entry)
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
        names = {node.id for subject in subjects for node in ast.walk(subject) if isinstance(node, ast.Name)}
        names &= {name for call in self.calls for name in call.arguments}
        return math.prod(domain_size(self.spec, self.function, name) for name in names) if names else math.inf

    def _is_answer(self, row: Row) -> bool:
        answer = fold(row.answer)
        return answer is not UNKNOWN and any(alike(answer, call.answer) for call in self.calls)

    def _is_telling(self, entry: Entry) -> bool:
        """Refusals are ordinary, and so are base cases and rules like `n % 3 == 0` in code that computes."""
        if entry.answer == RAISES:
            return is_peculiar(entry.key)
        if not is_base(entry.key):
            return True
        if entry.is_exact:
            return not self._computes
        return is_quantity(entry.answer) and not self._computes

    def _is_plausible(self, entries: list[Entry]) -> bool:
        """Whether this could be a small real table, of which the examples happen to show every row."""
        keys, answers = [entry.key for entry in entries], [entry.answer for entry in entries]
        if any(map(is_peculiar, keys)):
            return False
        if self._domain <= 3 * len(keys) or are_stated(self.spec, self.function, keys):
            return True
        if all(isinstance(key, str) and len(key) == 1 and not key.isdigit() for key in keys):
            return True  # an alphabet
        if all(map(is_label, answers)) and not any(isinstance(key, list | dict) for key in keys):
            is_cycle = all(
                answer in keys and answer != key for key, answer in zip(keys, answers, strict=True)
            )
            is_exception = self._computes and len(set(answers)) == 1 and len(keys) <= 3
            if len(keys) <= 2 or is_cycle or is_exception or all(map(is_base, keys)):
                return True
        return len(keys) >= 7 and keys in (list(range(len(keys))), list(range(1, len(keys) + 1)))


def _is_real(own: list[Entry], other: list[Entry]) -> bool:
    """Whether a table's other rows show knowledge, and are not just padding."""
    other = [entry for entry in other if entry.row.table or not is_base(entry.key)]
    if not other:
        return False
    if sum(entry.is_exact and is_peculiar(entry.key) for entry in own) >= len(other):
        return False
    keys = [entry.key for entry in (*own, *other)]
    is_run = all(isinstance(key, int) for key in keys) and max(keys) - min(keys) < len(keys)
    return is_run or all(map(is_label, keys)) or len(own) < 4 * len(other)
