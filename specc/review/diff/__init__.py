"""What has changed in meaning and in behaviour since a commit.

When nothing has changed, `diff` only compares bytes, so the slow imports wait until there is a change.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from specc.findings import Finding, Severity, SpeccError
from specc.printable import counted
from specc.project import disk
from specc.project.evidence_files import built_names
from specc.project.modules import ProjectModules
from specc.project.settings import Settings
from specc.project.status import ProjectStatus, read_status
from specc.review.diff.git import open_commit
from specc.review.diff.strength_changes import StrengthChange, strength_changes
from specc.review.diff.versions import Version, changed_imports, version_at

_SEVERITY_NOUNS: dict[Severity, str] = {"error": "breaking change", "warning": "warning", "note": "note"}
"""In the order in which findings are listed."""
_FULL_HASH, _SHORT_HASH = 40, 10


@dataclass(frozen=True)
class Diff:
    """The result of `specc diff`. Its findings are sorted by severity."""

    ref: str
    commit: str | None
    """None before a repository's first commit."""
    findings: list[Finding]
    folder: str
    outdated: list[str]
    """The modules whose files in `folder` do not match their specs."""
    strength: list[StrengthChange]

    @property
    def breaking(self) -> bool:
        """Whether any change can break a caller."""
        return any(finding.breaking for finding in self.findings)

    @property
    def may_break(self) -> bool:
        """Whether a change is breaking, or could not be compared and so is not known to be safe."""
        unknown = (each for each in self.findings if each.rule == "not-compared" and each.severity != "note")
        return self.breaking or any(unknown)

    @property
    def title(self) -> str:
        """What was compared."""
        if self.commit is None:
            return "Changes before the first commit"
        name = self.ref.removesuffix("...")
        if len(name) >= _FULL_HASH and name.isalnum():
            name = name[:_SHORT_HASH]
        since = f"the merge base with {name}" if self.ref.endswith("...") else name
        commit = "" if self.commit.startswith(name) else f" ({self.commit[:_SHORT_HASH]})"
        return f"Changes since {since}{commit}"

    @property
    def summary(self) -> list[str]:
        """How much changed, and whether the code is the code that was checked."""
        totals = Counter(finding.severity for finding in self.findings)
        counts = [counted(totals[kind], noun) for kind, noun in _SEVERITY_NOUNS.items() if totals[kind]]
        changes = ", ".join(counts) + "."
        if not self.findings:
            changes = "No change in meaning or in code."
        elif unknown := sum(finding.rule == "not-compared" for finding in self.findings):
            changes += f" {counted(unknown, 'change')} could not be compared."
        elif not self.breaking:
            changes += " Nothing breaking was found."
        mismatch = f"does not match the specs, in {counted(len(self.outdated), 'module')}"
        output = f"{self.folder}/ {mismatch if self.outdated else 'matches the specs'}."
        return [changes, *map(str, self.strength), output]


def review(settings: Settings, ref: str, progress: Callable[[str], object]) -> Diff:
    """Compare the work tree with `ref`, writing nothing. Raises `SpeccError` for a bad ref or a bad spec."""
    read = cache(partial(disk.read, settings.root))
    with open_commit(settings.root, ref) as commit:
        old, findings = version_at(commit, settings, read)
        present = _survey(settings, had_specs=bool(old.paths))
        new = Version(settings, present.paths, read, ProjectModules(settings, read))
        touched: set[str] = set()
        for name in present.order:
            alike = old.spec_bytes(name) == new.spec_bytes(name) and old.code(name) == new.code(name)
            imports = changed_imports(old, new, present.states[name].imports)
            if not alike or imports or not touched.isdisjoint(present.uses[name]):
                touched.add(name)
        removed = sorted(old.paths.keys() - new.paths.keys())
        if names := removed + [name for name in present.order if name in touched]:
            from specc.review.diff.module_changes import module_changes

            findings += module_changes(old, new, names, progress)
        built = [name for name in present.order if name in touched and present.states[name].current]
        strength = [each for name in built for each in strength_changes(old, new, name)]
    outdated = {name: state.problems for name, state in present.states.items() if not state.current}
    for problems in outdated.values():
        findings += (replace(problem, severity="warning", breaking=False) for problem in problems)
    findings.sort(key=lambda finding: list(_SEVERITY_NOUNS).index(finding.severity))
    return Diff(ref, commit.id, findings, settings.out, list(outdated), strength)


def _survey(settings: Settings, *, had_specs: bool) -> ProjectStatus:
    try:
        return read_status(settings, remember=False)
    except SpeccError as error:
        if had_specs and error.findings[0].rule == "no-specs" and not built_names(settings):
            return ProjectStatus({}, [], [], [], {}, {}, {})
        raise
