"""Calls of the accepted code on valid inputs, with what each one gave."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import EarlyExit, InvalidInput
from specc.contracts.execution.meter import EXAMPLE_STEPS, QUICK_STEPS
from specc.contracts.session import Session
from specc.contracts.values.copying import ReplayIterator, clone
from specc.contracts.values.plans import Case, Recipe, Step
from specc.contracts.values.printing import ValuePrinter
from specc.contracts.values.records import stored_attributes
from specc.search.case_runner import QUICK_SECONDS
from specc.search.targets import ClassTarget, Target

T = TypeVar("T")

RESULT = "result"
"""The name of the output that a call returns. No parameter may have it."""
MOST_STEPS = 8  # A later call of a sequence costs more to repeat, and is harder to read.


@dataclass(frozen=True)
class RealCall:
    """One call that returned. For a method, it is the last step of the recipe in `case`."""

    contract: Contract
    case: Case
    key: str
    """It is the same for every call with these arguments, on an instance in this state."""
    before: Case
    """The arguments. A constructor has no `self` here."""
    after: Case
    """The arguments after the call, and its result."""


def attempt(session: Session, action: Callable[[], T]) -> T | BaseException:
    """Run code of the spec or of the candidate on a small budget. Returns its result, or what stopped it."""
    run = session.run
    run.steps = QUICK_STEPS
    run.meter.grant(QUICK_STEPS)
    try:
        with run.meter.clock(QUICK_SECONDS, kill=session.note is not None):
            return action()
    except (EarlyExit, Exception) as ending:
        return ending
    finally:
        run.mode, run.steps = "raw", EXAMPLE_STEPS
        run.meter.grant(EXAMPLE_STEPS)


def call_key(session: Session, contract: Contract, values: Case) -> str:
    """Text that identifies a call, given the value of each parameter."""
    known = {name: values[name] for name in contract.variables}
    if contract.is_bound:
        instance = known.pop(contract.variables[0])
        known[""] = None if contract.spec.name == "__init__" else stored_attributes(instance)
    for name, value in known.items():
        if isinstance(value, ReplayIterator):
            known[name] = value.drain().seen[value.position :]
    return f"{contract.name} {session.stored(known)}"


def single_calls(target: Target, cases: Iterable[Case]) -> list[Case]:
    """An input for each call that the inputs make. The methods of a class take turns."""
    if not isinstance(target, ClassTarget):
        return list(cases)
    recipes = (case["self"] for case in cases)
    starts = (_start(each, count + 1) for each in recipes for count in range(len(each.steps))[:MOST_STEPS])
    calls = ({"self": start} for start in starts if not start.steps[-1].changes)
    return in_turns(calls, lambda case: case["self"].steps[-1].method)


def in_turns(items: Iterable[T], group_of: Callable[[T], Hashable], most: int | None = None) -> list[T]:
    """The first item of each group, then the second of each, and so on, up to `most` of each."""
    groups = defaultdict(list)
    for item in items:
        groups[group_of(item)].append(item)
    turns = itertools.islice(itertools.zip_longest(*groups.values()), most)
    return [item for turn in turns for item in turn if item is not None]


def make_call(target: Target, case: Case) -> RealCall:
    """Raises `InvalidInput` if the call raises, since `raises` then leaves no choice."""
    session = target.session
    if not isinstance(target, ClassTarget):
        return _performed(session, session.contracts[target.name], case, case, ())
    recipe = case["self"]
    last = recipe.steps[-1]
    contract = session.contracts[f"{recipe.cls}.{last.method}"]
    if last.method != "__init__":
        instance = session.instance(Recipe(recipe.cls, recipe.steps[:-1]), checked=False)
        return _performed(session, contract, case, last.arguments, [instance] if contract.is_bound else [])
    instance = session.instance(recipe, checked=False)
    args, kwargs = session.arguments(contract, last.arguments)
    values = contract.values((instance, *args), kwargs)
    before = {name: clone(values[name]) for name in contract.variables[1:]}
    return RealCall(contract, case, call_key(session, contract, values), before, {**values, RESULT: None})


def replay_of(call: RealCall) -> Case:
    """The input of a method's call, with steps of its own, since running a step changes its record."""
    recipe = call.case["self"]
    return {"self": _start(recipe, len(recipe.steps))}


def observations(session: Session, call: RealCall, instance: Any) -> Iterator[tuple[str, Any]]:
    """What a user can see of an instance, each with the Python for it. The cheapest come first."""
    recipe = call.case["self"]
    cls = session.classes[recipe.cls]
    methods = {each.spec.name: each for each in cls.methods if each.is_bound}
    for name, value in cls.view(instance).items():
        if name in methods:
            yield methods[name].written(ValuePrinter(session.run.spell), {}, "self"), value
        elif not name.startswith("_"):
            yield f"self.{name}", value
    # Methods that take arguments get those that this instance has been given, such as a key.
    for step, method in itertools.product(reversed(recipe.steps), methods.values()):
        names = [name for name in method.annotations if name not in method.optional]
        if names and method.spec.name != "__init__" and set(names) <= step.arguments.keys():
            arguments = {name: step.arguments[name] for name in names}
            text = method.written(ValuePrinter(session.run.spell, session.contracts), arguments, "self")
            yield text, _answer(session, method, instance, arguments)


def _answer(session: Session, method: Contract, instance: Any, arguments: Case) -> Any:
    args, kwargs = session.arguments(method, arguments)
    try:
        result, error = method.admitted((clone(instance), *args), kwargs)
    except InvalidInput:
        return InvalidInput
    return result if error is None else type(error)


def _start(recipe: Recipe, count: int) -> Recipe:
    return Recipe(recipe.cls, tuple(Step(step.method, step.arguments) for step in recipe.steps[:count]))


def _performed(
    session: Session, contract: Contract, case: Case, arguments: Case, receiver: Sequence[Any]
) -> RealCall:
    args, kwargs = session.arguments(contract, arguments)
    args = (*receiver, *args)
    values = contract.values(args, kwargs)
    key = call_key(session, contract, values)
    before = {name: clone(values[name]) for name in contract.variables}
    result, error = contract.admitted(args, kwargs)
    if error is not None:
        raise InvalidInput(contract.name)
    return RealCall(contract, case, key, before, {**values, RESULT: result})
