"""Copying and comparing the values that pass through a call."""

import cmath
import copy
import copyreg
import dataclasses
import itertools
from collections import deque
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from specc.contracts.exceptions import SpecFault
from specc.contracts.values.plans import BUFFERS, SCALARS, array_kind

DRAIN_CAP = 256
"""How many items of an iterator that a call returns are read as part of that call."""


class Reader:
    """An iterator that remembers its items, so that each copy can read all of them."""

    def __init__(self, source: Iterator[Any], seen: list[Any] | None = None, position: int = 0) -> None:
        self.source = source
        self.seen = [] if seen is None else seen
        self.position = position

    def __iter__(self) -> "Reader":
        return self

    def __next__(self) -> Any:
        if self.position == len(self.seen):
            self.seen.append(readable(next(self.source)))
        self.position += 1
        return clone(self.seen[self.position - 1])

    def __deepcopy__(self, memo: dict[int, Any]) -> "Reader":
        return type(self)(self.source, self.seen, self.position)

    def send(self, *_: Any) -> None:
        """Its source has been read ahead, so nothing could reach it in time."""
        fault = SpecFault(
            "unsupported", "specc reads a generator ahead, so it cannot check `send` or `throw`"
        )
        raise fault.helped("specify a class with a method for each step")

    throw = send

    def drain(self) -> "Reader":
        """Read ahead, up to the cap."""
        self.seen.extend(map(readable, itertools.islice(self.source, max(0, DRAIN_CAP - len(self.seen)))))
        return self


class AsyncReader(Reader):
    """The code reads it with `async for`, and a condition with either kind of loop."""

    def __aiter__(self) -> "AsyncReader":
        return self

    async def __anext__(self) -> Any:
        try:
            return next(self)
        except StopIteration:
            raise StopAsyncIteration from None


def readable(value: Any, *, drain: bool = True) -> Any:
    """`value`, with a `Reader` in place of an iterator that it is or that it lists."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is tuple or kind is list:
        if any(is_iterator(item) for item in value if type(item) not in SCALARS):
            return kind(readable(item, drain=drain) for item in value)
    elif is_iterator(value):
        reader = value if isinstance(value, Reader) else Reader(value)
        return reader.drain() if drain else reader
    return value


def is_iterator(value: Any) -> bool:
    """One that is nothing more, as a file in memory and a class of the spec are."""
    kind = type(value)
    return hasattr(kind, "__next__") and not hasattr(kind, "__specc_view__") and kind not in BUFFERS


def clone(value: Any, memo: dict[int, Any] | None = None) -> Any:
    """A deep copy. Values that are copied with one `memo` keep their identities among themselves."""
    kind = type(value)
    if kind in SCALARS:
        return value
    memo = {} if memo is None else memo
    if kind is list and id(value) not in memo and SCALARS.issuperset(map(type, value)):
        memo[id(value)] = value[:]
        return memo[id(value)]
    return copy.deepcopy(value, memo)


def copy_by_state(kind: type[BaseException]) -> None:
    """Python copies an exception by calling its class with `args`, which its constructor may not take."""
    copyreg.pickle(kind, lambda error: (kind.__new__, (kind, *error.args), vars(error)))


def same(
    left: Any, right: Any, *, strict: bool = False, tolerance: tuple[float, float] | None = None
) -> bool:
    """Structural equality, with NaN equal to NaN. `strict` tells 1 from 1.0, and key orders apart."""

    def again(one: Any, other: Any) -> bool:
        return same(one, other, strict=strict, tolerance=tolerance)

    def pairwise(ones: Any, others: Any) -> bool:
        return len(ones) == len(others) and all(map(again, ones, others))

    if left is right:
        return True
    if strict and type(left) is not type(right):
        return False
    if isinstance(left, Approx) or isinstance(right, Approx):
        return bool(left == right if isinstance(left, Approx) else right == left)
    if array_kind(left) or array_kind(right):
        return again(_cells(left, strict), _cells(right, strict))
    if _is_number(left) and _is_number(right):
        if left != left or right != right:
            return bool(left != left and right != right)
        if tolerance and left != right:
            return cmath.isclose(complex(left), complex(right), rel_tol=tolerance[0], abs_tol=tolerance[1])
        return bool(left == right)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        if strict:
            return pairwise(list(left.items()), list(right.items()))
        return left.keys() == right.keys() and all(again(left[key], right[key]) for key in left)
    for kind in (list, tuple, deque):
        if isinstance(left, kind) and isinstance(right, kind):
            return pairwise(left, right)
    if isinstance(left, set | frozenset) and isinstance(right, set | frozenset) and left != right:
        ones, others = left - right, right - left
        return len(ones) == len(others) and all(
            one != one and any(again(one, other) for other in others) for one in ones
        )
    if isinstance(left, Reader) and isinstance(right, Reader):
        return left.seen is right.seen or pairwise(left.drain().seen, right.drain().seen)
    if type(left) is type(right) and (view := state_of(left, strict)) is not None:
        return again(view, state_of(right, strict))
    return (left == right) is True or _is_true_scalar(left == right)


def state_of(value: Any, strict: bool = True) -> Any:
    """What can be seen of an object that `==` says too little about, or None."""
    kind: Any = type(value)
    by_identity = kind.__eq__ is object.__eq__
    if hasattr(kind, "__specc_view__"):
        return kind.__specc_view__(value) if strict or by_identity else None
    if kind in BUFFERS:
        return value.closed or [value.getvalue(), value.tell()]
    if dataclasses.is_dataclass(kind):
        return [getattr(value, item.name) for item in dataclasses.fields(kind) if strict or item.compare]
    if by_identity and not callable(value):
        slots = [
            name for base in kind.__mro__ for name in getattr(base, "__slots__", ()) if hasattr(value, name)
        ]
        return (getattr(value, "__dict__", {}) | {name: getattr(value, name) for name in slots}) or None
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
    """Python's or NumPy's."""
    return isinstance(value, bool) or (type(value).__module__ == "numpy" and "bool" in type(value).__name__)


def _is_true_scalar(value: Any) -> bool:
    return is_bool(value) and bool(value)


def _is_number(value: Any) -> bool:
    if isinstance(value, int | float | complex | Decimal | Fraction):
        return True
    return (
        type(value).__module__ == "numpy"
        and getattr(value, "dtype", None) is not None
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
