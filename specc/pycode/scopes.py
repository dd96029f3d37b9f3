"""Scope analysis: where each name is bound, and which mentions are of module-level names.

Stored code digests depend on which uses `global_uses` gives, and on their order.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from specc.pycode.nodes import Def, Definition, Placed, last_name, parameters
from specc.pycode.parsing import parse

_SELF_NAMING = frozenset(
    {"TypeVar", "TypeVarTuple", "ParamSpec", "NewType", "NamedTuple", "namedtuple", "TypedDict", "Enum"}
)
"""Calls whose first argument must be the name that they are assigned to."""


@dataclass(eq=False)
class Scope:
    """The namespace of a module, a function or lambda, a class, a comprehension or type parameters."""

    kind: Literal["module", "function", "class", "comprehension", "type parameters"]
    parent: "Scope | None" = None
    bound: dict[str, list[Placed]] = field(default_factory=dict)
    """Its own names, each with the places that bind or delete it here or through `global`."""
    declared_global: set[str] = field(default_factory=set)
    declared_nonlocal: set[str] = field(default_factory=set)

    @property
    def deferred(self) -> bool:
        """Whether it is inside a function, so that its code does not run when the module is imported."""
        return self.kind == "function" or bool(self.parent and self.parent.deferred)

    @property
    def module(self) -> "Scope":
        """The outermost scope."""
        return self.parent.module if self.parent else self

    def enclosing(self) -> "Scope":
        """Where a name that is not bound here is looked up next, which is never a class."""
        assert self.parent
        return self.parent.enclosing() if self.parent.kind == "class" else self.parent

    def owner(self, name: str) -> "Scope":
        """The scope that a name belongs to when it stands here. For a built-in name, that is the module."""
        if self.kind == "module" or name in self.declared_global:
            return self.module
        return self if name in self.bound else self.enclosing().owner(name)


@dataclass(frozen=True)
class Use:
    """One mention of a name. In a quoted annotation, its node is the string."""

    name: str
    node: Placed
    binds: bool
    scope: Scope
    """Where it stands."""


class ScopeAnalysis(ast.NodeVisitor):
    """The scopes of a module, or of some statements or expressions taken as a module.

    Nodes are visited in the order of evaluation, since a class sees an outer name until it binds its own.
    """

    def __init__(self, roots: Iterable[ast.AST]) -> None:
        self.module = self._scope = Scope("module")
        self.scope_of: dict[ast.AST, Scope] = {}
        """The scope that each statement and expression is evaluated in."""
        self._lookups: list[tuple[Use, Scope]] = []
        """Each use, with the scope in which the search for its name starts."""
        self._visit_all(roots)

    def global_uses(self) -> list[Use]:
        """Every mention of a module-level or built-in name, in order."""
        return [use for use, start in self._lookups if start.owner(use.name) is self.module]

    def _note(self, name: str, node: Placed, *, binds: bool = False) -> None:
        start = self._scope
        if binds and name not in start.declared_nonlocal:
            owner = self.module if name in start.declared_global else start
            owner.bound.setdefault(name, []).append(node)
        if start.kind == "type parameters" and name not in start.bound and start.parent:
            start = start.parent  # Unlike other scopes, this one sees the names of a class around it.
        if start.kind == "class" and name not in start.bound and name not in start.declared_global:
            start = start.enclosing()
        self._lookups.append((Use(name, node, binds, self._scope), start))

    def _visit_all(self, nodes: Iterable[ast.AST | None], scope: Scope | None = None) -> None:
        outer = self._scope
        self._scope = scope or outer
        for node in filter(None, nodes):
            self.scope_of[node] = self._scope
            self.visit(node)
        self._scope = outer

    def _annotation(self, node: ast.expr | None) -> None:
        if node:
            self._visit_all([node])
            for quoted in quoted_types(node):
                try:
                    inner = global_uses(parse(str(quoted.value).strip()))
                except SyntaxError:
                    continue
                for use in inner:
                    self._note(use.name, quoted)

    def _enter_type_parameters(self, node: ast.AST) -> None:
        """Open the scope of the `T` in `def f[T]()`, which Python 3.12 added."""
        if declared := getattr(node, "type_params", ()):
            self._scope = Scope("type parameters", self._scope, {each.name: [each] for each in declared})
            self._visit_all(declared)

    def generic_visit(self, node: ast.AST) -> None:
        self._visit_all(ast.iter_child_nodes(node))

    def visit_Name(self, node: ast.Name) -> None:
        self._note(node.id, node, binds=not isinstance(node.ctx, ast.Load))

    def visit_alias(self, node: ast.alias) -> None:
        self._note(node.asname or node.name.partition(".")[0], node, binds=True)

    def visit_Global(self, node: ast.Global) -> None:
        self._scope.declared_global.update(node.names)
        for name in node.names:
            self._note(name, node)

    def visit_Nonlocal(self, node: ast.Nonlocal) -> None:
        self._scope.declared_nonlocal.update(node.names)

    def visit_Assign(self, node: ast.Assign) -> None:
        self._visit_all([node.value, *node.targets])
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(callee, [ast.Constant(text) as first, *_])):
                if text == name and last_name(callee) in _SELF_NAMING:
                    self._note(name, first)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self._annotation(node.annotation)
        if node.value or self._scope.kind != "class":
            self._visit_all([node.value, node.target])
        else:  # A field with no value binds nothing, so `date: date` does not hide the module's `date`.
            self.scope_of.update(dict.fromkeys(ast.walk(node.target), self._scope))

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self._visit_all([node.value])
        scope = self._scope
        while scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        self._visit_all([node.target], scope)

    def visit_TypeAlias(self, node: Any) -> None:
        self._visit_all([node.name])
        outer = self._scope
        self._enter_type_parameters(node)
        self._visit_all([node.value])
        self._scope = outer

    def _capture(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        name = node.rest if isinstance(node, ast.MatchMapping) else node.name
        if name:
            self._note(name, node, binds=True)
        self.generic_visit(node)

    def _function(self, node: Def | ast.Lambda) -> None:
        self._visit_all([*node.args.defaults, *node.args.kw_defaults])
        scope = Scope("function", self._scope, {arg.arg: [arg] for arg in parameters(node.args)})
        self._visit_all([node.body] if isinstance(node, ast.Lambda) else node.body, scope)

    def _definition(self, node: Definition) -> None:
        self._visit_all(node.decorator_list)
        outer = self._scope
        self._enter_type_parameters(node)
        if isinstance(node, ast.ClassDef):
            self._visit_all([*node.bases, *node.keywords])
            self._visit_all(node.body, Scope("class", self._scope))
        else:
            for parameter in parameters(node.args):
                self._annotation(parameter.annotation)
            self._annotation(node.returns)
            self._function(node)
        self._scope = outer
        self._note(node.name, node, binds=True)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        first, *others = node.generators
        self._visit_all([first.iter])  # Only the first iterable is evaluated outside the comprehension.
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._visit_all([first.target, *first.ifs, *others, *results], Scope("comprehension", self._scope))

    visit_ExceptHandler = visit_MatchAs = visit_MatchStar = visit_MatchMapping = _capture
    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = _definition
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _comprehension
    visit_Lambda = _function


def global_uses(node: ast.AST) -> list[Use]:
    """Every mention of a module-level or built-in name in a module, a statement or an expression."""
    return ScopeAnalysis([node]).global_uses()


def free_uses(node: ast.AST) -> list[Use]:
    """Each place where `node` reads a name from outside. A whole module provides the names that it binds."""
    scopes = ScopeAnalysis([node])
    provided = scopes.module.bound if isinstance(node, ast.Module) else {}
    reads = (use for use in scopes.global_uses() if not use.binds and not isinstance(use.node, ast.Global))
    return [use for use in reads if use.name not in provided]


def free_names(node: ast.AST) -> set[str]:
    """The names that `node` reads from outside."""
    return {use.name for use in free_uses(node)}


def bindings(roots: Iterable[ast.AST]) -> Iterator[tuple[str, Placed]]:
    """Each place where parsed nodes bind or delete a name of the scope they stand in, in source order."""
    for root in roots:
        uses = [use for use in global_uses(root) if use.binds and use.scope.kind == "module"]
        for use in sorted(uses, key=lambda use: (use.node.lineno, use.node.col_offset)):
            yield use.name, use.node


def bound_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, imports included."""
    return list(dict.fromkeys(name for name, _ in bindings(parse(source).body)))


def defined_names(source: str) -> list[str]:
    """The names that `source` binds at its top level, other than by an import, and does not delete."""
    found: dict[str, None] = {}
    for name, node in bindings(parse(source).body):
        if isinstance(getattr(node, "ctx", None), ast.Del):
            found.pop(name, None)
        elif not isinstance(node, ast.alias):
            found[name] = None
    return list(found)


def quoted_types(annotation: ast.AST) -> list[ast.Constant]:
    """The strings in an annotation that stand for types, which those in `Literal[...]` do not."""
    match annotation:
        case ast.Constant(str()):
            return [annotation]
        case ast.Subscript(value) if last_name(value) == "Literal":
            return []
        case ast.Subscript(value, ast.Tuple([first, *_])) if last_name(value) == "Annotated":
            return quoted_types(first)
        case ast.Subscript() | ast.Tuple() | ast.List() | ast.BinOp():
            return [found for child in ast.iter_child_nodes(annotation) for found in quoted_types(child)]
    return []
