"""Finds how the examples change an object between the calls of an instance that was given it.

Such an object, an injected clock for example, is a collaborator. Each change becomes a `Step`.
"""

import ast
import contextlib
import datetime
import functools
import inspect
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from specc.contracts.conditions.expressions import compiled, parse_expression
from specc.contracts.session import Session
from specc.contracts.values.compare import same
from specc.contracts.values.plans import Case

CHANGE_HOOK = "__change__"
GREATEST_FACTOR = 10_000
"""How many times as large as the examples' amounts a generated one may be. No condition bounds them."""
_FACTORS = (1, 0, 2, 3, 10, 100, 1000)
_AMOUNTS = (int, float, Decimal, Fraction, datetime.timedelta)
_MOMENTS = (datetime.date, datetime.datetime)
_CENTURY = datetime.timedelta(days=36_525)


def reporting_changes(code: str) -> str:
    """Rewrite an example to call `CHANGE_HOOK` before each statement that may change an object.

    For `clock.t = 5` the hook gets `[(clock, "{}.t = {_0}")]` and `{"_0": 5}`, and returns the latter.
    """
    return ast.unparse(_ChangeReporter().visit(ast.parse(code)))


def is_like_examples(values: Case, examples: Sequence[Case]) -> bool:
    """Whether a change stays close to the examples' own, which are all that says what is allowed."""
    return bool(examples) and all(
        _is_like(values.get(key), [each[key] for each in examples]) for key in examples[0]
    )


def scaled_changes(examples: Sequence[Case]) -> list[Case]:
    """The values of the examples' changes, and the same with smaller and larger amounts."""
    return [
        {key: _scaled(value, factor) for key, value in example.items()}
        for factor in _FACTORS
        for example in examples
    ]


def with_explicit_state(session: Session, value: Any) -> Any:
    """Turn `clock.now` or `lambda: now[0]` into a `partial`, whose objects can be copied and written."""
    if inspect.ismethod(value) and not isinstance(value.__self__, type):
        return functools.partial(value.__func__, value.__self__)
    namespace = session.scope.namespace
    if not hasattr(value, "__specc_source__") or value.__globals__ is namespace:
        return value
    function: Any = parse_expression(value.__specc_source__)
    names = {node.id for node in ast.walk(function.body) if isinstance(node, ast.Name)}
    names -= {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    variables = sorted(name for name in names if name in value.__globals__ and name not in namespace)
    if not variables:
        return value
    parameters = function.args.posonlyargs or function.args.args
    parameters[:0] = map(ast.arg, variables)
    explicit = eval(compiled(ast.Expression(function), session.run), namespace)
    return functools.partial(explicit, *(value.__globals__[name] for name in variables))


def objects_in(argument: Any) -> Iterator[tuple[Any, str]]:
    """The objects that an example may change through an argument, each with the Python that leads to it."""
    yield argument, ""
    if type(argument) is functools.partial:
        yield from ((each, f".args[{index}]") for index, each in enumerate(argument.args))


def _scaled(value: Any, factor: int) -> Any:
    with contextlib.suppress(OverflowError):
        if type(value) in _AMOUNTS:
            return value * factor
        if type(value) in _MOMENTS:
            return value + datetime.timedelta(days=factor - 1)
    return value


def _is_like(value: Any, examples: list[Any]) -> bool:
    alike = [each for each in examples if type(each) is type(value)]
    if not alike:
        return False
    if type(value) in _AMOUNTS:
        zero, one = type(value)(0), type(value)(1)
        limit = GREATEST_FACTOR * (max(map(abs, alike)) or one)
        return bool(abs(value) <= limit and (value >= zero or min(alike) < zero))
    if type(value) in _MOMENTS:
        zones = [getattr(each, "tzinfo", None) for each in (value, alike[0])]
        return zones[0] == zones[1] and bool(abs(value - alike[0]) <= _CENTURY)
    return type(value) is bool or any(same(value, each) for each in alike)


class _ChangeReporter(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        return self._reported(node, node.targets[0]) if len(node.targets) == 1 else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        return self._reported(node, node.target)

    def visit_Delete(self, node: ast.Delete) -> Any:
        return self._reported(node, node.targets[0]) if len(node.targets) == 1 else node

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self._reported(node, node.value.func) if isinstance(node.value, ast.Call) else node

    def _reported(self, statement: ast.stmt, target: ast.expr) -> Any:
        owners, root = [], target
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
            owners.append(root)
        has_stars = any(isinstance(node, ast.Starred | ast.Slice) for node in ast.walk(statement))
        if not owners or not isinstance(root, ast.Name) or has_stars:
            return statement
        operands = _take_operands(statement, target)
        template = ast.unparse(statement)
        # An owner that is reached through an index cannot be evaluated before the operands are.
        plain = [text for text in map(ast.unparse, owners) if "{" not in text]
        verb = "del " if isinstance(statement, ast.Delete) else ""
        readings = ", ".join(f"({text}, {verb + '{}' + template[len(verb + text) :]!r})" for text in plain)
        values = ", ".join(f"{key!r}: ({text})" for key, text in operands.items())
        original = template.format(**{key: f"__values__[{key!r}]" for key in operands})
        return ast.parse(f"__values__ = {CHANGE_HOOK}([{readings}], {{{values}}})\n{original}").body


def _take_operands(statement: ast.stmt, target: ast.expr) -> dict[str, str]:
    """Put a field such as `{_0}` in place of each index, argument and assigned value. Return their code."""
    operands: dict[str, str] = {}

    def field_for(operand: ast.expr) -> ast.expr:
        key = f"_{len(operands)}"
        operands[key] = ast.unparse(operand)
        return ast.Name(f"{{{key}}}")

    while isinstance(target, ast.Attribute | ast.Subscript):
        if isinstance(target, ast.Subscript):
            target.slice = field_for(target.slice)
        target = target.value
    if isinstance(statement, ast.Assign | ast.AugAssign):
        statement.value = field_for(statement.value)
    elif isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        call.args = list(map(field_for, call.args))
        for keyword in call.keywords:
            keyword.value = field_for(keyword.value)
    return operands
