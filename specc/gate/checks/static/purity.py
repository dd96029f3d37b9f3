"""Uses of anything that makes code depend on, or act on, more than its arguments."""

import ast
import importlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from types import ModuleType

from specc.findings import Finding
from specc.gate.checks.static import policy
from specc.gate.checks.static.candidate import ParsedModule
from specc.gate.checks.static.imports import Allowed, origin, prefixes
from specc.gate.checks.static.resolver import OWN, NameResolver
from specc.pycode.nodes import Def, Placed
from specc.pycode.parsing import parse
from specc.spec.names import declared_modules

_ACCESSORS = {f"builtins.{name}" for name in ("getattr", "hasattr", "setattr", "delattr")}
_TIME_PARSERS = {"pandas.Timestamp", "pandas.to_datetime", "pandas.Period", "numpy.datetime64"}
_SAFE_LOADERS = ("SafeLoader", "BaseLoader")
_FORMAT_FIELD = re.compile(r"\{[^{}\s]*\}")


@dataclass(frozen=True)
class PurityChecker:
    candidate: ParsedModule
    resolver: NameResolver
    allowed: Allowed

    def faults(self) -> Iterator[Finding]:
        """One finding for each use, at the place where the forbidden thing is first named."""
        imported = set()
        for node in self.resolver.nodes:
            if isinstance(node, ast.ImportFrom):
                module = origin(node, self.candidate.spec)
                for alias in self.candidate.imported_by(node):
                    if alias.name != "*" and (fault := self._dotted_name(alias, f"{module}.{alias.name}")):
                        imported.add(f"{module}.{alias.name}")
                        yield fault
        for node in self.resolver.nodes:
            if not isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Constant):
                continue
            if self.resolver.meanings(node) & imported:
                continue
            if fault := self._reference(node) or self._member(node) or self._call(node) or self._string(node):
                yield fault
            elif isinstance(node, ast.Call):
                yield from self._randomness(node)

    def _randomness(self, call: ast.Call) -> Iterator[Finding]:
        """Unseeded randomness is only a warning: the spec asked for the module, and may allow any answer."""
        for name in sorted(filter(self.allowed.covers, self.resolver.meanings(call.func))):
            is_seeded = name.rpartition(".")[2] in policy.SEEDED and (call.args or call.keywords)
            if policy.RANDOM.intersection(prefixes(name)) and not is_seeded and name not in policy.FORBIDDEN:
                message = f"`{name}` is random, so a call that passed here may fail another time"
                help = "take a seed as a parameter, and use `random.Random(seed)` or `default_rng(seed)`"
                yield replace(self.candidate.fault(call, "random", message, help), severity="warning")

    def _fault(self, node: Placed, rule: str, what: str, help: str | None = None) -> Finding:
        does, instead = policy.RULES[rule]
        what = what.removeprefix("builtins.")
        return self.candidate.fault(node, rule, f"`{what}` {does}, which is not allowed", help or instead)

    def _reference(self, node: ast.expr) -> Finding | None:
        """A name, or a chain of attributes, that stands for something forbidden."""
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            return None
        access = self.resolver.attribute(node)
        if access and any(self._dotted_name(node, name) for name in self.resolver.meanings(access[0])):
            return None  # the object is already at fault
        for name in sorted(self.resolver.meanings(node)):
            if fault := self._dotted_name(node, name) or self._module_as_value(node, name):
                return fault
        return None

    def _dotted_name(self, node: Placed, name: str) -> Finding | None:
        """Check the last part of a dotted name. The earlier parts are checked by themselves."""
        owner, _, member = name.rpartition(".")
        if owner in self.allowed.specs and member not in self.allowed.specs[owner]:
            message = f"`{member}` is not a public name of `{owner[1:]}`"
            help = f"use one of: {', '.join(self.allowed.specs[owner])}"
            return self.candidate.fault(node, "private-name", message, help)
        root = name.partition(".")[0]
        if root in ("", OWN) or not (root == "builtins" or self._reachable(root)):
            return None  # a forbidden import is reported once, at the import
        for prefix in prefixes(name):
            if prefix in policy.FORBIDDEN:
                return self._fault(node, policy.FORBIDDEN[prefix], name)
        if name in policy.WARNING_FILTERS and not isinstance(node, ast.alias) and not self._is_undone(node):
            return self._fault(node, "global-state", name, "call it inside `with warnings.catch_warnings():`")
        if root == "builtins" or not owner or (isinstance(node, ast.alias) and not self.allowed.covers(name)):
            return None
        if owner in policy.PARTLY_PURE and member not in policy.PARTLY_PURE[owner][1]:
            return self._fault(node, policy.PARTLY_PURE[owner][0], name)
        if member in policy.CLOCK_METHODS:
            return self._fault(node, "clock", name)
        is_private = member.startswith("_") and member not in ("__name__", "__version__")
        if is_private and self._is_module(owner) and not _is_only_in_stubs(name):
            return self._fault(node, "introspection", name, f"use the public names of `{owner}`")
        real_name = _standard_module(name) or (member if member in policy.SYSTEM_MODULES else name)
        if not self._reachable(name) or not (self._reachable(real_name) or real_name.startswith(root)):
            message = f"`{name}` reaches a module that may not be imported"
            return self.candidate.fault(node, "forbidden-import", message, "do without it")
        if not real_name.startswith(root) and name not in self.allowed.modules:
            message = f"`{name}` reaches one module through another"
            return self.candidate.fault(node, "forbidden-import", message, f"import `{real_name}` itself")
        return None

    def _is_undone(self, node: ast.AST) -> bool:
        """Whether the node is called in the body of a `with warnings.catch_warnings():`."""
        parents = self.resolver.parent
        if not isinstance(call := parents.get(node), ast.Call) or call.func is not node:
            return False
        while (parent := parents.get(node)) and not isinstance(parent, Def | ast.Lambda):
            if isinstance(parent, ast.With) and not isinstance(node, ast.withitem):
                managers = (item.context_expr for item in parent.items)
                if any(self._is_call_of(manager, "warnings.catch_warnings") for manager in managers):
                    return True
            node = parent
        return False

    def _is_call_of(self, node: ast.AST, name: str) -> bool:
        return isinstance(node, ast.Call) and name in self.resolver.meanings(node.func)

    def _reachable(self, name: str) -> bool:
        return self.allowed.covers(name) or self.allowed.leads_to(name)

    def _is_module(self, name: str) -> bool:
        return name in self.resolver.modules or name in self.allowed.specs or bool(_standard_module(name))

    def _module_as_value(self, node: ast.expr, name: str) -> Finding | None:
        """A module that is passed around or searched by a computed name, and so cannot be followed."""
        if not self._is_module(name) or not self._reachable(name):
            return None
        match self.resolver.parent.get(node):
            case ast.Attribute() | ast.Assign(targets=[ast.Name()]):
                return None
            case ast.Call(func=func, args=[first, member, *_]) if first is node:
                if self.resolver.meanings(func) & _ACCESSORS and self.resolver.text(member):
                    return None
        message = f"the module `{name.lstrip('.')}` is used as a value, which hides what is taken from it"
        return self.candidate.fault(node, "introspection", message, "name each member with a dot")

    def _member(self, node: ast.expr) -> Finding | None:
        """An attribute that is forbidden whatever it belongs to."""
        owner, name = self.resolver.attribute(node) or (node, None)
        if name is None:
            return None
        if name in policy.INTERNALS:
            return self._fault(node, "introspection", name)
        call = self.resolver.parent.get(node)
        if not isinstance(call, ast.Call) or call.func is not node:
            return None
        if not (rule := self._method_rule(name, call)) or name in self._own_members:
            return None
        if name != "eval" and any(map(self._is_module, self.resolver.meanings(owner))):
            return None  # a module's function of the same name
        return self._fault(node, rule, f".{name}()")

    def _method_rule(self, name: str, call: ast.Call) -> str | None:
        if name in policy.CLOCK_METHODS and self._libraries & {"datetime", "pandas"}:
            return "clock"
        if any(name in names for module, names in policy.IO_METHODS.items() if module in self._libraries):
            return "io"
        if name in policy.LOGGER_SETUP and "logging" in self._libraries:
            # Libraries add this handler, which does nothing, to keep their messages off the terminal.
            is_harmless = self._is_call_of(_argument(call) or call, "logging.NullHandler")
            return None if is_harmless else "global-state"
        if "pandas" in self._libraries:
            target = _argument(call, *policy.TARGET_KEYWORDS)
            if name in policy.FRAME_WRITERS and target and not self._in_memory(target):
                return "io"
            if name in ("query", "eval") and self.resolver.text(_argument(call, "expr") or call) is None:
                return "insecure"
        return None

    def _call(self, node: ast.expr) -> Finding | None:
        """A function that is fine with some arguments and not with others."""
        if not isinstance(node, ast.Call):
            return None
        for name in sorted(self.resolver.meanings(node.func)):
            if name in policy.FORBIDDEN or not self.allowed.covers(name):
                continue
            first = _argument(node, *(keyword.arg or "" for keyword in node.keywords[:1])) or node
            options = {keyword.arg: ast.unparse(keyword.value) for keyword in node.keywords}
            if name == "numpy.load" and options.get("allow_pickle", "False") != "False":
                return self._fault(node, "insecure", "allow_pickle")
            if _is_reader(name) and not self._in_memory(first):
                return self._fault(node, "io", name, "to parse text, pass `io.StringIO(text)`")
            if name in _TIME_PARSERS and (word := self.resolver.text(first)) in ("now", "today"):
                return self._fault(node, "clock", f"{name}({word!r})")
            if name == "logging.LogRecord":
                return self._fault(node, "clock", name)
            if name in ("yaml.load", "yaml.load_all"):
                loader = ast.unparse(node.args[1]) if len(node.args) > 1 else options.get("Loader", "")
                if not loader.endswith(_SAFE_LOADERS):
                    return self._fault(node, "insecure", name, "use `yaml.safe_load`")
        return None

    def _string(self, node: ast.expr) -> Finding | None:
        """An internal attribute in a string, on its way to `attrgetter`, `format` or the like."""
        if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
            return None
        parent = self.resolver.parent.get(node)
        match parent:
            case ast.Attribute(attr="format" | "format_map"):
                paths = _FORMAT_FIELD.findall(node.value)
            case ast.Call(func=func) if not self.resolver.attribute(parent):
                names = {ast.unparse(func), *self.resolver.meanings(func)}
                takes_names = any(re.search("attr|methodcaller|get_field", name) for name in names)
                paths = [node.value] if takes_names else []
            case _:
                return None
        found = policy.INTERNALS.intersection(re.findall(r"\w+", " ".join(paths)))
        return self._fault(node, "introspection", min(found)) if found else None

    def _in_memory(self, node: ast.expr) -> bool:
        """Whether an argument is None, a `StringIO` or `BytesIO`, or a name that is given one."""
        values = [node]
        if isinstance(node, ast.Name):
            values = [
                other.value
                for other in self.resolver.nodes
                if isinstance(other, ast.Assign) and ast.unparse(other.targets[0]) == node.id
            ]
        return ast.unparse(node) == "None" or any(
            isinstance(value, ast.Call) and self.resolver.meanings(value.func) & policy.BUFFERS
            for value in values
        )

    @cached_property
    def _libraries(self) -> set[str]:
        """The top-level modules whose objects the code may hold."""
        modules = {*self.allowed.declared, *self.resolver.modules}
        modules.update(node.module or "" for node in self.resolver.nodes if isinstance(node, ast.ImportFrom))
        modules.update(module for other in self.allowed.others for module in declared_modules(other))
        return {module.partition(".")[0] for module in modules}

    @cached_property
    def _own_members(self) -> set[str]:
        """The attribute names that the candidate and the specs in use define for themselves."""
        trees = [self.candidate.tree, *(parse(other.types.text) for other in self.allowed.others)]
        names = {function.name for other in self.allowed.others for _, function in other.callables()}
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                names.add(node.attr)
            elif isinstance(node, ast.ClassDef):
                names.update(stmt.name for stmt in node.body if isinstance(stmt, Def))
                names.update(ast.unparse(s.target) for s in node.body if isinstance(s, ast.AnnAssign))
        return names


def _is_reader(name: str) -> bool:
    return name in policy.ARRAY_READERS or name.startswith("pandas.read_")


def _argument(call: ast.Call, *keywords: str) -> ast.expr | None:
    """The first positional argument, or else one of those keywords."""
    return next(iter([*call.args, *(k.value for k in call.keywords if k.arg in keywords)]), None)


def _is_only_in_stubs(name: str) -> bool:
    """Whether a standard module lacks the name, which annotations may still use: `zlib._Decompress`."""
    owner, _, member = name.rpartition(".")
    return owner in policy.PURE_STDLIB and not hasattr(importlib.import_module(owner), member)


@cache
def _standard_module(name: str) -> str | None:
    """The true name of the module that a dotted name in the pure standard library stands for."""
    start = next((part for part in prefixes(name) if part in policy.PURE_STDLIB), None)
    if start is None:
        return None
    if name == "collections.abc":  # is an attribute only once something has imported it
        return name
    value: object = importlib.import_module(start)
    for member in name.removeprefix(start).split(".")[1:]:
        value = getattr(value, member, None)
    return value.__name__ if isinstance(value, ModuleType) else None
