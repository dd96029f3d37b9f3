"""The parent's side of a job: sends the request to the sandbox, and decodes what comes back."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from specc.jobs.codec import DecodeError, decode, encode
from specc.jobs.protocol import (
    IMPORT_NOTE,
    TIMED_OUT,
    Job,
    JobCrash,
    ModuleUnderTest,
    ProblemReport,
    ProjectFile,
    ReplyT,
    RequestT,
    describe_death,
)
from specc.lower.lowering import lower
from specc.project.environment import interpreter_of
from specc.project.imported import ImportedCode, imported_code
from specc.project.modules import ProjectModules
from specc.project.settings import Settings
from specc.sandbox import Limits, Outcome, Sandbox
from specc.spec.clause_id import ClauseId
from specc.spec.model import Spec

MAX_RESTARTS = 5
"""Each restart repeats the job's work so far, so a job is given up after this many crashing inputs."""

# Budgets are counts. These limits are only a backstop, far above what a job normally needs.
_BASE_SECONDS = 120
_INPUTS_PER_SECOND = 25
_MEMORY_BYTES = 1 << 30

JOBS_ALONE = "specc.jobs.child.preload"
WITH_HYPOTHESIS = "specc.jobs.child.preload:warm"
WITH_CROSSHAIR = "specc.jobs.child.symbolic.job"
"""The three sets of specc's own code that the sandbox can preload."""


class JobClient:
    """Runs jobs on one candidate. `used` has the spec and code of the modules it uses, in build order."""

    def __init__(
        self,
        sandbox: Sandbox,
        settings: Settings,
        spec: Spec,
        source: str,
        used: Mapping[str, tuple[Spec, str]],
        modules: ProjectModules,
        preload: str = WITH_HYPOTHESIS,
    ) -> None:
        self.specs = [spec, *(each for each, _ in used.values())]
        self._sandbox = sandbox
        self._settings = settings
        self._spec = spec
        self._source = source
        self._used = used
        self._modules = modules
        self._preload = preload

    @cached_property
    def imported(self) -> ImportedCode:
        """The project's own code that the jobs get, and the packages that it needs."""
        return imported_code(self._modules, {**self._used, self._spec.name: (self._spec, self._source)})

    @cached_property
    def module(self) -> ModuleUnderTest:
        """The candidate and its spec, in the form in which a job gets them."""
        sources = {name: code for name, (_, code) in self._used.items()}
        return ModuleUnderTest(
            spec=lower(self._spec, {name: spec for name, (spec, _) in self._used.items()}),
            sources={**sources, self._spec.name: self._source},
            inputs=self._settings.inputs,
            paths=self._settings.paths,
            seed=self._settings.seed,
            project={
                name: ProjectFile(
                    file.path and str(self._settings.root / file.path), file.text, file.is_package
                )
                for name, file in sorted(self.imported.files.items())
            },
        )

    def run(
        self, job: Job[RequestT, ReplyT], request: RequestT, *, other_specs: Iterable[Spec] = ()
    ) -> ReplyT | ProblemReport | JobCrash:
        """Run a job to its end. The packages that `other_specs` import are preloaded too.

        If an input ends the process, the job starts again, and is told of it in `Context.crashing_inputs`.
        """
        own = WITH_CROSSHAIR if job.uses_crosshair else self._preload
        preload = preload_for([*self.specs, *other_specs], self._modules, own)
        limits = Limits(_BASE_SECONDS + self._settings.inputs / _INPUTS_PER_SECOND, _MEMORY_BYTES)
        crashing_inputs: dict[str, str] = {}
        while True:
            payload = encode([request, self.module, crashing_inputs])
            outcome = self._sandbox.run(job.handler, payload, preload=preload, limits=limits)
            if outcome.ending == "returned" and len(outcome.messages) == 1:
                return _decode_message(job.reply, outcome.messages[0])
            cause, note = _cause_of_death(outcome), outcome.note
            if not cause or note is None or note in crashing_inputs or len(crashing_inputs) == MAX_RESTARTS:
                return JobCrash(f"its process {outcome.ending}: {outcome.detail.strip() or 'no result'}")
            if note == IMPORT_NOTE or note in self._spec.clauses():
                return self._death_report(note, cause)
            crashing_inputs[note] = cause

    def _death_report(self, note: str, cause: str) -> ProblemReport:
        """The violation of a candidate that ended its process on import, or in the example `note`."""
        rule = "endless" if cause == TIMED_OUT else "exit"
        if note == IMPORT_NOTE:
            return ProblemReport(rule, f"importing the module {describe_death(cause)}")
        example = self._spec.clauses()[ClauseId(note)]
        return ProblemReport(rule, f"the code {describe_death(cause)}", clause=note, call=example.text)


def preload_for(specs: Iterable[Spec], modules: ProjectModules, own: str) -> tuple[str, ...]:
    """What the sandbox loads once for many jobs: specc's `own` code, and the packages that the specs import.

    The project's own modules are never among them, since they run confined and may change between jobs.
    """
    imported = [imported_code(modules, {spec.name: (spec, "")}) for spec in specs]
    names = {name.partition(".")[0] for each in imported for name in each.certain} - {"hypothesis"}
    # A package that is missing is reported by the job that imports it.
    packages = [name for name in names if interpreter_of(modules.settings).can_import(name)]
    return (own, *sorted(packages))


def _decode_message(reply_type: type[ReplyT], message: object) -> ReplyT | ProblemReport | JobCrash:
    """The candidate ran in the process that sent the message, so the message may have any shape."""
    try:
        match message:
            case ["reply", reply]:
                return decode(reply_type, reply)
            case ["problem", problem]:
                return decode(ProblemReport, problem)
    except DecodeError as error:
        return JobCrash(f"its reply is malformed: {error}")
    return JobCrash("it sent neither a reply nor a problem")


def _cause_of_death(outcome: Outcome) -> str | None:
    """How the candidate ended its process, or None if that was not the candidate's doing."""
    if outcome.ending == "exited":
        return f"exit code {outcome.detail}"
    if outcome.ending == "killed" and outcome.detail in ("SIGPROF", "SIGALRM"):
        return TIMED_OUT
    if outcome.ending == "killed" and outcome.detail in ("SIGSEGV", "SIGABRT"):
        return outcome.detail
    return None
