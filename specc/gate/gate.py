"""Runs the checks in order, and gives the verdict."""

import traceback
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Self

from specc.cores import available_cores
from specc.gate.checks import CHECKS
from specc.gate.enough_tested import require_enough_tested
from specc.gate.replies import result_of
from specc.gate.results import Candidate, CheckName, Report, Result, Verdict
from specc.gate.run import GateRun
from specc.jobs.client import JOBS_ALONE, WITH_CROSSHAIR, WITH_HYPOTHESIS, JobClient, preload_for
from specc.jobs.protocol import JobCrash
from specc.project.environment import installation_digest, interpreter_of
from specc.project.modules import ProjectModules
from specc.project.settings import Settings
from specc.sandbox import Sandbox
from specc.spec.model import Spec


class Gate:
    """Any number of threads may judge candidates at once."""

    def __init__(
        self, settings: Settings, *, keeps_corpus: bool = False, is_for_one_search: bool = False
    ) -> None:
        self.settings = settings
        # Preloading Hypothesis pays only if several jobs use it, and wrong code seldom comes to a draw.
        self._preload = JOBS_ALONE if is_for_one_search else WITH_HYPOTHESIS
        self.keeps_corpus = keeps_corpus
        """Whether each search chooses inputs for the generated tests, which takes some time."""
        self.modules = ProjectModules(settings)
        """The project's own code. Each file is read once, until `reread_project`."""
        self.checks = dict(CHECKS)
        self.sandbox = Sandbox(
            settings.root,
            confine=settings.sandbox_confine,
            fork=settings.sandbox_fork,
            interpreter=interpreter_of(settings),
        )
        self.cores = available_cores()
        self.workers = ThreadPoolExecutor(self.cores)
        """Checks start their processes from these threads, so that at most one runs for each core."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def installation(self) -> str:
        """A hash that changes when specc, the interpreter or one of its packages does."""
        return installation_digest(self.settings)

    def close(self) -> None:
        """End every job at once."""
        self.sandbox.close()
        self.workers.shutdown(cancel_futures=True)

    def warm(self, specs: Sequence[Spec], *, symbolic: bool = True) -> None:
        """Start loading what the jobs of these specs will need, without waiting for it."""
        self.sandbox.warm(preload_for(specs, self.modules, self._preload))
        if symbolic:
            self.sandbox.warm(preload_for(specs, self.modules, WITH_CROSSHAIR))

    def reread_project(self) -> None:
        """Let later candidates import the modules that have been written meanwhile."""
        self.modules = ProjectModules(self.settings)

    def disclose(self, tell: Callable[[str], object]) -> None:
        """Tell the user what protection the sandbox gives, unless it is the strongest kind."""
        if self.sandbox.level != "kernel":
            tell(f"sandbox: {self.sandbox.protection}")

    def jobs(self, candidate: Candidate) -> JobClient:
        """A client that runs jobs on the candidate in this gate's sandbox."""
        modules = candidate.modules or self.modules
        return JobClient(
            self.sandbox,
            self.settings,
            candidate.spec,
            candidate.source,
            candidate.used,
            modules,
            self._preload,
        )

    def judge(
        self,
        candidate: Candidate,
        only: Collection[str] | None = None,
        on_check: Callable[[CheckName], object] | None = None,
    ) -> Report:
        """Run the checks, up to the first that does not pass. `on_check` is called as each one starts.

        With `only`, the verdict is `partial` at best, even if it names every check.
        """
        run = GateRun(
            candidate, self.settings, self.jobs(candidate), self.workers, keeps_corpus=self.keeps_corpus
        )
        for check in self.checks:
            if only is not None and check not in only:
                continue
            if _is_stopped(run.results):
                run.results.append(Result(check, "skipped", reason="an earlier check did not pass"))
                continue
            if on_check:
                on_check(check)
            run.results.extend(self._run_check(check, run))
        results = run.results
        if not _is_stopped(results):
            results = [require_enough_tested(run, result) for result in results]
        return Report(
            _verdict(results, is_whole_gate=only is None), tuple(results), imported=run.jobs.imported
        )

    def _run_check(self, check: CheckName, run: GateRun) -> list[Result]:
        """A fault in specc itself must never look like a pass."""
        try:
            return self.checks[check](run) or [Result(check, "skipped", reason="none is declared")]
        except Exception:
            return [result_of(run.spec, check, "", JobCrash(traceback.format_exc(limit=-3).strip()))]


def _is_stopped(results: Sequence[Result]) -> bool:
    return any(result.status in ("failed", "incomplete") for result in results)


def _verdict(results: Sequence[Result], *, is_whole_gate: bool) -> Verdict:
    statuses = {result.status for result in results}
    if "failed" in statuses:
        return "rejected"
    if "incomplete" in statuses or statuses <= {"skipped"}:
        return "incomplete"
    return "accepted" if is_whole_gate else "partial"
