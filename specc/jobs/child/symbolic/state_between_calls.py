"""Tells whether code keeps state between calls. One call's paths then prove nothing about the next."""

import array
import gc
import sys
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

from specc.contracts.conditions.functions import Contract
from specc.contracts.session import Session

_CACHES = ("__builtins__", "__slotnames__", "__annotations__", "__warningregistry__", "_abc_impl")


class StateSnapshot:
    """Every object that the variables of a session's code lead to, at one moment."""

    def __init__(self, session: Session) -> None:
        functions = (contract.function for contract in session.contracts.values())
        self._modules = sorted({getattr(each, "__module__", "") for each in functions} & sys.modules.keys())
        self._hooks = session.run.meter.hooks().keys()
        self._objects = self._reachable()

    @property
    def is_unchanged(self) -> bool:
        """Compares by identity, so that writing a symbolic value counts as a change, whatever it equals."""
        if any(map(_changes_unseen, self._objects)):
            return False
        return list(map(id, self._objects)) == list(map(id, self._reachable()))

    def _reachable(self) -> list[Any]:
        objects = [value for name in self._modules for value in self._members(sys.modules[name])]
        seen = set()
        for each in objects:
            if id(each) not in seen:
                seen.add(id(each))
                objects.extend(self._parts(each))
        return objects

    def _members(self, owner: Any) -> list[Any]:
        members = vars(owner).items()
        return [value for name, value in members if name not in _CACHES and name not in self._hooks]

    def _parts(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if issubclass(kind, Contract):
            return [value.function]
        if issubclass(kind, ModuleType | type | FunctionType):
            if getattr(value, "__module__", None) not in self._modules:
                return []
            if kind is not FunctionType:
                return self._members(value)
            return [value.__defaults__, value.__kwdefaults__, value.__closure__, *self._members(value)]
        return gc.get_referents(value)


def _changes_unseen(value: Any) -> bool:
    return issubclass(type(value), bytearray | array.array) or hasattr(type(value), "__next__")
