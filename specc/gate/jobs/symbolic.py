"""The job of the `symbolic` check: follow paths, and run one real input from each."""

import sys
from collections.abc import Iterator

from specc.gate.jobs.common import Answer, Payload, coverage, job, open_session
from specc.gate.jobs.opaque import is_opaque, shared_code
from specc.gate.jobs.paths import Explorer, Path
from specc.gate.jobs.unknowns import Unknowns, Unmodelled, like
from specc.runtime.examples import Seeds
from specc.runtime.plans import Case
from specc.runtime.search import Budget, Search
from specc.runtime.session import Session
from specc.runtime.signals import Breach, Dropped, Expensive
from specc.runtime.targets import Target, targets_of
from specc.runtime.trials import Trials
from specc.sandbox import Channel

WORK = 10
"""For each path of the budget. See `specc.gate.jobs.paths` for the unit."""
WORK_TO_PROVE = 20
"""While the paths so far could be part of a proof."""
WORK_TO_REACH = 50
"""While there is a branch that no input has reached."""
FREE_PATHS = 8
"""How many to follow before starting from an example as well."""
_NOT_A_PRECONDITION = "`inputs` does not narrow the contract: to rule an input out, add a precondition"


@job
def symbolic(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Follow the paths of one `target`. `covered` has the branches that earlier checks reached."""
    session = open_session(payload, channel)
    traced = targets_of(session.fresh("steps"))[payload["target"]]
    unknowns = Unknowns(traced.session)
    try:
        free = Explorer(traced.session.run, unknowns.case(traced.domain), traced.check)
    except Unmodelled as kind:
        answer.update(status="skipped", reason=f"CrossHair cannot model {kind}")
        return
    state = _state(session)
    replays = _Replays(targets_of(session)[traced.name], payload)
    replays.provable = unknowns.complete and not any(
        is_opaque(source, session.scope.namespace) for source in _sources(session, traced.name)
    )
    unreached = {site for site, _, _ in coverage(session, set())["branches"]} - set(payload["covered"])
    try:
        for index, explorer in enumerate(_turns(free, traced, replays, unreached, payload["paths"])):
            if how := payload["fatal"].get(note := f"path {index}"):
                answer.update({} if how == "time" else {"failure": f"its process ended ({how})"})
                break
            channel.note(note)
            replays.replay(explorer.follow())
        if not traced.domain.inputs:  # a strategy is how an author keeps slow inputs out
            replays.search(replays.expensive)
    except Breach as breach:
        if traced.domain.inputs:
            breach.helped("; ".join(filter(None, [breach.help, _NOT_A_PRECONDITION])))
        raise
    finally:
        answer.update(coverage(session, replays.covered))
        answer.update(count=replays.count, dropped=replays.dropped, expensive=len(replays.expensive))
        answer["work"] = free.work, index, __import__("time").process_time()
    if not replays.count:
        answer.update(status="skipped", reason="CrossHair found no path that gives a valid input")
    elif free.exhausted and replays.provable and state == _state(session):
        answer["status"] = "proved"


class _Replays:
    """Runs each path's sample on the real code. Only what happens there counts."""

    def __init__(self, target: Target, payload: Payload) -> None:
        self.count = self.dropped = 0
        self.expensive: list[str] = []
        self.covered: set[int] = set()
        self.provable = False
        """Whether each path was exact, and ended as its sample did."""
        self._session = target.session
        self._target = target
        self._payload = payload
        self._trials = Trials(target, payload["fatal"])
        self._seeds = Seeds(self._session).cases
        self._session.run.reached.clear()

    def shortest_example(self) -> str | None:
        """As it is stored."""
        return min(map(self._session.stored, self._seeds.get(self._target.name, ())), key=len, default=None)

    def replay(self, path: Path) -> None:
        """Raise the `Problem` that the path's sample shows, if any."""
        stored = self._session.stored(path.sample or {})
        case = self._typed(stored) if path.sample is not None else None
        if case is None:
            self.provable = False
            return
        ending = self._trials.quick(case, stored)
        self.provable &= path.whole and not path.approximate and type(ending) is type(path.ending)
        if ending is None:
            self.count += 1
            self.covered.update(self._session.run.meter.hits)
        elif isinstance(ending, Dropped):
            self.dropped += 1
        elif isinstance(ending, Expensive):
            self.expensive.append(stored)
        else:
            self.count += 1
            self.provable = False
            self.search([stored])

    def search(self, stored: list[str]) -> None:
        """Have inputs judged and shrunk as generated ones are."""
        if stored:
            budget = Budget(self._payload["inputs"], self._payload["seed"], sources=())
            Search(self._target, self._seeds, budget, stored, self._payload["fatal"]).run()

    def _typed(self, stored: str) -> Case | None:
        case = self._session.stored_case(stored)
        if case is None:
            return None
        self._target.learn(case)
        return case if self._target.fits(case) else None


def _turns(
    free: Explorer, traced: Target, replays: _Replays, unreached: set[int], paths: int
) -> Iterator[Explorer]:
    """Who follows each path. Starting from an example gets past preconditions that few inputs meet."""
    example = replays.shortest_example()
    case = traced.session.stored_case(example) if example else None
    guided = Explorer(traced.session.run, like(case), traced.check) if case else None
    for index in range(paths):
        seeking = bool(unreached - replays.covered) or not replays.count
        rate = WORK_TO_REACH if seeking else WORK_TO_PROVE if replays.provable else WORK
        if (free.exhausted and replays.count) or free.work + (guided.work if guided else 0) > rate * paths:
            return
        is_due = (seeking or 4 * replays.count < index) and index >= FREE_PATHS and index % 2
        if guided and not guided.exhausted and (is_due or free.exhausted):
            yield guided
        elif not free.exhausted:
            yield free


def _sources(session: Session, target: str) -> Iterator[str]:
    """All that the check of a function or a law may run."""
    yield from (*session.sources.values(), *shared_code(session.spec))
    for contract in session.contracts.values():
        clauses = [*contract.preconditions, *(clause for _, clause in contract.raises)]
        yield from (clause.source for clause in clauses + contract.postconditions * (contract.name == target))
    for law in (law for law in session.spec.laws if law.name == target):
        yield from (f"(\n{text}\n)" for text in (law.holds, *law.given))


def _state(session: Session) -> list[str]:
    """The variables and defaults of the code. A path shows nothing about later calls if these change."""
    functions = (contract.function for contract in session.contracts.values())
    homes = {getattr(function, "__module__", "") for function in functions} & sys.modules.keys()
    variables = (item for home in sorted(homes) for item in vars(sys.modules[home]).items())
    values = [value for name, value in variables if not name.startswith("__")]
    inner = ("__defaults__", "__kwdefaults__", "__dict__")
    return [
        repr([value, *(getattr(value, name, None) for name in inner if callable(value))]) for value in values
    ]
