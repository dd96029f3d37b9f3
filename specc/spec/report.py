"""Collects the findings about one spec file, each at its position."""

from collections.abc import Iterable
from typing import Protocol

from specc.findings import Finding, Severity, errors_in

MAX_FINDINGS = 100
"""For one file."""
# Spelling suggestions compare a word with every choice, so both are cut short to bound the time.
_MAX_CHOICES = 2000
_MAX_WORD = 80
_MIN_SIMILARITY = 0.7


class Positioned(Protocol):
    """Anything with a position in a YAML file, from 1."""

    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...


class Position:
    """A position, and the start of the text that it was counted from, if any."""

    def __init__(self, line: int = 1, column: int = 1, start: Positioned | None = None) -> None:
        self.line = line
        self.column = column
        self.start = start


class SpecReport:
    """Collects the findings of one file, each once."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.reflowed: set[tuple[int, int]] = set()
        """Where texts start whose lines are not the file's. A fault inside one is placed at its start."""
        self._found: dict[Finding, None] = {}

    def add(self, rule: str, at: Positioned, message: str, help: str, severity: Severity = "error") -> None:
        """Record a fault. Beyond `MAX_FINDINGS`, only a first error is kept."""
        if isinstance(at, Position) and at.start and (at.start.line, at.start.column) in self.reflowed:
            at = at.start
        if not self.full or (severity == "error" and not self.failed):
            finding = Finding(
                "spec", rule, message, None, self.path, at.line, at.column, help, severity=severity
            )
            self._found[finding] = None

    @property
    def full(self) -> bool:
        """Whether more findings would be left out."""
        return len(self._found) >= MAX_FINDINGS

    @property
    def failed(self) -> bool:
        """Whether there is an error."""
        return bool(errors_in(self._found))

    @property
    def findings(self) -> list[Finding]:
        """In the order of the file."""
        return in_order(self._found)

    def nearest(self, word: str, choices: Iterable[str]) -> str | None:
        """The choice that `word` is most likely a misspelling of, unless the finding would be left out."""
        from difflib import get_close_matches

        if self.full:
            return None
        lowered = {choice.lower(): choice for choice in sorted(choices)[:_MAX_CHOICES]}
        matches = get_close_matches(word[:_MAX_WORD].lower(), lowered, 1, _MIN_SIMILARITY)
        return lowered[matches[0]] if matches else None

    def suggest(self, word: str, choices: Iterable[str], otherwise: str) -> str:
        """A help that offers the nearest choice, if there is one."""
        match = self.nearest(word, choices)
        return f"did you mean `{match}`?" if match else otherwise


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted by file and position."""
    return sorted(findings, key=lambda f: (f.path or "", f.line or 0, f.column or 0, f.rule, f.message))


def listed(names: Iterable[str]) -> str:
    """Names in backticks, with commas between them."""
    return ", ".join(f"`{name}`" for name in names) or "none"
