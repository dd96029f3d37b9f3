"""The job that shows that no result can meet a function's postconditions for one input."""

import ast
import contextlib
import numbers
from collections.abc import Sequence
from typing import Any, NoReturn, get_args

from specc.contracts.conditions.clauses import Clause
from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import EarlyExit, InvalidInput, Violation
from specc.contracts.session import Session
from specc.contracts.values.annotations import is_union, unwrapped
from specc.contracts.values.plans import array_kind, walk_plan
from specc.jobs.child.handler import Context, handles
from specc.jobs.child.symbolic.paths import PathExplorer
from specc.jobs.child.symbolic.symbolic_values import Maker, SymbolicValues, UnsupportedType, any_float
from specc.jobs.child.symbolic.unsupported import shared_code, uses_unsupported
from specc.jobs.protocol import ProblemReport
from specc.jobs.spec_faults import FEASIBILITY, FeasibilityReply, FeasibilityRequest
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse
from specc.search.targets import targets_of

# The budget of the proof. When it runs out, the spec is not blamed.
PATHS = 100
WORK = 500


@handles(FEASIBILITY)
def feasibility(request: FeasibilityRequest, context: Context) -> FeasibilityReply:
    session = context.open_session()
    name, stored = request.function, request.counterexample
    try:
        real = _Postconditions(session, name, stored)
        traced = _Postconditions(session.fresh("steps"), name, stored)
        context.channel.note("paths")
        blamed = [] if context.crashing_inputs else _conflicting_clauses(real, traced)
    except EarlyExit:
        blamed = []
    if not blamed:
        return FeasibilityReply(None)
    conditions = " and ".join(f"`{clause.text}`" for clause in blamed)
    message = f"for this input, no result of {name} can meet {conditions}"
    call = targets_of(session)[name].written(real.case)
    help = "correct the postconditions, or rule the input out under `preconditions` or `raises`"
    return FeasibilityReply(ProblemReport("no-result", message, blamed[-1].id, call, help, in_spec=True))


class _Postconditions:
    """The postconditions of one call, without the candidate. `InvalidInput` means that there is no call."""

    def __init__(self, session: Session, name: str, stored: str) -> None:
        for contract in session.contracts.values():
            contract.function = _unavailable
        self.session = session
        self.contract = contract = session.contracts[name]
        if (case := session.stored_case(stored)) is None or any(map(_is_inexact_number, walk_plan(case))):
            raise InvalidInput(name)
        self.case = case
        values = contract.values(*session.arguments(contract, case))
        contract.admit(values)
        if contract.due(values):
            raise InvalidInput(name)
        self._values = values | {f"old.{key}": value for key, value in values.items()}

    def require(self, order: Sequence[int], result: Any) -> None:
        """Raise a `Violation` unless the result meets the postconditions. One that calls the code is met."""
        for index in order:
            try:
                self.contract.postconditions[index].require(
                    self._values | {"result": result}, "postcondition"
                )
            except InvalidInput:
                continue


def _is_inexact_number(value: Any) -> bool:
    """Whether it is a number that symbolic values cannot be compared with exactly."""
    return bool(array_kind(value)) or (
        isinstance(value, numbers.Number) and not isinstance(value, int | float)
    )


def _unavailable(*args: Any, **kwargs: Any) -> NoReturn:
    raise InvalidInput("")


def _conflicting_clauses(real: _Postconditions, traced: _Postconditions) -> list[Clause]:
    """Postconditions that between them refuse every result, or none if that cannot be shown."""
    make, usable, over_reals = _possible_results(traced.session, traced.contract)
    clauses = traced.contract.postconditions
    order = sorted(map(clauses.index, usable), key=lambda index: _effort(clauses[index]))
    explorer = PathExplorer(
        traced.session.run, lambda solver: [make(solver)], lambda box: traced.require(order, box[0])
    )
    blamed = set()
    for _ in range(PATHS):
        path = explorer.follow()
        exact = path.complete and (over_reals or not path.approximate)
        if not (exact and isinstance(path.ending, Violation) and path.sample) or explorer.work > WORK:
            return []
        if not _is_refused(real, order, path.sample, path.ending):
            return []
        blamed.add(path.ending.clause)
        if explorer.exhausted:
            return [clause for clause in clauses if clause.id in blamed]
    return []


def _is_refused(real: _Postconditions, order: Sequence[int], box: list[Any], expected: Violation) -> bool:
    """Whether a path's sample fails in plain Python, as it did for CrossHair."""
    case = real.session.stored_case(real.session.stored({"result": box[0]}))
    if case is None:
        return False
    try:
        real.require(order, case["result"])
    except Violation as breach:
        return breach.rule == expected.rule
    return False


def _possible_results(session: Session, contract: Contract) -> tuple[Maker, list[Clause], bool]:
    """Every result, the postconditions that can be judged on them, and whether they are real numbers.

    To leave a postcondition out is safe: if nothing meets the rest, nothing meets them all.
    """
    namespace = contract.namespace
    clauses = [clause for clause in contract.postconditions if _is_plain(clause, session, contract)]
    annotation = unwrapped(contract.signature.return_annotation, namespace)
    options = get_args(annotation) if is_union(annotation) else (annotation,)
    if float in options and all(option in (float, int, type(None)) for option in options):
        return any_float(or_none=type(None) in options), [*filter(_only_compares, clauses)], True
    values = SymbolicValues(session, lazy=True)
    with contextlib.suppress(UnsupportedType):
        make = values.maker(annotation, namespace)
        if values.complete:
            return make, clauses, False
    return lambda _: None, [clause for clause in clauses if "result" not in clause.names], False


def _is_plain(clause: Clause, session: Session, contract: Contract) -> bool:
    """Whether it depends on nothing that the code decides, other than the value of the result."""
    uses_names = names_in(parse(clause.source)) & contract.namespace.keys()
    shared = list(shared_code(session.spec)) if uses_names else [session.spec.types]
    return not (
        set(clause.names) & set(contract.spec.mutates)
        or any(name in source for name in session.classes for source in (clause.source, *shared))
        or uses_unsupported([clause.source], shared, contract.namespace)
    )


def _only_compares(clause: Clause) -> bool:
    """Floats and real numbers differ in their arithmetic, but not in their order."""
    nodes = list(ast.walk(parse(clause.source)))
    sides = [
        side for node in nodes if isinstance(node, ast.Compare) for side in (node.left, *node.comparators)
    ]
    return all(node in sides for node in nodes if isinstance(node, ast.Name) and node.id == "result")


def _effort(clause: Clause) -> tuple[bool, int]:
    """A condition on the length goes first, since it bounds the loops of the others."""
    return "result" in clause.text.replace("len(result)", ""), len(clause.text)
