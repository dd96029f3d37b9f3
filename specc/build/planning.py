"""Deciding which units of a module keep their code, and which go to the model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum

from specc.build import orphans, rejected
from specc.build.code_files import read_code
from specc.build.results import BuildOptions
from specc.project import disk
from specc.project.counterexamples import with_remembered
from specc.project.evidence import Evidence, UnitRecord
from specc.project.settings import Settings
from specc.project.status import ProjectStatus
from specc.spec.fingerprint import contract, prose
from specc.spec.model import Spec
from specc.spec.unit_code import split
from specc.synth.knowledge import ProjectKnowledge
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


class Planner:
    def __init__(
        self, settings: Settings, specs: Mapping[str, Spec], project: ProjectStatus, options: BuildOptions
    ) -> None:
        self.settings = settings
        self.specs = specs
        self.project = project
        self._options = options
        self._predecessors = orphans.predecessors(settings, project, specs.values())
        self.knowledge = ProjectKnowledge(settings, specs, read_only=options.dry_run)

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
        records = evidence.units if evidence else {}
        accepted = accepted_code(self.settings, spec, evidence)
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
        task = Task(
            spec,
            used,
            present={**accepted, **resumed},
            rewrite=set(reasons),
            fixed=() if forced else supplied,
            counterexamples=with_remembered(
                self.settings, module, evidence.counterexamples if evidence else {}
            ),
            efforts=efforts,
        )
        return Plan(self.knowledge.add_to(task), accepted, records, reasons)


def accepted_code(settings: Settings, spec: Spec, evidence: Evidence | None) -> dict[str, UnitCode]:
    """The code of each unit in the module that the evidence describes, if that file is unchanged."""
    if not evidence or disk.digest_of(settings.root, evidence.module) != evidence.files[evidence.module]:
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
