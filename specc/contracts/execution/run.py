"""The state that all the checks of one loaded module share, and the one way into code under test."""

import contextlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from traceback import walk_tb
from typing import Any, Literal, NamedTuple

from specc.contracts.exceptions import CheckFailure, EarlyExit, ResourceExhausted, Violation, exhausted_by
from specc.contracts.execution.inner_calls import InnerCalls
from specc.contracts.execution.instrument import Metering
from specc.contracts.execution.interpreter_state import InterpreterState, left_changed
from specc.contracts.execution.meter import EXAMPLE_STEPS, Meter
from specc.contracts.values.definitions import Definitions
from specc.contracts.values.imports import split_imports
from specc.contracts.values.printing import ValuePrinter, brief, scrubbed

Mode = Literal["raw", "example", "condition"]
"""Whose code is running. Calls from an example are checked in full, and calls from a condition only against
the preconditions. The candidate's own (`raw`) calls are left to `InnerCalls`."""
Observer = Callable[[str, tuple[Any, ...], dict[str, Any]], None]
"""Takes the name of a unit and the arguments of a call to it."""


class Escaped(NamedTuple):
    """An exception that came out of a unit. It `is_expected` if the unit's `raises` calls for it."""

    error: BaseException
    unit: str
    is_expected: bool


class RunState:
    """`effects` is a list to which a sandbox adds each side effect that it refuses."""

    def __init__(self, metering: Metering, effects: list[str]) -> None:
        self.metering = metering
        self.effects = effects
        self.meter = Meter()
        self.mode: Mode = "raw"
        self.steps = EXAMPLE_STEPS
        """The budget of each call and each condition."""
        self.reached: Counter[str] = Counter()
        """How often each clause was checked."""
        self.most_copied = 0
        """The most containers and objects that were copied for one condition, on the present input."""
        self.judges_results = True
        self.candidate_file = ""
        """The file name of the candidate's code, as in a traceback."""
        self.declared: set[type] = set()
        """The classes that the spec names."""
        self.inspectors: dict[type, Callable[[Any], None]] = {}
        """For each of the spec's classes, what checks an instance's attributes and invariants."""
        self.escaped: Escaped | None = None
        self.observer: Observer | None = None
        """Told of each call that an example is about to make."""
        self.spellings: dict[type, str] = {}
        self.modules: dict[str, Any] = {}
        """Modules by the names that the spec's `types` give them."""
        self.inner_calls = InnerCalls(RunState.enter.__code__, checks_all=metering == "steps")
        self.interpreter = InterpreterState()
        self.evaluation: Any = None
        """The `Evaluation` of the condition or the example that is running, if one is."""
        self.helpers: list[str] = []
        """The source of each spec's `helpers`."""
        self.call_sites: dict[Any, Any] = {}
        """What is known of the calls in each condition and example."""
        self.names: dict[str, Any] = {}
        """The names that are bound where a reported call is pasted."""
        self.helper_definitions = Definitions(list)
        self.example_definitions = Definitions(list)
        self._depth = 0

    def enter(self, mode: Mode, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call `function`, on a new budget unless it is part of a call that has one."""
        if not self._depth:
            self.meter.grant(self.steps)
        before, self.mode = self.mode, mode
        self._depth += 1
        try:
            return function(*args, **kwargs)
        except Exception as error:
            raise exhausted_by(error) or error from None
        finally:
            self.mode = before
            self._depth -= 1
            if self.meter.stopped:
                raise self.meter.stopped

    def candidate(self, name: str, function: Callable[[], Any]) -> tuple[Any, BaseException | None]:
        """What the candidate's code returns or raises. `name` is blamed for side effects and for cost."""
        self.effects.clear()
        settings = self.interpreter.read()
        outcome: tuple[Any, BaseException | None]
        try:
            outcome = self.enter("raw", function), None
        except ResourceExhausted as why:
            why.culprit = why.culprit or name
            raise
        except (EarlyExit, KeyboardInterrupt):
            raise
        except BaseException as error:
            outcome = None, error
        finally:
            changed = self.interpreter.restore(settings)
        if changed:
            raise left_changed(name, changed, name)
        if self.effects:
            raise Violation("side-effect", f"the code tried to {self.effects[0]}", name)
        return outcome

    def unexpected(self, culprit: str, error: BaseException, clause: str | None) -> CheckFailure:
        """The failure for an exception that no entry of `raises` calls for."""
        failure = Violation("unexpected-exception", f"{culprit} raised {self.show(error)}", clause)
        return failure.at_line(self.line_of(error))

    def line_of(self, error: BaseException | None) -> int | None:
        """The last line of the candidate in the traceback, if it has one."""
        lines = [
            line
            for frame, line in walk_tb(error.__traceback__ if error is not None else None)
            if frame.f_code.co_filename == self.candidate_file
            # The code of a spec has the same file name as a candidate that is called `spec`.
            and not frame.f_globals.get("__name__", "").startswith("_scope_")
        ]
        return lines[-1] if lines else None

    @contextlib.contextmanager
    def ignoring_results(self) -> Iterator[None]:
        """Make calls without checking their return types and postconditions."""
        self.judges_results = False
        try:
            yield
        finally:
            self.judges_results = True

    def inspect(self, value: Any) -> None:
        """Check the attributes and invariants of `value`, if its class is one of the spec's."""
        if inspector := self.inspectors.get(type(value)):
            inspector(value)

    def spell(self, kind: type) -> str | None:
        """The name of a class where the spec's `types` are in scope, if it has one."""
        within = (name for name, module in self.modules.items() if vars(module).get(kind.__name__) is kind)
        return self.spellings.get(kind) or next((f"{name}.{kind.__name__}" for name in within), None)

    def pasteable(self, code: str, *, in_spec: bool = False, hidden: Collection[str] = ()) -> str:
        """Printed values and calls as they are reported, after the imports and definitions that they need.

        Code that is meant to go `in_spec` has the helpers already. `hidden` helpers are never quoted.
        """
        imports, code = split_imports(code, self.names)
        code = "\n".join([*self.example_definitions.needed_by(code, self.names), code])
        helpers = [] if in_spec else self.helper_definitions.needed_by(code, {*self.names, *hidden})
        return "\n".join(dict.fromkeys([*imports, *helpers, code]))

    def readable(self, text: str) -> str:
        """The same without the imports, for a message."""
        return split_imports(text, self.names)[1]

    def show(self, value: Any) -> str:
        """Write a value or an exception briefly, for a message."""
        before, self.mode = self.mode, "raw"
        self.meter.grant(self.steps)
        try:
            if isinstance(value, BaseException):
                return brief(scrubbed(f"{type(value).__name__}: {value}".removesuffix(": ")))
            return brief(self.readable(ValuePrinter(self.spell, {}).value(value)))
        except (Exception, ResourceExhausted):
            return f"<{type(value).__name__}>"
        finally:
            self.mode = before
