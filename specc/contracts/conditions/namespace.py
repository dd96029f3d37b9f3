"""The namespace of a spec's conditions. It takes only the declared names from the candidate."""

import ast
import importlib
import itertools
import typing
from collections.abc import Mapping
from types import GenericAlias, ModuleType
from typing import Any

from specc.contracts.conditions.classes import ClassContract
from specc.contracts.conditions.expressions import compiled, dialect_hooks
from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import InvalidSpec, ResourceExhausted, Violation
from specc.contracts.execution.loader import new_module
from specc.contracts.execution.run import RunState
from specc.contracts.lowered import Module
from specc.contracts.values.compare import Approx
from specc.contracts.values.copying import copy_by_state

ALWAYS_IMPORTED = ("collections", "functools", "itertools", "math", "re", "string")

_SCOPES = itertools.count()


class _LazyStrategies:
    """Stands for `hypothesis.strategies`, which is slow to import and which few specs use."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # specc's own code asks every value for such names.
            raise AttributeError(name)
        return getattr(importlib.import_module("hypothesis.strategies"), name)


HYPOTHESIS_STRATEGIES = _LazyStrategies()


class SpecNamespace:
    """One spec, bound to the module that claims to meet it. `borrowed` holds the names of the used specs."""

    def __init__(self, run: RunState, spec: Module, module: ModuleType, borrowed: Mapping[str, Any]) -> None:
        self.spec = spec
        self._run = run
        self._module = module
        self.namespace = namespace = vars(new_module(f"_scope_{next(_SCOPES)}", run))
        namespace.update({name: importlib.import_module(name) for name in ALWAYS_IMPORTED})
        namespace.update(dialect_hooks(run), approx=Approx, st=HYPOTHESIS_STRATEGIES)
        for name in spec.dependencies:
            self._execute(ast.parse(f"import {name}"), "types")
        namespace.update(borrowed)
        namespace.update({cls.name: self._from_candidate(cls.name, cls.name) for cls in spec.classes})
        for cls in (namespace[each.name] for each in spec.classes):
            if isinstance(cls, type) and not hasattr(cls, "__class_getitem__"):
                # Plain code may omit `Generic[T]`, although the spec's annotations say `Stack[T]`.
                setattr(cls, "__class_getitem__", classmethod(GenericAlias))  # noqa: B010
        self.public = {**borrowed, **{cls.name: namespace[cls.name] for cls in spec.classes}, **self._types()}
        """The names that a printed call may use."""
        for value in self.public.values():
            if isinstance(value, type) and value.__module__ != "builtins":
                run.declared.add(value)
                run.declared.update(each for each in vars(value).values() if isinstance(each, type))
                if issubclass(value, BaseException) and value.__module__ == module.__name__:
                    copy_by_state(value)
        self.functions = [Contract(run, namespace, function) for function in spec.functions]
        for contract in self.functions:
            contract.function = self._from_candidate(contract.name, contract.name)
            namespace[contract.name] = contract
        self.classes = [ClassContract(run, namespace, cls, namespace[cls.name]) for cls in spec.classes]
        for contract in (*self.functions, *(method for cls in self.classes for method in cls.methods)):
            run.inner_calls.units.setdefault((f"<{spec.name}>", contract.name), contract)
        run.helpers.append(spec.helpers)
        self._execute(ast.parse(spec.helpers), "helpers")

    def _types(self) -> dict[str, Any]:
        """Run `types` again, so that its constants are the spec's. Classes and sentinels must be shared."""
        namespace = self.namespace
        bound = {}
        for statement in ast.parse(self.spec.types).body:
            before = dict(namespace)
            self._execute(ast.Module([statement], []), "types")
            for name in _bound_by(statement, before, namespace):
                value = namespace[name]
                is_own_class = isinstance(value, type) and value.__module__ == namespace["__name__"]
                if is_own_class and _is_structural(value):  # Code with no annotations may omit it.
                    namespace[name] = vars(self._module).get(name, value)
                elif is_own_class or type(value) is object:
                    namespace[name] = self._from_candidate(name, "types")
                elif type(value) is str and _is_alias(statement):
                    namespace[name] = typing.ForwardRef(value)  # Unlike a string, it allows `Alias | None`.
                bound[name] = namespace[name]
        return bound

    def _from_candidate(self, name: str, clause: str) -> Any:
        if name not in vars(self._module):
            raise Violation("missing-name", f"the code does not define {name}", clause)
        return vars(self._module)[name]

    def _execute(self, tree: ast.Module, clause: str) -> None:
        if clause == "types":  # an annotation there may name a class that comes later
            tree.body.insert(0, ast.parse("from __future__ import annotations").body[0])
        try:
            self._run.enter("condition", exec, compiled(tree, self._run, plain=True), self.namespace)
        except ResourceExhausted:
            raise InvalidSpec("spec-raised", f"`{clause}` does not finish", clause) from None
        except (Exception, SystemExit) as error:
            raise InvalidSpec("spec-raised", f"`{clause}` raised {self._run.show(error)}", clause) from None


def _is_alias(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.AnnAssign) and ast.unparse(statement.annotation).endswith("TypeAlias")


def _is_structural(cls: type) -> bool:
    """Whether it is a protocol or a typed dict, which a value can meet without naming it."""
    return getattr(cls, "_is_protocol", False) or typing.is_typeddict(cls)


def _bound_by(statement: ast.stmt, before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    imported = {(each.asname or each.name) for each in ast.walk(statement) if isinstance(each, ast.alias)}
    changed = (name for name in after if name in imported or before.get(name, before) is not after[name])
    return [name for name in changed if not name.startswith("__") and name != "annotations"]
