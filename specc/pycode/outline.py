"""The top-level statements of a module, and which of them each name needs."""

import ast
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from specc.pycode.imports import Import, imports_of
from specc.pycode.scopes import global_uses
from specc.pycode.source import Piece, Source, is_text
from specc.spec.names import Definition, last_name

_MUTATORS = frozenset({"setdefault", "pop", "popitem", "popleft", "append", "add", "update", "extend"})
_DIRECTIVE = re.compile(r"#!|#\s*(fmt|yapf):\s*(on|off|enable|disable)\s*$")
"""Comments that would act on whatever comes to stand after them."""


@dataclass(eq=False)
class Statement:
    """A top-level statement other than an import."""

    node: ast.stmt
    text: str
    """With the comments directly above it."""
    lines: range
    mentions: list[str]
    binds: list[str]
    changes: list[str]
    """What the functions in it change when they are called."""
    feeds: set[str] = field(default_factory=set)
    """The names that are not complete without it: those it binds, and the tables that it fills."""


class Outline:
    """A parsed module. `units` are the names of the spec's functions and classes."""

    def __init__(self, text: str, units: Collection[str] = ()) -> None:
        self.source = Source(text)
        self.units = frozenset(units)
        pieces = list(self.source.pieces(self.source.tree.body))
        found = [each for piece in pieces for each in imports_of(piece.node)]
        latest = {each.binds: each.origin for each in found}
        self.imports = [
            each for each in dict.fromkeys(found) if each.implicit or latest[each.binds] == each.origin
        ]
        self.statements = [_statement(piece) for piece in pieces if not imports_of(piece.node)]
        self.definitions = {s.node.name: s for s in self.statements if isinstance(s.node, Definition)}
        self.bound = dict.fromkeys(name for statement in self.statements for name in statement.binds)
        """The names that the statements bind, in order."""
        self._feeders: dict[str, list[Statement]] = {}
        for before, statement in itertools.pairwise([None, *self.statements]):
            assert statement
            statement.feeds = self._feeds(statement, before)
            for name in statement.feeds:
                self._feeders.setdefault(name, []).append(statement)

    def reach(self, root: str, stop: Collection[str] = ()) -> tuple[list[Statement], list[str]]:
        """The statements that `root` needs and the names they mention, both in order of discovery.

        Other units and the names in `stop` are mentioned but not followed.
        """
        names, seen = [root], {root}
        statements: dict[Statement, None] = {}
        for name in names:
            if name != root and (name in stop or name in self.units):
                continue
            for statement in self._feeders.get(name, ()):
                statements[statement] = None
                names += [new for new in statement.mentions if new not in seen]
                seen.update(statement.mentions)
        return list(statements), names

    def _feeds(self, statement: Statement, before: Statement | None) -> set[str]:
        node = statement.node
        if isinstance(node, ast.If) and "__name__" in statement.mentions:
            return set()
        if is_text(node):
            documented = before and isinstance(before.node, ast.Assign | ast.AnnAssign)
            return before.feeds if before and documented and before.lines.stop == node.lineno else set()
        superseded = isinstance(node, Definition) and self.definitions[node.name] is not statement
        if isinstance(node, Definition) and superseded and statement.binds:
            overload = any(last_name(each) == "overload" for each in node.decorator_list)
            return {node.name} if overload and node.name not in self.units else set()
        filled = set(_changed(node, deferred=False))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            filled |= self._filled_by(node.value, statement)
        if not isinstance(node, ast.Assign):
            filled -= self.units
        return {*statement.binds, *(name for name in filled if name in self.bound)}

    def _filled_by(self, call: ast.Call, statement: Statement) -> set[str]:
        """What a bare call such as `_fill()` or `heapify(_HEAP)` may change, unless it is a trial run."""
        callee = self.definitions.get(last_name(call))
        mentions = [*statement.mentions, *(callee.mentions if callee else ())]
        if "print" in mentions or self.units.intersection(mentions):
            return set()
        arguments = {argument.id for argument in call.args if isinstance(argument, ast.Name)}
        return arguments.union(callee.changes if callee else ())


def render(imports: Iterable[Import], statements: Iterable[Statement]) -> str:
    """Source for some of a module's imports and statements, which keep their order."""
    text = "\n".join(map(str, sorted(imports, key=lambda each: each.module != "__future__")))
    in_a_run = False
    for statement in sorted(statements, key=lambda each: (each.node.lineno, each.node.col_offset)):
        simple = isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr)
        text += ("\n" if simple and in_a_run else "\n\n\n") + statement.text
        in_a_run = simple
    return text.lstrip("\n") + "\n"


def _statement(piece: Piece) -> Statement:
    comments = [line.strip() for line in itertools.takewhile(str.strip, reversed(piece.above))][::-1]
    uses = [use for use in global_uses(piece.node) if use.name != "_"]
    return Statement(
        node=piece.node,
        text="\n".join([*(line for line in comments if not _DIRECTIVE.match(line)), piece.text]),
        lines=range(piece.first - len(comments), piece.last + 1),
        mentions=list(dict.fromkeys(use.name for use in uses)),
        binds=list(dict.fromkeys(use.name for use in uses if use.binds and not use.deferred)),
        changes=[
            *(use.name for use in uses if use.binds and use.deferred),
            *_changed(piece.node, deferred=True),
        ],
    )


def _changed(statement: ast.stmt, *, deferred: bool) -> list[str]:
    """The module-level objects that a statement changes in place, at import or else when called."""
    roots = set(map(_root, _targets(statement)))
    return [use.name for use in global_uses(statement) if use.node in roots and use.deferred == deferred]


def _targets(statement: ast.stmt) -> Iterator[ast.expr]:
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
