"""Constant folding: the value of an expression that is made of literals and a few pure built-ins."""

import ast
import json
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

UNKNOWN: Any = object()
"""What an expression folds to when its value cannot be told."""

MAX_SIZE = 5000
"""The largest value to build, counting its items, its characters and the bytes of its integers."""
MAX_STEPS = 20_000

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f.__name__: f for f in (abs, all, any, chr, hash, len, max, min, ord, repr, sorted, sum)},
    **{t.__name__: t for t in (bool, dict, float, frozenset, int, list, set, str, tuple)},
    **{t.__name__: t for t in (enumerate, range, reversed, zip)},
    "dumps": json.dumps,
    "loads": json.loads,
    "literal_eval": ast.literal_eval,
    **dict.fromkeys(("approx", "cast", "copy", "deepcopy", "MappingProxyType"), lambda value, *_: value),
}
_METHODS = {"copy", "count", "endswith", "get", "index", "items", "join", "keys", "lower", "split"}
_METHODS |= {"splitlines", "startswith", "strip", "upper", "values"}
_LOWER_CASE_TYPES = {"array", "date", "datetime", "deque", "time", "timedelta"}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda a, b: a * b if _repeats(a, b) + _repeats(b, a) <= MAX_SIZE else UNKNOWN,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: lambda a, b: UNKNOWN if isinstance(a, str | bytes) else a % b,
    ast.Pow: lambda a, b: a**b if abs(b) * _size(a) <= MAX_SIZE else UNKNOWN,
    ast.LShift: lambda a, b: a << b if b <= MAX_SIZE else UNKNOWN,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class Term:
    """A value known only by how it is written, such as `Point(1, 2)` or `Mode.UP`."""

    name: str
    parts: tuple[Any, ...] = ()


def fold(node: ast.AST, names: Mapping[str, Any] | None = None) -> Any:
    """The value of `node` where `names` have those values, or `UNKNOWN`. Time and memory are bounded."""
    try:
        return _Evaluator().value(node, names or {})
    except (ArithmeticError, AttributeError, LookupError, RecursionError, SyntaxError, TypeError, ValueError):
        return UNKNOWN


def literal(value: Any, place: ast.AST) -> ast.expr:
    """A node that folds to `value`, with the position of `place`."""
    return ast.copy_location(ast.Constant(value), place)


def unpack(target: ast.expr, value: Any) -> dict[str, Any]:
    """The names that assigning `value` to `target` binds."""
    if isinstance(target, ast.Tuple | ast.List) and isinstance(value, tuple | list | str):
        pairs = zip(target.elts, value, strict=False)
        return {name: part for pair in pairs for name, part in unpack(*pair).items()}
    return {target.id: value} if isinstance(target, ast.Name) else {}


def scalars(value: Any) -> Iterator[Any]:
    """The numbers, strings and other scalars in a value."""
    parts = _parts(value)
    if parts is None:
        yield value
    else:
        for part in parts:
            yield from scalars(part)


def alike(left: Any, right: Any) -> bool:
    """Equality, but a list is like a tuple and close floats are alike."""
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(alike, left, right))
    if isinstance(left, float) and isinstance(right, float):
        return left == right or abs(left - right) < 1e-6 * abs(left)
    return bool(left == right)


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, Term):
        return list(value.parts) or None
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else None


def _size(value: Any) -> int:
    size, pending = 0, [value]
    while pending and size <= MAX_SIZE:
        item = pending.pop()
        size += 1
        if isinstance(item, str | bytes):
            size += len(item)
        elif isinstance(item, int):
            size += item.bit_length() // 8
        pending += _parts(item) or ()
    return size


def _repeats(sequence: Any, times: Any) -> int:
    is_repetition = isinstance(sequence, str | bytes | list | tuple) and isinstance(times, int)
    return len(sequence) * times if is_repetition else 0


class _Evaluator:
    def __init__(self) -> None:
        self.work = 0

    def value(self, node: ast.AST, names: Mapping[str, Any]) -> Any:
        value = self._value(node, names)
        size = _size(value)
        self.work += 1 + size // 10
        if value is UNKNOWN or size > MAX_SIZE or self.work > MAX_STEPS:
            raise ValueError
        return value

    def _value(self, node: ast.AST, names: Mapping[str, Any]) -> Any:
        def of(child: ast.AST | None) -> Any:
            return None if child is None else self.value(child, names)

        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return names[name]
            case ast.Lambda(args=ast.arguments(args=[]), body=body):  # A lambda stands for its result.
                return of(body)
            case ast.List(elts=items):
                return list(map(of, items))
            case ast.Tuple(elts=items):
                return tuple(map(of, items))
            case ast.Set(elts=items):
                return set(map(of, items))
            case ast.Dict(keys=keys, values=values) if all(keys):
                return dict(zip(map(of, keys), map(of, values), strict=True))
            case ast.UnaryOp(op=unary, operand=operand):
                return _OPERATORS[type(unary)](of(operand))
            case ast.BinOp(left=left, op=binary, right=right):
                return _OPERATORS[type(binary)](of(left), of(right))
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                return _OPERATORS[type(comparison)](of(left), of(right))
            case ast.Subscript(value=owner, slice=ast.Slice(lower=lower, upper=upper, step=step)):
                return of(owner)[of(lower) : of(upper) : of(step)]
            case ast.Subscript(value=owner, slice=key):
                return of(owner)[of(key)]
            case ast.JoinedStr(values=values):
                return "".join(map(of, values))
            case ast.FormattedValue(value=inner, conversion=conversion, format_spec=None):
                return (repr if conversion == ord("r") else str)(of(inner))
            case ast.Attribute(value=ast.Name(id=owner_name), attr=member) if owner_name[0].isupper():
                return Term(f"{owner_name}.{member}")
            case ast.ListComp(elt=item, generators=[loop]) | ast.GeneratorExp(elt=item, generators=[loop]):
                return [self.value(item, inner) for inner in self._iterations(loop, names)]
            case ast.DictComp(key=key, value=item, generators=[loop]):
                return dict(
                    self.value(ast.Tuple([key, item]), inner) for inner in self._iterations(loop, names)
                )
            case ast.Call(func=ast.Name(id="map"), args=[ast.Name(id=name), items_node]):
                return [of(ast.Call(ast.Name(name), [ast.Constant(item)], [])) for item in of(items_node)]
            case ast.Call():
                return self._call(node, of)
        return UNKNOWN

    def _iterations(self, loop: ast.comprehension, names: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
        for item in self.value(loop.iter, names):
            inner = {**names, **unpack(loop.target, item)}
            self.work += 1
            if all(self.value(test, inner) for test in loop.ifs):
                yield inner

    def _call(self, node: ast.Call, of: Callable[[ast.AST], Any]) -> Any:
        match node.func:
            case ast.Name(id=name) | ast.Attribute(value=ast.Name(id="ast" | "copy" | "json"), attr=name):
                function = _FUNCTIONS.get(name)
            case ast.Attribute(value=owner, attr=name):
                function = getattr(of(owner), name) if name in _METHODS else None
            case _:
                return UNKNOWN
        if function is None:
            if not name[0].isupper() and name not in _LOWER_CASE_TYPES:
                return UNKNOWN
            return Term(name, tuple(map(of, [*node.args, *(keyword.value for keyword in node.keywords)])))
        if name == "cast":
            return of(node.args[1])
        if node.keywords and name not in ("approx", "zip"):
            return UNKNOWN
        value = function(*map(of, node.args))
        is_lazy = name in ("enumerate", "items", "keys", "range", "reversed", "values", "zip")
        return list(islice(value, MAX_SIZE + 1)) if is_lazy else value
