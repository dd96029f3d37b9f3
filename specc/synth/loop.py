"""Generate, check, and send the smallest failure back, one unit at a time."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from specc.emit.module import assemble, code_digest
from specc.findings import Finding, syntax_finding
from specc.gate.feasibility import no_result
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report, Result
from specc.progress import Progress
from specc.pycode.scopes import identifiers
from specc.spec.model import Spec
from specc.spec.partial import declared_with, restricted
from specc.synth import blame
from specc.synth.attempts import UnitAttempts
from specc.synth.model_client import ModelClient
from specc.synth.prompt import Retry
from specc.synth.repair.learning import lesson
from specc.synth.repair.rules import Rule
from specc.synth.repair.search import find_repair
from specc.synth.task import SUPPLIED, Outcome, Task, UnitCode, UnitFailure

MOST_COUNTEREXAMPLES = 20
"""For each target. The oldest give way."""


def synthesize(task: Task, gate: Gate, client: ModelClient, voice: Progress) -> Outcome:
    """Raises `OverBudget`, or `SpeccError` when a model cannot be reached."""
    return _Loop(task, gate, client, voice).run()


def module_of(task: Task, spec: Spec, drafts: Mapping[str, UnitCode], python: str) -> str:
    """The assembled module, in which the code that was there before keeps its names."""
    used = [task.used[name][0] for name in spec.used]
    keep = [name for name, draft in drafts.items() if draft == task.present.get(name)]
    code = {name: draft.code for name, draft in drafts.items()}
    return assemble(spec, code, used=used, python=python, keep=keep)


@dataclass(frozen=True)
class _Round:
    """Some drafts, and what the gate made of them."""

    drafts: Mapping[str, UnitCode]
    subject: Candidate
    report: Report


class _Stop(Exception):
    """No further attempt could help."""


class _Loop:
    def __init__(self, task: Task, gate: Gate, client: ModelClient, voice: Progress) -> None:
        self.task = task
        self.spec = task.spec
        self.gate = gate
        self.voice = voice
        self.writers = {
            unit.name: UnitAttempts(task, unit, gate.settings, client, voice) for unit in self.spec.units
        }
        self.drafts = dict(task.present)
        self.shelved: dict[str, UnitCode] = {}
        """The code of the units that are `lost`, where they have any."""
        self.lost: set[str] = set()
        """Units that failed, and those that cannot do without them."""
        self.written: list[str] = []
        """The unit of each new draft, in order."""
        self.past = {target: list(cases) for target, cases in task.counterexamples.items()}
        self.failures: list[UnitFailure] = []
        self.notes: list[Finding] = []
        self.last: _Round | None = None
        self.mends = gate.settings.repairs and bool(client.models)
        """`--model none` only checks."""
        self.searched: set[UnitCode] = set()
        """Drafts for which a repair has been sought, and those that came of it."""
        self.mistakes: dict[str, UnitCode] = {}
        """The last new code of each unit whose failure its model was told."""

    def run(self) -> Outcome:
        try:
            for name in self.writers:
                due = name not in self.drafts or name in self.task.rewrite and name not in self.written
                if due and name not in self.lost:
                    self._start(name)
            last = self.last
            if not (last and last.subject.focus is None and last.drafts == self.drafts):
                self._settle(None)
        except _Stop:
            pass
        drafts = {**self.drafts, **self.shelved}
        efforts = {name: writer.effort for name, writer in self.writers.items()}
        if self.last and not self.failures:
            source, report = self.last.subject.source, self.last.report
            return Outcome(source, report, drafts, efforts, self.past, (), self.notes, list(self._lessons()))
        try:
            source = module_of(self.task, self.spec, drafts, self.gate.settings.python) if drafts else ""
        except SyntaxError:
            source = ""
        return Outcome(source, None, drafts, efforts, self.past, self.failures, self.notes)

    def _start(self, name: str) -> None:
        """Get a first draft of a unit, and check it with every condition that was waiting for it."""
        before = restricted(self.spec, self.drafts)[0]
        present = self.drafts.get(name)
        if self._rewrite(name, Retry(present.code, "") if present else None):
            self._settle({name, *_changed(before, restricted(self.spec, self.drafts)[0])})
        else:
            self._give_up(UnitFailure(name, ()))

    def _settle(self, focus: set[str] | None) -> None:
        """Work on the drafts until those that are not given up pass."""
        best: _Round | None = None
        while self.drafts or not self.writers:
            now = self.last = self._judge(focus)
            if now.report.verdict == "accepted":
                return
            suspects = self._suspects(now)
            if faults := self._hopeless(now):
                self.failures.append(UnitFailure(next(iter(suspects), ""), faults, now.subject.source))
                raise _Stop
            self._learn(now, suspects[0])
            if best is None or blame.distance(now.report) > blame.distance(best.report):
                best = now
            # The latest suspect answers for the last failure; when it cannot, the others do, for the best.
            choices = [(now, suspects[0]), *((best, name) for name in self._suspects(best))]
            name = next((name for name in suspects if self._repair(now, name)), None)
            name = name or next((name for round_, name in choices if self._retry(round_, name)), None)
            if name is None:
                self.drafts = dict(best.drafts)
                self._give_up(
                    UnitFailure(self._suspects(best)[0], best.report.errors, best.subject.source, True)
                )
                best = None
            elif focus is not None:
                focus.add(name)

    def _judge(self, focus: Collection[str] | None) -> _Round:
        spec, deferred = restricted(self.spec, self.drafts)
        targets = {*self.drafts, *spec.laws}
        chosen = (targets if focus is None else targets.intersection(focus)) - deferred
        subject = Candidate(spec, "", self.task.used, self.past, None if chosen == targets else chosen)
        try:
            subject = replace(
                subject, source=module_of(self.task, spec, self.drafts, self.gate.settings.python)
            )
        except SyntaxError as error:
            finding = syntax_finding("static", error)
            report = Report("rejected", (Result("static", "failed", 1, findings=(finding,)),))
        else:
            report = self.gate.judge(
                subject, starting=lambda check: self.voice.doing(f"{spec.name}: {check}")
            )
        self._count_holdout(spec, report)
        if report.verdict == "accepted" and self.written and focus is not None:
            self.writers[self.written[-1]].tell("passed")
        return _Round(dict(self.drafts), subject, report)

    def _count_holdout(self, spec: Spec, report: Report) -> None:
        if any(result.check == "holdout" and result.status != "skipped" for result in report.results):
            owners = {
                clause.split("/")[0].split(".")[0] for clause in spec.clauses() if "/holdout/" in clause
            }
            for name in owners:
                self.writers[name].count_holdout(self.drafts[name])

    def _suspects(self, round_: _Round) -> list[str]:
        errors = round_.report.errors
        named = blame.suspects(round_.subject, errors[0]) if errors else []
        newest = [name for name in self.written[-1:] if name in round_.drafts]
        return named or newest or [unit.name for unit in reversed(round_.subject.spec.units)]

    def _hopeless(self, now: _Round) -> list[Finding]:
        """Why other code would do no better, if that is so."""
        if now.report.verdict == "incomplete" or now.report.blames_spec or not now.drafts:
            return now.report.errors
        for result in now.report.results:
            if result.counterexample and result.check in ("properties", "symbolic"):
                fault = no_result(self.gate.trial(now.subject), result.target, result.counterexample)
                return [fault] if fault else []
        return []

    def _learn(self, now: _Round, suspect: str) -> None:
        first = now.report.errors[0]
        self.writers[suspect].tell(f"{first.check}: {first.message}")
        self.writers[suspect].refute(now.drafts[suspect])
        if first.check == "holdout":
            message = f"a candidate passed every check but this holdout: {first.message}"
            help = "the conditions allow wrong code here; `specc audit` shows more such gaps"
            self.notes.append(replace(first, message=message, help=help, severity="warning"))
        for result in now.report.results:
            if result.counterexample and result.check in ("properties", "symbolic"):
                cases = dict.fromkeys([result.counterexample, *self.past.get(result.target, ())])
                self.past[result.target] = list(cases)[:MOST_COUNTEREXAMPLES]

    def _repair(self, now: _Round, name: str) -> bool:
        """One search for each draft. A second edit on top of a first would only add to the luck."""
        draft = now.drafts[name]
        untouchable = draft.origin == SUPPLIED or name in restricted(self.spec, now.drafts)[1]
        if not self.mends or untouchable or draft in self.searched:
            return False
        self.searched.add(draft)
        self.voice.doing(f"{self.spec.name}: looking for a repair of {name}")
        repair = find_repair(self.gate, now.subject, now.report, name, self.task.rules, len(self.searched))
        if repair is None:
            return False
        self.drafts[name] = UnitCode(
            repair.code, draft.origin, "; ".join(filter(None, [draft.repair, repair.name]))
        )
        self.searched.add(self.drafts[name])
        self.written.append(name)
        self.writers[name].tell(f"trying a repair ({repair.name})")
        return True

    def _lessons(self) -> Iterator[Rule]:
        for name, mistake in self.mistakes.items() if self.mends else ():
            if not self.drafts[name].repair and (rule := lesson(mistake.code, self.drafts[name].code)):
                yield rule

    def _retry(self, round_: _Round, name: str) -> bool:
        self.drafts = dict(round_.drafts)
        problem = blame.feedback(round_.subject, round_.report)
        if problem and name in self.written:
            self.mistakes[name] = round_.drafts[name]
        return self._rewrite(name, Retry(round_.drafts[name].code, problem) if problem else None)

    def _rewrite(self, name: str, retry: Retry | None) -> bool:
        draft = self.writers[name].write(restricted(self.spec, self.writers.keys() - self.lost)[0], retry)
        if draft is None:
            return False
        present = self.task.present.get(name)
        # A model that hands back the code that it was shown has not written it.
        same = present and code_digest(name, present.code) == code_digest(name, draft.code)
        self.drafts[name] = present if present and same else draft
        self.written.append(name)
        return True

    def _give_up(self, failure: UnitFailure) -> None:
        """Set a unit aside, with all that need it, so that the others can go on."""
        if not failure.findings and (complaint := self.writers[failure.unit].complaint):
            finding = Finding("build", "no-code", f"no reply held usable code: {complaint}")
            failure = replace(failure, findings=[replace(finding, path=self.spec.path)], rejected=True)
        self.failures.append(failure)
        going = {failure.unit}
        while going:
            self.lost |= going
            self.shelved.update({name: self.drafts.pop(name) for name in going if name in self.drafts})
            going = {unit.name for unit in self.spec.units if declared_with(unit) & self.lost} - self.lost
            going |= {name for name, draft in self.drafts.items() if identifiers(draft.code) & self.lost}


def _changed(before: Spec, after: Spec) -> list[str]:
    """The targets that have gained a condition."""
    laws = enumerate(zip(before.invariants, after.invariants, strict=True))
    return [
        *(unit.name for unit in after.units if unit not in before.units),
        *(f"invariants/{index}" for index, (old, new) in laws if old != new),
    ]
