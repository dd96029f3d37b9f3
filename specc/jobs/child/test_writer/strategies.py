"""Writes Hypothesis strategies that stay within the sizes of inputs that the gate has tried.

A plain test has no limit on steps, so it must not draw an input on which the code or a condition is slow.
"""

import ast
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from specc.contracts.values.plans import walk_plan
from specc.search.case_runner import SMALL, size_of

LONGEST_DRAWN = 8
ALPHABET_SIZE = 16
_COLLECTIONS = {"list": "lists", "Sequence": "lists", "set": "sets", "frozenset": "frozensets"}


def strategy_for(annotation: str, tried: Sequence[Any], st: str) -> str | None:
    """A strategy for a type that is made of built-in types, or else None. `st` names Hypothesis's module."""
    try:
        return _StrategyWriter(tried, st).write(ast.parse(annotation, mode="eval").body)
    except LookupError:
        return None


class _StrategyWriter:
    def __init__(self, tried: Sequence[Any], st: str) -> None:
        self._pieces = list(walk_plan(list(tried)))
        self._longest = min(LONGEST_DRAWN, max((size_of(each).length for each in tried), default=0))
        self._st = st

    def write(self, node: ast.expr) -> str:
        st, size = self._st, f"max_size={self._longest}"
        match node:
            case ast.Constant(None):
                return f"{st}.none()"
            case ast.Name("bool"):
                return f"{st}.booleans()"
            case ast.Name("int"):
                return f"{st}.integers({self._bounds(int)})"
            case ast.Name("float"):  # Short floats are far from the limits of the arithmetic.
                return f"{st}.floats({self._bounds(float)}, width=16)"
            case ast.Name("str"):
                return f"{st}.text({self._alphabet()!r}, {size})"
            case ast.Name("bytes"):
                return f"{st}.binary({size})"
            case ast.BinOp(left, ast.BitOr(), right):
                return f"{self.write(left)} | {self.write(right)}"
            case ast.Subscript(ast.Name(name), item) if name in _COLLECTIONS:
                return f"{st}.{_COLLECTIONS[name]}({self.write(item)}, {size})"
            case ast.Subscript(ast.Name("dict" | "Mapping"), ast.Tuple([key, value])):
                return f"{st}.dictionaries({self.write(key)}, {self.write(value)}, {size})"
            case ast.Subscript(ast.Name("tuple"), ast.Tuple([item, ast.Constant(last)])) if last is ...:
                return f"{st}.lists({self.write(item)}, {size}).map(tuple)"
            case ast.Subscript(ast.Name("tuple"), ast.Tuple(items)):
                return f"{st}.tuples({', '.join(map(self.write, items))})"
        raise LookupError(ast.unparse(node))

    def _bounds(self, kind: type) -> str:
        numbers: list[Any] = [each for each in self._pieces if type(each) is kind]
        small = [each for each in numbers if abs(each) <= SMALL.number]
        if not small:
            raise LookupError(kind)
        return f"{math.floor(min(small))}, {math.ceil(max(small))}"

    def _alphabet(self) -> str:
        counts = Counter("".join(each for each in self._pieces if type(each) is str))
        common = [character for character, _ in counts.most_common() if character.isprintable()]
        if not common:
            raise LookupError(str)
        return "".join(sorted(common[:ALPHABET_SIZE]))
