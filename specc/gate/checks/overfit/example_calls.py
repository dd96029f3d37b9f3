"""The calls that a spec's examples make, with the answers that they expect. Holdouts are not read."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from specc.gate.checks.overfit.constant_folding import UNKNOWN, Term, fold, scalars, unpack
from specc.pycode.parsing import parse
from specc.spec.model import Example, Function, Spec

RAISES = Term("raise")
"""The answer of a call that raises."""


@dataclass(frozen=True, eq=False)
class ExampleCall:
    """One call in an example. Whatever is not a literal is `UNKNOWN`."""

    arguments: dict[str, Any]
    answer: Any
    context: list[Any]
    """The scalars passed to any call of the example so far. An object's state is built from these."""


def example_calls(spec: Spec, function: Function, is_method: bool) -> list[ExampleCall]:
    """Every different call of `function` in the examples of any unit."""
    examples = (example for _, owner in spec.owners() for example in owner.examples)
    calls = [call for example in examples for call in _calls(example, function, is_method)]
    return list({repr(call): call for call in calls}.values())


def own_parameters(function: Function, is_method: bool) -> list[str]:
    """The names that a call's positional arguments go to."""
    node = function.node
    is_static = any(ast.unparse(decorator) == "staticmethod" for decorator in node.decorator_list)
    names = [arg.arg for arg in (*node.args.posonlyargs, *node.args.args)]
    return names[1:] if is_method and not is_static else names


def defaults(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = zip((*arguments.posonlyargs, *arguments.args)[::-1], arguments.defaults[::-1], strict=False)
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return {arg.arg: default for arg, default in (*positional, *named) if default}


def _calls(example: Example, function: Function, is_method: bool) -> Iterator[ExampleCall]:
    tree = parse(example.code.text)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    names: dict[str, Any] = {}
    context: list[Any] = []
    for stmt in tree.body:
        for call in (node for node in ast.walk(stmt) if isinstance(node, ast.Call)):
            for given in (*call.args, *(keyword.value for keyword in call.keywords)):
                context += [scalar for scalar in scalars(fold(given, names)) if scalar is not UNKNOWN]
        for node in ast.walk(stmt):
            if not isinstance(node, ast.Attribute if is_method else ast.Name):
                continue
            if (node.attr if isinstance(node, ast.Attribute) else node.id) == function.name:
                parent = parents[node]
                use = parent if isinstance(parent, ast.Call) and parent.func is node else node
                fails = example.raises and stmt is tree.body[-1]
                answer = RAISES if fails else _answer(use, parents, names)
                yield ExampleCall(_arguments(use, function, is_method, names), answer, list(context))
        if isinstance(stmt, ast.Assign):
            names |= unpack(stmt.targets[0], fold(stmt.value, names))


def _arguments(use: ast.expr, function: Function, is_method: bool, names: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(use, ast.Call):
        return {}
    signature, positional = function.node.args, own_parameters(function, is_method)
    given = defaults(signature) | dict(zip(positional, use.args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in use.keywords if keyword.arg}
    if signature.vararg:
        given[signature.vararg.arg] = ast.Tuple(use.args[len(positional) :])
    return {name: fold(node, names) for name, node in given.items()}


def _answer(use: ast.AST, parents: dict[ast.AST, ast.AST], names: dict[str, Any]) -> Any:
    match parent := parents[use]:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.Is()], comparators=[right]):
            return fold(right if left is use else left, names)
        case ast.UnaryOp(op=ast.Not()):
            return False
        case ast.Expr() | ast.Assert() | ast.BoolOp():
            return True
        case ast.Await() | ast.Call(func=ast.Name(id="list" | "tuple"), args=[_]):
            return _answer(parent, parents, names)
        case ast.Call(args=[left, right]) if isinstance(parents[parent], ast.Expr):  # as `close(f(1), 2)`
            return fold(right if left is use else left, names)
    return UNKNOWN
