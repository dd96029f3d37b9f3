"""The job of the `symbolic` check: follow paths, and run one real input from each."""

from collections.abc import Sequence

from specc.gate.jobs.common import Answer, Payload, coverage, job, open_session
from specc.gate.jobs.paths import Explorer, Path
from specc.gate.jobs.unknowns import Unknowns, Unmodelled
from specc.runtime.examples import Seeds
from specc.runtime.search import Budget, Search
from specc.runtime.signals import Dropped, Expensive
from specc.runtime.targets import Target, targets_of
from specc.runtime.trials import Trials
from specc.sandbox import Channel

WORK_PER_PATH = 20
EAGER = 4
"""How many times as much work is allowed while there is a branch that no input has reached."""
PATH_SECONDS = 5.0
"""The backstop in CPU time for one path."""


@job
def symbolic(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Follow the paths of one `target`. `covered` has the branches that earlier checks reached."""
    session = open_session(payload, channel)
    name = payload["target"]
    traced = targets_of(session.fresh("steps"))[name]
    unknowns = Unknowns(traced.session)
    try:
        explorer = Explorer(traced.session.run, unknowns.case(traced.domain), traced.check)
    except Unmodelled as kind:
        answer.update(status="skipped", reason=f"CrossHair cannot model {kind}")
        return
    replays = _Replays(targets_of(session)[name], payload)
    unreached = {site for site, _, _ in coverage(session, set())["branches"]} - set(payload["covered"])
    try:
        for index in range(payload["paths"]):
            share = EAGER if unreached - replays.covered or not replays.passed else 1
            if explorer.exhausted or explorer.work > share * WORK_PER_PATH * payload["paths"]:
                break
            note = f"path {index}"
            if note in payload["fatal"]:
                if payload["fatal"][note] != "time":
                    answer["failure"] = f"its process ended ({payload['fatal'][note]})"
                break
            channel.note(note)
            with traced.session.run.meter.clock(PATH_SECONDS, kill=True):
                path = explorer.follow()
            replays.replay(path)
        replays.settle()
    finally:
        answer.update(coverage(session, replays.covered))
        answer.update(count=replays.count, dropped=replays.dropped, expensive=len(replays.expensive))
    if not replays.count:
        answer.update(status="skipped", reason="CrossHair found no path that meets the preconditions")
    elif explorer.exhausted and replays.agree and unknowns.complete:
        answer["status"] = "proved"


class _Replays:
    """Runs each path's sample on the real code. Only what happens there counts."""

    def __init__(self, target: Target, payload: Payload) -> None:
        self.passed = self.count = self.dropped = 0
        self.expensive: list[str] = []
        self.covered: set[int] = set()
        self.agree = True
        """Whether each path was exact, and ended as its sample did."""
        self._target = target
        self._payload = payload
        self._trials = Trials(target, payload["fatal"])

    def replay(self, path: Path) -> None:
        session = self._target.session
        if path.sample is None:
            self.agree = False
            return
        stored = session.stored(path.sample)
        case = session.stored_case(stored)
        if case is None:
            self.agree = False
            return
        ending = self._trials.quick(case, stored)
        self.agree &= path.finished and path.exact and type(ending) is type(path.ending)
        if ending is None:
            self.count += 1
            self.passed += 1
            self.covered.update(session.run.meter.hits)
        elif isinstance(ending, Dropped):
            self.dropped += 1
        elif isinstance(ending, Expensive):
            self.agree = False
            self.expensive.append(stored)
        else:
            self.count += 1
            self.agree = False
            self._search([stored])

    def settle(self) -> None:
        if self.expensive:
            self._search(self.expensive)

    def _search(self, past: Sequence[str]) -> None:
        session, payload = self._target.session.fresh(), self._payload
        budget = Budget(payload["inputs"], payload["seed"], sources=())
        Search(
            targets_of(session)[self._target.name], Seeds(session).cases, budget, past, payload["fatal"]
        ).run()
