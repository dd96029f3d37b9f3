"""The job of the `symbolic` check: follow paths, and run one real input from each."""

from collections.abc import Iterator

from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted, Violation
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.jobs.checks import SYMBOLIC, CheckReply, SymbolicReply, SymbolicRequest
from specc.jobs.child.checks import coverage_of
from specc.jobs.child.handler import Context, handles, report_of
from specc.jobs.child.symbolic.paths import Path, PathExplorer
from specc.jobs.child.symbolic.state_between_calls import StateSnapshot
from specc.jobs.child.symbolic.symbolic_values import SymbolicValues, UnsupportedType, shaped_like
from specc.jobs.child.symbolic.unsupported import shared_code, uses_unsupported
from specc.jobs.protocol import TIMED_OUT, JobCrash, ProblemReport
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse
from specc.pycode.slicing import Dependencies
from specc.search.case_runner import CaseRunner
from specc.search.engine import Budget, Search
from specc.search.seeds import Seeds
from specc.search.targets import Target, targets_of
from specc.spec.clause_id import ClauseId

# The work allowed for each path of the budget, in the unit that `specc.jobs.child.symbolic.paths` defines.
WORK_IF_SETTLED = 1  # if the search has left nothing to aim at. The first paths can still show a crash.
WORK = 10
WORK_TO_PROVE = 20  # while the paths so far could be part of a proof
WORK_TO_REACH = 50  # while there is a branch that no input has reached

FREE_PATHS = 8
"""How many paths to follow before every second one may start from an example."""
LOW_VALID_SHARE = 0.25
"""If fewer of the paths give a valid input, the preconditions are hard to meet without an example."""
_NOT_A_PRECONDITION = "`inputs` does not narrow the contract: to rule an input out, add a precondition"


@handles(SYMBOLIC)
def symbolic(request: SymbolicRequest, context: Context) -> SymbolicReply:
    session = context.open_session()
    traced = targets_of(session.fresh("steps"))[request.target]
    values = SymbolicValues(traced.session)
    try:
        free = PathExplorer(traced.session.run, values.case(traced.domain), traced.check)
    except UnsupportedType as kind:
        return SymbolicReply(CheckReply(), skip_reason=f"CrossHair cannot model {kind}")
    state = StateSnapshot(traced.session)
    replays = _Replays(targets_of(session)[traced.name], context)
    modules = [*session.sources.values(), *shared_code(session.spec)]
    replays.provable = values.complete and not uses_unsupported(
        _expressions(session, traced.name, modules), modules, session.scope.namespace
    )
    sites = request.unreached_sites
    if sites is None:
        sites = [branch.site for branch in coverage_of(session, ()).branches]
    least_rate = WORK_IF_SETTLED if request.is_settled else WORK
    failure = _follow_paths(
        _schedule(free, traced, replays, set(sites), least_rate, context.module.paths), replays, context
    )
    coverage = coverage_of(session, replays.covered)
    tested = CheckReply(replays.count, replays.dropped, len(replays.expensive), coverage, failure=failure)
    if not replays.count:
        return SymbolicReply(tested, skip_reason="CrossHair found no path that gives a valid input")
    return SymbolicReply(
        tested, proved=not failure and free.exhausted and replays.provable and state.is_unchanged
    )


def _follow_paths(
    explorers: Iterator[PathExplorer], replays: "_Replays", context: Context
) -> ProblemReport | JobCrash | None:
    """Follow and replay one path for each explorer, up to the path that ended an earlier process."""
    has_strategy = bool(replays.target.domain.inputs)
    crash = None
    try:
        for index, explorer in enumerate(explorers):
            note = f"path {index}"
            if cause := context.crashing_inputs.get(note):
                crash = None if cause == TIMED_OUT else JobCrash(f"its process ended ({cause})")
                break
            context.channel.note(note)
            replays.replay(explorer.follow())
        if not has_strategy:  # a strategy is how an author keeps slow inputs out
            replays.search(replays.expensive)
    except CheckFailure as failure:
        if has_strategy and isinstance(failure, Violation):
            failure.with_help("; ".join(filter(None, [failure.help, _NOT_A_PRECONDITION])))
        return report_of(failure)
    return crash


class _Replays:
    """Runs each path's sample on the real code. Only what happens there counts."""

    def __init__(self, target: Target, context: Context) -> None:
        self.count = self.dropped = 0
        self.expensive: list[str] = []
        self.covered: set[int] = set()
        self.provable = False
        """Whether each path was exact, and ended as its sample did."""
        self._session = target.session
        self.target = target
        self._context = context
        self._runner = CaseRunner(target, context.crashing_inputs)
        self._seeds = Seeds(self._session).cases
        self._session.run.reached.clear()

    def shortest_example(self) -> str | None:
        """The input of the shortest example, in its stored form."""
        return min(map(self._session.stored, self._seeds.get(self.target.name, ())), key=len, default=None)

    def replay(self, path: Path) -> None:
        """Raise the `CheckFailure` that the path's sample shows, if any."""
        stored = self._session.stored(path.sample or {})
        case = self._typed(stored) if path.sample is not None else None
        if case is None:
            self.provable = False
            return
        ending = self._runner.run(case, stored)
        self.provable &= path.complete and not path.approximate and type(ending) is type(path.ending)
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
        """Check and shrink these inputs in the same way as generated ones."""
        if stored:
            budget = Budget(self._context.module.inputs, self._context.module.seed, sources=())
            Search(self.target, self._seeds, budget, stored, self._context.crashing_inputs).run()

    def _typed(self, stored: str) -> Case | None:
        case = self._session.stored_case(stored)
        if case is None:
            return None
        self.target.learn(case)
        return case if self.target.fits(case) else None


def _schedule(
    free: PathExplorer, traced: Target, replays: _Replays, unreached: set[int], least_rate: int, paths: int
) -> Iterator[PathExplorer]:
    """The explorer for each path. Starting from an example gets past preconditions that few inputs meet."""
    example = replays.shortest_example()
    case = traced.session.stored_case(example) if example else None
    guided = PathExplorer(traced.session.run, shaped_like(case), traced.check) if case else None
    for index in range(paths):
        seeking = bool(unreached - replays.covered) or not replays.count
        rate = WORK_TO_PROVE if replays.provable else least_rate
        if seeking:
            rate = WORK_TO_REACH
        spent = free.work + (guided.work if guided else 0)
        if (free.exhausted and replays.count) or spent > rate * paths:
            return
        needs_example = seeking or replays.count < LOW_VALID_SHARE * index
        is_due = needs_example and index >= FREE_PATHS and index % 2 == 1
        if guided and not guided.exhausted and (is_due or free.exhausted):
            yield guided
        elif not free.exhausted:
            yield free


def _expressions(session: Session, target: str, modules: list[str]) -> list[str]:
    """What the check of a function or a law evaluates, with the conditions of any unit that it may call."""
    contracts = session.contracts
    laws = [law for law in session.spec.laws if law.name == target]
    own = [f"(\n{text}\n)" for law in laws for text in (law.holds, *law.given)]
    if not laws:
        own.append(target)
    if target in contracts:
        own += [clause.source for clause in contracts[target].postconditions]
    statements = [statement for module in modules for statement in parse(module).body]
    waiting = dict(contracts)
    while True:
        names = {name for expression in own for name in names_in(parse(expression))}
        names |= {name for each in Dependencies(statements).cautious_slice(names) for name in names_in(each)}
        called = [waiting.pop(name) for name in list(waiting) if ClauseId(name).unit in names]
        if not called:
            return own
        for contract in called:
            own += [clause.source for clause in contract.preconditions]
            own += [clause.source for _, clause in contract.raises]
