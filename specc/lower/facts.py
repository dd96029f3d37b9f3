"""What one comparison or test says about the expressions in it."""

import ast
import string
from collections.abc import Iterator

from specc.pycode.nodes import last_name
from specc.pycode.parsing import parse_expression

Fact = tuple[ast.expr, str, str, ast.expr]
"""An expression, a path within its value, and the kind and value of a hint about what is there."""

_NONE = ast.Constant(None)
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
_NOT_FINITE = {
    ("isnan", True): "[float('nan')]",
    ("isinf", True): "[float('inf'), float('-inf')]",
    ("isfinite", False): "[float('nan'), float('inf'), float('-inf')]",
}
"""The floats for which a function of `math` gives that answer. The search makes them for no other reason."""


def facts(node: ast.expr, truth: bool) -> Iterator[Fact]:
    """What follows when `node` has the value `truth`."""
    match node:
        case ast.Compare(left, [op], [right]):
            kind = type(op).__name__ if truth else _OPPOSITE.get(type(op).__name__, "")
            yield from _compared(left, kind, right)
            yield from _compared(right, _MIRRORED.get(kind, ""), left)
            if kind == "In":
                yield right, "", "contains", left
        case ast.Name() | ast.Attribute():
            yield node, "", "len GtE" if truth else "len LtE", ast.Constant(int(truth))
        case ast.Call(function, [part]) if floats := _NOT_FINITE.get((last_name(function), truth)):
            yield part, "", "In", parse_expression(floats)
        case _ if not truth:
            return
        case ast.Call(ast.Name("isinstance"), [part, kinds]):
            yield part, "", "kinds", kinds
        case ast.Call(ast.Attribute(part, method), []) if method in _ALPHABETS:
            yield part, "*", "In", ast.Constant(_ALPHABETS[method])
        case ast.Call(ast.Attribute(part, "startswith" | "endswith" as method), [affix]):
            yield part, "", "prefix" if method == "startswith" else "suffix", affix
        case ast.Call(ast.Attribute(_, "fullmatch" | "match" | "search"), [pattern, part, *flags], named):
            yield part, "", "pattern", ast.Tuple([pattern, *flags, *(each.value for each in named)])
        case ast.Call(ast.Attribute(pattern, "fullmatch" | "match" | "search"), [part]):
            yield part, "", "pattern", ast.Tuple([pattern])
        case ast.Call(ast.Attribute(ast.Call(ast.Name("set"), [part]), "issubset"), [within]):
            yield part, "*", "In", within


def _compared(left: ast.expr, kind: str, right: ast.expr) -> Iterator[Fact]:
    """What `left KIND right` says of the variable in `left`."""
    match left, kind, right:
        case _, "" | "NotIn", _:
            return
        case ast.Call(ast.Name("list"), [inner]), "Eq", _:
            yield from _compared(inner, kind, right)
        case _, "Eq", ast.Call(ast.Name("sorted"), [other], named) if ast.dump(left) == ast.dump(other):
            if (options := [ast.unparse(each) for each in named]) in ([], ["reverse=True"]):
                yield left, "", "is_descending" if options else "is_sorted", _NONE
        case ast.Call(ast.Name("len"), [ast.Call(ast.Name("set"), [part])]), "Eq", ast.Call():
            yield part, "", "is_unique", _NONE
        case ast.Call(ast.Name("set"), [part]), "LtE" | "Lt" | "Eq", _:
            yield part, "*", "In", right
        case ast.Call(ast.Name("type"), [part]), "Eq" | "In", _:
            yield part, "", "kinds", ast.Call(ast.Name("tuple"), [right], []) if kind == "In" else right
        case ast.BinOp(part, ast.Mod(), step), "Eq", _:
            yield part, "", "multiple", ast.Tuple([step, right])
        case ast.BinOp(inner, ast.Add() | ast.Sub() as op, shift), "Lt" | "LtE" | "Gt" | "GtE" | "Eq", _:
            adds = isinstance(op, ast.Add)
            yield from _compared(inner, kind, ast.BinOp(right, ast.Sub() if adds else ast.Add(), shift))
            if adds:
                yield from _compared(shift, kind, ast.BinOp(right, ast.Sub(), inner))
        case ast.Call(ast.Name("abs"), [inner]), "Lt" | "LtE", _:
            yield from _compared(inner, kind, right)
            yield from _compared(inner, _MIRRORED[kind], ast.UnaryOp(ast.USub(), right))
        case ast.Call(ast.Name("min"), [part]), "Gt" | "GtE", _:
            yield part, "*", kind, right
        case ast.Call(ast.Name("max"), [part]), "Lt" | "LtE", _:
            yield part, "*", kind, right
        case ast.Call(ast.Name("len"), [part]), "NotEq", ast.Constant(0):
            yield part, "", "len GtE", ast.Constant(1)
        case ast.Call(ast.Name("len"), [part]), "Lt" | "LtE" | "Gt" | "GtE" | "Eq", _:
            yield part, "", f"len {kind}", right
        case _, "Lt" | "LtE" | "Gt" | "GtE" | "Eq" | "In", _:
            yield left, "", kind, right
