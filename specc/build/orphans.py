"""The output of specs that are gone. A spec that was only renamed or moved keeps its code."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from specc.build import shelf
from specc.build.outcomes import BuildOptions, Built
from specc.findings import SpeccError, errors_in
from specc.project import evidence_files, store
from specc.project.evidence import Evidence, UnitRecord
from specc.project.settings import Settings
from specc.project.sources import read_specs
from specc.project.status import Survey
from specc.spec.fingerprint import contract
from specc.spec.model import Spec


def predecessors(settings: Settings, found: Survey, specs: Iterable[Spec]) -> dict[str, Evidence]:
    """For each spec that was never built, the evidence of the deleted spec that is most like it.

    They must share a unit, with the same contract. The code still has to pass the gate.
    """
    gone: list[Evidence] = []
    for name in (name for name in evidence_files.built_names(settings) if name not in found.paths):
        with suppress(SpeccError):
            gone += filter(None, [evidence_files.read_evidence(settings, name)])
    matches = {}
    for spec in (spec for spec in specs if gone and not found.states[spec.name].evidence):
        contracts = {contract(spec, unit) for unit in spec.units}
        shared = [sum(unit.contract in contracts for unit in each.units.values()) for each in gone]
        if max(shared):
            matches[spec.name] = gone[shared.index(max(shared))]
    return matches


def remove_orphans(
    settings: Settings, found: Survey, worked: Mapping[str, Built], orders: BuildOptions
) -> list[Built]:
    """The files of a spec that was renamed stay until it has been built under its new name."""
    if orders.dry_run:
        reason = "its spec is gone, so its files would be removed"
        return [Built(name, "planned", reasons=[reason]) for name in found.orphans]
    accepted = {name for name, built in worked.items() if built.status == "accepted"}
    unbuilt = [name for name in found.order if not (name in accepted or found.states[name].current)]
    specs = read_specs(settings, unbuilt).values() if unbuilt else ()
    heirs = {old.name: name for name, old in predecessors(settings, found, specs).items()}
    carried = {unit.code for name in accepted for unit in _units(worked[name].evidence).values()}
    removed = []
    for name in found.orphans:
        if name in heirs and heirs[name] in unbuilt:
            reason = f"its spec is gone, but its files stay until {heirs[name]} has taken over their code"
            removed.append(Built(name, "waiting", reasons=[reason]))
            continue
        old = found.states[name].evidence
        staying = [each for each, unit in _units(old).items() if unit.code in carried]
        findings = [*shelf.keep_supplied(settings, old, staying), *store.remove_orphan(settings, name)]
        removed.append(
            Built(name, "refused" if errors_in(findings) else "removed", findings, ["its spec is gone"])
        )
    return removed


def _units(evidence: Evidence | None) -> Mapping[str, UnitRecord]:
    return evidence.units if evidence else {}
