"""Deciding which units of a module keep their code, and which go to the model."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum

from specc.build import orphans, rejected
from specc.build.code_files import accepted_text, outer_comments
from specc.build.renames import follow_renames
from specc.build.results import BuildOptions
from specc.findings import Finding
from specc.project import layout
from specc.project.counterexamples import with_remembered
from specc.project.evidence import Evidence, UnitRecord
from specc.project.settings import Settings
from specc.project.status import ProjectStatus
from specc.spec.fingerprint import contract, prose
from specc.spec.model import Spec
from specc.spec.unit_code import split
from specc.synth.earlier_builds import ProjectKnowledge
from specc.synth.task import SUPPLIED, Task, UnitCode


class Reason(Enum):
    """Why a unit goes to the model whatever the gate says of its code."""

    NO_CODE = "it has no code"
    FORCED = "--force was given"
    DESCRIPTION_CHANGED = "its description has changed"


@dataclass(frozen=True)
class Plan:
    """A task, and the accepted code that it starts from."""

    task: Task
    accepted: Mapping[str, UnitCode]
    records: Mapping[str, UnitRecord]
    reasons: Mapping[str, Reason]
    old_names: Mapping[str, str]
    """The units that have taken over code from another name, each with that name."""
    refusal: Finding | None
    """Why the build must not go on."""


class Planner:
    def __init__(
        self, settings: Settings, specs: Mapping[str, Spec], project: ProjectStatus, options: BuildOptions
    ) -> None:
        self.settings = settings
        self.knowledge = ProjectKnowledge(settings, specs, read_only=options.dry_run)
        self.start_pass(specs, project, options)

    def start_pass(self, specs: Mapping[str, Spec], project: ProjectStatus, options: BuildOptions) -> None:
        """Plan from this state of the project, before anything more is written."""
        self.specs = specs
        self.project = project
        self._options = options
        self._predecessors = orphans.predecessors(self.settings, project, specs.values())
        self._departed: dict[str, tuple[Evidence, str]] = {}
        """For each unit that has left its spec, by its contract: the evidence and the text of its module."""
        for name, state in project.states.items():
            if not state.current and (evidence := state.evidence):
                present = [unit.name for unit in specs[name].units] if name in specs else []
                if gone := [record for unit, record in evidence.units.items() if unit not in present]:
                    text = accepted_text(self.settings, evidence)
                    self._departed.update({record.contract: (evidence, text) for record in gone})

    def is_forced(self, name: str) -> bool:
        return self._options.force and name in self.project.selected

    def load_similar_code(self, names: Iterable[str]) -> None:
        """Choose the solved code for prompts before anything is written.

        A build that is interrupted and run again then makes the same requests, and can reuse the replies.
        """
        for spec in (self.specs[name] for name in names):
            if (similar_code := self.knowledge.add_to(Task(spec)).similar_code) and spec.units:
                similar_code(spec.units[0].name)

    def plan(self, module: str, used: Mapping[str, tuple[Spec, str]]) -> Plan:
        spec = self.specs[module]
        forced = self.is_forced(module)
        evidence = self.project.states[module].evidence or self._predecessors.get(module)
        records = dict(evidence.units) if evidence else {}
        text, old_names = follow_renames(spec, accepted_text(self.settings, evidence), records)
        for name, old_name in old_names.items():
            records[name] = replace(records.pop(old_name), prose=prose(spec, name))
        accepted = _units_in(spec, text, records)
        for unit in spec.units:
            if unit.name not in accepted and contract(spec, unit) in self._departed:
                other, text = self._departed[contract(spec, unit)]
                if moved := _units_in(spec, text, other.units).get(unit.name):
                    accepted[unit.name], records[unit.name] = moved, other.units[unit.name]
        supplied = {name for name, code in accepted.items() if code.origin == SUPPLIED}
        saved = rejected.load(self.settings, module)
        reasons, resumed, efforts = {}, {}, {}
        for name in (unit.name for unit in spec.units):
            if name not in accepted:
                reasons[name] = Reason.NO_CODE
            elif forced:
                reasons[name] = Reason.FORCED
            elif records[name].prose != prose(spec, name) and not self._options.keep and name not in supplied:
                reasons[name] = Reason.DESCRIPTION_CHANGED

            earlier = saved.get(name)
            if not earlier or earlier.prose != prose(spec, name):
                continue
            efforts[name] = earlier.effort
            if forced or name in supplied or not earlier.draft.code or earlier.draft == accepted.get(name):
                continue
            # An attempt that was made for a new contract shows that the accepted code has already failed it.
            if name in reasons or earlier.contract == contract(spec, name) != records[name].contract:
                resumed[name] = earlier.draft
                reasons.pop(name, None)
        path = evidence.module if evidence else layout.module_path(self.settings, module)
        task = Task(
            spec,
            used,
            present={**accepted, **resumed},
            rewrite=set(reasons),
            from_spec_alone=forced,
            fixed=() if forced else supplied,
            counterexamples=with_remembered(
                self.settings, module, evidence.counterexamples if evidence else {}
            ),
            efforts=efforts,
            comments=outer_comments(self.settings, spec, path),
        )
        refusal = None if forced else self._refusal(spec, records, accepted)
        return Plan(self.knowledge.add_to(task), accepted, records, reasons, old_names, refusal)

    def _refusal(
        self, spec: Spec, records: Mapping[str, UnitRecord], kept: Collection[str]
    ) -> Finding | None:
        """If supplied code has lost its unit while another unit lacks code, one may be the other renamed."""
        names = [unit.name for unit in spec.units]
        new = [name for name in names if name not in kept]
        gone = [name for name, record in records.items() if record.origin == SUPPLIED and name not in names]
        if not (gone and new):
            return None
        elsewhere = {contract(each, unit) for each in self.specs.values() for unit in each.units}
        if not (gone := [name for name in gone if records[name].contract not in elsewhere]):
            return None
        message = (
            f"{', '.join(gone)} has supplied code and is gone from the spec, while {', '.join(new)} has no "
            "code; specc cannot tell whether that is a rename, since their descriptions and parameters do "
            "not pair them"
        )
        help = (
            f"if it is, rename it in the module too and run `specc adopt {spec.name}`; if not, build once "
            f"without {', '.join(new)}, or let `specc build --force {spec.name}` write the whole module again"
        )
        line = spec.unit(new[0]).signature.line
        return Finding("build", "supplied", message, path=spec.path, line=line, help=help, unit=new[0])


def accepted_code(settings: Settings, spec: Spec, evidence: Evidence | None) -> dict[str, UnitCode]:
    """The code of each unit in the module that the evidence describes, if that file is unchanged."""
    return _units_in(spec, accepted_text(settings, evidence), evidence.units if evidence else {})


def _units_in(spec: Spec, text: str, records: Mapping[str, UnitRecord]) -> dict[str, UnitCode]:
    return {
        name: UnitCode(code, records[name].origin, records[name].repair)
        for name, code in split(spec, text).items()
        if name in records
    }
