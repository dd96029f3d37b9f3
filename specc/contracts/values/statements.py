"""Writes a value that no single expression makes, such as a ring, as statements."""

from typing import Any, Protocol

from specc.contracts.values.plans import parts_of
from specc.contracts.values.records import record_of, stored_attributes
from specc.contracts.values.snapshots import is_opaque


class _Printer(Protocol):
    lines: list[str]

    def value(self, value: Any) -> str: ...
    def name(self, kind: type) -> str: ...
    def new_variable(self, class_name: str) -> str: ...


class _Written:
    """Stands in a container for an item that has been written already."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


class StatementWriter:
    """Makes each object empty and names it before it fills it in, so that its parts can refer to it."""

    def __init__(self, printer: _Printer) -> None:
        self._printer = printer
        self._variables: dict[int, str] = {}

    def write(self, value: Any) -> str:
        """Add the statements to the printer's lines, and return an expression for the value."""
        kind = type(value)
        if id(value) in self._variables:
            return self._variables[id(value)]
        if kind is list:
            name = self._assign(value, "[]")
            if value:
                self._printer.lines.append(f"{name} += [{', '.join(map(self.write, value))}]")
            return name
        if kind is dict:
            name = self._assign(value, "{}")
            for key, item in value.items():
                self._printer.lines.append(f"{name}[{self.write(key)}] = {self.write(item)}")
            return name
        if is_opaque(value) or (record_of(kind) and not isinstance(value, tuple)):
            return self._instance(value)
        if kind in (tuple, set, frozenset) and (parts := parts_of(value)):
            value = parts.rebuild([_Written(self.write(item)) for item in parts.items])
        return self._printer.value(value)

    def _instance(self, value: Any) -> str:
        kind: Any = type(value)
        cls = self._printer.name(kind)
        name = self._assign(value, f"{cls}.__new__({cls})")
        for attribute, item in stored_attributes(value).items():
            if kind.__setattr__ is object.__setattr__:
                line = f"{name}.{attribute} = {self.write(item)}"
            else:
                line = f"object.__setattr__({name}, {attribute!r}, {self.write(item)})"
            self._printer.lines.append(line)
        return name

    def _assign(self, value: Any, empty: str) -> str:
        name = self._variables[id(value)] = self._printer.new_variable(type(value).__name__.partition("[")[0])
        self._printer.lines.append(f"{name} = {empty}")
        return name
