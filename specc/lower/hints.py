"""Reads preconditions for what they say about each parameter, so that strategies can aim at the domain."""

import ast
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from specc.contracts.lowered import Hint
from specc.lower.facts import facts
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse, parse_expression

# The search shares its inputs among the regions, so many regions would leave too few inputs for each.
MAX_REGIONS = 6
_REGIONS_PER_EXCEPTION = 2
_MAX_INLINING = 3
"""How many helpers deep a condition is followed, which also ends a recursive helper."""

Region = tuple[Hint, ...]
"""Hints that describe one part of the valid inputs together."""
Variables = Mapping[str, tuple[str, str]]
"""Variables, with the parameter that each ranges over and the path within it."""


def regions(
    parameters: Collection[str], required: Sequence[str], raising: Sequence[str], helpers: str
) -> list[Region]:
    """Where all of `required` hold: with none of `raising`, and with each of them."""
    finder = _HintFinder(helpers)
    variables = {name: (name, "") for name in parameters}
    inside = [finder.read(_condition(text), True, variables) for text in required]
    returning = [finder.read(_condition(text), False, variables) for text in raising]
    found = _all_of([*inside, *returning])
    for text in raising:
        found += _all_of([*inside, finder.read(_condition(text), True, variables)])[:_REGIONS_PER_EXCEPTION]
    return [] if found == [()] else list(dict.fromkeys(found))


def _condition(text: str) -> ast.expr:
    """The brackets let a condition span lines and end in a comment."""
    return parse_expression(f"(\n{text}\n)")


def _all_of(choices: Sequence[list[Region]]) -> list[Region]:
    combinations = itertools.islice(itertools.product(*choices), MAX_REGIONS)
    return [tuple(dict.fromkeys(itertools.chain(*combination))) for combination in combinations]


class _HintFinder:
    def __init__(self, helpers: str) -> None:
        self._predicates = {
            node.name: ([each.arg for each in node.args.args], node.body[-1].value)
            for node in parse(helpers).body
            if isinstance(node, ast.FunctionDef)
            and isinstance(node.body[-1], ast.Return)
            and node.body[-1].value
            and len(node.body) == 1 + (ast.get_docstring(node) is not None)
        }

    def read(self, node: ast.expr, truth: bool, variables: Variables, depth: int = 0) -> list[Region]:
        """The alternative ways for `node` to have the value `truth`."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self.read(operand, not truth, variables, depth)
            case ast.Compare(left, [ast.IsNot() | ast.Is() as op], [ast.Constant(None)]) if isinstance(
                left, ast.Call
            ):
                return self.read(left, truth == isinstance(op, ast.IsNot), variables, depth)
            case ast.Compare(
                ast.Name(name) as left, [ast.IsNot() | ast.Is() as op], [ast.Constant(None)]
            ) if truth == isinstance(op, ast.Is) and variables.get(name) == (name, ""):
                return self.read(ast.Compare(left, [ast.Eq()], [ast.Constant(None)]), True, variables, depth)
            case ast.Compare(left, [_, _, *_] as ops, others):
                chain = ast.BoolOp(ast.And(), list(_links([left, *others], ops, implied=truth)))
                return self.read(chain, truth, variables, depth)
            case ast.BoolOp(op, values):
                parts = [self.read(value, truth, variables, depth) for value in values]
                either = list(dict.fromkeys(itertools.chain(*parts)))[:MAX_REGIONS]
                return _all_of(parts) if isinstance(op, ast.And) == truth else either
            case ast.Call(ast.Name("bool"), [operand]):
                return self.read(operand, truth, variables, depth)
            case ast.Call(ast.Name("all" | "any" as name), [ast.GeneratorExp() | ast.ListComp() as loop]):
                return self._each(loop, truth, variables, depth) if (name == "all") == truth else [()]
            case ast.Call(ast.Name(name), arguments, []) if (
                name in self._predicates and depth < _MAX_INLINING
            ):
                names, body = self._predicates[name]
                inlined = _substituted(body, dict(zip(names, arguments, strict=False)))
                return self.read(inlined, truth, variables, depth + 1)
        inner = {name for name, (_, path) in variables.items() if path}
        hints = [
            Hint(place[0], place[1] + path, kind, ast.unparse(value))
            for part, path, kind, value in facts(node, truth)
            if (place := _place(part, variables)) and not names_in(value) & {place[0], *inner}
        ]
        if truth:
            hints += _within_one(node, variables)
        return [tuple(hints)]

    def _each(
        self, loop: ast.GeneratorExp | ast.ListComp, truth: bool, variables: Variables, depth: int
    ) -> list[Region]:
        variables = dict(variables)
        for generator in loop.generators:
            if generator.ifs:
                return [()]
            if not (bound := dict(_ranging(generator.target, generator.iter, variables))):
                return [tuple(_order(loop.elt, generator.iter, variables)) if truth else ()]
            variables.update(bound)
        return self.read(loop.elt, truth, variables, depth)


def _links(operands: list[ast.expr], ops: list[ast.cmpop], *, implied: bool) -> Iterator[ast.expr]:
    """The links of a chained comparison. `implied` adds those that follow, as `a < c` does in `a < b < c`."""
    for start, end in itertools.combinations(range(len(operands)), 2):
        kinds = {type(op) for op in ops[start:end]}
        in_one_direction = kinds <= {ast.Lt, ast.LtE, ast.Eq} or kinds <= {ast.Gt, ast.GtE, ast.Eq}
        if end == start + 1 or (implied and in_one_direction):
            op = min(
                ops[start:end], key=lambda op: (isinstance(op, ast.Eq), isinstance(op, ast.LtE | ast.GtE))
            )
            yield ast.Compare(operands[start], [op], [operands[end]])


def _place(node: ast.expr, variables: Variables) -> tuple[str, str] | None:
    """The parameter that `node` is a part of, and the path to it."""
    match node:
        case ast.Name(name):
            return variables.get(name)
        case ast.Attribute(owner, field) | ast.Subscript(owner, ast.Constant(field)):
            place = _place(owner, variables)
            return place and (place[0], f"{place[1]}.{field!s}")
    return None


def _ranging(
    target: ast.expr, source: ast.expr, variables: Variables
) -> Iterator[tuple[str, tuple[str, str]]]:
    """The variables of `for target in source`, with their places."""
    steps = [(target, "*")]
    match source, target:
        case ast.Call(ast.Attribute(source, "keys" | "values" as view), []), _:
            steps = [(target, "*" if view == "keys" else ":")]
        case ast.Call(ast.Attribute(source, "items"), []), ast.Tuple([key, value]):
            steps = [(key, "*"), (value, ":")]
        case _, ast.Tuple(fields):
            steps = [(field, f"*.{index}") for index, field in enumerate(fields)]
    if place := _place(source, variables):
        yield from (
            (each.id, (place[0], place[1] + step)) for each, step in steps if isinstance(each, ast.Name)
        )


def _within_one(node: ast.expr, variables: Variables) -> Iterator[Hint]:
    """A comparison between two parts of one parameter: the lengths of its rows, or two of its fields."""
    match node:
        case ast.Compare(ast.Call(ast.Name("len"), [one]), [ast.Eq()], [ast.Call(ast.Name("len"), [other])]):
            places = _place(one, variables), _place(other, variables)
            for row, measure in (places, places[::-1]):
                if row and row[1].endswith("*"):
                    name, path = row[0], row[1][:-1]
                    if measure == (name, path):
                        yield Hint(name, path, "is_square")
                    elif measure == (name, f"{path}.0"):
                        yield Hint(name, path, "is_rectangular")
        case ast.Compare(one, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [other]):
            low, high = _place(one, variables), _place(other, variables)
            if isinstance(op, ast.Gt | ast.GtE):
                low, high = high, low
            if low and high and low[0] == high[0]:
                (path, dot, first), (same_path, _, second) = low[1].rpartition("."), high[1].rpartition(".")
                if dot and path == same_path:
                    yield Hint(low[0], path, "rising", repr((first, second)))


def _order(test: ast.expr, source: ast.expr, variables: Variables) -> Iterator[Hint]:
    """A comparison of neighbours, over `zip(xs, xs[1:])`, `pairwise(xs)` or `range(len(xs) - 1)`."""
    names = sorted(names_in(source) & variables.keys())
    match test:
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [right]) if (
            len(names) == 1
        ):
            later_first = "+ 1]" in ast.unparse(left) or "- 1]" in ast.unparse(right)
            rises = isinstance(op, ast.Lt | ast.LtE) != later_first
            yield Hint(*variables[names[0]], "is_sorted" if rises else "is_descending")
            if isinstance(op, ast.Lt | ast.Gt):
                yield Hint(*variables[names[0]], "is_unique")


def _substituted(node: Any, values: Mapping[str, ast.expr]) -> Any:
    """A copy with `values` in place of their names. `copy.deepcopy` would overflow on the deepest trees."""
    if isinstance(node, ast.Name):
        return values.get(node.id, node)
    if isinstance(node, list):
        return [_substituted(item, values) for item in node]
    if isinstance(node, ast.AST):
        return type(node)(**{field: _substituted(value, values) for field, value in ast.iter_fields(node)})
    return node
