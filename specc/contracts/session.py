"""A candidate module that is loaded under its spec, and builds values from plans for its calls."""

import ast
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from specc.contracts.conditions.classes import ClassContract
from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.expressions import compiled
from specc.contracts.conditions.functions import Contract
from specc.contracts.conditions.namespace import ALWAYS_IMPORTED, SpecNamespace
from specc.contracts.exceptions import InvalidInput, ResourceExhausted
from specc.contracts.execution.instrument import Metering
from specc.contracts.execution.interpreter_state import InterpreterState, modules_imported_by
from specc.contracts.execution.loader import load_program
from specc.contracts.execution.run import RunState
from specc.contracts.lowered import Class, Function, Module, with_used
from specc.contracts.values.copying import AsyncReplayIterator, ReplayIterator, clone
from specc.contracts.values.definitions import Definitions
from specc.contracts.values.long_values import LONGEST_IN_FULL
from specc.contracts.values.plans import SCALARS, Case, Recipe, Snapshot, Step, Stream, array_kind, parts_of
from specc.contracts.values.printing import ValuePrinter, call_shape
from specc.contracts.values.records import constructed, record_of

CHECKED_LAST_CALLS = 10
"""Only so many calls of a long sequence are checked in full, since each check copies the whole instance."""
_IMPLIED_IMPORTS = "".join(f"import {name}\n" for name in ALWAYS_IMPORTED)


class Session:
    """`sources` holds the code of all the specs that `spec` uses, and then the candidate's.

    `note` is told what is about to run, in case the process does not survive it.
    """

    def __init__(
        self,
        spec: Module,
        sources: Mapping[str, str],
        *,
        metering: Metering = "full",
        effects: list[str] | None = None,
        note: Callable[[str], None] | None = None,
    ) -> None:
        self.spec = spec
        self.sources = sources
        self.note = note
        self.run = run = RunState(metering, [] if effects is None else effects)
        self.contracts: dict[str, Contract] = {}
        """By ids such as `clamp` and `Cache.get`."""
        self.classes: dict[str, ClassContract] = {}
        self.changes: dict[str, dict[str, list[Case]]] = {}
        """For each class, the examples' statements that change its collaborators, with their values."""
        modules = load_program(sources, run, _with_preconditions(spec), spec.types)
        self.scope = self._scope(spec, modules, {})
        for contracts in (self.scope.functions, *(cls.methods for cls in self.scope.classes)):
            run.inner_calls.candidate_units.update(contract.name for contract in contracts)
        run.names = {**vars(modules[spec.name]), **self.scope.public}
        run.helper_definitions = Definitions(lambda: [_IMPLIED_IMPORTS + spec.helpers], with_constants=True)
        run.example_definitions = Definitions(lambda: _example_sources(spec))
        for name, value in reversed(self.scope.public.items()):
            if isinstance(value, type):
                run.spellings[value] = name
            elif isinstance(value, ModuleType):
                run.modules[name] = value
        if metering != "steps":  # CrossHair has a decimal context of its own.
            run.interpreter = InterpreterState(modules_imported_by(sources[spec.name]), run.declared)

    def fresh(self, metering: Metering = "full") -> "Session":
        """Load the same module again."""
        return Session(self.spec, self.sources, metering=metering, effects=self.run.effects, note=self.note)

    def stored(self, case: Case) -> str:
        """Write an input as text that `stored_case` can read."""
        return ValuePrinter(self.run.spell).value(case)

    def stored_case(self, text: str) -> Case | None:
        """Read a stored input. Returns None if it cannot be evaluated, as after a change of types."""
        names = {**self.scope.namespace, "Stream": Stream, "Step": Step, "Recipe": Recipe}
        names["Constructed"] = constructed
        try:
            for definition in self.run.example_definitions.needed_by(text, names):
                self.run.enter("raw", exec, compiled(ast.parse(definition), self.run, plain=True), names)
            code = compiled(ast.parse(text, mode="eval"), self.run, plain=True)
            case = self.run.enter("raw", eval, code, names)
        except (Exception, ResourceExhausted):
            return None
        return case if type(case) is dict else None

    def arguments(self, domain: Domain, case: Case) -> tuple[tuple[Any, ...], dict[str, Any]]:
        args, kwargs = call_shape(domain.signature, {key: self.built(plan) for key, plan in case.items()})
        return tuple(args), kwargs

    def built(self, plan: Any) -> Any:
        """Build a new value from a plan."""
        kind = type(plan)
        if kind in SCALARS:
            return plan
        if kind is list:
            return [item if type(item) in SCALARS else self.built(item) for item in plan]
        if kind is Stream:
            return (AsyncReplayIterator if plan.is_async else ReplayIterator)(
                iter([self.built(item) for item in plan.items])
            )
        if kind is Recipe:
            return self.instance(plan, checked=False)
        if kind is Snapshot:
            return clone(plan.value)
        if (record := record_of(kind)) and (arguments := record.arguments(plan)):
            return record.construct({name: self.built(item) for name, item in arguments.items()})
        if array_kind(plan) or (parts := parts_of(plan)) is None:
            return clone(plan)
        return parts.rebuild([self.built(item) for item in parts.items])

    def instance(self, recipe: Recipe, *, checked: bool) -> Any:
        """Follow a recipe, leaving out the steps that its state does not allow."""
        for step in recipe.steps:
            step.ran, step.raised = False, None
        cls = self.classes[recipe.cls].cls
        instance = None
        passed: list[tuple[Step, Case]] = []
        is_checking, is_long = checked, len(recipe.steps) > LONGEST_IN_FULL
        for index, step in enumerate(recipe.steps):
            checked = is_checking and (not is_long or index >= len(recipe.steps) - CHECKED_LAST_CALLS)
            if step.changes:
                self._change(step, passed)
                continue
            contract = self.contracts[f"{recipe.cls}.{step.method}"]
            try:
                values = {key: self.built(plan) for key, plan in step.arguments.items()}
                passed.append((step, values))
                listed, kwargs = call_shape(contract.signature, values)
                args = tuple(listed)
                if step.method == "__init__":
                    instance = self._uninitialised(cls, args, kwargs)
                step.ran = True
                self.run.escaped = None
                call = contract.checked if checked else contract.admitted
                _, error = call((instance, *args) if contract.is_bound else args, kwargs)
            except InvalidInput as invalid:
                if any(clause.id == invalid.clause for clause in contract.preconditions):
                    step.ran = False
                if step.method == "__init__":
                    raise
                continue
            finally:
                escaped = self.run.escaped
                if escaped and escaped.unit == contract.name and escaped.is_expected:
                    step.raised = ValuePrinter(self.run.spell).name(type(escaped.error))
            if error is not None and not checked and (step.method == "__init__" or not step.raised):
                if not step.raised and contract.name in self.run.inner_calls.candidate_units:
                    raise self.run.unexpected(contract.name, error, contract.name)
                raise InvalidInput(contract.name)  # The exception was due, or is a used spec's fault.
            if error is not None and step.method == "__init__":
                break
        return instance

    def _change(self, step: Step, passed: list[tuple[Step, Case]]) -> None:
        """Change the object that was last passed for a parameter, if there is one."""
        objects = [values[step.changes] for call, values in passed if call.ran and step.changes in values]
        if not objects:
            return
        names = {step.changes: objects[-1]} | {key: self.built(plan) for key, plan in step.arguments.items()}
        try:
            self.run.enter("condition", exec, step.method.format(**{key: key for key in names}), names)
        except InvalidInput:
            return
        except Exception as error:
            step.raised = ValuePrinter(self.run.spell).name(type(error))
        step.ran = True

    def _uninitialised(self, cls: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if cls.__new__ is object.__new__:
            args, kwargs = (), {}
        instance, error = self.run.candidate(cls.__name__, lambda: cls.__new__(cls, *args, **kwargs))
        if error is not None:
            raise self.run.unexpected(f"{cls.__name__}.__new__", error, cls.__name__)
        return instance

    def _scope(
        self, spec: Module, modules: Mapping[str, ModuleType], made: dict[str, SpecNamespace]
    ) -> SpecNamespace:
        if spec.name not in made:
            used = [self._scope(each, modules, made) for each in spec.uses]
            borrowed = {name: each.namespace[name] for each in used for name in each.spec.exports}
            scope = made[spec.name] = SpecNamespace(self.run, spec, modules[spec.name], borrowed)
            for cls in scope.classes:
                self.contracts.update({f"{cls.spec.name}.{each.spec.name}": each for each in cls.methods})
            self.contracts.update({contract.name: contract for contract in scope.functions})
            self.classes.update({cls.spec.name: cls for cls in scope.classes})
        return made[spec.name]


def _with_preconditions(spec: Module) -> set[str]:
    """The functions that have preconditions, in `spec` and in the specs that it uses."""
    functions = (function for module in with_used(spec) for function in module.functions)
    return {function.name for function in functions if function.preconditions}


def _example_sources(spec: Module) -> list[str]:
    """The examples that are blocks. No other can define anything."""
    methods = (method for cls in spec.classes for method in cls.methods)
    owners: list[Class | Function] = [*spec.classes, *methods, *spec.functions]
    return [example.code for owner in owners for example in owner.examples if "\n" in example.code]
