"""Writes the test in which Hypothesis draws the inputs: a `@given` test, or a state machine for a class."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from specc.contracts.conditions.functions import Contract
from specc.contracts.values.printing import ValuePrinter
from specc.jobs.child.test_writer.check_functions import arguments_of
from specc.jobs.child.test_writer.source_file import WIDTH, block, comment
from specc.jobs.child.test_writer.stored_inputs import Checked, StoredInputTests
from specc.jobs.child.test_writer.strategies import strategy_for
from specc.jobs.child.test_writer.trial import ending_of, is_python
from specc.pycode.source import identifiers
from specc.search.targets import ClassTarget, LawTarget

INPUTS_PER_DRAW, INPUTS_PER_MACHINE_RUN = 40, 200  # These turn the search's budget into that of the test.
FEWEST_DRAWS = 3
TRIAL_FACTOR = 4  # Another Hypothesis draws other inputs, so the trial draws more than the test does.
LOWEST_VALID_SHARE = 0.2  # With fewer valid draws, Hypothesis might find none and fail the test.
MOST_VALUES, MOST_COMBINATIONS = 8, 256


class DrawnInputTest:
    """Uses the check functions that `stored` has written. `budget` is the search's number of inputs."""

    def __init__(self, stored: StoredInputTests, budget: int) -> None:
        self._stored = stored
        self._session = stored.target.session
        self._file = stored.file
        self._hypothesis = stored.file.hypothesis
        self._is_class = isinstance(stored.target, ClassTarget)
        count = max(FEWEST_DRAWS, budget // (INPUTS_PER_MACHINE_RUN if self._is_class else INPUTS_PER_DRAW))
        self._settings = f"{stored.file.support}.repeatable({count})"
        self._name = stored.file.new_name(f"test_{stored.title}_contract")
        self._machine_name = stored.file.new_name(f"{stored.title}Machine")
        self._rejected = self._accepted = 0

    def write(self) -> list[str]:
        """The test with the widest strategies under which it passes reliably, or else a comment."""
        stored, first = self._stored, next(iter(self._stored.checked.values()))
        if not stored.checks or not (self._is_class or first.domain.annotations):
            return []
        if stored.is_faithful and self._is_class:
            for is_listed in (False, True):
                if (parts := self._machine(is_listed)) and self._passes(parts, self._draw):
                    return parts
        elif stored.is_faithful:
            parts = [] if self._may_leave_domain(first) else self._given(first, is_listed=False)
            if parts and self._passes(parts, self._draw):
                return parts
            parts = self._given(first, is_listed=True)
            if parts and self._passes(parts, lambda names: self._try_all(first, names)):
                return parts
        return [comment(f"{stored.title} has no test with new inputs, because none would run reliably.")]

    def _given(self, checked: Checked, is_listed: bool) -> list[str]:
        if not (decorator := self._decorator("given", checked, is_listed)):
            return []
        body = [*self._assumptions(checked), f"{checked.check}({arguments_of(checked.domain)})"]
        head = f"@{self._settings}\n{decorator}\ndef {self._name}({', '.join(checked.domain.annotations)})"
        return [block(head, body)]

    def _machine(self, is_listed: bool) -> list[str]:
        """Its methods call their receiver `machine`, since `self` in a condition is the instance."""
        machine = "machine"
        while any(machine in each.domain.variables for each in self._stored.checked.values()):
            machine += "_"
        rules = []
        for method, checked in self._stored.checked.items():
            is_first = method == "__init__"
            if decorator := self._decorator("initialize" if is_first else "rule", checked, is_listed):
                name = "create" if is_first else f"call_{method}"
                head = f"{decorator}\ndef {name}({', '.join([machine, *checked.domain.annotations])})"
                rules.append(block(head, self._rule_body(checked, f"{machine}.instance", is_first)))
            elif is_first:
                return []
            else:
                rules.append(comment(f"{method} has no rule, because its arguments cannot be drawn."))
        run = _call(
            self._hypothesis["run_state_machine_as_test"], [self._machine_name, f"settings={self._settings}"]
        )
        head = f"class {self._machine_name}({self._hypothesis['RuleBasedStateMachine']})"
        return [block(head, ["\n\n".join(rules)]), block(f"def {self._name}()", [run])]

    def _rule_body(self, checked: Checked, instance: str, is_constructor: bool) -> Iterator[str]:
        contract, arguments = checked.domain, arguments_of(checked.domain)
        assert isinstance(contract, Contract)
        if is_constructor:
            yield from self._assumptions(checked)
            yield f"{instance} = {checked.check}({arguments})"
            if contract.raises:
                yield f"{self._hypothesis['assume']}({instance} is not None)"
            return
        conditions = self._preconditions(checked)
        if contract.is_bound:
            receiver = contract.variables[0] if conditions else instance
            arguments = ", ".join(filter(None, [receiver, arguments]))
            if conditions:
                yield f"{receiver} = {instance}"
        yield from (block(f"if not ({condition})", ["return"]) for condition in conditions)
        yield f"{checked.check}({arguments})"

    def _preconditions(self, checked: Checked) -> list[str]:
        target, domain = self._stored.target, checked.domain
        texts = domain.spec.preconditions if isinstance(domain, Contract) else ()
        if isinstance(target, LawTarget):
            texts = target.law.given
        return [self._stored.translator.condition(text, domain.variables) for text in texts]

    def _assumptions(self, checked: Checked) -> list[str]:
        return [f"{self._hypothesis['assume']}({condition})" for condition in self._preconditions(checked)]

    def _may_leave_domain(self, checked: Checked) -> bool:
        """Whether a condition may call a unit against its preconditions. The gate drops such an input."""
        target, domain = self._stored.target, checked.domain
        texts = [self._session.spec.helpers, *self._preconditions(checked)]
        if isinstance(target, LawTarget):
            texts.append(target.law.holds)
        elif isinstance(domain, Contract):
            texts += [*domain.spec.postconditions, *(text for _, text in domain.spec.raises)]
        guarded = {each.spec.name for each in self._session.contracts.values() if each.preconditions}
        return not guarded.isdisjoint(identifiers("\n".join(texts)))

    def _decorator(self, kind: str, checked: Checked, is_listed: bool) -> str | None:
        """With `is_listed`, every parameter takes only a few values from the corpus."""
        arguments = []
        for name, annotation in checked.domain.annotations.items():
            strategy = None
            if not is_listed and name in checked.domain.inputs:
                strategy = checked.domain.inputs[name].strip()
                strategy = f"(\n{strategy}\n)" if "\n" in strategy or "#" in strategy else strategy
            elif not is_listed:
                tried = [case[name] for case in checked.tried if name in case]
                strategy = strategy_for(annotation, tried, self._file.st)
            if strategy is None and (values := self._values(checked, name)):
                strategy = _call(f"{self._file.support}.values", values)
            if strategy is None:
                return None
            arguments.append(f"{name}={strategy}")
        return _call(f"@{self._hypothesis[kind]}", arguments)

    def _values(self, checked: Checked, name: str) -> list[str]:
        """A few of a parameter's values, evenly spread over those that can be written as an expression."""
        texts: dict[str, None] = {}
        for case in (case for case in checked.tried if name in case):
            printer = ValuePrinter(self._session.run.spell, self._session.contracts)
            text = printer.value(case[name])
            if not printer.lines and not text.startswith(("iter(", "(await ")):
                texts[text] = None
        count = min(MOST_VALUES, int(MOST_COMBINATIONS ** (1 / len(checked.domain.annotations))), len(texts))
        listed = list(texts)
        return list(filter(is_python, (listed[index * len(listed) // count] for index in range(count))))

    def _passes(self, parts: list[str], run: Callable[[dict[str, Any]], None]) -> bool:
        """Whether `run` passes on a file with the test, with enough inputs that meet the preconditions."""
        self._rejected = self._accepted = 0
        first = next(iter(self._stored.checked.values())).check

        def assume(condition: object) -> None:
            if not condition:
                self._rejected += 1
                raise UnsatisfiedAssumption

        def test() -> None:
            names = self._stored.trial.load([*self._stored.checks, *parts], TRIAL_FACTOR)
            check = names[first]

            def counted(*args: Any, **kwargs: Any) -> Any:
                self._accepted += 1
                return check(*args, **kwargs)

            names.update({self._hypothesis["assume"]: assume, first: counted})
            run(names)

        has_passed = ending_of(test) == "passed"
        return has_passed and self._accepted > LOWEST_VALID_SHARE * (self._accepted + self._rejected)

    def _draw(self, names: dict[str, Any]) -> None:
        names[self._name]()

    def _try_all(self, checked: Checked, names: dict[str, Any]) -> None:
        """Run a test of listed values on every combination, so that no draw can be new."""
        parameters = list(checked.domain.annotations)
        values = [[eval(text, names) for text in self._values(checked, name)] for name in parameters]
        copied = names[self._file.support].copied
        for combination in itertools.product(*values):
            try:
                names[self._name].hypothesis.inner_test(*map(copied, combination))
            except UnsatisfiedAssumption:
                continue


def _call(function: str, arguments: list[str]) -> str:
    """A call on one line if that is short, and otherwise with a line for each argument."""
    flat = f"{function}({', '.join(arguments)})"
    if len(flat) <= WIDTH and "\n" not in flat:
        return flat
    lines = "".join(f"\n{argument}," for argument in arguments)
    return function + "(" + lines.replace("\n", "\n    ") + "\n)"
