"""A sketch before specc's own lint and, when it is drafted from code, before the gate."""

import ast
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from specc.build.linting import faults_of
from specc.draft.read_clauses import names_in
from specc.draft.model import Claim, Entry, Sketch
from specc.draft.yaml_text import spec_text
from specc.findings import Finding, errors_in
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.spec.load import load_specs
from specc.spec.model import Spec

_NAME = "draft"


class Examiner:
    """Each answer is about the sketch as it stands. `source` is the code that it describes, if any."""

    def __init__(self, gate: Gate, sketch: Sketch, source: str | None) -> None:
        self.sketch = sketch
        self.source = source
        self._gate = gate
        classes = (each for each in sketch.statements if isinstance(each, ast.ClassDef))
        self._in_types = {name for each in classes for name in names_in(each)}

    def faults(self, unit: Entry | None = None, *, run: bool = True) -> list[Finding]:
        """The errors that `specc lint` would give. Without `run`, only those that reading shows."""
        specs, findings = self._loaded(unit)
        findings += faults_of(self._gate, specs, specs) if run else ()
        return errors_in(findings)

    def failure(self, unit: Entry, checks: Collection[str]) -> Finding | None:
        """How the code fails those checks, if it does. An argument that it changes is declared on the way."""
        while subject := self._subject(unit):
            errors = self._gate.judge(subject, checks).errors
            if not errors or not self._declare_change(errors[0]):
                return errors[0] if errors else None
        return next(iter(self.faults(unit, run=False)), None)

    def observed(self, unit: Entry, claim: Claim) -> Claim | None:
        """An example of the form `call == value`, with the value that the code really gives."""
        subject = self._subject(unit)
        match ast.parse(claim.text).body:
            case [ast.Expr(ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()]))] if subject:
                text = ast.unparse(call)
                answer = self._gate.trial(subject).run(
                    "specc.jobs.child.observe:observe", call=text, unit=unit.name
                )
                if value := answer.get("value"):
                    return Claim("examples", f"{text} {'is' if value.isalpha() else '=='} {value}")
        return None

    def blamed(self, finding: Finding) -> tuple[Entry, Claim] | None:
        """The claim that a finding points at."""
        owner, _, rest = (finding.clause or "").partition("/")
        key, _, index = rest.partition("/")
        if entry := self._entry(owner):
            for claim in entry.claims:
                if claim.key == key and str(entry.listed(claim.key).index(claim)) == index:
                    return entry, claim
        return None

    def _loaded(self, unit: Entry | None) -> tuple[dict[str, Spec], list[Finding]]:
        """For one unit, only the units that it names come along, and the classes that `types` may name."""
        every = self.sketch.units
        units = [each for each in every if unit in (None, each) or each.name in self._in_types]
        while more := [each for each in every if each not in units and each.name in _names(units)]:
            units += more
        part = replace(self.sketch, units=[each for each in every if each in units], left_out=[])
        text = spec_text(part, trial=True)
        return load_specs({_NAME: (f"{_NAME}.yaml", text.encode())})

    def _subject(self, unit: Entry) -> Candidate | None:
        spec = None if self.source is None else self._loaded(unit)[0].get(_NAME)
        return Candidate(spec, self.source or "", focus=[unit.name]) if spec else None

    def _entry(self, id: str) -> Entry | None:
        name, _, method = id.partition(".")
        unit = next((each for each in self.sketch.units if each.name == name), None)
        return next((each for each in unit.methods if each.name == method), None) if unit and method else unit

    def _declare_change(self, finding: Finding) -> bool:
        entry = self._entry(finding.clause or "") if finding.rule == "mutation" else None
        named = re.search(r"changed its argument `(\w+)`", finding.message)
        if not (entry and named) or named[1] in entry.mutates:
            return False
        entry.mutates.append(named[1])
        return True


def _names(units: Iterable[Entry]) -> set[str]:
    """Words, so that a quoted annotation counts."""
    members = [member for unit in units for member in unit.members]
    texts = (
        str(part) for each in members for part in (each.signature, *each.attributes.values(), *each.claims)
    )
    return set(re.findall(r"\w+", " ".join(texts)))
