"""What earlier builds can teach this one: solved code for prompts, and rewrite rules for repairs."""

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
    """The project as it was when the build began, so that prompts do not depend on the order of work.

    Create it before any module is written. `due` names the modules that this build may write.
    """

    def __init__(self, settings: Settings, due: Collection[str], *, read_only: bool = False) -> None:
        self._settings = settings
        self._read_only = read_only
        self._at_start = {name: self._accepted_module(name) for name in due if settings.bank}
        self._rules = rules_file.read(settings) if settings.repairs else []
        self._learned: list[Rule] = []

    def add_to(self, task: Task) -> Task:
        """Return the task with solved code for its prompts and rules for its repairs."""
        task = replace(task, rules=self._rules)
        if not self._settings.bank:
            return task
        chosen = functools.cache(lambda: self._similar_code(task.spec))
        return replace(task, similar_code=lambda unit: chosen()[unit])

    def finish_module(self, spec: Spec, outcome: Outcome) -> None:
        """Note the rules that a module taught, and forget the solved code that was chosen for it."""
        self._learned += outcome.learned_rules
        with disk.explained("delete", _chosen_path(spec)):
            (self._settings.root / _chosen_path(spec)).unlink(missing_ok=True)

    def save(self, tell: Callable[[str], None]) -> None:
        """Keep the rules that this build has learned, for the next."""
        rules_file.add(self._settings, self._learned, tell)

    def _similar_code(self, spec: Spec) -> dict[str, list[str]]:
        """The choice is stored, because a resumed build can reuse a reply only if its prompt is the same."""
        settings = self._settings
        path = _chosen_path(spec)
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
    def _bank(self) -> list[bank.SolvedUnit]:
        entries = list(bank.built_in())
        for name in sorted({*self._at_start, *evidence_files.built_names(self._settings)}):
            module = self._at_start[name] if name in self._at_start else self._accepted_module(name)
            if module:
                source, units = module
                with suppress(SyntaxError):  # It was built for a newer Python.
                    entries += bank.entries_of(name, decode_source(source), units)
        return entries

    def _accepted_module(self, name: str) -> tuple[bytes, Collection[str]] | None:
        """A module and the names of its units, if the file matches its evidence."""
        with suppress(SpeccError):
            evidence = evidence_files.read_evidence(self._settings, name)
            data = evidence and disk.read(self._settings.root, evidence.module)
            if evidence and data and digest(data) == evidence.files[evidence.module]:
                return data, evidence.units
        return None


def _chosen_path(spec: Spec) -> str:
    return f"{layout.PRIVATE}/worked/{spec.name}.json"
