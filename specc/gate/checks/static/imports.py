"""Which modules a candidate may import, and what it does import."""

import ast
import importlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from specc.findings import Finding
from specc.gate.checks.static.candidate import ParsedModule
from specc.gate.checks.static.policy import FORBIDDEN, PURE_STDLIB
from specc.pycode.imports import relative
from specc.spec.model import Spec
from specc.spec.names import declared_modules, exports, is_async


@dataclass(frozen=True)
class Allowed:
    """The modules that a spec lets its code import. The name of another spec's module has a leading dot."""

    declared: frozenset[str]
    """The modules in `dependencies`, and those that `types` imports."""
    modules: frozenset[str]
    """Those, and the standard modules."""
    specs: Mapping[str, Sequence[str]]
    """The public names of each spec in `uses`."""
    others: Sequence[Spec]
    """Every spec that is used, transitively."""

    @classmethod
    def of(cls, spec: Spec, others: Sequence[Spec], stdlib: Collection[str] | None) -> "Allowed":
        """`stdlib` narrows the standard modules, and cannot add to them."""
        declared = declared_modules(spec)
        modules = declared | (PURE_STDLIB if stdlib is None else PURE_STDLIB.intersection(stdlib))
        if is_async(spec):
            modules |= {"asyncio"}
        specs = {f".{other.name}": exports(other) for other in others if other.name in spec.used}
        return cls(declared, modules | {"__future__"}, specs, others)

    def covers(self, name: str) -> bool:
        """Whether a dotted name is in an allowed module."""
        return any(prefix in self.modules or prefix in self.specs for prefix in prefixes(name))

    def leads_to(self, name: str) -> bool:
        """Whether a dotted name is a package that holds an allowed module."""
        return any(module.startswith(f"{name}.") for module in (*self.modules, *self.specs))

    def star(self, module: str) -> Sequence[str] | None:
        """The names that `from module import *` binds, where that is known without running foreign code."""
        if module not in PURE_STDLIB and module != "collections.abc":
            return self.specs.get(module)
        loaded = importlib.import_module(module)
        return getattr(loaded, "__all__", [name for name in vars(loaded) if not name.startswith("_")])


def prefixes(name: str) -> list[str]:
    """`a`, `a.b` and `a.b.c`, for `a.b.c`."""
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def origin(node: ast.ImportFrom, spec: Spec) -> str:
    """The full name of the module in a `from` import. Beyond the top-level package it is `.`."""
    if not node.level:
        return node.module or ""
    package = spec.name.split(".")[: -node.level]
    return "." + ".".join([*package, *filter(None, [node.module])]) if package else "."


def import_faults(candidate: ParsedModule, allowed: Allowed) -> Iterator[Finding]:
    """Every import that the spec does not allow, wherever it stands."""
    for node in (node for stmt in candidate.own for node in ast.walk(stmt)):
        if isinstance(node, ast.Import):
            for alias in candidate.imported_by(node):
                if not allowed.covers(alias.name):
                    yield _refusal(candidate, allowed, node, alias.name)
        elif isinstance(node, ast.ImportFrom):
            module = origin(node, candidate.spec)
            for alias in candidate.imported_by(node):
                if not allowed.covers(f"{module}.{alias.name}"):
                    yield _refusal(candidate, allowed, node, module)
                elif alias.name == "*" and allowed.star(module) is None:
                    message = f"`from {module} import *` hides which names it brings in"
                    yield candidate.fault(
                        node, "star-import", message, "import each name that the code needs"
                    )


def _refusal(candidate: ParsedModule, allowed: Allowed, node: ast.stmt, module: str) -> Finding:
    if module.startswith(".") or f".{module}" in allowed.specs:
        message = f"`{ast.unparse(node)}` is not a relative import of a spec in `uses`"
        lines = [f"`from {relative(name[1:], candidate.spec.name)} import ...`" for name in allowed.specs]
        help = f"write {' or '.join(lines)}" if lines else "remove it, or add the spec to `uses`"
    else:
        message = f"`{module}` may not be imported"
        common = allowed.modules & {"math", "re", "itertools", "collections", "functools"}
        examples = ", ".join([*sorted(allowed.declared - common), *sorted(common)])
        help = "do without it"
        if not FORBIDDEN.keys() & prefixes(module):
            help += f", or add `{module}` to the spec's `dependencies`"
        else:
            help += ", since its members are refused even if `dependencies` lists it"
        if examples:
            help += f"; allowed modules include {examples}"
    return candidate.fault(node, "forbidden-import", message, help)
