"""Copies the values that pass through a call, including iterators, which Python cannot copy."""

import copy
import copyreg
import dataclasses
import enum
import functools
import gc
import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

from specc.contracts.exceptions import InvalidSpec
from specc.contracts.values.plans import BUFFERS, SCALARS

DRAIN_CAP = 256
"""How many items of an iterator that a call returns are read as part of that call."""
LOCKS: dict[type, Callable[[], Any]] = {type(make()): make for make in (threading.Lock, threading.RLock)}
"""The types of locks, and how to make one."""
_WAYS_TO_CHANGE_COPYING = (
    "__slots__",
    "__new__",
    "__deepcopy__",
    "__reduce__",
    "__reduce_ex__",
    "__getstate__",
    "__setstate__",
)


class ReplayIterator:
    """An iterator that remembers its items, so that each copy can read all of them."""

    def __init__(self, source: Iterator[Any], seen: list[Any] | None = None, position: int = 0) -> None:
        self.source = source
        self.seen = [] if seen is None else seen
        self.position = position
        self.was_reread = False
        """Whether a loop began on it when another had already read all its items."""

    def __iter__(self) -> "ReplayIterator":
        self.was_reread = self.was_reread or 0 < self.position == len(self.seen)
        return self

    def __next__(self) -> Any:
        if self.position == len(self.seen):
            self.seen.append(replayable(next(self.source)))
        self.position += 1
        return clone(self.seen[self.position - 1])

    def __deepcopy__(self, memo: dict[int, Any]) -> "ReplayIterator":
        return type(self)(self.source, self.seen, self.position)

    def send(self, *_: Any) -> None:
        """Refuse, since the generator has been read ahead and nothing could reach it in time."""
        fault = InvalidSpec(
            "unsupported", "specc reads a generator ahead, so it cannot check `send` or `throw`"
        )
        raise fault.with_help("specify a class with a method for each step")

    throw = send

    def drain(self) -> "ReplayIterator":
        """Read ahead, up to the cap."""
        self.seen.extend(map(replayable, itertools.islice(self.source, max(0, DRAIN_CAP - len(self.seen)))))
        return self


class AsyncReplayIterator(ReplayIterator):
    """The code reads it with `async for`, and a condition with either kind of loop."""

    def __aiter__(self) -> "AsyncReplayIterator":
        return self

    async def __anext__(self) -> Any:
        try:
            return next(self)
        except StopIteration:
            raise StopAsyncIteration from None


def replayable(value: Any, *, drain: bool = True) -> Any:
    """Wrap an iterator in a `ReplayIterator`, or each iterator in a list or a tuple."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is tuple or kind is list:
        if any(is_iterator(item) for item in value if type(item) not in SCALARS):
            return kind(replayable(item, drain=drain) for item in value)
    elif is_iterator(value):
        reader = value if isinstance(value, ReplayIterator) else ReplayIterator(value)
        return reader.drain() if drain else reader
    return value


def is_iterator(value: Any) -> bool:
    """Whether it is only an iterator. In-memory files and the spec's classes do not count."""
    kind = type(value)
    return hasattr(kind, "__next__") and not hasattr(kind, "__specc_view__") and kind not in BUFFERS


def clone(value: Any, memo: dict[int, Any] | None = None) -> Any:
    """A deep copy. Values that are copied with one `memo` keep their identities among themselves.

    Unlike `copy.deepcopy`, it keeps sentinels as they are, and gives the copy locks of its own.
    """
    kind = type(value)
    if kind in SCALARS:
        return value
    memo = {} if memo is None else memo
    known = len(memo)
    try:
        return _copy_of_plain_data(value, memo)
    except _NotPlainData:
        _forget(memo, known)
    try:
        copied = copy.deepcopy(value, memo)
        originals = memo.get(id(memo), ())  # deepcopy keeps here all that it has copied.
        if not any(_is_sentinel(each) and memo.get(id(each), each) is not each for each in originals):
            return copied
    except TypeError:
        pass  # It may hold a lock or a memory view. If it is something else, the second try raises again.
    _forget(memo, known)
    _add_stand_ins(value, memo)
    return copy.deepcopy(value, memo)


class _NotPlainData(Exception):
    pass


def _copy_of_plain_data(value: Any, memo: dict[int, Any]) -> Any:
    """Copy lists, dicts and dataclasses of scalars, several times as fast as `deepcopy` does."""
    kind: Any = type(value)
    if kind in SCALARS or (kind is tuple and SCALARS.issuperset(map(type, value))):
        return value
    key = id(value)
    if key in memo:
        return memo[key]
    if kind is list:
        copied = memo[key] = value.copy()
        if not SCALARS.issuperset(map(type, value)):
            copied[:] = [_copy_of_plain_data(item, memo) for item in value]
        return copied
    if kind is dict and SCALARS.issuperset(map(type, value)):
        copied = memo[key] = {}
        entries, copied_entries = value, copied
    elif isinstance(value, enum.Enum):
        return value
    elif _is_plain_dataclass(kind) and not _is_sentinel(value):
        copied = memo[key] = object.__new__(kind)
        entries, copied_entries = vars(value), vars(copied)
    else:
        raise _NotPlainData
    for name, item in entries.items():
        copied_entries[name] = _copy_of_plain_data(item, memo)
    return copied


@functools.cache
def _is_plain_dataclass(kind: Any) -> bool:
    """Whether an instance is no more than its `__dict__`, and leaves its copying to Python."""
    if not dataclasses.is_dataclass(kind) or kind in copyreg.dispatch_table:
        return False
    own_classes = kind.__mro__[:-1]  # type: ignore[union-attr]
    return not any(vars(cls).get(name) for cls in own_classes for name in _WAYS_TO_CHANGE_COPYING)


def _forget(memo: dict[int, Any], known: int) -> None:
    """Drop the copies of an attempt that failed, and keep the `known` earlier ones."""
    while len(memo) > known:
        memo.popitem()


def _is_sentinel(value: Any) -> bool:
    """Whether it is a bare `object()`, or an instance that its class's module keeps under a private name."""
    kind = type(value)
    if kind in SCALARS or kind.__module__ == "builtins":
        return kind is object
    variables = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    return any(each is value and name.startswith("_") for name, each in variables.items())


def _add_stand_ins(value: Any, memo: dict[int, Any]) -> None:
    """Tell `memo` what to use for each part of `value` that must not, or cannot, be copied."""
    pending, seen = [value], set()
    while pending:
        part = pending.pop()
        if id(part) in seen or id(part) in memo or isinstance(part, type | ModuleType | FunctionType):
            continue
        seen.add(id(part))
        if type(part) in LOCKS:
            memo[id(part)] = LOCKS[type(part)]()
        elif type(part) is threading.Condition:
            memo[id(part)] = threading.Condition(clone(vars(part)["_lock"], memo))
        elif type(part) is memoryview and (part.format, part.ndim) == ("B", 1):
            memo[id(part)] = memoryview(bytes(part) if part.readonly else bytearray(part))
        elif type(part) is MappingProxyType or _is_sentinel(part):
            memo[id(part)] = part
        else:
            pending += gc.get_referents(part)


def copy_by_state(kind: type[BaseException]) -> None:
    """Python copies an exception by calling its class with `args`, which its constructor may not take."""
    copyreg.pickle(kind, lambda error: (kind.__new__, (kind, *error.args), vars(error)))
