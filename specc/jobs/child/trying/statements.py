"""Makes an example of a user's statements."""

import ast
from collections.abc import Collection
from typing import Any

from specc.contracts.conditions.expressions import parse_expression
from specc.contracts.lowered import Law
from specc.contracts.session import Session

_BUILTIN_TESTS = ("all", "any", "isinstance")


class Statements(ast.NodeTransformer):
    """In `code`, a claim such as `f(1) == 2` must be true, but a plain call such as `f(1)` may give False."""

    def __init__(self, session: Session, text: str) -> None:
        self.has_claims = False
        self.has_reached_last = False
        self._laws = session.spec.laws
        helpers = ast.parse(session.spec.helpers).body
        self._tests = {*_BUILTIN_TESTS, *(node.name for node in helpers if isinstance(node, ast.FunctionDef))}
        session.scope.namespace["__reach_last__"] = self._reach_last
        *earlier, last = map(ast.unparse, self.visit(ast.parse(text)).body)
        self.code = "\n".join([*earlier, "__reach_last__()", last])

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        self.has_claims = True
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if self._is_claim(node.value):
            self.has_claims = True
            return node
        for law in self._laws:
            if claim := _claim_of(law, node.value):
                self.has_claims = True
                return ast.Expr(claim)
        return ast.copy_location(ast.Assign([ast.Name("_", ast.Store())], node.value), node)

    def _is_claim(self, node: ast.expr) -> bool:
        match node:
            case ast.Compare() | ast.BoolOp() | ast.IfExp() | ast.UnaryOp(ast.Not()):
                return True
            case ast.Call(ast.Lambda()):  # Some counterexamples of laws are written in this way.
                return True
            case ast.Call(ast.Name(name)):
                return name in self._tests
        return False

    def _reach_last(self) -> bool:
        """It gives True, since an example must check something."""
        self.has_reached_last = True
        return True


def _claim_of(law: Law, node: ast.expr) -> ast.expr | None:
    """What the law says of `node`, if it is the law with values for its variables, like `is_even(2 * 3)`."""
    definition = ast.parse(f"def law(\n{law.for_all}\n): ...")
    variables = {each.arg for each in ast.walk(definition) if isinstance(each, ast.arg)}
    values: dict[str, str] = {}
    if not _matches(parse_expression(law.holds), node, variables, values) or values.keys() != variables:
        return None
    if not law.given:
        return node
    given = " and ".join(f"({ast.unparse(parse_expression(each))})" for each in law.given)
    applies = f"(lambda {', '.join(values)}: {given})({', '.join(values.values())})"
    return parse_expression(f"{ast.unparse(node)} or not {applies}")


def _matches(pattern: Any, node: Any, variables: Collection[str], values: dict[str, str]) -> bool:
    """Whether two trees are alike, except that `node` has an expression for each variable."""
    if isinstance(pattern, ast.Name) and pattern.id in variables and isinstance(node, ast.expr):
        return values.setdefault(pattern.id, ast.unparse(node)) == ast.unparse(node)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, ast.AST):
        pattern, node = ([value for _, value in ast.iter_fields(each)] for each in (pattern, node))
    if not isinstance(pattern, list):
        return bool(pattern == node)
    pairs = zip(pattern, node, strict=False)
    return len(pattern) == len(node) and all(_matches(*pair, variables, values) for pair in pairs)
