"""Dependency slices: the top-level statements that some names need."""

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from specc.pycode.nodes import Def, Definition, last_name
from specc.pycode.scopes import free_names, global_uses

_MUTATORS = frozenset({"setdefault", "pop", "popitem", "popleft", "append", "add", "update", "extend"})
"""Methods that are taken to change their object even where their result is used."""


class StatementNames:
    """What a top-level statement does with module-level names. Each list is in the order of evaluation."""

    def __init__(self, node: ast.stmt) -> None:
        self.node = node
        uses = global_uses(node)
        changed_in_place = set(map(_root, _changed_objects(node)))
        on_import = [use for use in uses if not use.scope.deferred]
        when_called = [use for use in uses if use.scope.deferred]
        self.mentions = list(dict.fromkeys(use.name for use in uses))
        self.binds = list(dict.fromkeys(use.name for use in on_import if use.binds))
        self.changes = [use.name for use in on_import if use.node in changed_in_place]
        """The objects that it changes in place, as `TABLE[1] = 2` and `TABLE.update(...)` do."""
        self.changes_when_called = [u.name for u in when_called if u.binds or u.node in changed_in_place]
        """What the functions in it rebind or change in place."""


class Slice(NamedTuple):
    """Some names with all that they need. Both lists are in the order of discovery."""

    statements: list[ast.stmt]
    names: list[str]


class Dependencies:
    """Which top-level statements each name of a module needs.

    By default a name needs each statement that binds it or that may change its value on import. `defines`
    replaces that rule: it gives the names that need a statement.
    """

    def __init__(
        self,
        body: Iterable[ast.stmt | StatementNames],
        defines: Callable[[StatementNames], Iterable[str]] | None = None,
    ) -> None:
        analysed = (each if isinstance(each, StatementNames) else StatementNames(each) for each in body)
        self.statements = {statement.node: statement for statement in analysed}
        self._binders = self._index(lambda statement: statement.binds)
        self.definers = self._index(defines or self._may_define)
        """The statements that each name needs directly."""

    def slice(self, names: Iterable[str], stop: Collection[str] = ()) -> Slice:
        """What `names` need. A name in `stop` that turns up is listed, but what it needs is not."""
        return self._follow(names, self.definers, stop)

    def cautious_slice(self, names: Iterable[str]) -> list[ast.stmt]:
        """What `names` need, and every statement with a side effect, for when a proof depends on the slice.

        The body may hold several modules, so an imported name also needs whatever defines it there.
        """
        kept = [node for node in self.statements if has_side_effects(node)]
        wanted = dict.fromkeys(names)
        while True:
            for node in kept:
                imported = (each.name for each in ast.walk(node) if isinstance(each, ast.alias))
                wanted.update(dict.fromkeys([*self.statements[node].mentions, *imported]))
            more = [node for node in self.slice(wanted).statements if node not in kept]
            if not more:
                return kept
            kept += more

    def _index(self, names_of: Callable[[StatementNames], Iterable[str]]) -> dict[str, list[ast.stmt]]:
        index = defaultdict(list)
        for node, statement in self.statements.items():
            for name in names_of(statement):
                index[name].append(node)
        return dict(index)

    def _follow(self, roots: Iterable[str], index: dict[str, list[ast.stmt]], stop: Collection[str]) -> Slice:
        pending = list(dict.fromkeys(roots))
        names = dict.fromkeys(pending)
        statements: dict[ast.stmt, None] = {}
        for name in pending:  # The list grows as the loop runs.
            for node in index.get(name, ()):
                statements[node] = None
                new = [each for each in self.statements[node].mentions if each not in names]
                names.update(dict.fromkeys(new))
                pending += (each for each in new if each not in stop)
        return Slice(list(statements), list(names))

    def _may_define(self, statement: StatementNames) -> set[str]:
        """What a statement binds or changes, itself or through the functions that it calls."""
        node = statement.node
        if isinstance(node, Definition):
            called = set().union(*map(free_names, node.decorator_list))
            is_for_effect = True
        else:
            is_for_effect = has_side_effects(node) and not isinstance(node, ast.Assert)
            has_call = any(isinstance(each, ast.Call) for each in ast.walk(node))
            called = set(statement.mentions) if is_for_effect or has_call else set()
        names = {*statement.binds, *statement.changes}
        for reached in self._follow(called, self._binders, ()).statements:
            names.update(self.statements[reached].changes_when_called)
            # A bare call, a loop or a decorator may change any variable that it reaches, under any alias.
            if is_for_effect and not isinstance(reached, Def | ast.Import | ast.ImportFrom):
                names.update(self.statements[reached].binds)
        return names


def has_side_effects(node: ast.stmt) -> bool:
    """Whether a statement is anything but an import, a plain definition or an assignment to names."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.ClassDef() | ast.AnnAssign(ast.Name()):
            return False
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return bool(node.decorator_list)  # A decorator may register the function somewhere.
        case ast.Assign(targets):
            return not all(isinstance(target, ast.Name) for target in targets)
    return True


def _changed_objects(statement: ast.stmt) -> Iterator[ast.expr]:
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                yield node
            case ast.Expr(ast.Call(ast.Attribute(receiver))):
                yield receiver
            case ast.Call(ast.Attribute(receiver, method)) if method in _MUTATORS:
                yield receiver
            case ast.FunctionDef(decorator_list=decorators):
                yield from (each for each in decorators if last_name(each) == "register")


def _root(node: ast.expr) -> ast.expr:
    """`a` for `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node
