"""Removing the output of deleted specs. A spec that was only renamed or moved keeps its code."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from specc.build import backups
from specc.build.code_files import accepted_text
from specc.build.renames import follow_renames
from specc.build.results import BuildOptions, ModuleResult, Status
from specc.findings import SpeccError, errors_in
from specc.project import evidence_files, store
from specc.project.evidence import Evidence, UnitRecord
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.project.status import ProjectStatus
from specc.spec.fingerprint import contract
from specc.spec.model import Spec


def predecessors(settings: Settings, project: ProjectStatus, specs: Iterable[Spec]) -> dict[str, Evidence]:
    """For each spec that was never built, the evidence of the deleted spec that is most like it.

    They must share a unit, with the same contract or under a new name. The code still has to pass the gate.
    """
    deleted = []
    for name in evidence_files.built_names(settings):
        with suppress(SpeccError):
            if name not in project.paths and (evidence := evidence_files.read_evidence(settings, name)):
                deleted.append(evidence)
    matches = {}
    for spec in specs:
        if deleted and not project.states[spec.name].evidence:
            shared = [_shared_units(settings, spec, each) for each in deleted]
            if max(shared):
                matches[spec.name] = deleted[shared.index(max(shared))]
    return matches


def remove_orphans(
    settings: Settings, project: ProjectStatus, results: Mapping[str, ModuleResult], options: BuildOptions
) -> list[ModuleResult]:
    """The files of a spec that was renamed stay until it has been built under its new name."""
    if options.dry_run:
        reason = "its spec is gone, so its files would be removed"
        return [ModuleResult(name, "planned", reasons=[reason]) for name in project.orphans]
    accepted = {name for name, result in results.items() if result.status == "accepted"}
    unbuilt = [name for name in project.order if not (name in accepted or project.states[name].current)]
    specs = read_specs(settings, unbuilt).values() if unbuilt else ()
    new_names = {old.name: name for name, old in predecessors(settings, project, specs).items()}
    carried = {unit.code for name in accepted for unit in _units(results[name].evidence).values()}
    removed = []
    for name in project.orphans:
        if name in new_names and new_names[name] in unbuilt:
            reason = f"its spec is gone, but its files stay until {new_names[name]} has taken over their code"
            removed.append(ModuleResult(name, "waiting", reasons=[reason]))
            continue
        old = project.states[name].evidence
        staying = [each for each, unit in _units(old).items() if unit.code in carried]
        findings = [
            *backups.save_accepted(settings, old, None, staying),
            *store.remove_orphan(settings, name),
        ]
        status: Status = "refused" if errors_in(findings) else "removed"
        removed.append(ModuleResult(name, status, findings, ["its spec is gone"]))
    return removed


def _shared_units(settings: Settings, spec: Spec, old: Evidence) -> int:
    contracts = {contract(spec, unit) for unit in spec.units}
    same = sum(unit.contract in contracts for unit in old.units.values())
    _, renamed = follow_renames(spec, accepted_text(settings, old), old.units)
    # Across specs, equal parameters alone are too weak a sign.
    return same + sum(bool(spec.unit(name).description) for name in renamed)


def _units(evidence: Evidence | None) -> Mapping[str, UnitRecord]:
    return evidence.units if evidence else {}
