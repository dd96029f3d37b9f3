"""What a project has learned, as it was when a build began, so that the order of work changes nothing."""

import functools
import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from importlib.util import decode_source

from specc.findings import SpeccError
from specc.project import disk, evidence_files, layout
from specc.project.evidence import digest
from specc.project.settings import Settings
from specc.spec.fingerprint import meaning
from specc.spec.model import Spec
from specc.synth import bank
from specc.synth.repair import rules_file
from specc.synth.repair.rules import Rule
from specc.synth.task import Outcome, Task


class ProjectKnowledge:
    """Make it before any module is written. `due` are the modules that this build may write."""

    def __init__(self, settings: Settings, due: Collection[str], *, read_only: bool = False) -> None:
        self._settings = settings
        self._read_only = read_only
        self._before = {name: self._accepted(name) for name in due if settings.bank}
        self._rules = rules_file.read(settings) if settings.repairs else []
        self._lessons: list[Rule] = []

    def add_to(self, task: Task) -> Task:
        """The task, with worked examples for its prompts, and rules for its repairs."""
        task = replace(task, rules=self._rules)
        worked = functools.cache(lambda: self._worked(task.spec))
        return replace(task, similar_code=lambda unit: worked()[unit]) if self._settings.bank else task

    def finish_module(self, spec: Spec, outcome: Outcome) -> None:
        """The work on a module has ended, well or badly."""
        self._lessons += outcome.learned_rules
        with disk.explained("delete", _chosen_path(spec)):
            (self._settings.root / _chosen_path(spec)).unlink(missing_ok=True)

    def save(self, tell: Callable[[str], None]) -> None:
        """Keep the rules that this build has learned, for the next."""
        rules_file.add(self._settings, self._lessons, tell)

    def _worked(self, spec: Spec) -> dict[str, list[str]]:
        """The choice is kept until `settle`: a resumed build finds a paid reply only by the same prompt."""
        settings, path = self._settings, _chosen_path(spec)
        with suppress(ValueError, LookupError, TypeError):
            earlier = json.loads(disk.read(settings.root, path) or "{}")[meaning(spec)]
            return {unit.name: list(map(str, earlier[unit.name])) for unit in spec.units}
        chosen = {
            each.name: bank.most_similar(self._bank, spec, each, settings.stdlib) for each in spec.units
        }
        if not self._read_only:
            layout.private_folder(settings)
            disk.write_atomic(settings.root / path, json.dumps({meaning(spec): chosen}))
        return chosen

    @functools.cached_property
    def _bank(self) -> list[bank.Entry]:
        entries = list(bank.built_in())
        for name in sorted({*self._before, *evidence_files.built_names(self._settings)}):
            if module := self._before[name] if name in self._before else self._accepted(name):
                with suppress(SyntaxError):  # it was built for a newer Python
                    entries += bank.entries_of(name, decode_source(module[0]), module[1])
        return entries

    def _accepted(self, name: str) -> tuple[bytes, Collection[str]] | None:
        """A module and the names of its units, if its evidence vouches for it."""
        with suppress(SpeccError):
            evidence = evidence_files.read_evidence(self._settings, name)
            data = evidence and disk.read(self._settings.root, evidence.module)
            if evidence and data and digest(data) == evidence.files[evidence.module]:
                return data, evidence.units
        return None


def _chosen_path(spec: Spec) -> str:
    return f"{layout.PRIVATE}/worked/{spec.name}.json"
