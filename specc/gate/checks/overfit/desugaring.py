"""Rewrites `match` statements, and other ways to make a choice, as plain `if`."""

import ast
import re

from specc.gate.checks.overfit.bindings import Names, bind, expand
from specc.gate.checks.overfit.constant_folding import UNKNOWN, fold, literal
from specc.gate.checks.overfit.example_calls import RAISES
from specc.gate.checks.overfit.guards import entries


def as_conditional(node: ast.expr) -> ast.expr:
    """Rewrite `test and 5`, `test * 5 + rest` or a search through a literal as a conditional expression."""
    match node:
        case (
            ast.BinOp(left=ast.Compare() as test, op=ast.Mult(), right=value)
            | ast.BinOp(left=value, op=ast.Mult(), right=ast.Compare() as test)
        ):
            return ast.IfExp(test, value, ast.Constant(0))
        case ast.BinOp(left=rest_of_sum, op=ast.Add(), right=ast.BinOp(op=ast.Mult()) as term):
            if isinstance(choice := as_conditional(term), ast.IfExp):
                return ast.IfExp(choice.test, choice.body, rest_of_sum)
        case ast.BoolOp(op=ast.And(), values=[*conditions, value]) if fold(value) is not UNKNOWN:
            return ast.IfExp(ast.BoolOp(ast.And(), conditions), value, ast.Constant(False))
        case ast.Call(func=ast.Name(id="any"), args=[ast.GeneratorExp(elt=test, generators=[loop])]):
            return _search(ast.Constant(True), loop, [*loop.ifs, test], ast.Constant(False)) or node
        case ast.Call(func=ast.Name(id="next"), args=[ast.GeneratorExp(elt=first, generators=[loop]), *rest]):
            return _search(first, loop, loop.ifs, rest[0] if rest else literal(RAISES, node)) or node
        case ast.Subscript(value=ast.ListComp(elt=first, generators=[loop]), slice=ast.Constant(value=0)):
            return _search(first, loop, loop.ifs, literal(RAISES, node)) or node
        case ast.Call(
            func=ast.Name(id="sum" | "max" | "min"),
            args=[ast.GeneratorExp(elt=item, generators=[loop]) | ast.ListComp(elt=item, generators=[loop])],
        ):
            choice = as_conditional(item)
            if isinstance(choice, ast.IfExp) and not fold(choice.orelse) and _is_equality(choice.test):
                return _search(choice.body, loop, [*loop.ifs, choice.test], choice.orelse) or node
            if any(map(_is_equality, loop.ifs)):
                return _search(item, loop, loop.ifs, ast.Constant(0)) or node
    return node


def with_positions_listed(key: ast.expr) -> ast.expr:
    """Rewrite `[3, 7].index(n)` or the like, as a table's index, to `0 if n == 3 else 1 if n == 7 ...`."""
    match key:
        case ast.BinOp(left=left, op=op, right=right):
            return ast.BinOp(with_positions_listed(left), op, right)
        case ast.IfExp(test=test, body=body, orelse=orelse):
            return ast.IfExp(test, with_positions_listed(body), with_positions_listed(orelse))
        case ast.Call(
            func=ast.Attribute(value=ast.ListComp(elt=test, generators=[loop]), attr="index"),
            args=[ast.Constant(value=True)],
        ) if not loop.ifs:
            position = ast.Name("position of the item")
            counted = ast.Call(ast.Name("enumerate"), [loop.iter], [])
            loop = ast.comprehension(ast.Tuple([position, loop.target]), counted, [], 0)
            return _search(position, loop, [test], literal(RAISES, key)) or key
        case (
            ast.Call(
                func=ast.Attribute(value=listed, attr="index" | "rindex" | "find" | "rfind"), args=[sought]
            )
            | ast.Call(func=ast.Name(id="indexOf") | ast.Attribute(attr="indexOf"), args=[listed, sought])
        ) if positions := _positions(listed):
            result = literal(RAISES, key)
            for index, item in reversed(positions):
                test = ast.Compare(sought, [ast.Eq()], [literal(item, key)])
                result = ast.IfExp(test, ast.Constant(index), result)
            return result
    return key


def _positions(listed: ast.expr) -> list[tuple[int, object]]:
    """What may be looked for in a literal, and where it is. In a text of several words, that is a word."""
    text = fold(listed)
    if isinstance(text, str) and len(words := list(re.finditer(r"\w+", text))) > 1:
        return [(word.start(), word[0]) for word in words]
    return list(enumerate(entries(listed)))


def _is_equality(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq)


def _search(
    item: ast.expr, loop: ast.comprehension, tests: list[ast.expr], last: ast.expr
) -> ast.expr | None:
    result = None
    for entry in reversed(entries(loop.iter)):
        names: Names = {}
        bind(loop.target, literal(entry, loop.iter), names)
        result = ast.IfExp(expand(ast.BoolOp(ast.And(), tests), names), expand(item, names), result or last)
    return result


def as_ifs(stmt: ast.Match) -> list[ast.stmt]:
    chain: list[ast.stmt] = []
    for case in reversed(stmt.cases):
        test = ast.BoolOp(ast.And(), [_as_test(case.pattern, stmt.subject), *filter(None, [case.guard])])
        chain = [ast.copy_location(ast.If(test, case.body, chain), case.pattern)]
    return chain


def _as_test(pattern: ast.pattern, subject: ast.expr) -> ast.expr:
    """The condition under which a `case` matches, approximately."""
    match pattern:
        case ast.MatchOr(patterns=patterns):
            return ast.BoolOp(ast.Or(), [_as_test(one, subject) for one in patterns])
        case ast.MatchAs(pattern=None):
            return ast.BoolOp(ast.And(), [])
        case ast.MatchSequence(patterns=patterns) if isinstance(subject, ast.Tuple):
            pairs = zip(patterns, subject.elts, strict=False)
            return ast.BoolOp(ast.And(), [_as_test(*pair) for pair in pairs])
    return ast.Compare(subject, [ast.Eq()], [_as_value(pattern)])


def _as_value(pattern: ast.pattern) -> ast.expr:
    match pattern:
        case ast.MatchValue(value=value):
            return value
        case ast.MatchSingleton(value=singleton):
            return ast.Constant(singleton)
        case ast.MatchSequence(patterns=patterns):
            return ast.List(list(map(_as_value, patterns)))
        case ast.MatchMapping(keys=keys, patterns=patterns):
            return ast.Dict(list(keys), list(map(_as_value, patterns)))
        case ast.MatchClass(cls=cls, patterns=patterns, kwd_patterns=named):
            return ast.Call(cls, list(map(_as_value, [*patterns, *named])), [])
    return literal(UNKNOWN, pattern)
