"""What each name in a candidate stands for, through imports, aliases and shadowing."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from specc.gate.checks.static.candidate import ParsedModule
from specc.gate.checks.static.imports import Allowed, origin
from specc.spec.names import Comprehension, Def, Placed, bindings, in_scope, parameters

OWN = "<module>"
"""Heads the dotted name of what the candidate binds at its top level."""


@dataclass
class Scope:
    """The names of one module, class, function or comprehension."""

    parent: "Scope | None"
    is_function: bool
    bound: dict[str, list[Placed]] = field(default_factory=lambda: defaultdict(list))
    certain: dict[str, int] = field(default_factory=dict)
    """The line after which a name is bound for sure. Before it, a module's name may be a built-in."""
    aliases: dict[str, list[str | ast.expr]] = field(default_factory=lambda: defaultdict(list))
    """What a name is given: the dotted name of an import, or an expression."""


class Scopes:
    """Resolves expressions to dotted names such as `builtins.open` or `datetime.date.today`."""

    def __init__(self, candidate: ParsedModule, allowed: Allowed) -> None:
        self._spec, self._allowed = candidate.spec, allowed
        self.parent: dict[ast.AST, ast.AST] = {}
        self.modules: set[str] = set()
        """The dotted names that an `import` statement shows to be modules."""
        self._scope_of: dict[ast.AST, Scope] = {}
        self._meanings: dict[ast.AST, frozenset[str]] = {}
        self._depth = 0
        self.top = Scope(None, is_function=False)
        self._enter(self.top, candidate.body)
        self.nodes = [node for stmt in candidate.own for node in ast.walk(stmt)]
        """Every node that the candidate answers for."""

    def meanings(self, node: ast.AST) -> frozenset[str]:
        """Every dotted name that an expression may stand for; none, for an ordinary value."""
        if node not in self._meanings:
            self._meanings[node] = frozenset()  # ends a cycle of aliases
            if self._depth < 100:
                self._depth += 1
                self._meanings[node] = frozenset(sorted(self._resolve(node))[:32])
                self._depth -= 1
        return self._meanings[node]

    def attribute(self, node: ast.AST) -> tuple[ast.expr, str | None] | None:
        """The object and the name in `x.name` or `getattr(x, "name")`. A computed name is None."""
        match node:
            case ast.Attribute(value=value, attr=name):
                return value, name
            case ast.Call(func=func, args=[value, name, *_]) if "builtins.getattr" in self.meanings(func):
                return value, self.text(name)
        return None

    def text(self, node: ast.AST, hops: int = 3) -> str | None:
        """The string that a literal, a sum of literals or a name bound once to one stands for."""
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                start, end = self.text(left, hops), self.text(right, hops)
                return None if start is None or end is None else start + end
            case ast.Name() if hops and (scope := self._binder(node)) and len(scope.bound[node.id]) == 1:
                value = next(iter(scope.aliases[node.id]), None)
                return self.text(value, hops - 1) if isinstance(value, ast.expr) else None
        return None

    def runs_on_import(self, node: ast.AST) -> bool:
        """Whether a node is at the top level of the module."""
        return self._scope_of[node] is self.top

    def _resolve(self, node: ast.AST) -> set[str]:
        if (access := self.attribute(node)) and access[1]:
            return {f"{base}.{access[1]}" for base in self.meanings(access[0])}
        match node:
            case ast.Name():
                return self._resolve_name(node)
            case ast.NamedExpr(value=value):
                return set(self.meanings(value))
            case ast.IfExp(body=body, orelse=orelse):
                return {*self.meanings(body), *self.meanings(orelse)}
            case ast.BoolOp(values=values):
                return {name for value in values for name in self.meanings(value)}
        return set()

    def _resolve_name(self, node: ast.Name) -> set[str]:
        scope = self._binder(node)
        if scope is None:
            return {f"builtins.{node.id}"}
        found: set[str] = set()
        for alias in scope.aliases[node.id]:
            found |= {alias} if isinstance(alias, str) else self.meanings(alias)
        if scope is self.top and not all(isinstance(place, ast.alias) for place in scope.bound[node.id]):
            found.add(f"{OWN}.{node.id}")
        if not scope.is_function:
            line = scope.certain.get(node.id)
            if line is None or (self._scope_of[node] is scope and node.lineno <= line):
                found.add(f"builtins.{node.id}")
        return found

    def _binder(self, node: ast.Name) -> Scope | None:
        start = scope = self._scope_of[node]
        while scope.parent:
            if node.id in scope.bound and (scope.is_function or scope is start):
                return scope
            scope = scope.parent
        return scope if node.id in scope.bound else None

    def _enter(self, scope: Scope, body: Sequence[ast.AST]) -> None:
        """Record the bindings of a scope, and then those of the scopes in it."""
        shared = {name for node in in_scope(body) if isinstance(node, ast.Global) for name in node.names}
        for name, place in bindings(body):
            (self.top if name in shared else scope).bound[name].append(place)
        for stmt in body:
            if isinstance(stmt, Def | ast.ClassDef | ast.Assign | ast.Import | ast.ImportFrom) or (
                isinstance(stmt, ast.AnnAssign) and stmt.value
            ):
                for name, _ in bindings([stmt]):
                    scope.certain.setdefault(name, stmt.end_lineno or stmt.lineno)
        self._visit(scope, body)

    def _visit(self, scope: Scope, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            self._scope_of[node] = scope
            children = list(ast.iter_child_nodes(node))
            self.parent.update(dict.fromkeys(children, node))
            self._note_aliases(scope, node)
            if isinstance(node, Def | ast.Lambda | ast.ClassDef):
                body = node.body if isinstance(node.body, list) else [node.body]
                self._visit(scope, [child for child in children if child not in body])
                inner = Scope(scope, is_function=not isinstance(node, ast.ClassDef))
                for parameter in () if isinstance(node, ast.ClassDef) else parameters(node.args):
                    inner.bound[parameter.arg].append(parameter)
                self._enter(inner, body)
            elif isinstance(node, Comprehension):
                inner = Scope(scope, is_function=True)
                for name, place in bindings(generator.target for generator in node.generators):
                    inner.bound[name].append(place)
                self._visit(inner, children)
                first = node.generators[0].iter  # is evaluated outside
                self._scope_of.update({n: scope for n in ast.walk(first) if self._scope_of[n] is inner})
            else:
                self._visit(scope, children)

    def _note_aliases(self, scope: Scope, node: ast.AST) -> None:
        match node:
            case ast.Import(names=names):
                for alias in names:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.modules.update((module, alias.name))
                    self._alias(scope, alias.asname or module, module)
            case ast.ImportFrom(names=[ast.alias(name="*") as star]):
                module = origin(node, self._spec)
                for name in self._allowed.star(module) or ():
                    scope.bound[name].append(star)
                    scope.certain.setdefault(name, node.lineno)
                    self._alias(scope, name, f"{module}.{name}")
            case ast.ImportFrom(names=names):
                for alias in names:
                    self._alias(scope, alias.asname or alias.name, f"{origin(node, self._spec)}.{alias.name}")
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._assign(scope, target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(scope, target, value)
            case ast.NamedExpr(target=target, value=value):
                self._assign(scope, target, value)
            case ast.Name(id=name, ctx=ast.Del()):
                scope.certain.pop(name, None)

    def _assign(self, scope: Scope, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self._alias(scope, target.id, value)
        elif isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List):
            for pair in zip(target.elts, value.elts, strict=False):
                self._assign(scope, *pair)

    def _alias(self, scope: Scope, name: str, value: str | ast.expr) -> None:
        while name not in scope.bound and scope.parent:
            scope = scope.parent
        scope.aliases[name].append(value)
