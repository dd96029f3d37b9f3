"""Structural equality, which is what `==` means in a condition."""

import ast
import cmath
import functools
import inspect
import operator
from collections import deque
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from specc.contracts.values.copying import LOCKS, ReplayIterator
from specc.contracts.values.plans import BUFFERS, array_kind
from specc.contracts.values.records import declared_state, is_plain_class, stored_attributes


def same(
    left: Any, right: Any, *, strict: bool = False, tolerance: tuple[float, float] | None = None
) -> bool:
    """Structural equality, with NaN equal to NaN. `strict` tells 1 from 1.0, and key orders apart."""
    return left is right or _Comparison(strict, tolerance).same(left, right)


class _Comparison:
    """One use of `same`."""

    def __init__(self, strict: bool, tolerance: tuple[float, float] | None) -> None:
        self.strict = strict
        self.tolerance = tolerance
        self._met: dict[tuple[int, int], tuple[Any, Any]] = {}
        """The pairs that are being compared or were equal, by their ids. This ends a cycle."""

    def same(self, left: Any, right: Any) -> bool:
        if left is right:
            return True
        if self.strict and type(left) is not type(right):
            return False
        if type(left) is not list and _is_number(left) and _is_number(right):
            return self._same_number(left, right)
        pair = (id(left), id(right))
        if pair in self._met:
            return True
        self._met[pair] = (left, right)
        if self._same_contents(left, right):
            return True
        del self._met[pair]
        return False

    def _same_number(self, left: Any, right: Any) -> bool:
        if left != left or right != right:
            return bool(left != left and right != right)
        if self.tolerance and left != right:
            relative, absolute = self.tolerance
            return cmath.isclose(complex(left), complex(right), rel_tol=relative, abs_tol=absolute)
        return bool(left == right)

    def _same_contents(self, left: Any, right: Any) -> bool:
        if type(left) is list and type(right) is list:  # The commonest container comes first.
            return self._pairwise(left, right)
        if isinstance(left, Approx) or isinstance(right, Approx):
            return bool(left == right if isinstance(left, Approx) else right == left)
        if array_kind(left) or array_kind(right):
            return self.same(_cells(left, self.strict), _cells(right, self.strict))
        if isinstance(left, Mapping) and isinstance(right, Mapping):
            if self.strict:
                return self._pairwise(left, right) and self._pairwise(left.values(), right.values())
            return left.keys() == right.keys() and all(self.same(left[key], right[key]) for key in left)
        for kind in (list, tuple, deque):
            if isinstance(left, kind) and isinstance(right, kind):
                return self._pairwise(left, right)
        if isinstance(left, set | frozenset) and isinstance(right, set | frozenset) and left != right:
            ones, others = left - right, right - left
            return len(ones) == len(others) and all(
                one != one and any(self.same(one, other) for other in others) for one in ones
            )
        if isinstance(left, ReplayIterator) and isinstance(right, ReplayIterator):
            return left.seen is right.seen or self._pairwise(left.drain().seen, right.drain().seen)
        if type(left) is type(right) and (view := state_of(left, self.strict)) is not None:
            return self.same(view, state_of(right, self.strict))
        equal = left == right
        return is_bool(equal) and bool(equal)

    def _pairwise(self, ones: Any, others: Any) -> bool:
        if len(ones) != len(others):
            return False
        return all(map(operator.is_, ones, others)) or all(map(self.same, ones, others))


def state_of(value: Any, strict: bool = True) -> Any:
    """The visible state of an object whose own `==` says too little, or None."""
    kind: Any = type(value)
    by_identity = kind.__eq__ is object.__eq__
    if hasattr(kind, "__specc_view__"):
        return kind.__specc_view__(value) if strict or by_identity else None
    if kind in LOCKS:
        return "a lock"
    if kind in BUFFERS:
        return value.closed or [value.getvalue(), value.tell()]
    if (state := declared_state(value, compared_only=not strict)) is not None:
        return state
    if kind is functools.partial:
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if by_identity and isinstance(value, BaseException | ast.AST):  # Their copies must equal them.
        return stored_attributes(value) or {"args": getattr(value, "args", ())}
    if by_identity and not (inspect.isroutine(value) or isinstance(value, type)):
        # An instance of a plain class with no attributes is unchanged if its copy has none either.
        return stored_attributes(value) or ({} if strict and is_plain_class(kind) else None)
    return None


class Approx:
    """Equal to any number, or any list, mapping, array or frame of numbers, that is close to `expected`."""

    __array_ufunc__ = None
    __pandas_priority__ = 10_000

    def __init__(self, expected: Any, rel: float = 1e-6, abs: float = 1e-9) -> None:
        self.expected = expected
        self.tolerance = (rel, abs)

    def __eq__(self, other: object) -> bool:
        return same(other, self.expected, tolerance=self.tolerance)


def is_bool(value: Any) -> bool:
    """Whether it is a bool of Python or of NumPy."""
    return isinstance(value, bool) or (type(value).__module__ == "numpy" and "bool" in type(value).__name__)


def _is_number(value: Any) -> bool:
    if isinstance(value, int | float | complex | Decimal | Fraction):
        return True
    return (
        type(value).__module__ == "numpy"
        and getattr(value, "dtype", None) is not None
        and value.ndim == 0
        and value.dtype.kind in "iuf"
    )


def _cells(value: Any, strict: bool) -> Any:
    """An array or a frame as lists, with its labels."""
    kind = array_kind(value)
    if kind == "ndarray":
        return [value.tolist(), value.shape, str(value.dtype)] if strict else value.tolist()
    if kind is None:
        return value
    frame = value.to_frame() if kind == "Series" else value
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    labels = frame.columns.tolist() if kind == "DataFrame" or strict else None
    return (kind, frame.index.tolist(), labels, rows, list(map(str, frame.dtypes)) if strict else None)
