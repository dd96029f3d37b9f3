"""Compiles conditions and examples, in which `==` is structural and `await` works anywhere."""

import ast
from collections.abc import Callable
from typing import Any

from specc.contracts.execution.event_loop import run_async
from specc.contracts.execution.instrument import hook_call, instrumented
from specc.contracts.execution.meter import OPERATORS, Site
from specc.contracts.execution.run import RunState
from specc.contracts.values.compare import same
from specc.contracts.values.plans import array_kind

SPEC_CODE = "<spec>"
"""The label of the spec's own code, in tracebacks and in coverage."""

_OPPOSITES = {
    "Eq": "!=",
    "NotEq": "==",
    "Lt": ">=",
    "LtE": ">",
    "Gt": "<=",
    "GtE": "<",
    "Is": "is not",
    "IsNot": "is",
    "In": "not in",
    "NotIn": "in",
}


def parse_expression(text: str) -> ast.expr:
    """An expression that may span lines and end in a comment."""
    return ast.parse(f"(\n{text}\n)", mode="eval").body


def is_regex_call(node: ast.AST) -> bool:
    """Whether it gives a match or None, as `re.fullmatch(...)` and `PATTERN.search(...)` do."""
    match node:
        case ast.Call(ast.Attribute(_, name) | ast.Name(name)):
            return name in ("match", "fullmatch", "search")
    return False


def compiled(tree: ast.Module | ast.Expression, run: RunState, *, plain: bool = False) -> Any:
    """Compile the spec's code so that it counts steps. `plain` keeps Python's own `==`, for helpers."""
    tree = instrumented(_ConditionRewriter(run, plain).visit(tree), SPEC_CODE, run.meter, run.metering)
    return compile(tree, SPEC_CODE, "eval" if isinstance(tree, ast.Expression) else "exec", dont_inherit=True)


def dialect_hooks(run: RunState) -> dict[str, Any]:
    """The names that compiled code calls."""

    def equal(site: int, name: str, decides: bool, left: Any, right: Any) -> Any:
        if name.endswith("In"):
            listed = type(right) in (list, tuple) and type(left) not in (int, str)
            found = any(same(left, item) for item in right) if listed else left in right
            run.meter.note_truth(site, found)
            return found == (name == "In")
        if array_kind(left) or array_kind(right):
            return same(left, right) == (name == "Eq") if decides else OPERATORS[name](left, right)
        try:
            if run.meter.compare(site, "Eq", left, right) is True:
                return name == "Eq"
        except ValueError:  # they hold arrays
            pass
        return same(left, right) == (name == "Eq")

    def sourced(function: Any, source: str) -> Any:
        function.__specc_source__ = source
        return function

    return {"__equal__": equal, "__link__": _ChainOperand, "__sourced__": sourced, "__wait__": run_async}


class _ChainOperand:
    """An operand of `a == b == c`."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: Any) -> bool:
        return same(self.value, other.value)


class Explainer:
    """Keeps the operands of the comparison or call that decided an expression."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._hook = f"__shown{len(namespace)}__"
        namespace[self._hook] = self._keep
        self._nodes: list[ast.Compare | ast.Call] = []
        self.kept: list[tuple[int, Any]] = []

    def watched(self, node: ast.expr) -> ast.expr:
        """`node`, changed in place to report its operands."""
        node.decides = True  # type: ignore[attr-defined]
        if isinstance(node, ast.BoolOp):
            node.values = [self.watched(value) for value in node.values]
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = self.watched(node.body), self.watched(node.orelse)
        elif isinstance(node, ast.UnaryOp):
            node.operand.decides = True  # type: ignore[attr-defined]
            return ast.BoolOp(ast.And(), [hook_call(self._hook, -1, ast.Constant(True)), node])
        elif isinstance(node, ast.Compare) and ast.dump(node.left) != ast.dump(node.comparators[0]):
            node.left, *node.comparators = self._operands(node, [node.left, *node.comparators])
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and _has_plain_arguments(node):
            node.args = self._operands(node, node.args)
        else:
            return ast.BoolOp(ast.And(), [hook_call(self._hook, -1, ast.Constant(True)), node])
        return node

    def explanation(self, show: Callable[[Any], str]) -> str:
        """Text such as `: 0 != 1` to follow a message, or nothing."""
        if not self.kept or (last := self.kept[-1][0]) < 0:
            return ""
        node, values = self._nodes[last], [show(value) for index, value in self.kept if index == last]
        if isinstance(node, ast.Call):
            return f": {ast.unparse(node.func)}({', '.join(values)})"
        return f": {values[-2]} {_OPPOSITES[type(node.ops[len(values) - 2]).__name__]} {values[-1]}"

    def _operands(self, node: ast.Compare | ast.Call, operands: list[ast.expr]) -> list[ast.expr]:
        self._nodes.append(node)
        return [hook_call(self._hook, len(self._nodes) - 1, operand) for operand in operands]

    def _keep(self, index: int, value: Any) -> Any:
        self.kept.append((index, value))
        return value


def _has_plain_arguments(node: ast.Call) -> bool:
    lazy = ast.GeneratorExp | ast.ListComp | ast.Starred
    return bool(node.args) and not node.keywords and not any(isinstance(each, lazy) for each in node.args)


class _ConditionRewriter(ast.NodeTransformer):
    def __init__(self, run: RunState, plain: bool) -> None:
        self.run = run
        self.plain = plain

    def visit_Await(self, node: ast.Await) -> ast.AST:
        self.generic_visit(node)
        return node if self.plain else hook_call("__wait__", node.value)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        runs = isinstance(node.func, ast.Attribute) and ast.unparse(node.func) == "asyncio.run"
        self.generic_visit(node)
        return hook_call("__wait__", node.args[0]) if runs and node.args else node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        source = ast.unparse(node)
        self.generic_visit(node)
        return hook_call("__sourced__", node, source)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        tests_for_nan = ast.dump(node.left) == ast.dump(node.comparators[0])
        self.generic_visit(node)
        if self.plain or self.run.metering == "steps" or tests_for_nan:
            return node
        if len(node.ops) > 1:
            if all(isinstance(op, ast.Eq) for op in node.ops):
                node.left, *node.comparators = (
                    hook_call("__link__", each) for each in (node.left, *node.comparators)
                )
            return node
        if not isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.In | ast.NotIn):
            return node
        sites = self.run.meter.sites
        sites.append(Site(SPEC_CODE, "step", 0))
        name, decides = type(node.ops[0]).__name__, hasattr(node, "decides")
        return hook_call("__equal__", len(sites) - 1, name, decides, node.left, node.comparators[0])
