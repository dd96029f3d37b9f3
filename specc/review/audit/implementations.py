"""Variants that are independent implementations of the spec, from a file or from a model."""

import itertools
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from specc.findings import Finding, SpeccError
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report
from specc.models import OverBudget
from specc.progress import Progress
from specc.pycode.digest import code_digest
from specc.review.audit.results import Variant, VariantKind
from specc.review.differences.other_implementations import module_with, opinion_tasks
from specc.spec.clause_id import ClauseId
from specc.spec.unit_code import split
from specc.synth.attempts import topic_of
from specc.synth.loop import synthesize
from specc.synth.model_client import ModelClient
from specc.synth.task import Outcome, Task


class Implementations:
    """Collects the `variants` that the gate accepts, and `findings` on those that it does not."""

    def __init__(self, gate: Gate, candidate: Candidate, progress: Progress) -> None:
        self.variants: list[Variant] = []
        self.findings: list[Finding] = []
        self.caught = 0
        self.identical = 0
        """How many of their units have the same code as the accepted one."""
        self._gate = gate
        self._candidate = candidate
        self._progress = progress
        self._codes = split(candidate.spec, candidate.source)

    def add_file(self, path: str, text: str) -> None:
        """Units that the file lacks keep their accepted code."""
        self._add("against", path, split(self._candidate.spec, text))

    def add_opinions(self, client: ModelClient, count: int) -> None:
        """The model writes the module anew each time, and is shown none of the accepted code."""
        candidate = self._candidate
        tasks = opinion_tasks(self._gate.settings, candidate, count)

        def sample(task: Task) -> Outcome | Finding:
            try:
                with self._progress.task(f"{candidate.spec.name}: opinion {task.sample}"):
                    return synthesize(task, self._gate, client, self._progress)
            except OverBudget as error:
                help = "raise the limit and audit again; replies that were paid for are not asked for twice"
                return Finding("audit", "over-budget", str(error), help=help)
            except SpeccError as error:
                return error.findings[0]

        pool = ThreadPoolExecutor(self._gate.settings.jobs)
        try:
            outcomes = list(pool.map(sample, tasks))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        for task, outcome in zip(tasks, outcomes, strict=True):
            if isinstance(outcome, Outcome):
                self._add_opinion(f"opinion {task.sample}", outcome)
        if stops := [each for each in outcomes if isinstance(each, Finding)]:
            self.findings.append(stops[0])
            return
        for task, unit in itertools.product(tasks, candidate.spec.units):
            client.budget.settle(topic_of(task, unit.name))
        if not (self.variants or self.identical):
            message = f"no opinion on {candidate.spec.name} passed the gate, so nothing was compared"
            help = "try more `--attempts`, or another `--model`"
            self.findings.append(Finding("audit", "no-opinion", message, path=candidate.spec.path, help=help))

    def _add_opinion(self, label: str, outcome: Outcome) -> None:
        for failure in outcome.failures:
            self.caught += 1
            self._refused(label, failure.unit, failure.findings[0] if failure.findings else None)
        failed = {failure.unit for failure in outcome.failures}
        codes = {name: draft.code for name, draft in outcome.units.items() if name not in failed}
        if outcome.report:
            new = self._new(split(self._candidate.spec, outcome.source))
            self._keep("opinion", label, outcome.source, new)
        else:
            self._add("opinion", label, codes)

    def _add(self, kind: VariantKind, label: str, codes: Mapping[str, str]) -> None:
        """Try the new units together, since they may depend on each other. If that fails, try each alone."""
        new = self._new(codes)
        if len(new) > 1 and self._submit(kind, label, new).verdict == "accepted":
            return
        for name, code in new.items():
            report = self._submit(kind, label, {name: code})
            if report.verdict == "rejected":
                self.caught += 1
            if report.verdict != "accepted":
                self._refused(label, name, report.errors[0], undecided=report.verdict == "incomplete")

    def _new(self, codes: Mapping[str, str]) -> dict[str, str]:
        new = {
            name: code
            for name, code in codes.items()
            if code_digest(name, code) != code_digest(name, self._codes[name])
        }
        self.identical += len(codes) - len(new)
        return new

    def _submit(self, kind: VariantKind, label: str, codes: Mapping[str, str]) -> Report:
        """Run the gate on the accepted module with these units replaced, and keep them if they pass."""
        candidate = self._candidate
        self._progress.status(f"{candidate.spec.name}: running the gate on {label}")
        source = module_with(self._gate.settings, candidate, codes)
        report = self._gate.judge(replace(candidate, source=source))
        if report.verdict == "accepted":
            self._keep(kind, label, source, codes)
        return report

    def _keep(self, kind: VariantKind, label: str, source: str, codes: Mapping[str, str]) -> None:
        self.variants += [Variant(kind, (name,), label, source) for name in codes]

    def _refused(self, label: str, unit: str, why: Finding | None, undecided: bool = False) -> None:
        """Only a line in the spec is reported, because the user never sees the code that was assembled."""
        message = f"the {unit or 'code'} of {label} does not pass the gate, so it shows no gap"
        finding = Finding("audit", "ruled-out", message, unit=unit or None, severity="warning")
        if undecided:
            finding = replace(finding, rule="undecided", severity="error")
        if why:
            finding = replace(finding, message=f"{message}: {why.message}", call=why.call, clause=why.clause)
        if why and why.path:
            finding = replace(finding, path=why.path, line=why.line)
        elif why and why.clause:  # An exception is placed in the code.
            spec = self._candidate.spec
            finding = replace(finding, path=spec.path, line=spec.clauses()[ClauseId(why.clause)].line)
        self.findings.append(finding)
