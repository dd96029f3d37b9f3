"""What each check is given."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field

from specc.gate.results import Candidate, Result
from specc.jobs.client import JobClient
from specc.project.settings import Settings
from specc.spec.model import Spec


@dataclass(frozen=True)
class GateRun:
    """One candidate on its way through the gate."""

    candidate: Candidate
    settings: Settings
    jobs: JobClient
    workers: Executor
    results: list[Result] = field(default_factory=list)
    """The results of the checks that have run so far."""
    keeps_corpus: bool = False

    @property
    def spec(self) -> Spec:
        """The candidate's spec."""
        return self.candidate.spec

    @property
    def targets(self) -> list[str]:
        """The names of the units, and then the ids of the laws, that are to be checked."""
        names = [*(unit.name for unit in self.spec.units), *self.spec.laws]
        focus = self.candidate.focus
        return [name for name in names if focus is None or name in focus]

    def in_parallel(self, check: Callable[[str], Result], targets: Iterable[str]) -> list[Result]:
        """Check the targets on the gate's workers, which all of its runs share."""
        return list(self.workers.map(check, targets))
