"""Runs the checks in order, and gives the verdict."""

import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Self

from specc.cores import available_cores
from specc.gate.checks.complexity import check_complexity
from specc.gate.checks.examples import check_examples, check_holdout
from specc.gate.checks.properties import check_properties
from specc.gate.checks.symbolic import check_symbolic
from specc.gate.reading import check_literals, check_text
from specc.gate.results import CHECKS, Candidate, Report, Result, Verdict
from specc.gate.run import SYMBOLIC_PRELOAD, GateRun, extended, preload_for
from specc.jobs.client import JobClient
from specc.project.settings import Settings
from specc.sandbox import Sandbox
from specc.spec.model import Spec

_CHECKS: dict[str, Callable[[GateRun], list[Result]]] = {
    "static": check_text,
    "examples": check_examples,
    "properties": check_properties,
    "symbolic": check_symbolic,
    "overfit": check_literals,
    "complexity": check_complexity,
    "holdout": check_holdout,
}
_MUST_BE_REACHED = ("postconditions", "raises", "invariants")


class Gate:
    """Any number of threads may judge modules at once."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sandbox = Sandbox(settings.root, confine=settings.sandbox_confine, fork=settings.sandbox_fork)
        self.cores = available_cores()
        self._workers = ThreadPoolExecutor(self.cores)
        self._judging: set[GateRun] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End every job at once."""
        self.sandbox.close()
        self._workers.shutdown(cancel_futures=True)

    def warm(self, specs: Sequence[Spec], *, symbolic: bool = True) -> None:
        """Start loading what a spec and those that it uses will need."""
        self.sandbox.warm(preload_for(specs))
        if symbolic:
            self.sandbox.warm(extended(preload_for(specs), SYMBOLIC_PRELOAD))

    def disclose(self, tell: Callable[[str], object]) -> None:
        """Say what protection there is, unless it is all that specc knows how to use."""
        if self.sandbox.level != "kernel":
            tell(f"sandbox: {self.sandbox.protection}")

    def jobs(self, candidate: Candidate) -> JobClient:
        """A client that runs jobs on the candidate in this gate's sandbox."""
        return JobClient(self.sandbox, self.settings, candidate.spec, candidate.source, candidate.used)

    def trial(self, subject: Candidate) -> GateRun:
        """For running other jobs on a module."""
        return GateRun(subject, self.settings, self.sandbox, self._workers)

    def judge(
        self, subject: Candidate, only: Collection[str] = CHECKS, starting: Callable[[str], object] = len
    ) -> Report:
        """Run the checks up to the first that fails. `starting` is told the name of each."""
        trial = self.trial(subject)
        trial.checks, trial.spare_cores = only, lambda: max(0, self.cores - len(self._judging))
        self._judging.add(trial)
        try:
            _run_checks(trial, starting)
        finally:
            self._judging.remove(trial)
            for job in (job for jobs in trial.ahead.values() for job in jobs.values()):
                job.drop()
        report = Report(_verdict(trial.results, only), tuple(trial.results))
        if "properties" in only and report.verdict in ("accepted", "partial"):
            results = tuple(_with_unreached(trial, report))
            return Report(_verdict(results, only), results)
        return report


def _run_checks(trial: GateRun, starting: Callable[[str], object]) -> None:
    for check in (check for check in CHECKS if check in trial.checks):
        if any(result.status in ("failed", "incomplete") for result in trial.results):
            trial.results.append(Result(check, "skipped", reason="an earlier check did not pass"))
            continue
        starting(check)
        trial.results += _guarded(check, trial) or [Result(check, "skipped", reason="none is declared")]


def _guarded(check: str, trial: GateRun) -> list[Result]:
    """A fault in specc itself must never look like a pass."""
    try:
        return _CHECKS[check](trial)
    except Exception:
        return [trial.result(check, "", {"failure": traceback.format_exc(limit=-3).strip()})]


def _with_unreached(trial: GateRun, report: Report) -> Iterator[Result]:
    """A condition that no input reached was not checked."""
    reached = report.reached
    for result in report.results:
        findings = [
            trial.finding(
                "properties",
                {
                    "rule": "unreached",
                    "message": f"no input reached this condition, so it was not checked: {code.text}",
                    "help": "add an example that reaches it, or a strategy under `inputs`",
                    "clause": clause,
                },
            )
            for clause, code in trial.spec.clauses().items()
            if result.check == "properties"
            and not reached[clause]
            and _is_condition_of(result.target, clause)
        ]
        reason = "a condition was not reached"
        yield (
            replace(result, status="incomplete", reason=reason, findings=tuple(findings))
            if findings
            else result
        )


def _is_condition_of(target: str, clause: str) -> bool:
    owner, _, rest = clause.partition("/")
    return owner.partition(".")[0] == target and rest.partition("/")[0] in _MUST_BE_REACHED


def _verdict(results: Sequence[Result], only: Collection[str]) -> Verdict:
    statuses = {result.status for result in results}
    if "failed" in statuses:
        return "rejected"
    if "incomplete" in statuses or statuses <= {"skipped"}:
        return "incomplete"
    return "accepted" if only is CHECKS else "partial"
