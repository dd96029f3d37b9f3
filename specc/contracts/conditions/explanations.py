"""Says why a condition is false: the item that failed, and the values that were compared."""

import ast
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from specc.contracts.conditions.differences import place_of_difference
from specc.contracts.conditions.expressions import tests_for_nan
from specc.contracts.execution.instrument import hook_call

_SYMBOLS: dict[type[ast.cmpop], tuple[str, str]] = {
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Lt: ("<", ">="),
    ast.LtE: ("<=", ">"),
    ast.Gt: (">", "<="),
    ast.GtE: (">=", "<"),
    ast.Is: ("is", "is not"),
    ast.IsNot: ("is not", "is"),
    ast.In: ("in", "not in"),
    ast.NotIn: ("not in", "in"),
}
"""Each operator, and its opposite."""
_OPERANDS = "__operands__"
"""The variable in which a condition holds the operands of its latest chain of comparisons."""


class _Test(NamedTuple):
    """A comparison or a call, which should have the truth value `wanted`."""

    node: ast.Compare | ast.Call
    wanted: bool


class _Loop(NamedTuple):
    """The variables of an `all` or a `not any`, which is inside `depth` others."""

    names: Sequence[str]
    depth: int


class Explainer:
    """Keeps the values that decided an expression. Nothing is evaluated twice.

    Without `in_detail` it looks into no loop and no value, which suits symbolic values.
    """

    def __init__(self, namespace: dict[str, Any], *, in_detail: bool = True) -> None:
        self._hook = f"__shown{len(namespace)}__"
        self._failure_hook = f"__failed{len(namespace)}__"
        namespace.update({self._hook: self._keep, self._failure_hook: self._keep_failure})
        self._in_detail = in_detail
        self._places: list[_Test | _Loop] = []
        self.kept: list[tuple[int, Any]] = []
        """The operands of the outermost tests, with their places. The place -1 has none to show."""
        self._failures: list[tuple[int, Sequence[Any]]] = []
        """The tests and the items that failed inside the last of those, the innermost first."""

    def watched(self, node: ast.expr) -> ast.expr:
        """`node`, changed in place to report its operands."""
        node.decides = True  # type: ignore[attr-defined]
        if isinstance(node, ast.BoolOp):
            node.values = [self.watched(value) for value in node.values]
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = self.watched(node.body), self.watched(node.orelse)
        elif test := _as_test(node):
            index = self._add(_Test(test, wanted=True))
            _wrap_operands(test, lambda _, operand: hook_call(self._hook, index, operand))
        else:
            if isinstance(node, ast.UnaryOp):
                node.operand.decides = True  # type: ignore[attr-defined]
            if self._in_detail:
                node = self._watched_for_failure(node, wanted=True, depth=0)
            return ast.BoolOp(ast.And(), [hook_call(self._hook, -1, ast.Constant(True)), node])
        return node

    def explanation(self, show: Callable[[Any], str]) -> str:
        """Text such as `: 0 != 1` or ` for i = 2: 5 > 3` to follow a message, or nothing."""
        if not self.kept:
            return ""
        failures = self._failures
        if (last := self.kept[-1][0]) >= 0:
            failures = [(last, [value for index, value in self.kept if index == last])]
        test = ""
        variables: list[str] = []
        depth = None
        # A list comprehension goes on after its first failure, so later tests and items are passed over.
        for position, (index, values) in enumerate(failures):
            place = self._places[index]
            if isinstance(place, _Test) and position == 0:
                test = f": {self._described(place, values, show)}"
            elif isinstance(place, _Loop) and (depth is None or place.depth < depth):
                depth = place.depth
                pairs = zip(place.names, values, strict=True)
                variables = [*(f"{name} = {show(value)}" for name, value in pairs), *variables]
        return f" for {', '.join(variables)}{test}" if variables else test

    def _watched_for_failure(self, node: ast.expr, wanted: bool, depth: int) -> ast.expr:
        """Make `node` report only when its truth is not `wanted`, so that items that pass call no hook."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                node.operand = self._watched_for_failure(operand, not wanted, depth)
            case ast.BoolOp(op, values):
                # Any part can make an `and` false, but only its last part can make it true.
                first = 0 if isinstance(op, ast.And) == wanted else len(values) - 1
                values[first:] = [self._watched_for_failure(each, wanted, depth) for each in values[first:]]
            case ast.IfExp(_, body, orelse):
                node.body = self._watched_for_failure(body, wanted, depth)
                node.orelse = self._watched_for_failure(orelse, wanted, depth)
            case ast.Call(ast.Name(name), [ast.GeneratorExp() | ast.ListComp() | ast.SetComp() as loop]):
                if name == ("all" if wanted else "any"):
                    names = _loop_variables(loop.generators)
                    item = self._watched_for_failure(loop.elt, wanted, depth + 1)
                    variables = ast.Tuple([ast.Name(each, ast.Load()) for each in names], ast.Load())
                    loop.elt = self._reporting(item, wanted, _Loop(names, depth), variables)
            case _ if test := _as_test(node):
                return self._reporting(test, wanted, _Test(test, wanted), _stored_operands(test))
        return node

    def _reporting(self, node: ast.expr, wanted: bool, place: _Test | _Loop, values: ast.expr) -> ast.expr:
        report = hook_call(self._failure_hook, self._add(place), values, not wanted)
        return ast.BoolOp(ast.Or() if wanted else ast.And(), [node, report])

    def _described(self, test: _Test, values: Sequence[Any], show: Callable[[Any], str]) -> str:
        """A call with its arguments, or what is true of the operands of a comparison."""
        shown = [show(value) for value in values]
        if isinstance(test.node, ast.Call):
            return f"{ast.unparse(test.node.func)}({', '.join(shown)})"
        if test.wanted:  # A chain stops at its first false link.
            shown, symbols = shown[-2:], [_SYMBOLS[type(test.node.ops[len(values) - 2])][1]]
        else:
            symbols = [_SYMBOLS[type(op)][0] for op in test.node.ops]
        text = shown[0] + "".join(f" {op} {each}" for op, each in zip(symbols, shown[1:], strict=True))
        if symbols == ["!="] and self._in_detail:
            text += place_of_difference(values[-2], values[-1], show)
        return text

    def _add(self, place: _Test | _Loop) -> int:
        self._places.append(place)
        return len(self._places) - 1

    def _keep(self, index: int, value: Any) -> Any:
        if index < 0:
            self._failures.clear()
        self.kept.append((index, value))
        return value

    def _keep_failure(self, index: int, values: Sequence[Any], answer: bool) -> bool:
        self._failures.append((index, values))
        return answer


def _as_test(node: ast.expr) -> ast.Compare | ast.Call | None:
    """The node, if its operands are worth showing. `x == x` is left alone, since it tests for NaN."""
    if isinstance(node, ast.Compare) and not tests_for_nan(node):
        return node
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.args and not node.keywords:
        lazy = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.Starred
        return None if any(isinstance(each, lazy) for each in node.args) else node
    return None


def _wrap_operands(test: ast.Compare | ast.Call, wrap: Callable[[int, ast.expr], ast.expr]) -> None:
    if isinstance(test, ast.Call):
        test.args = [wrap(*each) for each in enumerate(test.args)]
    else:
        test.left, *test.comparators = (wrap(*each) for each in enumerate([test.left, *test.comparators]))


def _stored_operands(test: ast.Compare | ast.Call) -> ast.expr:
    """Make a test store its operands with `:=`, which is far cheaper than a call. Returns what reads them."""
    if isinstance(test, ast.Compare) and len(test.ops) > 1:
        _wrap_operands(test, _added_to_operands)
        return ast.Name(_OPERANDS, ast.Load())
    variables: list[ast.expr] = []

    def stored(position: int, operand: ast.expr) -> ast.expr:
        variables.append(ast.Name(name := f"__operand{position}__", ast.Load()))
        return ast.NamedExpr(ast.Name(name, ast.Store()), operand)

    _wrap_operands(test, stored)
    return ast.Tuple(variables, ast.Load())


def _added_to_operands(position: int, operand: ast.expr) -> ast.expr:
    """`(__operands__ := (*__operands__, operand))[-1]`. The tuple's length tells where a chain stopped."""
    earlier = [ast.Starred(ast.Name(_OPERANDS, ast.Load()), ast.Load())] if position else []
    assignment = ast.NamedExpr(ast.Name(_OPERANDS, ast.Store()), ast.Tuple([*earlier, operand], ast.Load()))
    return ast.Subscript(assignment, ast.Constant(-1), ast.Load())


def _loop_variables(loops: Sequence[ast.comprehension]) -> list[str]:
    names = (node.id for loop in loops for node in ast.walk(loop.target) if isinstance(node, ast.Name))
    return [name for name in dict.fromkeys(names) if name != "_"]
