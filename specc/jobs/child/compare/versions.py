"""Two loaded versions of a module. Inputs reach both as Python text, so what is reported is what ran."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from specc.contracts.conditions.functions import Contract
from specc.contracts.examples import describe_exhaustion
from specc.contracts.exceptions import ResourceExhausted, Violation
from specc.contracts.execution.event_loop import run_async
from specc.contracts.session import Session
from specc.contracts.values.copying import replayable
from specc.contracts.values.plans import Case
from specc.contracts.values.printing import ValuePrinter
from specc.jobs.child.compare.equality import is_own
from specc.jobs.child.project_imports import importing_as
from specc.search.literals import Constants, constants_in

_MOST_SITES = 1_000_000
"""The sites of other versions get negative numbers, this far apart."""


@dataclass(frozen=True)
class Call:
    """One call. With no `arguments` it reads an attribute."""

    callee: str
    arguments: str | None = None
    setup: Sequence[str] = ()
    """The lines that make the instances among its arguments."""
    binds: str = ""
    """The name that later calls know its result by."""
    contract: Contract | None = None

    @classmethod
    def of(
        cls, contract: Contract, case: Case, printer: ValuePrinter, callee: str, binds: str = ""
    ) -> "Call":
        """The call for an input. Its instances must have been built once, so that their steps are known."""
        printer.lines = []
        arguments = None if contract.is_property else printer.arguments(contract.signature, case)
        written = "\n".join([*printer.lines, f"_({arguments})"])
        definitions = contract.run.example_definitions.needed_by(written, contract.run.names)
        return cls(callee, arguments, [*definitions, *printer.lines], binds, contract)

    @property
    def text(self) -> str:
        """The call as one expression."""
        call = self.callee if self.arguments is None else f"{self.callee}({self.arguments})"
        awaits = self.contract and self.contract.is_async
        return f"__import__('asyncio').run({call})" if awaits else call

    def bound(self, outcome: "CallResult") -> dict[str, Any]:
        """The arguments as the call left them, by name."""
        assert self.contract
        return self.contract.signature.bind(*outcome.args, **outcome.kwargs).arguments


@dataclass
class CallResult:
    """What happened when one version made a call."""

    result: Any = None
    error: BaseException | None = None
    failure: str = ""
    """What it did if it neither returned nor raised, such as `does not finish`."""
    stalled: ResourceExhausted | None = None
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    called: bool = False
    """Whether the arguments could be made."""

    @property
    def returned(self) -> bool:
        """Whether `result` is its answer."""
        return self.error is None and not self.failure


class LoadedVersion:
    """Makes calls in one version. They may use names that only the `other` version imports."""

    def __init__(self, session: Session, other: Session) -> None:
        self.session = session
        imported = {name: value for name, value in other.scope.public.items() if not is_own(value)}
        self.namespace = {**imported, **session.scope.namespace, "__arguments__": _arguments}
        self.names: dict[str, Any] = {}

    def restart(self, steps: int) -> None:
        """Begin an input, with that budget for each call."""
        self.names = dict(self.namespace)
        self.session.run.steps, self.session.run.mode = steps, "raw"
        self.session.run.meter.forget()

    def arguments(self, call: Call) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments, made of this version's classes. Raises whatever making them raises."""
        if call.setup:
            exec(_compiled("\n".join(call.setup), "exec"), self.names)
        args, kwargs = eval(_compiled(f"__arguments__({call.arguments or ''})", "eval"), self.names)
        return args, kwargs

    def perform(self, call: Call) -> CallResult:
        """Make the call without checking its contract."""
        outcome = CallResult()

        def make() -> Any:
            outcome.args, outcome.kwargs = self.arguments(call)
            outcome.called = True
            result = eval(_compiled(call.callee, "eval"), self.names)
            if call.arguments is not None:
                result = result(*outcome.args, **outcome.kwargs)
            return replayable(run_async(result) if call.contract and call.contract.is_async else result)

        try:
            with importing_as(self.session):
                outcome.result, outcome.error = self.session.run.candidate("it", make)
        except ResourceExhausted as why:
            why.culprit = "it"
            # The exception itself would keep the code's frames alive, with all the memory that they hold.
            outcome.stalled = ResourceExhausted(why.resource, why.endless)
            outcome.stalled.culprit = why.culprit
            described = describe_exhaustion(why).removeprefix(f"{why.culprit} ")
            outcome.failure = "does not finish" if why.endless else described
        except Violation as violation:
            outcome.failure = violation.message
            if violation.rule == "side-effect":
                outcome.failure = f"tries to {self.session.run.effects[0]}"
        if call.binds:
            self.names[call.binds] = outcome.result
        return outcome

    def add_coverage_to(self, session: Session, number: int = 1) -> None:
        """Let a search of `session` see what this version reached. Each version has its own `number`."""
        own, meter, shift = self.session.run.meter, session.run.meter, number * _MOST_SITES
        meter.hits.update({site - shift: count for site, count in own.hits.items()})
        meter.outcomes.update((site - shift, outcome) for site, outcome in own.outcomes)
        meter.operands.update({site - shift: operands for site, operands in own.operands.items()})


def constants_of(one: Session, *others: Session) -> Constants:
    """The literals of all the versions."""
    found = constants_in(one)
    for other in others:
        for kind, values in constants_in(other).items():
            found[kind] += [value for value in values if value not in found[kind]]
    return found


def _arguments(*args: Any, **kwargs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    return args, kwargs


@functools.lru_cache(8192)  # Each variant makes the calls of a whole pool.
def _compiled(text: str, mode: str) -> Any:
    return compile(text, "<call>", mode, dont_inherit=True)
