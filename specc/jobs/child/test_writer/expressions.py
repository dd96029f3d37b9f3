"""Writes conditions and examples as plain Python, changing them as little as possible."""

import ast
from collections.abc import Collection
from dataclasses import dataclass

from specc.contracts.conditions.expressions import parse_expression
from specc.contracts.session import Session
from specc.pycode.scopes import free_names


@dataclass(frozen=True)
class Style:
    """Which of the gate's rules the Python spells out. Most specs need neither."""

    structural: bool = False
    """`==`, `!=` and `in` compare contents."""
    copies: bool = False
    """Each condition gets its own copies of the values, and iterators are read ahead."""


STYLES = (Style(), Style(structural=True), Style(copies=True), Style(structural=True, copies=True))
"""The easiest to read comes first."""


class Translator(ast.NodeTransformer):
    """`support` is the test file's name for the shared module."""

    def __init__(self, session: Session, support: str, style: Style) -> None:
        self.support = support
        self.style = style
        self._async = {each.spec.name for each in session.contracts.values() if each.is_async}
        self._elementwise: set[ast.AST] = set()
        """The operands of operators and methods. If they compare arrays, an array must come out."""

    def condition(self, text: str, variables: Collection[str] = ()) -> str:
        """An expression on one line. It is the author's own text where that needs no change."""
        tree = self.visit(parse_expression(text))
        is_unchanged = ast.dump(tree) == ast.dump(parse_expression(text))
        is_bare = "\n" not in text.strip() and "#" not in text and not isinstance(tree, ast.NamedExpr)
        written = text.strip() if is_unchanged and is_bare else ast.unparse(tree)
        used = free_names(ast.Expression(tree))
        if self.style.copies and (names := ", ".join(name for name in variables if name in used)):
            return f"{self.support}.on_copies(lambda {names}: {written}, {names})"
        return written

    def call(self, function: str, *arguments: ast.expr) -> ast.expr:
        """A call to a function of the shared module."""
        return ast.Call(
            ast.Attribute(ast.Name(self.support, ast.Load()), function, ast.Load()), [*arguments], []
        )

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return node

    def visit_Await(self, node: ast.Await) -> ast.AST:
        return self._awaited(node.value)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func) == "asyncio.run" and node.args:
            return self._awaited(node.args[0])
        self.generic_visit(node)
        match node.func:
            case ast.Name(name) | ast.Attribute(_, name) if name in self._async:
                return self.call("run", node)
        return node

    def _awaited(self, node: ast.expr) -> ast.expr:
        self.generic_visit(node)
        return self.call("run", node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Attribute | ast.Subscript | ast.BinOp):
            self._elementwise.update(ast.iter_child_nodes(node))
        return super().generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        tests_for_nan = ast.dump(node.left) == ast.dump(node.comparators[0])
        self.generic_visit(node)
        if not self.style.structural or tests_for_nan or len(node.ops) > 1 or node in self._elementwise:
            return node
        operator, right = node.ops[0], node.comparators[0]
        if isinstance(operator, ast.Eq | ast.NotEq):
            found = self.call("same", node.left, right)
        elif isinstance(operator, ast.In | ast.NotIn):
            found = self.call("contains", right, node.left)
        else:
            return node
        return found if isinstance(operator, ast.Eq | ast.In) else ast.UnaryOp(ast.Not(), found)
