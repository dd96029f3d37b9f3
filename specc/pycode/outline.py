"""A module as its imports and its commented top-level statements, so that it can be divided by unit.

Stored code digests depend on which statements `Outline.reach` gives, and on their order.
"""

import ast
import itertools
import re
from collections.abc import Collection, Iterable

from specc.pycode.imports import Import, imports_of
from specc.pycode.nodes import Definition, is_text, last_name
from specc.pycode.slicing import Dependencies, StatementNames
from specc.pycode.source import Piece, Source

_DIRECTIVE = re.compile(r"#!|#\s*(fmt|yapf):\s*(on|off|enable|disable)\s*$")
"""Comments that would act on whatever comes to stand after them."""


class Statement(StatementNames):
    """A top-level statement other than an import, with the comments directly above it."""

    def __init__(self, piece: Piece) -> None:
        super().__init__(piece.node)
        # Loops all over a module bind `_`, and that does not make one depend on another.
        self.mentions = [name for name in self.mentions if name != "_"]
        self.binds = [name for name in self.binds if name != "_"]
        comments = [line.strip() for line in itertools.takewhile(str.strip, reversed(piece.above))][::-1]
        self.text = "\n".join([*(line for line in comments if not _DIRECTIVE.match(line)), piece.text])
        self.lines = range(piece.first - len(comments), piece.last + 1)
        self.defines: set[str] = set()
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
        self.statements = [Statement(piece) for piece in pieces if not imports_of(piece.node)]
        self.definitions = {s.node.name: s for s in self.statements if isinstance(s.node, Definition)}
        self.bound = dict.fromkeys(name for statement in self.statements for name in statement.binds)
        """The names that the statements bind, in order."""
        previous = None
        for statement in self.statements:
            statement.defines = self._defined_by(statement, previous)
            previous = statement
        self._by_node = {statement.node: statement for statement in self.statements}
        self._dependencies = Dependencies(self.statements, lambda each: self._by_node[each.node].defines)

    def reach(self, root: str, stop: Collection[str] = ()) -> tuple[list[Statement], list[str]]:
        """The statements that `root` needs and the names they mention, both in order of discovery.

        Other units and the names in `stop` are mentioned but not followed.
        """
        nodes, names = self._dependencies.slice([root], self.units.union(stop))
        return [self._by_node[node] for node in nodes], names

    def _defined_by(self, statement: Statement, previous: Statement | None) -> set[str]:
        """This leaves out what authors add to try their code: a `__main__` block, or a call of a unit."""
        node = statement.node
        if isinstance(node, ast.If) and "__name__" in statement.mentions:
            return set()
        if is_text(node):
            # A string directly below an assignment documents it, and so stays with it.
            if previous and isinstance(previous.node, ast.Assign | ast.AnnAssign):
                return previous.defines if previous.lines.stop == node.lineno else set()
            return set()
        if isinstance(node, Definition) and self.definitions[node.name] is not statement and statement.binds:
            # A later definition replaces this one, which matters only as an overload of a helper.
            overload = any(last_name(each) == "overload" for each in node.decorator_list)
            return {node.name} if overload and node.name not in self.units else set()
        filled = set(statement.changes)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            filled |= self._filled_by(node.value, statement)
        if not isinstance(node, ast.Assign):
            filled -= self.units
        return {*statement.binds, *(name for name in filled if name in self.bound)}

    def _filled_by(self, call: ast.Call, statement: Statement) -> set[str]:
        """What a bare call such as `_fill()` or `heapify(_HEAP)` may change, unless it tries out a unit."""
        callee = self.definitions.get(last_name(call))
        mentions = [*statement.mentions, *(callee.mentions if callee else ())]
        if "print" in mentions or self.units.intersection(mentions):
            return set()
        arguments = {argument.id for argument in call.args if isinstance(argument, ast.Name)}
        return arguments.union(callee.changes_when_called if callee else ())


def render(imports: Iterable[Import], statements: Iterable[Statement]) -> str:
    """Source for some of a module's imports and statements, which keep their order."""
    text = "\n".join(map(str, sorted(imports, key=lambda each: each.module != "__future__")))
    after_simple = False
    for statement in sorted(statements, key=lambda each: (each.node.lineno, each.node.col_offset)):
        simple = isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr)
        separator = "\n" if simple and after_simple else "\n\n\n"
        text += separator + statement.text
        after_simple = simple
    return text.lstrip("\n") + "\n"
