"""Turns requests and replies into JSON values and back, guided by their type annotations.

A field may be None, a bool, int, float or str, a `Literal`, a dataclass, a list, `Sequence` or tuple of
those, a dict or `Mapping` from str to those, or a union of those.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")


class DecodeError(ValueError):
    """A JSON value does not have the expected type."""


def encode(value: object) -> Any:
    """A dataclass becomes an object with one key for each field."""
    if dataclasses.is_dataclass(value):
        return {field.name: encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    return value


def decode(kind: type[T], value: object) -> T:
    """The inverse of `encode`. It checks every part of `value`, which may come from a candidate's process."""
    return cast(T, _decode(kind, value, kind.__name__))


def _decode(hint: Any, value: object, path: str) -> object:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        for option in arguments:
            try:
                return _decode(option, value, path)
            except DecodeError:
                continue
    elif origin is Literal:
        if any(type(value) is type(option) and value == option for option in arguments):
            return value
    elif origin in (dict, Mapping):
        if isinstance(value, dict):
            return {key: _decode(arguments[1], item, f"{path}[{key!r}]") for key, item in value.items()}
    elif origin in (list, Sequence):
        if isinstance(value, list):
            return [_decode(arguments[0], item, f"{path}[{index}]") for index, item in enumerate(value)]
    elif origin is tuple:
        if isinstance(value, list):
            return _decode_tuple(arguments, value, path)
    elif isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return _decode_dataclass(hint, value, path)
    elif hint not in (NoneType, bool, int, float, str):
        raise TypeError(f"{path} has the type {hint}, which a request or reply cannot hold")
    elif type(value) is hint or (hint is float and type(value) is int):
        return value
    raise DecodeError(f"{path} is not of type {getattr(hint, '__name__', hint)}")


def _decode_tuple(hints: tuple[Any, ...], items: list[object], path: str) -> tuple[object, ...]:
    if hints[-1] is ...:
        hints = (hints[0],) * len(items)
    if len(hints) != len(items):
        raise DecodeError(f"{path} does not have {len(hints)} items")
    return tuple(_decode(hints[index], item, f"{path}[{index}]") for index, item in enumerate(items))


def _decode_dataclass(kind: Any, value: object, path: str) -> object:
    """Every field must be present, even one with a default, so that a cut-down reply is refused."""
    hints = get_type_hints(kind)
    names = [field.name for field in dataclasses.fields(kind)]
    if not isinstance(value, dict) or value.keys() != set(names):
        raise DecodeError(f"{path} does not have exactly the fields {', '.join(names)}")
    return kind(**{name: _decode(hints[name], value[name], f"{path}.{name}") for name in names})
