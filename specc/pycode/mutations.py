"""Code mutations: small changes that `audit` tries as mutants, and the attempt loop as repairs."""

import ast
import copy
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from specc.pycode.nodes import Def, is_filler
from specc.pycode.parsing import parse, unparse
from specc.pycode.source import Source

KINDS = ("bound", "operator", "constant", "negation", "call", "name", "term", "statement")
"""In the order in which edits come: the most common mistakes first."""

_Node = TypeVar("_Node", bound=ast.AST)
_Placed = ast.expr | ast.stmt
_Change = tuple[str, ast.AST]
"""A kind, and what stands in the place of a node."""

_BOUNDS: Mapping[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_OPERATORS: Mapping[type, Sequence[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.FloorDiv],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div, ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.BitXor: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.Gt, ast.NotEq],
    ast.LtE: [ast.GtE, ast.Eq],
    ast.Gt: [ast.Lt, ast.NotEq],
    ast.GtE: [ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
_CONFUSED = (
    "min max, any all, sorted list, round int, floor ceil, lower upper, lower casefold, strip lstrip rstrip, "
    "find rfind, index rindex, split rsplit, partition rpartition, startswith endswith, ljust rjust, "
    "isalpha isalnum, isdigit isalnum, islower isupper, append appendleft, pop popleft, remove discard, "
    "bisect_left bisect_right, match fullmatch search, union intersection, keys values"
)
_SIBLINGS = [group.split() for group in _CONFUSED.split(", ")]
_NOT_CODE = ("annotation", "returns", "decorator_list", "type_params", "bases", "pattern", "type")
_DROPPABLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.Delete, ast.Break, ast.Continue, ast.Raise, ast.Return)
# In characters: how much code a description shows, how late in that a difference may come, and how much is
# shown before one that comes later.
_EXCERPT = 60
_LATEST_DIFFERENCE = 45
_CONTEXT = 20


@dataclass(frozen=True)
class Edit:
    """One change. `source` parses, and is otherwise the text that was given."""

    kind: str
    line: int
    description: str
    """Such as "`a <= b` in place of `a < b`"."""
    source: str


def small_edits(source: str, only: Collection[int] | None = None) -> Iterator[Edit]:
    """Every different edit of the code on the lines `only`, by kind and then by place. Raises `SyntaxError`.

    Signatures, docstrings, imports, assertions and what is given to an exception stay as they are.
    """
    text = Source(source)
    changes = [
        (KINDS.index(kind), text.span(node), index, node, new)
        for index, (node, kind, new) in enumerate(_changes_within(text.tree, {}))
        if only is None or node.lineno in only
    ]
    seen = {ast.dump(text.tree)}
    for rank, span, _, node, new in sorted(changes, key=lambda change: change[:3]):
        try:
            written = unparse(new)
            edited, meaning = _replaced(text, span, written, isinstance(new, ast.expr))
            shown = unparse(node), written
        except SyntaxError:
            continue
        if meaning not in seen:
            seen.add(meaning)
            if isinstance(node, ast.Constant | ast.Name):  # Alone, it would not say where it is.
                shown = text.lines[node.lineno - 1].strip(), edited.split("\n")[node.lineno - 1].strip()
            yield Edit(KINDS[rank], node.lineno, _described(*shown), edited)


def edit_of(text: Source, node: _Placed, new: ast.AST, kind: str) -> Iterator[Edit]:
    """The edit that puts `new` in the place of `node`, if the result parses."""
    try:
        written = unparse(new)
        edited, _ = _replaced(text, text.span(node), written, isinstance(new, ast.expr))
        yield Edit(kind, node.lineno, _described(unparse(node), written), edited)
    except SyntaxError:
        return


def _replaced(text: Source, span: tuple[int, int], new: str, is_expression: bool) -> tuple[str, str]:
    """The edited text, with brackets only where they matter, and its tree."""
    bare, bracketed = (text.edited([(*span, each)]) for each in (new, f"({new})"))
    meaning = ast.dump(parse(bracketed if is_expression else bare))
    try:
        return bare if not is_expression or ast.dump(parse(bare)) == meaning else bracketed, meaning
    except SyntaxError:
        return bracketed, meaning


def _described(old: str, new: str) -> str:
    """Two long texts are shown from shortly before their first difference."""
    shared = len(os.path.commonprefix([old, new]))
    differs_late = _LATEST_DIFFERENCE < shared < min(len(old), len(new))
    start = shared - _CONTEXT if differs_late else 0
    was, now = _excerpt(old, start), _excerpt(new, start)
    return f"`{was}` left out" if new == "pass" else f"`{now}` in place of `{was}`"


def _excerpt(text: str, start: int) -> str:
    before = "..." if start else ""
    after = "..." if len(text) > start + _EXCERPT else ""
    return before + text[start : start + _EXCERPT] + after


def _changes_within(node: ast.AST, types: Mapping[str, str]) -> Iterator[tuple[_Placed, str, ast.AST]]:
    """Each change of a node and of those in it. `types` has the annotations of the parameters in scope."""
    match node:
        case ast.Assert() | ast.arguments() | ast.Assign([ast.Name("__all__" | "__slots__")]):
            return
        case _ if is_filler(node):
            return
        case ast.expr() | ast.stmt():
            yield from ((node, *change) for change in _changes(node, types))
    if isinstance(node, ast.Raise | ast.JoinedStr):  # Before Python 3.12, an f-string's parts have no place.
        return
    if isinstance(node, Def):
        every = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
        types = {each.arg: ast.dump(each.annotation) for each in every if each.annotation}
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if field in ("test", "ifs") and not isinstance(child, ast.Compare | ast.UnaryOp | ast.Constant):
                yield child, "negation", ast.UnaryOp(ast.Not(), child)
            if field == "test" and isinstance(node, ast.If):
                yield from ((child, "term", ast.Constant(each)) for each in (False, True))
            if field not in _NOT_CODE and isinstance(child, ast.AST):
                yield from _changes_within(child, types)


def _changes(node: ast.AST, types: Mapping[str, str]) -> Iterator[_Change]:
    match node:
        case ast.Constant(value):
            yield from (("constant", ast.Constant(each)) for each in _neighbours(value))
        case ast.Name(name, ast.Load()) if name in types:
            yield from (("name", ast.Name(other)) for other in types if types[other] == types[name])
        case ast.Call():
            yield from _of_call(node)
        case ast.expr():
            yield from _of_expression(node)
        case ast.stmt():
            yield from _of_statement(node)


def _neighbours(value: object) -> Sequence[Any]:
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, value - 1]
        case float():
            return [value + 1, value / 2]
        case str() if value:
            return [value[:-1], value[1:], value.swapcase()]
        case str():
            return [" "]
    return []


def _of_expression(node: ast.expr) -> Iterator[_Change]:
    match node:
        case ast.Compare(_, ops):
            for index, op in enumerate(ops):
                if type(op) in _BOUNDS:
                    yield "bound", _copy_with(node, ops=_spliced(ops, index, _BOUNDS[type(op)]()))
                for other in _OPERATORS[type(op)]:
                    yield "operator", _copy_with(node, ops=_spliced(ops, index, other()))
        case ast.BinOp(left, op, right):
            yield from (("operator", _copy_with(node, op=other())) for other in _OPERATORS.get(type(op), ()))
            joins = isinstance(op, ast.Add) and (_is_sequence(left) or _is_sequence(right))
            if isinstance(op, ast.Sub | ast.Div | ast.FloorDiv) or joins:
                yield "operator", _copy_with(node, left=right, right=left)
            yield from (("term", left), ("term", right))
        case ast.BoolOp(op, values):
            yield "operator", _copy_with(node, op=_OPERATORS[type(op)][0]())
            for rest in (_spliced(values, index) for index in range(len(values))):
                yield "term", _copy_with(node, values=rest) if rest[1:] else rest[0]
        case ast.UnaryOp(_, operand):
            yield "negation", operand
        case ast.IfExp(_, body, orelse):
            yield from (("term", body), ("term", orelse))
        case ast.Subscript(_, ast.Slice() as cut):
            for field in ("lower", "upper"):
                for end in _shifted(getattr(cut, field)):
                    yield "bound", _copy_with(node, slice=_copy_with(cut, **{field: end}))
            if isinstance(node.ctx, ast.Load):
                yield "term", node.value
        case ast.Subscript(_, ast.Name() as index):
            yield from (("bound", _copy_with(node, slice=each)) for each in _shifted(index))
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()) | ast.Set(items) if items[1:]:
            yield from (
                ("term", _copy_with(node, elts=_spliced(items, index))) for index in range(len(items))
            )
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            for index, loop in enumerate(node.generators):
                if loop.ifs:
                    yield (
                        "term",
                        _copy_with(
                            node, generators=_spliced(node.generators, index, _copy_with(loop, ifs=[]))
                        ),
                    )
        case ast.JoinedStr(parts):
            yield from (
                ("constant", _copy_with(node, values=_spliced(parts, index))) for index in range(len(parts))
            )


def _of_call(node: ast.Call) -> Iterator[_Change]:
    callee, args = node.func, node.args
    field = "id" if isinstance(callee, ast.Name) else "attr"
    name = getattr(callee, field, "")
    for group in _SIBLINGS:
        for other in group:
            if name in group and other != name:
                yield "call", _copy_with(node, func=_copy_with(callee, **{field: other}))
    if name == "range":
        for index, arg in enumerate(args[:2]):
            yield from (("bound", _copy_with(node, args=_spliced(args, index, end))) for end in _shifted(arg))
        if len(args) == 1:
            yield "bound", _copy_with(node, args=[ast.Constant(1), *args])
        return
    if name == "len":
        yield from (("bound", each) for each in _shifted(node))
        return
    if name == "sorted" and all(keyword.arg != "reverse" for keyword in node.keywords):
        yield "call", _copy_with(node, keywords=[*node.keywords, ast.keyword("reverse", ast.Constant(True))])
    for index in range(len(node.keywords)):
        yield "call", _copy_with(node, keywords=_spliced(node.keywords, index))
    if len(args) == 2 and name not in ("min", "max", "isinstance"):
        yield "call", _copy_with(node, args=args[::-1])
    if isinstance(callee, ast.Attribute):
        yield "call", callee.value
    plain = (arg for arg in args if not isinstance(arg, ast.Starred | ast.GeneratorExp))
    if name in ("min", "max") or len(args) == 1:
        yield from (("call", arg) for arg in plain)


def _of_statement(node: ast.stmt) -> Iterator[_Change]:
    match node:
        case ast.AugAssign(target, op, value):
            yield from (("operator", _copy_with(node, op=other())) for other in _OPERATORS.get(type(op), ()))
            yield "operator", ast.copy_location(ast.Assign([target], value), node)
        case ast.Break():
            yield "statement", ast.Continue()
        case ast.Continue():
            yield "statement", ast.Break()
    if isinstance(node, _DROPPABLE):
        yield "statement", ast.Pass()


def _shifted(node: ast.expr | None) -> list[ast.expr]:
    """One more and one less. A constant has its own edits."""
    if node is None or isinstance(node, ast.Constant | ast.Starred):
        return []
    return [ast.BinOp(node, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub())]


def _is_sequence(node: ast.expr) -> bool:
    """Whether it plainly is one, so that the order of a sum matters."""
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.List() | ast.Tuple() | ast.Subscript(_, ast.Slice()):
            return True
    return False


def _spliced(items: Sequence[Any], index: int, *new: Any) -> list[Any]:
    return [*items[:index], *new, *items[index + 1 :]]


def _copy_with(node: _Node, **fields: object) -> _Node:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
