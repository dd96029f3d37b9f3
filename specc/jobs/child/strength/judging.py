"""Decides whether the spec refuses code that is like the accepted code, but for one altered call."""

import contextlib
import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from specc.contracts.conditions.functions import Outcome
from specc.contracts.examples import examples_of, run_example
from specc.contracts.exceptions import EarlyExit, Violation
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.values.copying import clone
from specc.contracts.values.plans import Case, array_kind, parts_of
from specc.contracts.values.records import stored_attributes
from specc.contracts.values.type_checks import TypeChecker
from specc.jobs.child.strength.calls import RESULT, RealCall, attempt, call_key, replay_of
from specc.jobs.child.strength.wrong_answers import Trial
from specc.pycode.source import identifiers
from specc.search.targets import ClassTarget, Target, targets_of

MOST_GUESSES = 40  # Inputs of one law that are tried, to find some on which it makes a given call.
ENOUGH_INPUTS = 4  # A law that allows an altered call on so many inputs is taken to allow it on all.
SAMPLE_VALUES = 2  # For each variable of a law, besides the values of the call.

_TYPE_RULES = ("return-type", "attribute")


class Judge:
    """`samples` holds valid inputs of the laws, and of the other functions."""

    def __init__(self, target: Target, samples: Mapping[str, Sequence[Case]]) -> None:
        self.checks = 0
        """How often a contract, a law or an example has been run."""
        self._target = target
        self._session = session = target.session
        self._samples = samples
        self._related = _related_targets(target)
        self._related_inputs: dict[tuple[str, str], list[Case]] = {}
        self._ignored: Collection[str] = ()
        lists = [each.postconditions for each in session.contracts.values()]
        lists += [each.invariants for each in session.classes.values()]
        self._clauses = [(listed, list(listed)) for listed in lists]
        self.examples: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)
        """What runs each example and holdout, by the keys of the calls that it makes."""
        for id, example in (*examples_of(session.spec), *examples_of(session.spec, "holdout")):
            run = partial(run_example, session, id, example, steps=QUICK_STEPS)
            with contextlib.suppress(EarlyExit):
                run(observer=partial(self._note_example, run))

    def ignore(self, clauses: Collection[str]) -> None:
        """From now on, judge without these postconditions, invariants and laws, and with all others."""
        self._ignored = clauses
        for listed, every in self._clauses:
            listed[:] = [clause for clause in every if clause.id not in clauses]

    def refuses(self, trial: Trial) -> bool | None:
        """None if an attribute has the wrong type, or if the conditions cannot be evaluated."""
        call = trial.call
        with self._substituted(call, trial.output, trial.value):
            ending = self._run(partial(self._check_own_contract, trial))
        if ending is not None:
            return True if isinstance(ending, Violation) and ending.rule not in _TYPE_RULES else None
        for check in self._other_checks(call):
            with self._substituted(call, trial.output, trial.value):
                if isinstance(self._run(check), Violation):
                    return True
        return False

    def _run(self, check: Callable[[], None]) -> BaseException | None:
        self.checks += 1
        return attempt(self._session, check)

    def _note_example(
        self, run: Callable[[], None], name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        if name in self._session.contracts:
            contract = self._session.contracts[name]
            self.examples[call_key(self._session, contract, contract.values(args, kwargs))].append(run)

    def _check_own_contract(self, trial: Trial) -> None:
        after = trial.after
        result = after.pop(RESULT)
        if trial.output != RESULT:
            self._session.run.inspect(trial.value)
        trial.call.contract.judge_result(trial.call.before, after, result)

    def _other_checks(self, call: RealCall) -> Iterator[Callable[[], None]]:
        """The other parts of the spec that make this call."""
        yield from self.examples.get(call.key, ())
        if isinstance(self._target, ClassTarget) and len(call.case["self"].steps) > 1:
            yield partial(self._target.check, replay_of(call))  # Earlier steps may read this method.
        for other in self._related:
            if other.name in self._ignored:
                continue
            if (call.key, other.name) not in self._related_inputs:
                found = itertools.islice(self._inputs_that_make(call, other), ENOUGH_INPUTS)
                self._related_inputs[call.key, other.name] = list(found)
            yield from (partial(other.check, case) for case in self._related_inputs[call.key, other.name])

    def _inputs_that_make(self, call: RealCall, other: Target) -> Iterator[Case]:
        """Guess inputs on which a law makes the call, by giving its variables the values of that call."""
        values = [*call.before.values(), call.after[RESULT]]
        values += [item for each in values if (parts := parts_of(each)) for item in parts.items[:1]]
        domain, choices = other.domain, []
        for name, annotation in domain.annotations.items():
            fitting = [each for each in values if self._fits(each, annotation, domain.namespace)]
            known = (case[name] for case in self._samples.get(other.name, ()) if name in case)
            choices.append([*fitting, *itertools.islice(known, SAMPLE_VALUES)])
        for guess in itertools.islice(itertools.product(*choices), MOST_GUESSES):
            case = dict(zip(domain.annotations, guess, strict=True))
            with self._substituted(call, RESULT, call.after[RESULT]) as uses:
                ending = self._run(partial(other.check, case))
            if ending is None and uses:
                yield case

    def _fits(self, value: Any, annotation: str, namespace: dict[str, Any]) -> bool:
        return TypeChecker(namespace, self._session.run.declared).fits(value, annotation)

    @contextlib.contextmanager
    def _substituted(self, call: RealCall, output: str, value: Any) -> Iterator[list[Case]]:
        """Give `value` for `output` whenever the spec makes the call. The list collects each such call."""
        contract = call.contract
        real_outcome = contract.outcome
        uses: list[Case] = []

        def outcome(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
            values = contract.values(args, kwargs)
            is_altered = call_key(self._session, contract, values) == call.key
            result, error = real_outcome(args, kwargs)
            if not is_altered or error is not None:
                return result, error
            uses.append(values)
            if output == RESULT:
                return clone(value), None
            _overwrite(values[output], clone(value))
            return result, None

        vars(contract)["outcome"] = outcome
        try:
            yield uses
        finally:
            del vars(contract)["outcome"]


def _related_targets(target: Target) -> list[Target]:
    """The laws, and the other functions, whose conditions may call the unit."""
    spec = target.session.spec
    texts = {law.name: [law.for_all, law.holds] for law in spec.laws}
    texts |= {each.name: [each.signature, *each.postconditions] for each in spec.functions}
    texts.pop(target.name, None)
    names = [name for name in texts if target.name in identifiers(" ".join([spec.helpers, *texts[name]]))]
    targets = targets_of(target.session) if names else {}
    return [targets[name] for name in names]


def _overwrite(value: Any, new: Any) -> None:
    """Make a mutable value equal to another, in place."""
    if isinstance(value, list | bytearray | deque):
        value.clear()
        value.extend(new)
    elif isinstance(value, dict | set):
        value.clear()
        value.update(new)
    elif array_kind(value):
        value[:] = new
    else:
        for name, item in stored_attributes(new).items():
            object.__setattr__(value, name, item)
