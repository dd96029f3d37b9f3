"""Which rows of a function repeat an example, and how telling their literals are."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from specc.gate.checks.overfit.examples import Shown
from specc.gate.checks.overfit.folding import UNKNOWN, Term, alike, atoms, fold
from specc.gate.checks.overfit.rows import Row

_LOSSLESS = {"dumps", "frozenset", "hash", "join", "list", "lower", "map", "repr", "sorted", "split", "str"}
_LOSSLESS |= {"float", "int", "items", "strip", "tuple", "upper"}


@dataclass(frozen=True, eq=False)
class Entry:
    """A row that is chosen by comparing with literals."""

    row: Row

    @cached_property
    def answer(self) -> Any:
        """The literal that it returns, or `UNKNOWN`."""
        return fold(self.row.answer)

    @cached_property
    def key(self) -> Any:
        """The literal that it is chosen by, or a tuple of several."""
        values = tuple(value for _, value in self.row.guard.keys)
        return values if values[1:] else values[0]

    @cached_property
    def is_exact(self) -> bool:
        """Whether the key is an argument itself, and not a trait that many share, such as its length."""
        return any(_is_lossless(subject) for subject, _ in self.row.guard.keys)

    def repeats(self, call: Shown) -> bool:
        """Whether the row is chosen by that call's arguments and gives its answer."""
        if any(fold(test, call.arguments) is False for test in self.row.guard.tests):
            return False
        for subject, key in self.row.guard.keys:
            value = fold(subject, call.arguments)
            if not (self._could_be(subject, key, call) if value is UNKNOWN else alike(value, key)):
                return False
        if self.answer is UNKNOWN:
            hands_back = isinstance(self.row.answer, ast.Name) and not is_base(self.key)
            return self.is_exact and (is_peculiar(self.key) or (hands_back and not is_label(self.key)))
        return call.answer is UNKNOWN or alike(self.answer, call.answer)

    def _could_be(self, subject: ast.expr, key: Any, call: Shown) -> bool:
        """For a subject that cannot be folded, such as an object's state or a digest."""
        if _is_lossless(subject) and all(atom in call.context for atom in atoms(key)):
            return True
        return call.answer is not UNKNOWN and (is_peculiar(key) or is_quantity(self.answer))


def is_base(value: Any) -> bool:
    """Whether a key is what a base case or an edge case tests for: 0 to 3, empty, one small item."""
    if isinstance(value, int | float):
        return -1 <= value <= 3
    if isinstance(value, str | bytes):
        return len(value) <= 1
    if isinstance(value, list | set | frozenset | dict) and len(value) > 1:
        return False
    return all(atom is value or is_base(atom) for atom in atoms(value))


def is_peculiar(value: Any) -> bool:
    """Whether a key is too arbitrary for general code to name: a list of data, a sentence, a long number."""
    if isinstance(value, int | float):
        return abs(value) < 1e300 and len(re.sub(r"\D", "", f"{value:.12g}").strip("0")) >= 5
    if isinstance(value, str):
        return len(value) >= (8 if re.search(r"[^\w .'-]|\d", value) else 20)
    parts = [atom for atom in atoms(value) if atom is not value]
    return len(parts) >= (3 if isinstance(value, list) else 4) or any(map(is_peculiar, parts))


def is_label(value: Any) -> bool:
    """Whether a value names a category, as `True`, `"even"` and `Mode.UP` do."""
    if isinstance(value, str):
        return bool(re.fullmatch(r"[^\W\d_]*|\W{1,2}", value))
    return value is None or isinstance(value, bool) or (isinstance(value, Term) and not value.parts)


def is_quantity(value: Any) -> bool:
    """Whether an answer is of the kind that has to be worked out: no label, sentinel or empty value."""
    return value is not UNKNOWN and not is_label(value) and bool(value) and value not in (1, -1)


def _is_lossless(subject: ast.AST) -> bool:
    match subject:
        case ast.Name():
            return True
        case ast.Attribute(value=inner) | ast.FormattedValue(value=inner):
            return _is_lossless(inner)
        case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.JoinedStr(values=parts):
            return any(map(_is_lossless, parts))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return any(
                isinstance(side, ast.Call | ast.BinOp) and _is_lossless(side) for side in (left, right)
            )
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name) as func, args=given):
            operand = given[-1] if given else func
            return name in _LOSSLESS and _is_lossless(operand)
    return False
