"""Imports, one name at a time."""

import ast
import collections.abc
from collections.abc import Iterator
from dataclasses import dataclass

from specc.pycode.nodes import Placed

_ABSTRACT = frozenset(collections.abc.__all__) - {"Set", "ByteString", "Buffer"}
"""What `typing` and `collections.abc` both offer, with one meaning."""


@dataclass(frozen=True)
class Import:
    """`import name as alias`, or with a module, `from module import name as alias`."""

    module: str
    """With the leading dots of a relative import."""
    name: str
    alias: str | None = None

    def __str__(self) -> str:
        text = f"import {self.name} as {self.alias}" if self.alias else f"import {self.name}"
        return f"from {self.module} {text}" if self.module else text

    @property
    def binds(self) -> str:
        """The name that it puts in the module."""
        return self.alias or self.name.partition(".")[0]

    @property
    def origin(self) -> str:
        """The dotted name of what `binds` stands for."""
        if not self.module:
            return self.name if self.alias else self.binds
        if self.module == "typing" and self.name in _ABSTRACT:
            return f"collections.abc.{self.name}"
        return self.module + self.name if self.module.endswith(".") else f"{self.module}.{self.name}"

    @property
    def implicit(self) -> bool:
        """Whether it has an effect without being named."""
        return self.name == "*" or self.module == "__future__"


FUTURE_ANNOTATIONS = Import("__future__", "annotations")


def imports_of(node: ast.AST) -> list[Import]:
    """What a statement imports: nothing, unless it is an import statement."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    module = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
    return [Import(module, alias.name, alias.asname) for alias in node.names]


def relative(target: str, importer: str) -> str:
    """How the module `importer` names `target` in a relative import: `..b.c` for `a.b.c` in `a.x.y`."""
    package, rest = importer.split(".")[:-1], target.split(".")
    while package and rest and package[0] == rest[0]:
        del package[0], rest[0]
    return "." * (len(package) + 1) + ".".join(rest)


def absolute(name: str, importer: str) -> str:
    """The full name of what the module `importer` calls `name`."""
    rest = name.lstrip(".")
    if rest == name:
        return name
    return ".".join(filter(None, [*importer.split(".")[: len(rest) - len(name)], rest]))


def imported_modules(tree: ast.AST) -> Iterator[tuple[str, Placed]]:
    """The module of each absolute import, at any depth, and where it is named."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, alias) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, node
