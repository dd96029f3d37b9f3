"""How `diff` states what it found."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from specc.findings import Finding, Severity
from specc.spec.model import Code, Spec

_MOST_LINES = 12

Impact = Literal["breaking", "warning", "note"]
"""A warning is a change that lowers the bar, or something that could not be compared."""


class Place(NamedTuple):
    """Where in the new spec a change shows. `owner` is the id of a unit or a method."""

    spec: Spec
    owner: str = ""
    code: Code | None = None

    @property
    def name(self) -> str:
        """Its full name, as a message gives it."""
        return f"`{self.spec.name}.{self.owner}`" if self.owner else f"`{self.spec.name}`"

    def at(self, code: Code | None) -> "Place":
        """The same owner, at another line if there is one."""
        return self._replace(code=code) if code and code.text else self

    def finding(
        self, impact: Impact, rule: str, message: str, call: str | None = None, help: str | None = None
    ) -> Finding:
        """A finding here."""
        line = self.code.line if self.code else None
        unit, severity = self.owner.partition(".")[0] or None, severity_of(impact)
        path, breaking = self.spec.path, impact == "breaking"
        return Finding("diff", rule, message, call, path, line, None, help, unit, None, severity, breaking)


def about_file(impact: Impact, rule: str, message: str, path: str, help: str | None = None) -> Finding:
    """A finding with no line."""
    breaking = impact == "breaking"
    return Finding(
        "diff", rule, message, path=path, help=help, severity=severity_of(impact), breaking=breaking
    )


def severity_of(impact: Impact) -> Severity:
    """Only a breaking change is an error."""
    return "error" if impact == "breaking" else impact


def patch_lines(removed: Iterable[str], added: Iterable[str]) -> str:
    """The lines that follow a message, marked as in a patch."""
    lines = []
    for mark, texts in (("-", removed), ("+", added)):
        marked = [f"\n{mark} {line}".rstrip() for text in texts for line in text.strip().splitlines()]
        more = len(marked) - _MOST_LINES
        lines += marked if more < 2 else [*marked[:_MOST_LINES], f"\n{mark} ... and {more} more lines"]
    return "".join(lines)


def quoted(text: str) -> str:
    """Python on one line of a message."""
    line = " ".join(part.strip() for part in text.strip().splitlines())
    return f"`{line if len(line) <= 160 else line[:157] + '...'}`"


def listed(texts: Iterable[str]) -> str:
    """The first few, quoted."""
    all_of = [quoted(text) for text in texts]
    return ", ".join(all_of[:6]) + (f" and {len(all_of) - 6} more" if len(all_of) > 6 else "")
