"""One module on its way through the gate, and the jobs that the checks run on it."""

import ast
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import Executor, Future, wait
from functools import cached_property
from typing import Any, NamedTuple

from specc.findings import Finding
from specc.gate.results import Candidate, Result, Status
from specc.lower.lowering import lower
from specc.project.settings import Settings
from specc.sandbox import Limits, Outcome, Sandbox
from specc.spec.clause_id import ClauseId
from specc.spec.model import Spec
from specc.spec.names import declared_modules, imported_modules

Answer = Mapping[str, Any]
"""What a job sent. See `specc.jobs.child.common`."""

WARM = "specc.jobs.child.preload:warm"
SYMBOLIC_PRELOAD = ("specc.emit.support_file:install_support", "specc.jobs.child.symbolic.job")
MAX_RESTARTS = 5
HEAD_START = 0.3
"""Seconds. Most wrong code has failed by then, and no work is wasted on it."""
_TIMERS = ("SIGPROF", "SIGALRM")


class Ahead(NamedTuple):
    """A check of one target that started before its turn."""

    future: Future[Result]
    unwanted: threading.Event

    def drop(self) -> None:
        """End it, without waiting. Its result must not be used."""
        self.future.cancel()
        self.unwanted.set()


class GateRun:
    """`results` grows as the checks run."""

    def __init__(self, subject: Candidate, settings: Settings, sandbox: Sandbox, workers: Executor) -> None:
        self.subject = subject
        self.spec = subject.spec
        self.settings = settings
        self.sandbox = sandbox
        self.results: list[Result] = []
        self.checks: Collection[str] = ()
        """All that are due."""
        self.spare_cores: Callable[[], int] = lambda: 0
        self.ahead: defaultdict[str, dict[str, Ahead]] = defaultdict(dict)
        """By check and target. Clocks decide what starts early, and never what its result is."""
        self._workers = workers

    @cached_property
    def payload(self) -> dict[str, Any]:
        """What every job needs."""
        subject = self.subject
        sources = [
            *((name, code) for name, (_, code) in subject.used.items()),
            (self.spec.name, subject.source),
        ]
        return {
            "spec": lower(self.spec, {name: spec for name, (spec, _) in subject.used.items()}),
            "sources": sources,
            "inputs": self.settings.inputs,
            "paths": self.settings.paths,
            "seed": self.settings.seed,
        }

    @cached_property
    def preload(self) -> tuple[str, ...]:
        """What the sandbox loads once for all of this module's jobs."""
        return preload_for([self.spec, *(spec for spec, _ in self.subject.used.values())])

    @property
    def targets(self) -> list[str]:
        """The units, and then the laws, that are in focus."""
        names, focus = [*(unit.name for unit in self.spec.units), *self.spec.laws], self.subject.focus
        return [name for name in names if focus is None or name in focus]

    def each(
        self,
        check: Callable[[str], Result],
        targets: Iterable[str],
        *,
        started: Mapping[str, Ahead] | None = None,
        meanwhile: Callable[["GateRun"], None] | None = None,
    ) -> list[Result]:
        """Check targets side by side, with at most one job for each core in the whole process.

        `meanwhile` is called if that takes a while.
        """
        futures = [
            started[target].future if started and target in started else self._workers.submit(check, target)
            for target in targets
        ]
        if meanwhile and wait(futures, HEAD_START).not_done:
            meanwhile(self)
        return [future.result() for future in futures]

    def start(self, check: str, target: str, work: Callable[[threading.Event], Result]) -> None:
        """Queue a later check, if it is due and a core would be idle. The event tells `work` to give up."""
        if check in self.checks and self.spare_cores():
            unwanted = threading.Event()
            self.ahead[check][target] = Ahead(self._workers.submit(work, unwanted), unwanted)

    def run(
        self, job: str, preload: tuple[str, ...] = (), *, cancel: threading.Event | None = None, **more: Any
    ) -> Answer:
        """The answer of `job`, a "module:function". Without one, it has a `problem` or a `failure`.

        A generated input that ends the process is added to the payload's `fatal`, and the job starts again.
        """
        fatal: dict[str, str] = {}
        preload = extended(self.preload, preload)
        limits = Limits(seconds=120 + self.settings.inputs / 25, memory=1 << 30)
        while True:
            payload = {**self.payload, **more, "fatal": fatal}
            outcome = self.sandbox.run(job, payload, preload=preload, limits=limits, cancel=cancel)
            if outcome.ending == "returned" and len(outcome.messages) == 1:
                return {**outcome.messages[0], "fatal": fatal}
            how, note = _cause_of_death(outcome), outcome.note
            if not how or note is None or note in fatal or len(fatal) == MAX_RESTARTS:
                return {"failure": f"its process {outcome.ending}: {outcome.detail.strip() or 'no result'}"}
            if note == "import" or note in self.spec.clauses():
                return {"problem": self._death(note, how)}
            fatal[note] = how

    def result(self, check: str, target: str, answer: Answer, status: Status = "passed") -> Result:
        """An answer as a result, which has `status` only if nothing went wrong and something was tried."""
        count, reason, findings = answer.get("count", 0), answer.get("reason", ""), []
        problem = answer.get("problem")
        if problem:
            status, findings = (
                "incomplete" if problem["in_spec"] else "failed",
                [self.finding(check, problem, target)],
            )
            reason = "the spec is at fault" if problem["in_spec"] else ""
        elif "failure" in answer or (not count and status != "skipped"):
            status, reason = "incomplete", answer.get("failure", "it found no input to try")
            rule, help = ("crashed", None) if "failure" in answer else ("no-input", _NO_INPUT)
            message = f"`{check}` did not finish{f' on {target}' * bool(target)}: {reason}"
            findings = [self.finding(check, {"rule": rule, "message": message, "help": help}, target)]
        return Result(
            check,
            status,
            count,
            target,
            reason,
            tuple(findings),
            answer.get("dropped", 0),
            answer.get("expensive", 0),
            answer.get("reached", {}),
            tuple(map(tuple, answer.get("branches", ()))),
            frozenset(answer.get("covered", ())),
            problem.get("case") if problem and not problem["in_spec"] else None,
            answer.get("fatal", {}),
        )

    def finding(self, check: str, problem: Answer, target: str = "") -> Finding:
        """A problem at the line of its clause. A clause of a used spec gives way to the target."""
        clauses = self.spec.clauses()
        given = ClauseId(problem.get("clause") or "")
        clause = next((each for each in (given, given.unit, ClauseId(target)) if each in clauses), None)
        owner = clause and clause.unit
        return Finding(
            "spec" if problem.get("in_spec") else check,
            problem["rule"],
            problem["message"],
            problem.get("call"),
            self.spec.path,
            clauses[clause].line if clause else None,
            clauses[clause].column if clause else None,
            problem.get("help"),
            owner if any(unit.name == owner for unit in self.spec.units) else None,
            clause,
        )

    def _death(self, note: str, how: str) -> Answer:
        rule, what = (
            ("endless", "does not finish") if how == "time" else ("exit", f"ends the process ({how})")
        )
        if note == "import":
            return {"rule": rule, "message": f"importing the module {what}", "in_spec": False}
        call = self.spec.clauses()[ClauseId(note)].text
        return {"rule": rule, "message": f"the code {what}", "clause": note, "call": call, "in_spec": False}


_NO_INPUT = "add an example that meets the preconditions, or a strategy under `inputs`"


def preload_for(specs: Iterable[Spec]) -> tuple[str, ...]:
    """The support file, and the third-party packages that some specs import."""
    names: set[str] = set()
    for spec in specs:
        names.update(declared_modules(spec), dict(imported_modules(ast.parse(spec.helpers.text))))
    return (
        WARM,
        *sorted({name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"hypothesis"}),
    )


def extended(preload: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    """Paths need no draws from Hypothesis, so they do not wait for its slow first one."""
    return (*more, *preload[1:]) if more == SYMBOLIC_PRELOAD else preload + more


def _cause_of_death(outcome: Outcome) -> str | None:
    """How the code under test ended its process, if it was that code's doing."""
    if outcome.ending == "exited":
        return f"exit code {outcome.detail}"
    if outcome.ending == "killed" and outcome.detail in _TIMERS:
        return "time"
    return outcome.detail if outcome.ending == "killed" and outcome.detail in ("SIGSEGV", "SIGABRT") else None
