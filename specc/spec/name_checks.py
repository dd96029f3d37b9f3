"""Whether every name in a spec is in scope where it stands, and every dependency is installed."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterable, Mapping

from specc.findings import Finding
from specc.pycode.imports import imported_modules
from specc.pycode.nodes import Def, base_names, parameters
from specc.pycode.parsing import parse
from specc.pycode.scopes import Use, bindings, bound_names, free_uses, global_uses, quoted_types
from specc.spec.model import Class, Code, Example, Function, Law, Spec
from specc.spec.names import AMBIENT_MODULES, exports
from specc.spec.report import Positioned, SpecReport, listed
from specc.spec.rules import shadowing_helper
from specc.spec.syntax import parameters_source, parses, place, signature_source

_SITE = {"_", "copyright", "credits", "exit", "help", "license", "quit"}
_BUILTINS = frozenset(vars(builtins)) - _SITE
_IMPORTS = {
    "collections": "ChainMap Counter OrderedDict defaultdict deque namedtuple",
    "collections.abc": """AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine
        Generator Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet
        Sequence Sized""",
    "dataclasses": "dataclass field",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal InvalidOperation",
    "enum": "Enum Flag IntEnum StrEnum auto",
    "fractions": "Fraction",
    "functools": "cache cached_property total_ordering",
    "pathlib": "Path PurePath PurePosixPath",
    "typing": """Annotated Any ClassVar Dict Final FrozenSet Generic List Literal NamedTuple NewType NoReturn
        Optional Protocol Self Set Tuple Type TypeAlias TypedDict TypeVar Union""",
    "uuid": "UUID",
}
_IMPORT_LINES = {
    **{name: f"from {module} import {name}" for module, names in _IMPORTS.items() for name in names.split()},
    "np": "import numpy as np",
    "pd": "import pandas as pd",
}
_HINTS = {
    "result": "`result` is in scope only in `postconditions`",
    "old": "`old` is in scope only in `postconditions`",
    "self": "`self` is in scope only in the conditions of methods and in a class's `invariants`",
    "st": "`st` is in scope only in `inputs` and `helpers`",
    "null": "write `None`",
    **dict.fromkeys(("yes", "on"), "write `True`"),
    **dict.fromkeys(("no", "off"), "write `False`"),
}
_MEMBERLESS_BASES = ("Generic", "Protocol", "ABC", "object")

Names = frozenset[str]


def check_names(spec: Spec, used: Mapping[str, Spec]) -> list[Finding]:
    """Every name that is not in scope. `used` holds at least the specs that `spec.uses` names."""
    report = SpecReport(spec.path)
    report_names(spec, used, report, frozenset())
    return report.findings


def report_names(spec: Spec, used: Mapping[str, Spec], report: SpecReport, unread: Names) -> None:
    """`check_names` for a spec that was read in part, where a word in `unread` may be a name."""
    _NameChecker(
        spec, [used[use.text] for use in spec.uses if use.text in used], report, unread
    ).check_module()


def missing_dependencies(spec: Spec, advice: Callable[[str], str | None]) -> list[Finding]:
    """The modules that a spec needs and lacks. `advice` says how to get one, or is None if it is there."""
    wanted: list[tuple[str, Positioned]] = [(code.text, code) for code in spec.dependencies]
    for code in (spec.types, spec.helpers):
        wanted += ((name, place(code, node)) for name, node in imported_modules(parse(code.text)))
    report = SpecReport(spec.path)
    # Looking for a submodule would import its package, so only the top level is looked for.
    for name, at in {name.partition(".")[0]: at for name, at in reversed(wanted)}.items():
        if install := advice(name):
            help = report.suggest(name, sys.stdlib_module_names, "")
            help = f"{install}, or {help}" if help else install
            report.add("missing-dependency", at, f"the module `{name}` is not installed", help)
    return report.findings


class _NameChecker:
    def __init__(self, spec: Spec, used: list[Spec], report: SpecReport, unread: Names) -> None:
        self.spec = spec
        self.unread = unread
        self.report = report
        self.imported = frozenset(name for other in used for name in exports(other))
        self.classes = {cls.name: cls for each in (*used, spec) for cls in each.classes}
        dependencies = (code.text.partition(".")[0] for code in spec.dependencies)
        self.in_types = _BUILTINS.union(bound_names(spec.types.text), self.imported, dependencies)
        self.in_signatures = self.in_types.union(cls.name for cls in spec.classes)
        self.in_module = self.in_signatures.union(function.name for function in spec.functions)
        self.in_conditions = self.in_module.union(bound_names(spec.helpers.text), AMBIENT_MODULES, ["approx"])

    def check_module(self) -> None:
        spec = self.spec
        types, helpers = parse(spec.types.text), parse(spec.helpers.text)
        set_by_functions = {use.name for use in global_uses(types) if use.binds and use.scope.deferred}
        for statement in types.body:
            # `types` comes first in the module, so only its definitions can wait for the units.
            waits = not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr)
            self._names(spec.types, statement, self.in_module if waits else self.in_types, set_by_functions)
        self._names(spec.helpers, helpers, self.in_conditions, {"st"})
        for name, node in bindings(helpers.body):
            if name in self.imported:
                shadowing_helper(spec, name, node, self.report)
        for cls in spec.classes:
            self._class(cls)
        for function in spec.functions:
            self._function(function, None, set())
        for law in spec.invariants:
            self._law(law)

    def _class(self, cls: Class) -> None:
        generics = self._signature(cls.signature, set())
        for _, annotation in cls.attributes:
            self._annotations(annotation, parse(annotation.text).body[0], generics)
        self._conditions(cls.invariants, {"self"}, cls)
        self._examples((*cls.examples, *cls.holdout, *map(Example, cls.unspecified)))
        for method in cls.methods:
            self._function(method, cls, generics)

    def _function(self, function: Function, cls: Class | None, generics: set[str]) -> None:
        self._signature(function.signature, generics)
        names = {parameter.arg for parameter in parameters(function.node.args)}
        self._conditions((*function.preconditions, *(code for _, code in function.raises)), names, cls)
        self._conditions(function.postconditions, {*names, "result", "old"}, cls)
        for name, code in function.raises:
            self._exception(name, code)
        self._examples((*function.examples, *function.holdout, *map(Example, function.unspecified)))
        self._conditions((code for _, code in function.inputs), {"st"})
        if function.complexity:
            self._conditions([function.complexity.call], {"n"})

    def _law(self, law: Law) -> None:
        tree = parse(parameters_source(law.for_all.text)).body[0]
        self._annotations(law.for_all, tree, set(), skipped_lines=1)
        names = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        self._conditions((*law.given, *filter(None, [law.holds])), names)
        self._conditions((code for _, code in law.inputs), {"st"})

    def _signature(self, code: Code, generics: set[str]) -> set[str]:
        """Returns the type parameters that are in scope below it."""
        node = parse(signature_source(code.text)).body[0]
        generics = generics | {each.name for each in getattr(node, "type_params", ())}
        self._annotations(code, node, generics)
        return generics

    def _annotations(self, code: Code, tree: ast.stmt, generics: set[str], skipped_lines: int = 0) -> None:
        self._names(code, tree, self.in_signatures, generics, skipped_lines)
        for text in (text for each in _annotations_in(tree) for text in quoted_types(each)):
            at = place(code, text, skipped_lines)
            if not parses(quoted := str(text.value).strip()):
                self.report.add(
                    "bad-python", at, f"{quoted!r} is not a type", "for a value, use `Literal[...]`"
                )
                continue
            for use in free_uses(parse(quoted)):
                if use.name not in self.in_signatures and use.name not in generics:
                    self._unknown(use.name, at, self.in_signatures)

    def _examples(self, examples: Iterable[Example]) -> None:
        for example in examples:
            tree = parse(example.code.text)
            self._names(example.code, tree, self.in_conditions)
            if example.raises:
                self._exception(example.raises, example.code)

    def _conditions(self, codes: Iterable[Code], local: set[str], cls: Class | None = None) -> None:
        for code in codes:
            tree = parse(code.text)
            self._names(code, tree, self.in_conditions, local)
            free = {use.node for use in free_uses(tree) if use.name in local}
            for node in ast.walk(tree):
                match node:
                    case ast.Attribute(value=ast.Name(id="old") as old) if old in free:
                        self._old(code, node, local - {"result", "old"})
                    case ast.Attribute(
                        value=(ast.Name(id="self") as root)
                        | ast.Attribute(value=ast.Name(id="old") as root, attr="self")
                    ) if cls and root in free:
                        self._member(code, node, cls)
                    case ast.Call(func=ast.Name(id="old") as old) if old in free:
                        help = "write `old.NAME`, as in `len(old.items)`"
                        self.report.add("bad-old", place(code, node), "`old` is not a function", help)

    def _old(self, code: Code, node: ast.Attribute, names: set[str]) -> None:
        name = node.attr
        if name not in names and name not in self.unread:
            otherwise = f"write `old.self.{name}`" if "self" in names else f"it has {listed(sorted(names))}"
            help = self.report.suggest(name, names, otherwise)
            self.report.add(
                "bad-old",
                place(code, node),
                f"`old` holds the parameters, and `{name}` is none of them",
                help,
            )

    def _member(self, code: Code, node: ast.Attribute, cls: Class) -> None:
        name = node.attr
        members = {"__class__", *self.unread}
        foreign_base, lineage = False, [cls]
        for each in lineage:
            members.update(
                (member for member, _ in each.attributes), (method.name for method in each.methods)
            )
            for base in base_names(each.node):
                foreign_base |= base not in self.classes and base not in _MEMBERLESS_BASES
                if base in self.classes and self.classes[base] not in lineage:
                    lineage.append(self.classes[base])
        if name not in members and (name.startswith("_") or not foreign_base):
            help = self.report.suggest(
                name, members, "declare a public member under `attributes` or `methods`"
            )
            self.report.add(
                "undeclared-member", place(code, node), f"`{cls.name}` declares no member `{name}`", help
            )

    def _exception(self, name: str, at: Positioned) -> None:
        first = name.partition(".")[0]
        if first not in self.in_conditions:
            self._unknown(first, at, self.in_conditions)
        elif name in _BUILTINS:
            found = getattr(builtins, name)
            if not (isinstance(found, type) and issubclass(found, BaseException)):
                self.report.add(
                    "bad-name", at, f"`{name}` is not an exception", "name one, such as `ValueError`"
                )

    def _names(
        self, code: Code, tree: ast.AST, known: Names, local: Iterable[str] = (), skipped_lines: int = 0
    ) -> None:
        seen = set(local)
        for use in filter(_must_be_defined, free_uses(tree)):
            if use.name not in known and use.name not in seen and not self.report.full:
                at = place(code, use.node, skipped_lines)
                self._unknown(use.name, at, known, local, alone=code.text == use.name)
                seen.add(use.name)

    def _unknown(
        self, name: str, at: Positioned, known: Names, local: Iterable[str] = (), alone: bool = False
    ) -> None:
        if name in self.unread:
            return
        help = "define or import it in `types`" + (" or `helpers`" if known is self.in_conditions else "")
        if name in _HINTS:
            help = _HINTS[name]
        elif name in self.in_module and known is self.in_types:
            help = f'`types` comes before `{name}` in the module; in an alias, write it in quotes: "{name}"'
        elif name in _IMPORT_LINES:
            help = f"add `{_IMPORT_LINES[name]}` to `types`"
        elif name in self.in_conditions and name not in AMBIENT_MODULES:
            help = f"`{name}` is for conditions and examples only; what the module needs goes in `types`"
        elif match := self.report.nearest(name, local) or self.report.nearest(name, known):
            help = f"did you mean `{match}`?"
        elif len(name) == 1 and name.isupper():
            help = f'add `from typing import TypeVar` and `{name} = TypeVar("{name}")` to `types`'
        elif alone:
            help += f"; YAML takes off outer quotes, so a string is written \"'{name}'\""
        if name in sys.stdlib_module_names and name not in _IMPORT_LINES:
            help = f"add `import {name}` to `types`" + (f", or {help}" if help.startswith("did") else "")
        self.report.add("unknown-name", at, f"`{name}` is not defined here", help)


def _must_be_defined(use: Use) -> bool:
    """False where Python may never look the name up outside.

    That is so in a quoted annotation, and in a class body that binds the name further down.
    """
    return isinstance(use.node, ast.Name) and not (use.scope.kind == "class" and use.name in use.scope.bound)


def _annotations_in(node: ast.stmt) -> list[ast.expr]:
    """Those of a signature. An attribute's annotation is parsed alone, as a bare expression."""
    if isinstance(node, ast.Expr):
        return [node.value]
    if not isinstance(node, Def):
        return []
    return list(filter(None, [*(each.annotation for each in parameters(node.args)), node.returns]))
