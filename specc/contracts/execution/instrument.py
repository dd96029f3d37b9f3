"""Rewrites Python so that it reports to a `Meter`. What the code computes stays the same."""

import ast
from typing import Any, Literal

from specc.contracts.execution.meter import Meter, Site
from specc.contracts.execution.set_order import SetReverser

Metering = Literal["full", "steps", "none", "reversed_sets", "merged_values", "separate_values"]
"""`steps` leaves operators alone, for symbolic values. `none` runs the code unchanged, and `reversed_sets`
changes only the order in which sets give their items. The last two count steps, and decide what `is` says
of equal values."""

LEAVES = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop)
"""Nodes that no rewriting changes. Most nodes are such, so passing them over saves much time."""


def hook_call(name: str, *arguments: ast.expr | int | str) -> ast.expr:
    """A call of one of the names that specc puts in a namespace."""
    nodes = [item if isinstance(item, ast.expr) else ast.Constant(item) for item in arguments]
    return ast.Call(ast.Name(name, ast.Load()), nodes, [])


def instrumented(tree: ast.AST, module: str, meter: Meter, metering: Metering) -> Any:
    """Instrument `tree` in place, and return it. `module` labels its sites."""
    if metering == "reversed_sets":
        tree = SetReverser().visit(tree)
    elif metering != "none":
        tree = _Instrumenter(module, meter, metering == "full").visit(tree)
    return ast.fix_missing_locations(tree)


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, module: str, meter: Meter, operators: bool) -> None:
        self.module = module
        self.meter = meter
        self.operators = operators

    def site(self, kind: str, node: ast.stmt | ast.expr, loop: ast.AST | None = None) -> int:
        """`loop` is the statement whose body starts here."""
        repeats, counts = isinstance(loop, ast.While), isinstance(loop, ast.For | ast.AsyncFor)
        self.meter.sites.append(Site(self.module, kind, getattr(node, "lineno", 0), repeats, counts))
        return len(self.meter.sites) - 1

    def mark(self, kind: str, node: ast.stmt, loop: ast.AST | None = None) -> ast.stmt:
        return ast.copy_location(ast.Expr(hook_call("__mark__", self.site(kind, node, loop))), node)

    def marked(self, kind: str, node: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.And(), [hook_call("__mark__", self.site(kind, node)), node])

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, LEAVES):
            return node
        if isinstance(node, ast.expr):  # It has no annotation and no block.
            return super().visit(node)
        if isinstance(node, ast.If) and ast.unparse(node.test) in ("__name__ == '__main__'", "TYPE_CHECKING"):
            return node
        annotations = {key: getattr(node, key) for key in ("annotation", "returns") if hasattr(node, key)}
        for key in annotations:
            setattr(node, key, None)
        result = super().visit(node)
        for key, annotation in annotations.items():
            setattr(node, key, annotation)
        for key in ("body", "orelse", "finalbody"):
            if isinstance(getattr(node, key, None), list) and not isinstance(node, ast.Module | ast.ClassDef):
                setattr(node, key, self.block(node, key))
        return result

    def block(self, node: Any, key: str) -> list[ast.stmt]:
        """Mark the start of a block, and each place where control comes out of a loop."""
        statements: list[ast.stmt] = getattr(node, key)
        if not statements:
            return [self.mark("branch", node)] if isinstance(node, ast.If) else []
        function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        start = 1 if function and ast.get_docstring(node) is not None else 0
        loops = ast.While | ast.For | ast.AsyncFor
        marked = statements[:start]
        for index, statement in enumerate(statements[start:], start):
            if index == start or isinstance(statements[index - 1], loops):
                loop = node if index == start and key == "body" else None
                marked.append(self.mark("block", statement, loop))
            marked.append(statement)
        return marked

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        node.body, node.orelse = self.marked("branch", node.body), self.marked("branch", node.orelse)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        node.values[1:] = [self.marked("step", value) for value in node.values[1:]]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self.generic_visit(node)
        node.body = self.marked("step", node.body)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        kept = [hook_call("__mark__", self.site("step", node.target))] if node.ifs else []
        node.ifs = [hook_call("__mark__", self.site("step", node.target)), *node.ifs, *kept]
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not self.operators or len(node.ops) > 1 or isinstance(node.ops[0], ast.Is | ast.IsNot):
            return node
        name = type(node.ops[0]).__name__
        call = hook_call("__compare__", self.site("step", node), name, node.left, node.comparators[0])
        return ast.copy_location(call, node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not self.operators or not isinstance(node.op, ast.Mult | ast.Pow | ast.LShift):
            return node
        return ast.copy_location(hook_call("__grow__", type(node.op).__name__, node.left, node.right), node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        grows = isinstance(node.op, ast.Mult | ast.Pow | ast.LShift)
        if not (self.operators and grows and isinstance(node.target, ast.Name)):
            return node
        name, before = "i" + type(node.op).__name__, ast.Name(node.target.id, ast.Load())
        assignment = ast.Assign([node.target], hook_call("__grow__", name, before, node.value))
        return ast.copy_location(assignment, node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = _callee(node)
        if not self.operators or name in _LAZY or any(isinstance(each, ast.Starred) for each in node.args):
            return node
        for index, argument in enumerate(node.args):
            if _callee(argument) == "range" or (name in _HEAVY and index == len(node.args) - 1):
                node.args[index] = ast.copy_location(hook_call("__bulk__", argument), argument)
            elif name in _SIZED and not index:
                node.args[index] = ast.copy_location(hook_call("__width__", argument), argument)
        return node


_LAZY = ("len", "reversed", "enumerate", "zip", "iter", "map", "filter", "islice", "bisect_left")
_HEAVY = ("factorial", "comb", "perm")
_SIZED = ("ljust", "rjust", "center", "zfill", "bytes", "bytearray", "zeros", "ones", "arange")


def _callee(node: ast.expr) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "id", None) or getattr(function, "attr", ""))
