"""Turns an input into calls, and says whether two versions answer a call alike."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from specc.contracts.conditions.functions import Contract
from specc.contracts.examples import EXAMPLE_SECONDS
from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted
from specc.contracts.execution.meter import EXAMPLE_STEPS, QUICK_STEPS
from specc.contracts.session import Session
from specc.contracts.values.plans import Case, Recipe
from specc.contracts.values.printing import ValuePrinter
from specc.jobs.child.compare.equality import alike
from specc.jobs.child.compare.versions import Call, CallResult, LoadedVersion
from specc.jobs.child.project_imports import importing_as


class Strictness(NamedTuple):
    """Floats are compared to `digits` digits, or exactly with 0. `arguments` also compares the arguments."""

    digits: int
    arguments: bool


EXACT = Strictness(0, True)
ROUNDED = Strictness(9, True)
RETURNS_FUNCTIONS = "it returns functions, which cannot be compared"
NOT_PYTHON = "its inputs cannot be written as Python"


def calls_of(version: LoadedVersion, unit: str, case: Case, lacking: Collection[str] = ()) -> Iterator[Call]:
    """The calls of a valid input. Perform each in `version` before taking the next, which may need its state.

    After each call on an instance, its attributes are read too. The members in `lacking` are left out.
    """
    session = version.session
    printer = ValuePrinter(session.run.spell, session.contracts)
    if unit not in session.classes:
        _admit(session, session.contracts[unit], case, None)
        yield Call.of(session.contracts[unit], case, printer, unit)
        return
    recipe = case["self"]
    name = printer.instance(Recipe(recipe.cls, recipe.steps[:1]), named=True)
    attributes = [each for each in session.classes[unit].spec.attributes if each not in lacking]
    for step in recipe.steps:
        if step.changes or (step.method != "__init__" and step.method in lacking):
            continue
        contract, first = session.contracts[f"{unit}.{step.method}"], step.method == "__init__"
        try:
            _admit(session, contract, step.arguments, version.names.get(name))
        except InvalidInput:
            if first:
                raise
            continue
        callee = unit if first else f"{name}.{step.method}"
        yield Call.of(contract, step.arguments, printer, callee, name if first else "")
        yield from (Call(f"{name}.{attribute}") for attribute in attributes)


def _admit(session: Session, contract: Contract, case: Case, instance: Any) -> None:
    """Raise `InvalidInput` unless the call is known to be valid."""
    try:
        args, kwargs = session.arguments(contract, case)
        contract.admit(contract.values((instance, *args) if contract.is_bound else args, kwargs))
    except CheckFailure:
        raise InvalidInput(contract.name) from None
    except ResourceExhausted as why:
        raise ResourceExhausted(why.resource) from None


def agree(call: Call, old: CallResult, new: CallResult, strictness: Strictness) -> bool:
    """An exception may have a new message, or be a subclass of the old one."""
    if old.failure or new.failure:
        return old.failure == new.failure
    if old.error or new.error:
        names = [kind.__name__ for kind in type(new.error).__mro__]
        if type(old.error).__name__ not in names:
            return False
    elif not call.binds and not alike(old.result, new.result, digits=strictness.digits):
        return False
    return not (strictness.arguments and left_differently(call, old, new, strictness.digits))


def left_differently(call: Call, old: CallResult, new: CallResult, digits: int = 0) -> list[str]:
    """The names of the arguments that differ after the call."""
    if not (call.contract and old.called and new.called) or old.failure or new.failure:
        return []
    if alike((old.args, old.kwargs), (new.args, new.kwargs), digits=digits):
        return []
    ones, others = call.bound(old), call.bound(new)
    return [key for key in ones if not alike(ones[key], others[key], digits=digits)]


class Replay(NamedTuple):
    """Calls that were made again in a newly loaded module, as a user would make them."""

    session: Session
    calls: list[Call]
    results: list[CallResult]


def replay(session: Session, other: Session, calls: list[Call]) -> Replay:
    """The larger budget is used only if a call ran out of the small one without being provably endless."""
    for steps in (QUICK_STEPS, EXAMPLE_STEPS):
        with importing_as(session):
            version = LoadedVersion(session.fresh(), other)
        version.restart(steps)
        with version.session.run.meter.clock(EXAMPLE_SECONDS, kill=True):
            results = [version.perform(call) for call in calls]
        if all(not each.stalled or each.stalled.endless for each in results):
            break
    return Replay(version.session, calls, results)
