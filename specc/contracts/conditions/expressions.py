"""Compiles conditions and examples, in which `==` is structural and `await` works anywhere."""

import ast
from typing import Any

from specc.contracts.execution.event_loop import run_async
from specc.contracts.execution.instrument import LEAVES, hook_call, instrumented
from specc.contracts.execution.meter import OPERATORS, Site
from specc.contracts.execution.run import RunState
from specc.contracts.values.compare import same
from specc.contracts.values.plans import array_kind

SPEC_CODE = "<spec>"
"""The label of the spec's own code, in tracebacks and in coverage."""


def parse_expression(text: str) -> ast.expr:
    """An expression that may span lines and end in a comment."""
    return ast.parse(f"(\n{text}\n)", mode="eval").body


def is_regex_call(node: ast.AST) -> bool:
    """Whether it gives a match or None, as `re.fullmatch(...)` and `PATTERN.search(...)` do."""
    match node:
        case ast.Call(ast.Attribute(_, name) | ast.Name(name)):
            return name in ("match", "fullmatch", "search")
    return False


def tests_for_nan(node: ast.Compare) -> bool:
    """Whether it compares an expression with itself, as `x != x` does."""
    left, right = node.left, node.comparators[0]
    return type(left) is type(right) and ast.dump(left) == ast.dump(right)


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


class _ConditionRewriter(ast.NodeTransformer):
    def __init__(self, run: RunState, plain: bool) -> None:
        self.run = run
        self.plain = plain

    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, LEAVES) else super().visit(node)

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
        stays = self.plain or self.run.metering == "steps" or tests_for_nan(node)
        self.generic_visit(node)
        if stays:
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
