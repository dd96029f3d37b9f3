"""Rewrites a condition as a list of guards, one of which must hold: its disjunctive normal form."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from typing import Any

from specc.gate.checks.overfit.constant_folding import UNKNOWN, alike, fold, literal

MAX_ROWS = 300
"""The most rows that are read from one table, loop or condition."""


@dataclass(frozen=True)
class Guard:
    """Holds when each expression in `keys` equals its literal, and each of `tests` is true."""

    keys: tuple[tuple[ast.expr, Any], ...] = ()
    tests: tuple[ast.expr, ...] = ()

    def joined(self, other: "Guard") -> "Guard | None":
        """The guard under which both hold. None if they need different values of one expression."""
        keys = list(self.keys)
        for subject, value in other.keys:
            known = [each for earlier, each in self.keys if _is_same(earlier, subject)]
            if not known:
                keys.append((subject, value))
            elif not alike(known[0], value):
                return None
        return Guard(tuple(keys), self.tests + other.tests)


ALWAYS = Guard()


def both(left: list[Guard], right: list[Guard]) -> list[Guard]:
    """The ways in which one of `left` and one of `right` hold."""
    return list(islice(filter(None, (a.joined(b) for a, b in product(left, right))), MAX_ROWS))


def guards(test: ast.expr, holds: bool = True) -> list[Guard]:
    """The guards under which `test` has the value `holds`. A false test is kept only if it is an equality."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand) if isinstance(operand, ast.Compare | ast.BoolOp):
            return guards(operand, not holds)
        case ast.BoolOp(op=op, values=values):
            parts = [guards(value, holds) for value in values]
            if isinstance(op, ast.Or) == holds:
                return [ALWAYS] if [ALWAYS] in parts else [guard for part in parts for guard in part]
            found = [ALWAYS]
            for part in parts:
                found = both(found, part)
            return found
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            equal = isinstance(op, (ast.Eq | ast.Is) if holds else (ast.NotEq | ast.IsNot))
            if equal and (found := equalities(left, right) or equalities(right, left)):
                return found
            if isinstance(op, ast.In if holds else ast.NotIn) and (members := entries(right)):
                return [Guard(((left, member),)) for member in members]
            if holds and isinstance(op, ast.In) and isinstance(fold(left), str):
                return [Guard(((test, True),))]
        case ast.Call(func=ast.Attribute(value=text, attr="startswith"), args=[start]) if holds:
            if isinstance(prefix := fold(start), str):
                head = ast.Subscript(text, ast.Slice(upper=literal(len(prefix), start)))
                return [Guard(((head, prefix),))]
    return [Guard(tests=(test,)) if holds else ALWAYS]


def equalities(subject: ast.expr, other: ast.expr) -> list[Guard]:
    """The guard for `subject == other`, if `other` is a literal."""
    value = fold(other)
    if value is UNKNOWN:
        return []
    match subject:
        case ast.Call(func=ast.Attribute(value=listed, attr="index"), args=[sought]):
            if isinstance(value, int) and 0 <= value < len(members := entries(listed)):
                return [Guard(((sought, members[value]),))]
    return [Guard(((subject, value),))]


def entries(node: ast.expr) -> list[Any]:
    """What iterating over a literal gives. Nothing, if `node` is not a literal."""
    value = fold(node)
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    return list(value)[:MAX_ROWS] if isinstance(value, list | tuple | dict | str) else []


def _is_same(left: ast.expr, right: ast.expr) -> bool:
    """Whether two expressions surely have the same value."""
    text = _text(left)
    return text == _text(right) and repr(UNKNOWN) not in text


@lru_cache(maxsize=MAX_ROWS)
def _text(node: ast.expr) -> str:
    """Each row of a table compares the same few nodes."""
    return ast.dump(node)
