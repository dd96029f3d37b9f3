"""The attempt loop: ask for one unit's code, run the gate, and send the smallest failure back."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from specc.emit.module import assemble
from specc.findings import Finding, syntax_finding
from specc.gate.feasibility import no_result
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report, Result
from specc.progress import Progress
from specc.project.counterexamples import MAX_COUNTEREXAMPLES
from specc.pycode.digest import code_digest
from specc.pycode.source import identifiers
from specc.spec.clause_id import ClauseId
from specc.spec.model import Spec
from specc.spec.partial import declared_with, restricted
from specc.synth import blame
from specc.synth.attempts import UnitAttempts
from specc.synth.model_client import ModelClient
from specc.synth.prompt import Retry
from specc.synth.repair.learning import learn_rule
from specc.synth.repair.rules import Rule
from specc.synth.repair.search import find_repair
from specc.synth.task import SUPPLIED, Outcome, Task, UnitCode, UnitFailure

_SEARCH_CHECKS = ("properties", "symbolic")


def synthesize(task: Task, gate: Gate, client: ModelClient, progress: Progress) -> Outcome:
    """Raises `OverBudget`, or `SpeccError` when a model cannot be reached."""
    return _AttemptLoop(task, gate, client, progress).run()


def module_of(task: Task, spec: Spec, units: Mapping[str, UnitCode], python: str) -> str:
    """The assembled module, in which the code that was there before keeps its names."""
    used = [task.used[name][0] for name in spec.used]
    keep = [name for name, unit_code in units.items() if unit_code == task.present.get(name)]
    code = {name: unit_code.code for name, unit_code in units.items()}
    return task.comments.around(assemble(spec, code, used=used, python=python, keep=keep))


@dataclass(frozen=True)
class _Round:
    """The code of some units, and the gate's report on it."""

    units: Mapping[str, UnitCode]
    candidate: Candidate
    report: Report


class _Stop(Exception):
    """No further attempt could help."""


class _AttemptLoop:
    def __init__(self, task: Task, gate: Gate, client: ModelClient, progress: Progress) -> None:
        self.task = task
        self.spec = task.spec
        self.gate = gate
        self.progress = progress
        self.attempts = {
            unit.name: UnitAttempts(task, unit, gate.settings, client, progress) for unit in self.spec.units
        }
        self.units = dict(task.starting_code)
        self.given_up: set[str] = set()
        """The units that failed, and those that depend on them."""
        self.given_up_code: dict[str, UnitCode] = {}
        self.written: list[str] = []
        """The name of a unit for each time that it got new code, in order."""
        self.found = {target: list(cases) for target, cases in task.counterexamples.items()}
        """The counterexamples for each unit or law, the newest first."""
        self.failures: list[UnitFailure] = []
        self.notes: list[Finding] = []
        self.last: _Round | None = None
        self.may_repair = gate.settings.repairs and bool(client.models)  # `--model none` only checks.
        self.searched: set[UnitCode] = set()
        """Code for which a repair has been sought, and code that is itself a repair."""
        self.mistakes: dict[str, UnitCode] = {}
        """For each unit, the last new code whose failure was sent to the model."""

    def run(self) -> Outcome:
        with suppress(_Stop):
            for name in self.attempts:
                due = name not in self.units or (name in self.task.rewrite and name not in self.written)
                if due and name not in self.given_up:
                    self._start(name)
            last = self.last
            if not (last and last.candidate.focus is None and last.units == self.units):
                self._retry_until_accepted(None)
        units = {**self.units, **self.given_up_code}
        efforts = {name: attempts.effort for name, attempts in self.attempts.items()}
        if self.last and not self.failures:
            source = self.last.candidate.source
            rules = self._learned_rules() if self.may_repair and self.gate.settings.learn_rules else []
            return Outcome(source, self.last.report, units, efforts, self.found, (), self.notes, rules)
        try:
            source = module_of(self.task, self.spec, units, self.gate.settings.target_python) if units else ""
        except SyntaxError:
            source = ""
        return Outcome(source, None, units, efforts, self.found, self.failures, self.notes)

    def _start(self, name: str) -> None:
        """Get the first code for a unit, and check it against every condition that was waiting for it."""
        before = restricted(self.spec, self.units)[0]
        present = self.units.get(name)
        if self._rewrite(name, Retry(present.code, "") if present else None):
            after = restricted(self.spec, self.units)[0]
            self._retry_until_accepted({name, *_changed_targets(before, after)})
        else:
            self._give_up(UnitFailure(name, ()))

    def _retry_until_accepted(self, focus: set[str] | None) -> None:
        """Repair, rewrite or give up units until the gate accepts those that remain."""
        best: _Round | None = None
        while self.units or not self.attempts:
            latest = self.last = self._judge(focus)
            if latest.report.verdict == "accepted":
                return
            suspects = self._suspects(latest)
            if faults := self._faults_beyond_code(latest):
                self.failures.append(UnitFailure(next(iter(suspects), ""), faults, latest.candidate.source))
                raise _Stop
            self._record_failure(latest, suspects[0])
            if best is None or blame.progress_rank(latest.report) > blame.progress_rank(best.report):
                best = latest
            name = self._change_one_unit(latest, best)
            if name is None:
                self.units = dict(best.units)
                culprit = self._suspects(best)[0]
                self._give_up(UnitFailure(culprit, best.report.errors, best.candidate.source, rejected=True))
                best = None
            elif focus is not None:
                focus.add(name)

    def _change_one_unit(self, latest: _Round, best: _Round) -> str | None:
        """Try a repair, then new code for the main suspect, then new code for the best round's suspects."""
        suspects = self._suspects(latest)
        retries = [(latest, suspects[0]), *((best, name) for name in self._suspects(best))]
        for name in suspects:
            if self._repair(latest, name):
                return name
        for round_, name in retries:
            if self._retry(round_, name):
                return name
        return None

    def _judge(self, focus: Collection[str] | None) -> _Round:
        spec, deferred = restricted(self.spec, self.units)
        targets = {*self.units, *spec.laws}
        chosen = (targets if focus is None else targets.intersection(focus)) - deferred
        candidate = Candidate(spec, "", self.task.used, self.found, None if chosen == targets else chosen)
        try:
            source = module_of(self.task, spec, self.units, self.gate.settings.target_python)
        except SyntaxError as error:
            finding = syntax_finding("static", error)
            report = Report("rejected", (Result("static", "failed", 1, findings=(finding,)),))
        else:
            candidate = replace(candidate, source=source)
            report = self.gate.judge(
                candidate, on_check=lambda check: self.progress.status(f"{spec.name}: {check}")
            )
        self._count_holdout(spec, report)
        if report.verdict == "accepted" and self.written and focus is not None:
            self.attempts[self.written[-1]].tell("passed")
        return _Round(dict(self.units), candidate, report)

    def _count_holdout(self, spec: Spec, report: Report) -> None:
        if any(result.check == "holdout" and result.status != "skipped" for result in report.results):
            for name in {clause.unit for clause in spec.clauses_in("holdout")}:
                self.attempts[name].count_holdout(self.units[name])

    def _suspects(self, round_: _Round) -> list[str]:
        errors = round_.report.errors
        named = blame.suspects(round_.candidate, errors[0]) if errors else []
        newest = [name for name in self.written[-1:] if name in round_.units]
        return named or newest or [unit.name for unit in reversed(round_.candidate.spec.units)]

    def _faults_beyond_code(self, latest: _Round) -> list[Finding]:
        """The findings, if the fault lies with the spec or the gate, so that other code would fail too."""
        if latest.report.verdict == "incomplete" or latest.report.blames_spec or not latest.units:
            return latest.report.errors
        for result in latest.report.results:
            if result.counterexample and result.check in _SEARCH_CHECKS:
                fault = no_result(self.gate, latest.candidate, result.target, result.counterexample)
                return [fault] if fault else []
        return []

    def _record_failure(self, latest: _Round, suspect: str) -> None:
        first = latest.report.errors[0]
        self.attempts[suspect].tell(f"{first.check}: {first.message}")
        self.attempts[suspect].mark_rejected(latest.units[suspect])
        if first.check == "holdout":
            message = f"a candidate passed every check but this holdout: {first.message}"
            help = "the conditions allow wrong code here; `specc audit` shows more such gaps"
            self.notes.append(replace(first, message=message, help=help, severity="warning"))
        for result in latest.report.results:
            if result.counterexample and result.check in _SEARCH_CHECKS:
                cases = dict.fromkeys([result.counterexample, *self.found.get(result.target, ())])
                self.found[result.target] = list(cases)[:MAX_COUNTEREXAMPLES]

    def _repair(self, latest: _Round, name: str) -> bool:
        """Look for a repair, once for any code. A repair of a repair is too likely to pass by luck."""
        unit_code = latest.units[name]
        untouchable = unit_code.origin == SUPPLIED or name in restricted(self.spec, latest.units)[1]
        if not self.may_repair or untouchable or unit_code in self.searched:
            return False
        self.searched.add(unit_code)
        self.progress.status(f"{self.spec.name}: looking for a repair of {name}")
        serial = len(self.searched)
        repair = find_repair(self.gate, latest.candidate, latest.report, name, self.task.rules, serial)
        if repair is None:
            return False
        history = f"{unit_code.repair}; {repair.name}" if unit_code.repair else repair.name
        self._write(name, UnitCode(repair.code, unit_code.origin, history))
        self.searched.add(self.units[name])
        self.attempts[name].tell(f"trying a repair ({repair.name})")
        return True

    def _learned_rules(self) -> list[Rule]:
        corrected = [name for name in self.mistakes if not self.units[name].repair]
        rules = (learn_rule(self.mistakes[name].code, self.units[name].code) for name in corrected)
        return [rule for rule in rules if rule]

    def _retry(self, round_: _Round, name: str) -> bool:
        self.units = dict(round_.units)
        problem = blame.feedback(round_.candidate, round_.report)
        if problem and name in self.written:
            self.mistakes[name] = round_.units[name]
        return self._rewrite(name, Retry(round_.units[name].code, problem) if problem else None)

    def _rewrite(self, name: str, retry: Retry | None) -> bool:
        remaining = restricted(self.spec, self.attempts.keys() - self.given_up)[0]
        unit_code = self.attempts[name].next_code(remaining, retry)
        if unit_code is None:
            return False
        self._write(name, unit_code)
        return True

    def _write(self, name: str, unit_code: UnitCode) -> None:
        """Give a unit new code. If that is the code it had, it keeps its text and its author."""
        present = self.task.present.get(name)
        same = present and code_digest(name, present.code) == code_digest(name, unit_code.code)
        self.units[name] = present if present and same else unit_code
        self.written.append(name)

    def _give_up(self, failure: UnitFailure) -> None:
        """Set a unit aside, with all that need it, so that the others can go on."""
        if not failure.findings and (problem := self.attempts[failure.unit].reply_problem):
            message = f"no reply held usable code: {problem}"
            finding = Finding("build", "no-code", message, path=self.spec.path)
            failure = replace(failure, findings=[finding], rejected=True)
        self.failures.append(failure)
        failed = {failure.unit}
        while failed:
            self.given_up |= failed
            for name in failed & self.units.keys():
                self.given_up_code[name] = self.units.pop(name)
            failed = {unit.name for unit in self.spec.units if declared_with(unit) & self.given_up}
            failed |= {name for name, each in self.units.items() if identifiers(each.code) & self.given_up}
            failed -= self.given_up


def _changed_targets(before: Spec, after: Spec) -> list[str]:
    """The targets that have gained a condition."""
    laws = enumerate(zip(before.invariants, after.invariants, strict=True))
    return [
        *(unit.name for unit in after.units if unit not in before.units),
        *(ClauseId.of_law(index) for index, (old, new) in laws if old != new),
    ]
