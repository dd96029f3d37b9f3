"""Runs lint on a draft and, when the draft describes existing code, runs the gate on that code."""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from specc.build.linting import lint_loaded
from specc.draft.choosing import Choice, choose_conditions
from specc.draft.model import DraftClause, DraftSpec, DraftUnit
from specc.draft.proposals import Proposal
from specc.draft.yaml_text import spec_text
from specc.findings import Finding, errors_in
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.jobs.observe import OBSERVE, ObserveReply, ObserveRequest
from specc.progress import Progress
from specc.pycode.parsing import parse
from specc.pycode.scopes import free_names
from specc.spec.clause_id import ClauseId
from specc.spec.load import load_specs
from specc.spec.model import Spec

_NAME = "draft"
_MORE_ROUNDS = 1  # The first request for conditions has been made already.


class DraftChecker:
    """Each method checks the draft as it is now. `source` is the code that it describes, if any."""

    def __init__(self, gate: Gate, draft: DraftSpec, source: str | None) -> None:
        self.draft = draft
        self.source = source
        self._gate = gate
        classes = (each for each in draft.statements if isinstance(each, ast.ClassDef))
        self._in_types = {name for each in classes for name in free_names(each)}

    def faults(self, unit: DraftUnit | None = None, *, run: bool = True) -> list[Finding]:
        """The errors that `specc lint` would give. Without `run`, only those that need no sandbox."""
        specs, findings = self._loaded(unit)
        if run:
            findings += lint_loaded(self._gate, specs, list(specs), Progress())
        return errors_in(findings)

    def failure(self, unit: DraftUnit, checks: Collection[str]) -> Finding | None:
        """How the code fails `checks`, if it does. An argument that it changes is added to `mutates`."""
        while candidate := self._candidate(unit):
            errors = self._gate.judge(candidate, checks).errors
            if not errors or not self._declare_change(errors[0]):
                return errors[0] if errors else None
        return next(iter(self.faults(unit, run=False)), None)

    def choose(
        self, unit: DraftUnit, proposals: Sequence[Proposal], ask: Callable[[str], list[Proposal]]
    ) -> Choice:
        """Choose among conditions for a unit of existing code. They may name any other unit."""
        candidate = self._candidate(None)
        if candidate is None:
            return Choice(
                left_out=dict.fromkeys(proposals, "it cannot be checked while the draft has a fault")
            )
        return choose_conditions(
            self._gate, candidate, unit.name, proposals, ask, _MORE_ROUNDS if proposals else 0
        )

    def observed(self, unit: DraftUnit, clause: DraftClause) -> DraftClause | None:
        """An example of the form `call == value`, with the value that the code really gives."""
        candidate = self._candidate(unit)
        match parse(clause.text).body:
            case [ast.Expr(ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()]))] if candidate:
                text = ast.unparse(call)
                reply = self._gate.jobs(candidate).run(OBSERVE, ObserveRequest(unit.name, text))
                if isinstance(reply, ObserveReply) and reply.literal:
                    operator = "is" if reply.literal in ("None", "True", "False") else "=="
                    return DraftClause("examples", f"{text} {operator} {reply.literal}")
        return None

    def blamed(self, finding: Finding) -> tuple[DraftUnit, DraftClause] | None:
        """The clause that a finding points at."""
        for id, member in self._members().items():
            for clause in member.clauses:
                index = member.listed(clause.key).index(clause)
                if clause.key != "laws" and finding.clause == ClauseId.of(id, clause.key, index):
                    return member, clause
        return None

    def _loaded(self, unit: DraftUnit | None) -> tuple[dict[str, Spec], list[Finding]]:
        """Load the draft as a spec, or only `unit`, the units that it names, and the classes in `types`."""
        every = self.draft.units
        units = [each for each in every if unit in (None, each) or each.name in self._in_types]
        while more := [each for each in every if each not in units and each.name in _names(units)]:
            units += more
        part = replace(self.draft, units=[each for each in every if each in units], left_out=[])
        text = spec_text(part, for_checking=True)
        return load_specs({_NAME: (f"{_NAME}.yaml", text.encode())})

    def _candidate(self, unit: DraftUnit | None) -> Candidate | None:
        spec = None if self.source is None else self._loaded(unit)[0].get(_NAME)
        return Candidate(spec, self.source or "", focus=[unit.name] if unit else None) if spec else None

    def _members(self) -> dict[str, DraftUnit]:
        """Each unit and method by its id, such as `Cache` or `Cache.get`."""
        units = {unit.name: unit for unit in self.draft.units}
        return units | {f"{name}.{method.name}": method for name in units for method in units[name].methods}

    def _declare_change(self, finding: Finding) -> bool:
        member = self._members().get(finding.clause or "") if finding.rule == "mutation" else None
        named = re.search(r"changed its argument `(\w+)`", finding.message)
        if not (member and named) or named[1] in member.mutates:
            return False
        member.mutates.append(named[1])
        return True


def _names(units: Iterable[DraftUnit]) -> set[str]:
    """Every word in their signatures and clauses, so that a name in a quoted annotation counts too."""
    words = set()
    for member in (member for unit in units for member in unit.members):
        for part in (member.signature, *member.attributes.values(), *member.clauses):
            words.update(re.findall(r"\w+", str(part)))
    return words
