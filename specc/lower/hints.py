"""Reads preconditions for what they say about each parameter, so that strategies can aim at the domain."""

import ast
import copy
import itertools
import string
from collections.abc import Collection, Iterator, Mapping, Sequence

from specc.runtime.lowered import Hint

MAX_REGIONS = 6

Region = tuple[Hint, ...]
Subjects = Mapping[str, tuple[str, int]]
"""Variables, with the parameter that each ranges over and the depth within it."""

_OPPOSITE = {
    "Lt": "GtE",
    "LtE": "Gt",
    "Gt": "LtE",
    "GtE": "Lt",
    "Eq": "NotEq",
    "NotEq": "Eq",
    "In": "NotIn",
    "NotIn": "In",
}
_MIRRORED = {"Lt": "Gt", "LtE": "GtE", "Gt": "Lt", "GtE": "LtE", "Eq": "Eq", "NotEq": "NotEq"}
_ALPHABETS = {
    **dict.fromkeys(("isdigit", "isdecimal", "isnumeric"), string.digits),
    "isalpha": string.ascii_letters,
    "isalnum": string.ascii_letters + string.digits,
    "islower": string.ascii_lowercase,
    "isupper": string.ascii_uppercase,
    "isascii": string.printable,
    "isspace": " \t\n",
}


def regions(
    parameters: Collection[str], required: Sequence[str], raising: Sequence[str], helpers: str
) -> list[Region]:
    """Where all of `required` hold: with none of `raising`, and with each of them."""
    reader = _Reader(helpers)
    subjects = {name: (name, 0) for name in parameters}
    inside = [reader.read(_parsed(text), True, subjects) for text in required]
    calm = [reader.read(_parsed(text), False, subjects) for text in raising]
    found = _all_of([*inside, *calm])
    for text in raising:
        found += _all_of([*inside, reader.read(_parsed(text), True, subjects)])[:2]
    return [] if found == [()] else list(dict.fromkeys(found))


def _parsed(text: str) -> ast.expr:
    return ast.parse(f"(\n{text}\n)", mode="eval").body


def _all_of(choices: Sequence[list[Region]]) -> list[Region]:
    combinations = itertools.islice(itertools.product(*choices), MAX_REGIONS)
    return [tuple(dict.fromkeys(itertools.chain(*combination))) for combination in combinations]


class _Reader:
    def __init__(self, helpers: str) -> None:
        self._predicates = {
            node.name: ([each.arg for each in node.args.args], node.body[-1].value)
            for node in ast.parse(helpers).body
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
                links = zip([left, *others], ops, others, strict=False)
                chain = ast.BoolOp(ast.And(), [ast.Compare(one, [op], [other]) for one, op, other in links])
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
        inner = {name for name, (_, level) in subjects.items() if level}
        hints = [
            Hint(subjects[name][0], subjects[name][1] + level, kind, ast.unparse(value))
            for name, level, kind, value in _facts(node, truth)
            if name in subjects and not _names(value) & {name, *inner}
        ]
        return [tuple(hints)]

    def _each(
        self, loop: ast.GeneratorExp | ast.ListComp, truth: bool, subjects: Subjects, depth: int
    ) -> list[Region]:
        subjects = dict(subjects)
        for generator in loop.generators:
            source = generator.iter
            if generator.ifs:
                return [()]
            if (
                isinstance(source, ast.Name)
                and source.id in subjects
                and isinstance(generator.target, ast.Name)
            ):
                parameter, level = subjects[source.id]
                subjects[generator.target.id] = (parameter, level + 1)
            else:
                return [tuple(_order(loop.elt, source, subjects)) if truth else ()]
        return self.read(loop.elt, truth, subjects, depth)


def _order(test: ast.expr, source: ast.expr, subjects: Subjects) -> Iterator[Hint]:
    """A comparison of neighbours, over `zip(xs, xs[1:])`, `pairwise(xs)` or `range(len(xs) - 1)`."""
    names = sorted(_names(source) & subjects.keys())
    if len(names) == 1 and isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Lt | ast.LtE):
        yield Hint(*subjects[names[0]], "is_sorted")
        yield from [Hint(*subjects[names[0]], "is_unique")] * isinstance(test.ops[0], ast.Lt)


Fact = tuple[str, int, str, ast.expr]
_NONE = ast.Constant(None)


def _facts(node: ast.expr, truth: bool) -> Iterator[Fact]:
    match node:
        case ast.Compare(left, [op], [right]):
            kind = type(op).__name__ if truth else _OPPOSITE.get(type(op).__name__, "")
            yield from _compared(left, kind, right)
            yield from _compared(right, _MIRRORED.get(kind, ""), left)
        case ast.Name(name):
            yield name, 0, "len GtE" if truth else "len LtE", ast.Constant(int(truth))
        case _ if not truth:
            return
        case ast.Call(ast.Name("isinstance"), [ast.Name(name), kinds]):
            yield name, 0, "kinds", kinds
        case ast.Call(ast.Attribute(ast.Name(name), method), []) if method in _ALPHABETS:
            yield name, 1, "In", ast.Constant(_ALPHABETS[method])
        case ast.Call(ast.Attribute(ast.Name(name), "startswith" | "endswith" as method), [affix]):
            yield name, 0, "prefix" if method == "startswith" else "suffix", affix
        case ast.Call(ast.Attribute(_, "fullmatch" | "match" | "search"), [pattern, ast.Name(name), *_]):
            yield name, 0, "pattern", pattern
        case ast.Call(ast.Attribute(pattern, "fullmatch" | "match" | "search"), [ast.Name(name)]):
            yield name, 0, "pattern", pattern
        case ast.Call(ast.Attribute(ast.Call(ast.Name("set"), [ast.Name(name)]), "issubset"), [within]):
            yield name, 1, "In", within


def _compared(left: ast.expr, kind: str, right: ast.expr) -> Iterator[Fact]:
    """What `left KIND right` says of the variable in `left`."""
    match left, kind, right:
        case _, "" | "NotIn", _:
            return
        case ast.Name(name), "Eq", ast.Call(ast.Name("sorted"), [ast.Name(other)], []) if name == other:
            yield name, 0, "is_sorted", _NONE
        case ast.Call(ast.Name("list"), [inner]), "Eq", _:
            yield from _compared(inner, kind, right)
        case ast.Call(ast.Name("len"), [ast.Call(ast.Name("set"), [ast.Name(name)])]), "Eq", ast.Call():
            yield name, 0, "is_unique", _NONE
        case ast.Call(ast.Name("set"), [ast.Name(name)]), "LtE" | "Lt" | "Eq", _:
            yield name, 1, "In", right
        case ast.Call(ast.Name("type"), [ast.Name(name)]), "Eq" | "In", _:
            yield name, 0, "kinds", ast.Call(ast.Name("tuple"), [right], []) if kind == "In" else right
        case ast.BinOp(ast.Name(name), ast.Mod(), step), "Eq", ast.Constant(0):
            yield name, 0, "multiple", step
        case ast.BinOp(inner, ast.Add() | ast.Sub() as op, shift), "Lt" | "LtE" | "Gt" | "GtE" | "Eq", _:
            adds = isinstance(op, ast.Add)
            yield from _compared(inner, kind, ast.BinOp(right, ast.Sub() if adds else ast.Add(), shift))
            yield from _compared(shift, kind, ast.BinOp(right, ast.Sub(), inner)) if adds else ()
        case ast.Call(ast.Name("abs"), [inner]), "Lt" | "LtE", _:
            yield from _compared(inner, kind, right)
            yield from _compared(inner, _MIRRORED[kind], ast.UnaryOp(ast.USub(), right))
        case (ast.Call(ast.Name("min"), [ast.Name(name)]), "Gt" | "GtE", _) | (
            ast.Call(ast.Name("max"), [ast.Name(name)]),
            "Lt" | "LtE",
            _,
        ):
            yield name, 1, kind, right
        case ast.Call(ast.Name("len"), [ast.Name(name)]), "NotEq", ast.Constant(0):
            yield name, 0, "len GtE", ast.Constant(1)
        case ast.Call(ast.Name("len"), [ast.Name(name)]), "Lt" | "LtE" | "Gt" | "GtE" | "Eq", _:
            yield name, 0, f"len {kind}", right
        case ast.Name(name), "Lt" | "LtE" | "Gt" | "GtE" | "Eq" | "In", _:
            yield name, 0, kind, right


def _names(node: ast.expr) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.values.get(node.id, node)
