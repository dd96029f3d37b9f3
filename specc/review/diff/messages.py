"""Builds the findings of `diff`, and formats the code that they quote."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from specc.findings import Finding, Severity
from specc.spec.model import Code, Spec

_MAX_PATCH_LINES = 12
_MAX_QUOTED_CHARACTERS = 160
_MAX_LISTED = 6

Impact = Literal["breaking", "warning", "note"]
"""A warning is a change that weakens the checks, or something that could not be compared."""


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
        """A finding at this place."""
        finding = about_file(impact, rule, message, self.spec.path)
        line = self.code.line if self.code else None
        return replace(finding, call=call, line=line, help=help, unit=self.owner.partition(".")[0] or None)


def about_file(impact: Impact, rule: str, message: str, path: str) -> Finding:
    """A finding about a whole file. Only a breaking change is an error."""
    severity: Severity = "error" if impact == "breaking" else impact
    return Finding("diff", rule, message, path=path, severity=severity, breaking=impact == "breaking")


def patch_lines(removed: Iterable[str], added: Iterable[str]) -> str:
    """The lines that follow a message, marked as in a patch."""
    lines = []
    for mark, texts in (("-", removed), ("+", added)):
        marked = [f"\n{mark} {line}".rstrip() for text in texts for line in text.strip().splitlines()]
        more = len(marked) - _MAX_PATCH_LINES
        if more > 1:
            marked[_MAX_PATCH_LINES:] = [f"\n{mark} ... and {more} more lines"]
        lines += marked
    return "".join(lines)


def quoted(text: str) -> str:
    """Python on one line of a message."""
    line = " ".join(part.strip() for part in text.strip().splitlines())
    if len(line) > _MAX_QUOTED_CHARACTERS:
        line = line[: _MAX_QUOTED_CHARACTERS - len("...")] + "..."
    return f"`{line}`"


def listed(texts: Iterable[str]) -> str:
    """The first few texts, quoted, and the number of the others."""
    items = [quoted(text) for text in texts]
    more = len(items) - _MAX_LISTED
    return ", ".join(items[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")
