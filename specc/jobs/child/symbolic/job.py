"""The job of the `symbolic` check: follow paths, and run one real input from each."""

from collections.abc import Iterator

from specc.contracts.exceptions import InvalidInput, ResourceExhausted, Violation
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.jobs.child.common import Answer, Payload, coverage, job, open_session
from specc.jobs.child.symbolic.paths import Explorer, Path
from specc.jobs.child.symbolic.state import State
from specc.jobs.child.symbolic.symbolic_values import Unknowns, Unmodelled, like
from specc.jobs.child.symbolic.unsupported import is_opaque, shared_code
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse
from specc.pycode.slicing import statements_behind
from specc.sandbox import Channel
from specc.search.case_runner import CaseRunner
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import Target, targets_of

WORK = 10
"""For each path of the budget. See `specc.jobs.child.symbolic.paths` for the unit."""
WORK_TO_PROVE = 20
"""While the paths so far could be part of a proof."""
WORK_TO_REACH = 50
"""While there is a branch that no input has reached."""
FREE_PATHS = 8
"""How many to follow before starting from an example as well."""
_NOT_A_PRECONDITION = "`inputs` does not narrow the contract: to rule an input out, add a precondition"


@job
def symbolic(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Follow the paths of one `target`. `aims` has the branches to look for, or is None for all."""
    session = open_session(payload, channel)
    traced = targets_of(session.fresh("steps"))[payload["target"]]
    unknowns = Unknowns(traced.session)
    try:
        free = Explorer(traced.session.run, unknowns.case(traced.domain), traced.check)
    except Unmodelled as kind:
        answer.update(status="skipped", reason=f"CrossHair cannot model {kind}")
        return
    state = State(traced.session)
    replays = _Replays(targets_of(session)[traced.name], payload)
    modules = [*session.sources.values(), *shared_code(session.spec)]
    replays.provable = unknowns.complete and not is_opaque(
        _expressions(session, traced.name, modules), modules, session.scope.namespace
    )
    branches = [site for site, _, _ in coverage(session, set())["branches"]]
    unreached = set(branches if payload["aims"] is None else payload["aims"])
    try:
        for index, explorer in enumerate(_turns(free, traced, replays, unreached, payload["paths"])):
            if how := payload["fatal"].get(note := f"path {index}"):
                answer.update({} if how == "time" else {"failure": f"its process ended ({how})"})
                break
            channel.note(note)
            replays.replay(explorer.follow())
        if not traced.domain.inputs:  # a strategy is how an author keeps slow inputs out
            replays.search(replays.expensive)
    except Violation as breach:
        if traced.domain.inputs:
            breach.with_help("; ".join(filter(None, [breach.help, _NOT_A_PRECONDITION])))
        raise
    finally:
        answer.update(coverage(session, replays.covered))
        answer.update(count=replays.count, dropped=replays.dropped, expensive=len(replays.expensive))
    if not replays.count:
        answer.update(status="skipped", reason="CrossHair found no path that gives a valid input")
    elif free.exhausted and replays.provable and state.is_unchanged:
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
        self._trials = CaseRunner(target, payload["fatal"])
        self._seeds = Seeds(self._session).cases
        self._session.run.reached.clear()

    def shortest_example(self) -> str | None:
        """As it is stored."""
        return min(map(self._session.stored, self._seeds.get(self._target.name, ())), key=len, default=None)

    def replay(self, path: Path) -> None:
        """Raise the `CheckFailure` that the path's sample shows, if any."""
        stored = self._session.stored(path.sample or {})
        case = self._typed(stored) if path.sample is not None else None
        if case is None:
            self.provable = False
            return
        ending = self._trials.run(case, stored)
        self.provable &= path.whole and not path.approximate and type(ending) is type(path.ending)
        if ending is None:
            self.count += 1
            self.covered.update(self._session.run.meter.hits)
        elif isinstance(ending, InvalidInput):
            self.dropped += 1
        elif isinstance(ending, ResourceExhausted):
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


def _expressions(session: Session, target: str, modules: list[str]) -> list[str]:
    """What the check of a function or a law evaluates, with the conditions of any unit that it may call."""
    contracts = session.contracts
    laws = [law for law in session.spec.laws if law.name == target]
    own = [f"(\n{text}\n)" for law in laws for text in (law.holds, *law.given)]
    own += [] if laws else [target]
    own += [clause.source for clause in contracts[target].postconditions] if target in contracts else []
    statements = [statement for module in modules for statement in parse(module).body]
    waiting = dict(contracts)
    while True:
        names = {name for expression in own for name in names_in(parse(expression))}
        names |= {name for each in statements_behind(names, statements) for name in names_in(each)}
        if not (called := [waiting.pop(name) for name in list(waiting) if name.partition(".")[0] in names]):
            return own
        for contract in called:
            own += [clause.source for clause in contract.preconditions]
            own += [clause.source for _, clause in contract.raises]
