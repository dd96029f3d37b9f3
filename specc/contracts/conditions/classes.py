"""Checks a class of the candidate against its contracts."""

import inspect
from functools import partial
from typing import Any

from specc.contracts.conditions.clauses import Clause
from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import Violation
from specc.contracts.execution.run import RunState
from specc.contracts.lowered import Class
from specc.contracts.values.copying import clone, replayable
from specc.contracts.values.type_checks import TypeChecker


class ClassContract:
    """Replaces each declared method of `cls` with one that checks the calls from outside."""

    def __init__(self, run: RunState, namespace: dict[str, Any], spec: Class, cls: Any) -> None:
        self.spec = spec
        self.cls = cls
        self._run = run
        self._namespace = namespace
        self._is_viewing = False
        namespace.update({each.__name__: each for each in getattr(cls, "__type_params__", ())})
        self.methods = [Contract(run, namespace, method, spec.name) for method in spec.methods]
        self._bases: list[ClassContract] = [
            vars(base)["__specc_contract__"] for base in cls.__mro__[1:] if "__specc_contract__" in vars(base)
        ]
        for each in (method for base in self._bases for method in base.methods):
            if all(own.spec.name != each.spec.name for own in self.methods):
                self.methods.append(Contract(run, each.namespace, each.spec, each.name.partition(".")[0]))
        self.invariants = [
            Clause(run, namespace, f"{spec.name}/invariants/{index}", text, ["self"], outputs=["self"])
            for index, text in enumerate(spec.invariants)
        ]
        for contract in self.methods:
            setattr(cls, contract.spec.name, self._checked(contract))
        cls.__specc_view__ = staticmethod(self.view)
        cls.__specc_contract__ = self
        run.inspectors[cls] = self.inspect

    def inspect(self, instance: Any) -> None:
        """Check the attributes and the invariants, with those of its bases."""
        for contract in (*self._bases, self):
            contract._inspect_own(instance)

    def _inspect_own(self, instance: Any) -> None:
        for name in self.spec.attributes:
            self.judge_attribute(instance, name)
        for invariant in self.invariants:
            invariant.require({"self": instance}, "invariant")

    def judge_attribute(self, instance: Any, name: str) -> None:
        """Check that an attribute can be read, and has its declared type."""
        run, annotation = self._run, self.spec.attributes[name]
        clause = f"{self.spec.name}/attributes/{name}"
        value, error = run.candidate(self.spec.name, partial(getattr, instance, name))
        if error is not None:
            failure = Violation("attribute", f"reading `{name}` raised {run.show(error)}", clause)
            raise failure.at_line(run.line_of(error))
        if not TypeChecker(self._namespace, run.declared).fits(value, annotation):
            raise Violation("attribute", f"`{name}` is {run.show(value)}, which is not {annotation}", clause)

    def view(self, instance: Any) -> dict[str, Any]:
        """What a user can see: the attributes, and the answer of each method that needs no argument."""
        seen = {
            name: getattr(instance, name, None)
            for each in (*self._bases, self)
            for name in each.spec.attributes
        }
        if self._is_viewing:
            return seen
        mode, self._run.mode = self._run.mode, "raw"
        self._is_viewing = True
        try:
            for contract in self.methods[1:]:
                if contract.is_bound and not contract.annotations and not contract.is_async:
                    seen[contract.spec.name] = self._answer(contract, instance)
        finally:
            self._run.mode = mode
            self._is_viewing = False
        return seen or dict(getattr(instance, "__dict__", {}))

    def _answer(self, contract: Contract, instance: Any) -> Any:
        try:
            answer = replayable(contract.function(clone(instance)))
        except Exception as error:
            return type(error)
        return self.view(answer) if isinstance(answer, self.cls) else answer

    def _checked(self, contract: Contract) -> Any:
        name = contract.spec.name
        if not hasattr(self.cls, name):
            raise Violation("missing-name", f"the code does not define {contract.name}", contract.name)
        raw = inspect.getattr_static(self.cls, name)
        if not contract.is_bound:
            contract.function = getattr(self.cls, name)
            return staticmethod(contract)
        if contract.is_property:
            contract.function = lambda this: raw.__get__(this, type(this))
            return property(contract, getattr(raw, "fset", None), getattr(raw, "fdel", None))
        if raw is object.__init__:
            contract.function = lambda this, /, *args, **kwargs: None
        else:
            contract.function = lambda this, /, *args, **kwargs: raw.__get__(this, type(this))(
                *args, **kwargs
            )
        return lambda this, /, *args, **kwargs: contract(this, *args, **kwargs)
