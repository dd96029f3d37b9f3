"""The results that would make `call == value` true. A float may equal an int, and a dict has no order."""

import dataclasses
import enum
import itertools
import typing
from collections import abc
from collections.abc import Iterable, Iterator
from typing import Any, get_args, get_origin

from specc.contracts.values.annotations import is_union, unwrapped
from specc.jobs.child.lint.stubs import NeedsRealCode

MAX_VALUES = 130
"""Enough for every order of five keys."""

_NUMBERS = (bool, int, float)
_ATOMS = (*_NUMBERS, str, bytes, type(None))
_PLAIN = (*_ATOMS, list, tuple, set, frozenset, dict)


def equal_values(value: Any, annotation: Any, namespace: dict[str, Any]) -> Iterator[Any]:
    """Every value of a type that equals `value`. Raises `NeedsRealCode` where it cannot list the rest."""
    for index, each in enumerate(_equal_values(value, unwrapped(annotation, namespace), namespace)):
        if index == MAX_VALUES:
            raise NeedsRealCode
        yield each


def _equal_values(value: Any, annotation: Any, namespace: dict[str, Any]) -> Iterator[Any]:
    kind, origin, arguments = type(value), get_origin(annotation) or annotation, get_args(annotation)
    if is_union(annotation):
        for option in arguments:
            yield from equal_values(value, option, namespace)
    elif _equals_only_itself(value, origin):
        yield value
    elif kind not in _PLAIN:
        raise NeedsRealCode
    elif origin is typing.Literal:
        yield from (option for option in arguments if option == value)
    elif origin in (abc.Sequence, abc.Iterable) and kind in (list, tuple):
        yield from _containers(value, kind, (*arguments, ...), namespace)
    elif origin not in _PLAIN:
        raise NeedsRealCode
    elif origin in _NUMBERS:
        if kind in _NUMBERS:
            yield from _numbers(value, origin)
    elif kind is origin and kind in _ATOMS:
        yield value
    elif kind is origin or {kind, origin} == {set, frozenset}:
        yield from _containers(value, origin, arguments, namespace)


def _equals_only_itself(value: Any, origin: Any) -> bool:
    if isinstance(origin, typing.TypeVar):
        return type(value) in _ATOMS
    return type(value) is origin and (isinstance(value, enum.Enum) or _is_record(value))


def _is_record(value: Any) -> bool:
    """A dataclass or a named tuple that is nothing but its fields, each of exactly its plain type."""
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        written_in = getattr(getattr(type(value).__eq__, "__code__", None), "co_filename", None)
        if written_in != "<string>" or not all(field.compare for field in fields):
            return False
        parts = [getattr(value, field.name) for field in fields]
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        parts = list(value)
    else:
        return False
    hints = typing.get_type_hints(type(value)).values()
    return list(map(type, parts)) == list(hints) and all(type(part) in _ATOMS for part in parts)


def _numbers(value: Any, kind: type) -> list[Any]:
    """An int is a valid `float` result, so one that no float equals stands for itself."""
    fallback = [value] if kind is float else []
    try:
        options = [float(value), -float(value)] if kind is float else [kind(value)]
    except (OverflowError, ValueError):
        return fallback
    return [option for option in options if option == value or option != option] or fallback


def _containers(
    value: Any, kind: Any, arguments: tuple[Any, ...], namespace: dict[str, Any]
) -> Iterator[Any]:
    if not arguments or arguments[0] is ...:
        raise NeedsRealCode
    items = list(value.items() if kind is dict else value)
    hints: Iterable[Any] = itertools.repeat(tuple[arguments] if kind is dict else arguments[0])  # type: ignore[valid-type]
    if kind is tuple and arguments[-1] is not ...:
        if len(arguments) != len(value):
            return
        hints = arguments
    options = [list(equal_values(item, hint, namespace)) for item, hint in zip(items, hints, strict=False)]
    for chosen in itertools.product(*options):
        yield from map(kind, itertools.permutations(chosen) if kind is dict else [chosen])
