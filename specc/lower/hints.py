"""Reads preconditions for what they say about each parameter, so that strategies can aim at the domain."""

import ast
import copy
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence

from specc.contracts.lowered import Hint
from specc.lower.facts import facts
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse, parse_expression

MAX_REGIONS = 6

Region = tuple[Hint, ...]
Subjects = Mapping[str, tuple[str, str]]
"""Variables, with the parameter that each ranges over and the path within it."""


def regions(
    parameters: Collection[str], required: Sequence[str], raising: Sequence[str], helpers: str
) -> list[Region]:
    """Where all of `required` hold: with none of `raising`, and with each of them."""
    reader = _Reader(helpers)
    subjects = {name: (name, "") for name in parameters}
    inside = [reader.read(_condition(text), True, subjects) for text in required]
    calm = [reader.read(_condition(text), False, subjects) for text in raising]
    found = _all_of([*inside, *calm])
    for text in raising:
        found += _all_of([*inside, reader.read(_condition(text), True, subjects)])[:2]
    return [] if found == [()] else list(dict.fromkeys(found))


def _condition(text: str) -> ast.expr:
    """The brackets let a condition span lines and end in a comment."""
    return parse_expression(f"(\n{text}\n)")


def _all_of(choices: Sequence[list[Region]]) -> list[Region]:
    combinations = itertools.islice(itertools.product(*choices), MAX_REGIONS)
    return [tuple(dict.fromkeys(itertools.chain(*combination))) for combination in combinations]


class _Reader:
    def __init__(self, helpers: str) -> None:
        self._predicates = {
            node.name: ([each.arg for each in node.args.args], node.body[-1].value)
            for node in parse(helpers).body
            if isinstance(node, ast.FunctionDef)
            and isinstance(node.body[-1], ast.Return)
            and node.body[-1].value
            and len(node.body) == 1 + (ast.get_docstring(node) is not None)
        }

    def read(self, node: ast.expr, truth: bool, subjects: Subjects, depth: int = 0) -> list[Region]:
        """The alternative ways for `node` to have the value `truth`."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self.read(operand, not truth, subjects, depth)
            case ast.Compare(left, [ast.IsNot() | ast.Is() as op], [ast.Constant(None)]) if isinstance(
                left, ast.Call
            ):
                return self.read(left, truth == isinstance(op, ast.IsNot), subjects, depth)
            case ast.Compare(left, [_, _, *_] as ops, others):
                chain = ast.BoolOp(ast.And(), list(_links([left, *others], ops, implied=truth)))
                return self.read(chain, truth, subjects, depth)
            case ast.BoolOp(op, values):
                parts = [self.read(value, truth, subjects, depth) for value in values]
                either = list(dict.fromkeys(itertools.chain(*parts)))[:MAX_REGIONS]
                return _all_of(parts) if isinstance(op, ast.And) == truth else either
            case ast.Call(ast.Name("bool"), [operand]):
                return self.read(operand, truth, subjects, depth)
            case ast.Call(ast.Name("all" | "any" as name), [ast.GeneratorExp() | ast.ListComp() as loop]):
                return self._each(loop, truth, subjects, depth) if (name == "all") == truth else [()]
            case ast.Call(ast.Name(name), arguments, []) if name in self._predicates and depth < 3:
                names, body = self._predicates[name]
                inlined = _Substitution(dict(zip(names, arguments, strict=False))).visit(copy.deepcopy(body))
                return self.read(inlined, truth, subjects, depth + 1)
        inner = {name for name, (_, path) in subjects.items() if path}
        hints = [
            Hint(place[0], place[1] + path, kind, ast.unparse(value))
            for part, path, kind, value in facts(node, truth)
            if (place := _place(part, subjects)) and not names_in(value) & {place[0], *inner}
        ]
        return [(*hints, *(_within_one(node, subjects) if truth else ()))]

    def _each(
        self, loop: ast.GeneratorExp | ast.ListComp, truth: bool, subjects: Subjects, depth: int
    ) -> list[Region]:
        subjects = dict(subjects)
        for generator in loop.generators:
            if generator.ifs:
                return [()]
            if not (bound := dict(_ranging(generator.target, generator.iter, subjects))):
                return [tuple(_order(loop.elt, generator.iter, subjects)) if truth else ()]
            subjects.update(bound)
        return self.read(loop.elt, truth, subjects, depth)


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


def _place(node: ast.expr, subjects: Subjects) -> tuple[str, str] | None:
    """The parameter that `node` is a part of, and the path to it."""
    match node:
        case ast.Name(name):
            return subjects.get(name)
        case ast.Attribute(owner, field) | ast.Subscript(owner, ast.Constant(field)):
            place = _place(owner, subjects)
            return place and (place[0], f"{place[1]}.{field!s}")
    return None


def _ranging(target: ast.expr, source: ast.expr, subjects: Subjects) -> Iterator[tuple[str, tuple[str, str]]]:
    """The variables of `for target in source`, with their places."""
    steps = [(target, "*")]
    match source, target:
        case ast.Call(ast.Attribute(source, "keys" | "values" as view), []), _:
            steps = [(target, "*" if view == "keys" else ":")]
        case ast.Call(ast.Attribute(source, "items"), []), ast.Tuple([key, value]):
            steps = [(key, "*"), (value, ":")]
        case _, ast.Tuple(fields):
            steps = [(field, f"*.{index}") for index, field in enumerate(fields)]
    if place := _place(source, subjects):
        yield from (
            (each.id, (place[0], place[1] + step)) for each, step in steps if isinstance(each, ast.Name)
        )


def _within_one(node: ast.expr, subjects: Subjects) -> Iterator[Hint]:
    """A comparison between two parts of one parameter: the lengths of its rows, or two of its fields."""
    match node:
        case ast.Compare(ast.Call(ast.Name("len"), [one]), [ast.Eq()], [ast.Call(ast.Name("len"), [other])]):
            places = _place(one, subjects), _place(other, subjects)
            for row, measure in (places, places[::-1]):
                if row and row[1].endswith("*"):
                    name, path = row[0], row[1][:-1]
                    yield from [Hint(name, path, "is_square")] * (measure == (name, path))
                    yield from [Hint(name, path, "is_rectangular")] * (measure == (name, f"{path}.0"))
        case ast.Compare(one, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [other]):
            low, high = (
                _place(each, subjects)
                for each in (one, other)[:: 1 if isinstance(op, ast.Lt | ast.LtE) else -1]
            )
            if low and high and low[0] == high[0]:
                (path, dot, first), (same_path, _, second) = low[1].rpartition("."), high[1].rpartition(".")
                if dot and path == same_path:
                    yield Hint(low[0], path, "rising", repr((first, second)))


def _order(test: ast.expr, source: ast.expr, subjects: Subjects) -> Iterator[Hint]:
    """A comparison of neighbours, over `zip(xs, xs[1:])`, `pairwise(xs)` or `range(len(xs) - 1)`."""
    names = sorted(names_in(source) & subjects.keys())
    match test:
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [right]) if (
            len(names) == 1
        ):
            later_first = "+ 1]" in ast.unparse(left) or "- 1]" in ast.unparse(right)
            rises = isinstance(op, ast.Lt | ast.LtE) != later_first
            yield Hint(*subjects[names[0]], "is_sorted" if rises else "is_descending")
            yield from [Hint(*subjects[names[0]], "is_unique")] * isinstance(op, ast.Lt | ast.Gt)


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.values.get(node.id, node)
