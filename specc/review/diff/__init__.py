"""What has changed in meaning and in behaviour since a commit.

With nothing changed it reads files and compares bytes, so it imports nothing heavy until it must.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from specc.findings import Finding, SpeccError
from specc.printable import counted
from specc.project import disk
from specc.project.settings import Settings
from specc.project.status import Survey, survey
from specc.review.diff.git import open_commit
from specc.review.diff.versions import Version, version_at

_ORDER = ("error", "warning", "note")


@dataclass(frozen=True)
class Diff:
    """Breaking changes come first, then what lowers the bar or could not be compared, then the rest."""

    ref: str
    commit: str | None
    """None before a repository's first commit."""
    findings: list[Finding]
    folder: str
    outdated: list[str]
    """The modules whose files in `folder` do not match their specs."""

    @property
    def breaking(self) -> bool:
        """Whether any change is."""
        return any(finding.breaking for finding in self.findings)

    @property
    def title(self) -> str:
        """What was compared."""
        if self.commit is None:
            return "Changes before the first commit"
        name, short = self.ref.removesuffix("..."), self.commit[:10]
        name = name[:10] if len(name) >= 40 and name.isalnum() else name
        since = f"the merge base with {name}" if self.ref.endswith("...") else name
        return f"Changes since {since}" + f" ({short})" * (not self.commit.startswith(name))

    @property
    def summary(self) -> list[str]:
        """How much changed, and whether the code is the code that was checked."""
        severities = [finding.severity for finding in self.findings]
        nouns = zip(_ORDER, ("breaking change", "warning", "note"), strict=True)
        counts = ", ".join(
            counted(severities.count(kind), noun) for kind, noun in nouns if kind in severities
        )
        behind = f"does not match the specs, in {counted(len(self.outdated), 'module')}"
        unknown = sum(finding.rule == "not-compared" for finding in self.findings)
        caveat = f" {counted(unknown, 'change')} could not be compared." * bool(unknown)
        verdict = "" if self.breaking or unknown else " Nothing breaking was found."
        return [
            f"{counts}.{verdict}{caveat}" if self.findings else "No change in meaning or in code.",
            f"{self.folder}/ {behind if self.outdated else 'matches the specs'}.",
        ]


def review(settings: Settings, ref: str, progress: Callable[[str], object]) -> Diff:
    """Compare the work tree with `ref`, writing nothing. Raises `SpeccError` for a bad ref or a bad spec."""
    read = cache(partial(disk.read, settings.root))
    with open_commit(settings.root, ref) as commit:
        old, findings = version_at(commit, settings, read)
        present = _survey(settings, had_specs=bool(old.paths))
        new = Version(settings, present.paths, read)
        touched: set[str] = set()
        for name in present.order:
            alike = old.spec_bytes(name) == new.spec_bytes(name) and old.code(name) == new.code(name)
            if not alike or not touched.isdisjoint(present.uses[name]):
                touched.add(name)
        names = [*sorted(old.paths.keys() - new.paths.keys()), *filter(touched.__contains__, present.order)]
        if names:
            from specc.review.diff.module_changes import module_changes

            findings += module_changes(old, new, names, progress)
    outdated = {name: state.problems for name, state in present.states.items() if not state.current}
    for problems in outdated.values():
        findings += (replace(problem, severity="warning", breaking=False) for problem in problems)
    findings.sort(key=lambda finding: _ORDER.index(finding.severity))
    return Diff(ref, commit.id, findings, settings.out, list(outdated))


def _survey(settings: Settings, *, had_specs: bool) -> Survey:
    try:
        return survey(settings, remember=False)
    except SpeccError as error:
        if had_specs and error.findings[0].rule == "no-specs":
            return Survey({}, [], [], [], {}, {}, {})
        raise
