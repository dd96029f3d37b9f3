"""What each name in a candidate stands for, through imports, aliases and shadowing."""

import ast
from collections import defaultdict

from specc.gate.checks.static.candidate import ParsedModule
from specc.gate.checks.static.imports import Allowed, origin
from specc.gate.checks.static.policy import LOGGER, LOGGER_MAKERS
from specc.pycode.imports import imports_of
from specc.pycode.nodes import Definition
from specc.pycode.scopes import Scope, ScopeAnalysis, bindings

OWN = "<module>"
"""Heads the dotted name of what the candidate binds at its top level."""

# These limits keep the stack and the time small, whatever chain of aliases a candidate holds.
_MAX_ALIAS_DEPTH = 100
_MAX_MEANINGS = 32
_MAX_STRING_ALIASES = 3


class NameResolver:
    """Resolves expressions to dotted names such as `builtins.open` or `datetime.date.today`."""

    def __init__(self, candidate: ParsedModule, allowed: Allowed) -> None:
        self._spec = candidate.spec
        self._allowed = allowed
        analysis = ScopeAnalysis(candidate.body)
        self.top = analysis.module
        self._scope_of = analysis.scope_of
        self.nodes = [node for stmt in candidate.own for node in ast.walk(stmt)]
        """Every node that the candidate answers for."""
        self.parent: dict[ast.AST, ast.AST] = {}
        self.modules: set[str] = set()
        """The dotted names that an `import` statement shows to be modules."""
        self._aliases: dict[tuple[Scope, str], list[str | ast.expr]] = defaultdict(list)
        """What each name of a scope is given: the dotted name of an import, or an expression."""
        self._attribute_values: dict[str, list[ast.expr]] = defaultdict(list)
        """What the attributes of each name are given, on any object or class."""
        self._bound_after: dict[tuple[Scope, str], int] = {}
        """The line after which a name is bound for sure. Before it, the name may still be a built-in."""
        self._meanings: dict[ast.AST, frozenset[str]] = {}
        self._depth = 0
        self._note_certain_bindings(candidate.body)
        for stmt in candidate.body:
            for node in ast.walk(stmt):
                self.parent.update(dict.fromkeys(ast.iter_child_nodes(node), node))
                self._note(node)

    def meanings(self, node: ast.AST) -> frozenset[str]:
        """Every dotted name that an expression may stand for; none, for an ordinary value."""
        if node not in self._meanings:
            self._meanings[node] = frozenset()  # ends a cycle of aliases
            if self._depth < _MAX_ALIAS_DEPTH:
                self._depth += 1
                self._meanings[node] = frozenset(sorted(self._resolve(node))[:_MAX_MEANINGS])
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

    def text(self, node: ast.AST, hops: int = _MAX_STRING_ALIASES) -> str | None:
        """The string that a literal, a sum of literals or a name bound once to one stands for."""
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                start, end = self.text(left, hops), self.text(right, hops)
                return None if start is None or end is None else start + end
            case ast.Name(id=name) if hops:
                scope = self._scope_of[node].owner(name)
                value = next(iter(self._aliases[scope, name]), None)
                if len(scope.bound.get(name, ())) == 1 and isinstance(value, ast.expr):
                    return self.text(value, hops - 1)
        return None

    def runs_on_import(self, node: ast.AST) -> bool:
        """Whether a node is at the top level of the module."""
        return self._scope_of[node] is self.top

    def _resolve(self, node: ast.AST) -> set[str]:
        if (access := self.attribute(node)) and access[1]:
            if names := {f"{base}.{access[1]}" for base in self.meanings(access[0])}:
                return names
            # Instances often keep a logger, whose settings belong to the whole process.
            return {LOGGER} & {
                name for value in self._attribute_values[access[1]] for name in self.meanings(value)
            }
        match node:
            case ast.Name():
                return self._resolve_name(node)
            case ast.Call(func=func) if self.meanings(func) & LOGGER_MAKERS:
                return {LOGGER}
            case ast.NamedExpr(value=value):
                return set(self.meanings(value))
            case ast.IfExp(body=body, orelse=orelse):
                return {*self.meanings(body), *self.meanings(orelse)}
            case ast.BoolOp(values=values):
                return {name for value in values for name in self.meanings(value)}
        return set()

    def _resolve_name(self, node: ast.Name) -> set[str]:
        name = node.id
        scope = self._scope_of[node].owner(name)
        found: set[str] = set()
        for alias in self._aliases[scope, name]:
            found |= {alias} if isinstance(alias, str) else self.meanings(alias)
        if scope is self.top and not all(isinstance(place, ast.alias) for place in scope.bound.get(name, ())):
            found.add(f"{OWN}.{name}")
        if scope.kind in ("module", "class"):
            line = self._bound_after.get((scope, name))
            if line is None or (self._scope_of[node] is scope and node.lineno <= line):
                found.add(f"builtins.{name}")
        return found

    def _note_certain_bindings(self, body: list[ast.stmt]) -> None:
        """Record what the statements of a module or a class bind under no condition."""
        for stmt in body:
            has_value = isinstance(stmt, ast.AnnAssign) and stmt.value
            if has_value or isinstance(stmt, Definition | ast.Assign | ast.Import | ast.ImportFrom):
                for name, _ in bindings([stmt]):
                    self._bound_after.setdefault((self._scope_of[stmt], name), stmt.end_lineno or stmt.lineno)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.ClassDef(body=body):
                self._note_certain_bindings(body)
            case ast.Import():
                for each in imports_of(node):
                    self.modules.update((each.origin, each.name))
                    self._alias(node, each.binds, each.origin)
            case ast.ImportFrom(names=[ast.alias(name="*") as star]):
                module = origin(node, self._spec)
                for name in self._allowed.star(module) or ():
                    self.top.bound.setdefault(name, []).append(star)
                    self._bound_after.setdefault((self.top, name), node.lineno)
                    self._alias(node, name, f"{module}.{name}")
            case ast.ImportFrom():
                for each in imports_of(node):
                    self._alias(node, each.binds, f"{origin(node, self._spec)}.{each.name}")
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._assign(target, value)
            case (
                ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.NamedExpr(target=target, value=value)
            ):
                self._assign(target, value)
            case ast.Name(id=name, ctx=ast.Del()):
                self._bound_after.pop((self._scope_of[node].owner(name), name), None)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self._alias(target, target.id, value)
            if self._scope_of[target].kind == "class":
                self._attribute_values[target.id].append(value)
        elif isinstance(target, ast.Attribute):
            self._attribute_values[target.attr].append(value)
        elif isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List):
            for pair in zip(target.elts, value.elts, strict=False):
                self._assign(*pair)

    def _alias(self, place: ast.AST, name: str, value: str | ast.expr) -> None:
        self._aliases[self._scope_of[place].owner(name), name].append(value)
