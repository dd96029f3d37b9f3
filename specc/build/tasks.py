"""Which of a module's code stays, and which goes to the model."""

from collections.abc import Mapping
from dataclasses import dataclass

from specc.build import shelf
from specc.build.subjects import read_code
from specc.emit.module import split
from specc.project import disk
from specc.project.evidence import Evidence, UnitRecord
from specc.project.settings import Settings
from specc.spec.fingerprint import contract, prose
from specc.spec.model import Spec
from specc.synth.task import SUPPLIED, Task, UnitCode


@dataclass(frozen=True)
class Plan:
    """A task, and the accepted code that it starts from."""

    task: Task
    accepted: Mapping[str, UnitCode]
    records: Mapping[str, UnitRecord]
    reasons: Mapping[str, str]
    """The units that go to the model whatever the gate says, and why."""


def plan(
    settings: Settings,
    spec: Spec,
    used: Mapping[str, tuple[Spec, str]],
    evidence: Evidence | None,
    *,
    force: bool,
    keep: bool,
) -> Plan:
    """`evidence` is that of the module to start from."""
    records = evidence.units if evidence else {}
    accepted = accepted_code(settings, spec, evidence) if evidence else {}
    supplied = {name for name, draft in accepted.items() if draft.origin == SUPPLIED}
    reasons = {}
    for name in (unit.name for unit in spec.units):
        if name not in accepted:
            reasons[name] = "it has no code"
        elif force:
            reasons[name] = "--force was given"
        elif records[name].prose != prose(spec, name) and not keep and name not in supplied:
            reasons[name] = "its description has changed"

    shelved = shelf.shelved(settings, spec.name)
    earlier = {
        unit.name: shelved[unit.name]
        for unit in spec.units
        if unit.name in shelved and shelved[unit.name].prose == prose(spec, unit)
    }
    # The accepted code of these has already failed the contract that they now have.
    outgrown = [
        name
        for name in earlier.keys() & accepted.keys() - supplied
        if earlier[name].contract == contract(spec, name) != records[name].contract
    ]
    resumed = {name: earlier[name].draft for name in (*reasons, *outgrown) if name in earlier and not force}
    resumed = {name: draft for name, draft in resumed.items() if draft.code and draft != accepted.get(name)}
    task = Task(
        spec,
        used,
        present={**accepted, **resumed},
        rewrite=reasons.keys() - resumed.keys(),
        fixed=() if force else supplied,
        counterexamples=evidence.counterexamples if evidence else {},
        efforts={name: each.effort for name, each in earlier.items()},
    )
    return Plan(task, accepted, records, {name: why for name, why in reasons.items() if name not in resumed})


def accepted_code(settings: Settings, spec: Spec, evidence: Evidence) -> dict[str, UnitCode]:
    """The units of the module that the evidence vouches for, if that module is still there."""
    if disk.digest_of(settings.root, evidence.module) != evidence.files[evidence.module]:
        return {}
    try:
        codes = split(spec, read_code(settings.root / evidence.module))
    except SyntaxError:  # it was built for a newer Python
        return {}
    return {
        name: UnitCode(code, evidence.units[name].origin, evidence.units[name].repair)
        for name, code in codes.items()
        if name in evidence.units
    }
