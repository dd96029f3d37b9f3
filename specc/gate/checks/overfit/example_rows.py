"""Which rows of a function repeat an example, and what kind of literals they hold."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from specc.gate.checks.overfit.constant_folding import UNKNOWN, Term, alike, fold, scalars
from specc.gate.checks.overfit.example_calls import ExampleCall
from specc.gate.checks.overfit.rows import Row

# Calls whose result still identifies their argument well enough to serve as a key.
_LOSSLESS = {"dumps", "frozenset", "hash", "join", "list", "lower", "map", "repr", "sorted", "split", "str"}
_LOSSLESS |= {"float", "int", "items", "strip", "tuple", "upper"}

# The sizes from which a literal is unlikely to appear in general code by chance.
_DISTINCTIVE_DIGITS = 5
_DISTINCTIVE_WORDS_LENGTH = 20
_DISTINCTIVE_DATA_LENGTH = 8  # Text with digits or symbols is rarer than plain words.
_DISTINCTIVE_LIST_ITEMS = 3
_DISTINCTIVE_OTHER_ITEMS = 4  # Three items in a tuple may be only a point or a colour.


@dataclass(frozen=True, eq=False)
class KeyedRow:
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
        return values if len(values) > 1 else values[0]

    @cached_property
    def is_exact(self) -> bool:
        """Whether the key is an argument itself, and not a trait that many share, such as its length."""
        return any(_is_lossless(subject) for subject, _ in self.row.guard.keys)

    def repeats(self, call: ExampleCall) -> bool:
        """Whether the row is chosen by that call's arguments and gives its answer."""
        if any(fold(test, call.arguments) is False for test in self.row.guard.tests):
            return False
        for subject, key in self.row.guard.keys:
            value = fold(subject, call.arguments)
            if not (self._could_be(subject, key, call) if value is UNKNOWN else alike(value, key)):
                return False
        if self.answer is UNKNOWN:
            returns_a_variable = isinstance(self.row.answer, ast.Name) and not is_base_case(self.key)
            return self.is_exact and (
                is_distinctive(self.key) or (returns_a_variable and not is_label(self.key))
            )
        return call.answer is UNKNOWN or alike(self.answer, call.answer)

    def _could_be(self, subject: ast.expr, key: Any, call: ExampleCall) -> bool:
        """Guess whether a subject that cannot be folded, such as an object's state, equals the key."""
        if _is_lossless(subject) and all(scalar in call.context for scalar in scalars(key)):
            return True
        return call.answer is not UNKNOWN and (is_distinctive(key) or is_quantity(self.answer))


def is_base_case(value: Any) -> bool:
    """Whether a key is what a base case or an edge case tests for: -1 to 3, empty, one small item."""
    if isinstance(value, int | float):
        return -1 <= value <= 3
    if isinstance(value, str | bytes):
        return len(value) <= 1
    if isinstance(value, list | set | frozenset | dict) and len(value) > 1:
        return False
    return all(scalar is value or is_base_case(scalar) for scalar in scalars(value))


def is_distinctive(value: Any) -> bool:
    """Whether a key is too arbitrary for general code to name: a list of data, a sentence, a long number."""
    if isinstance(value, int | float):
        if not abs(value) < 1e300:  # It is not finite, or too large to format as a float.
            return False
        return len(re.sub(r"\D", "", f"{value:.12g}").strip("0")) >= _DISTINCTIVE_DIGITS
    if isinstance(value, str):
        is_data = re.search(r"[^\w .'-]|\d", value)
        return len(value) >= (_DISTINCTIVE_DATA_LENGTH if is_data else _DISTINCTIVE_WORDS_LENGTH)
    parts = [scalar for scalar in scalars(value) if scalar is not value]
    enough = _DISTINCTIVE_LIST_ITEMS if isinstance(value, list) else _DISTINCTIVE_OTHER_ITEMS
    return len(parts) >= enough or any(map(is_distinctive, parts))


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
