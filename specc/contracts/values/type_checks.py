"""Checks a value, and everything inside it, against a type annotation."""

import dataclasses
import functools
import inspect
import io
import types
import typing
from collections import abc
from collections.abc import Collection
from typing import Any, get_args, get_origin

from specc.contracts.values.copying import ReplayIterator
from specc.contracts.values.plans import SCALARS, Recipe, Stream, array_kind, parts_of

BUILT_INS = (int, float, complex, str, bytes, bytearray, list, tuple, dict, set, frozenset)
ITERATORS = (abc.Iterator, abc.Generator, abc.AsyncIterator, abc.AsyncGenerator)
ITERABLES = (*ITERATORS, abc.Iterable, abc.AsyncIterable)


def unwrapped(annotation: Any, namespace: dict[str, Any]) -> Any:
    """The type behind strings, aliases, `NewType`, `Annotated`, `Final` and the like."""
    while type(annotation) is not type:
        origin = get_origin(annotation)
        if annotation is None:
            annotation = type(None)
        elif isinstance(annotation, str | typing.ForwardRef):
            annotation = eval(_annotation_code(getattr(annotation, "__forward_arg__", annotation)), namespace)
        elif isinstance(annotation, typing.NewType):
            annotation = annotation.__supertype__
        elif type(annotation).__name__ == "TypeAliasType":
            annotation = annotation.__value__
        elif type(origin).__name__ == "TypeAliasType":
            annotation = origin.__value__[get_args(annotation)]
        elif origin in (typing.Annotated, typing.Final, typing.ClassVar, typing.Required, typing.NotRequired):
            annotation = get_args(annotation)[0]
        elif isinstance(annotation, typing.ParamSpecArgs | typing.ParamSpecKwargs):
            annotation = Any
        elif annotation is typing.LiteralString:
            annotation = str
        else:
            break
    return annotation


@functools.cache
def _annotation_code(text: str) -> types.CodeType:
    return compile(text.strip(), "<annotation>", "eval")


def buffers_for(annotation: Any) -> tuple[type, ...]:
    """The classes of in-memory files that a type such as `TextIO` or `IO[bytes]` stands for, if any."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (io.StringIO, io.TextIOBase, typing.TextIO) or (origin is typing.IO and str in arguments):
        return (io.StringIO,)
    if origin in (io.BytesIO, typing.BinaryIO) or (origin is typing.IO and bytes in arguments):
        return (io.BytesIO,)
    return (io.StringIO, io.BytesIO) if origin is typing.IO else ()


def is_union(annotation: Any) -> bool:
    """Whether it is `X | Y` or `Union[X, Y]`."""
    return get_origin(annotation) in (typing.Union, types.UnionType)


def fields_of(annotation: Any) -> dict[str, Any] | None:
    """The field types of a dataclass, a named tuple or a `TypedDict`, with its type arguments filled in."""
    kind = get_origin(annotation) or annotation
    if not (dataclasses.is_dataclass(kind) or typing.is_typeddict(kind) or hasattr(kind, "_fields")):
        return None
    given = dict(zip(getattr(kind, "__parameters__", ()), get_args(annotation), strict=False))

    def filled(hint: Any) -> Any:
        if isinstance(hint, typing.TypeVar):
            return given.get(hint, hint)
        variables = getattr(hint, "__parameters__", ()) if get_origin(hint) else ()
        return hint[tuple(map(filled, variables))] if given and variables else hint

    return {name: filled(hint) for name, hint in _hints(kind).items()}


@functools.cache
def optional_keys(kind: Any) -> frozenset[str]:
    """The optional keys of a `TypedDict`. Its own list misses `NotRequired` in postponed annotations."""
    if not typing.is_typeddict(kind):
        return frozenset()
    marks = {key: get_origin(hint) for key, hint in typing.get_type_hints(kind, include_extras=True).items()}
    return frozenset(
        key
        for key, mark in marks.items()
        if mark is typing.NotRequired or (key in kind.__optional_keys__ and mark is not typing.Required)
    )


@functools.cache
def _hints(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    if dataclasses.is_dataclass(kind):
        return {item.name: hints[item.name] for item in dataclasses.fields(kind)}
    return {name: hints.get(name, Any) for name in getattr(kind, "_fields", hints)}


class TypeChecker:
    """One check of values against types.

    A result may be an int where the type says float. A generated input may not, and in an input each
    type variable stands for one type.
    """

    def __init__(
        self, namespace: dict[str, Any], declared: Collection[type], *, is_input: bool = False
    ) -> None:
        self.namespace = namespace
        self.declared = declared
        self.is_input = is_input
        self.variables: dict[Any, type] = {}
        self.offender: tuple[Any, Any] | None = None
        """The innermost value that did not fit, and the type that it should have had."""

    def fits(self, value: Any, annotation: Any) -> bool:
        if type(value) is annotation and annotation in SCALARS:
            return True
        annotation = unwrapped(annotation, self.namespace)
        if _obviously_fits(value, annotation):
            return True
        if is_union(annotation):
            fitting = any(self.fits(value, option) for option in get_args(annotation))
            self.offender = None
        else:
            fitting = self._fits(value, annotation)
        if not fitting and self.offender is None:
            self.offender = (value, annotation)
        return fitting

    def _all(self, values: Any, annotation: Any) -> bool:
        return all(self.fits(value, annotation) for value in values)

    def _fits(self, value: Any, annotation: Any) -> bool:
        kind, origin, arguments = type(value), get_origin(annotation) or annotation, get_args(annotation)
        if self._is_undeclared(kind):
            return False
        if origin is typing.Literal:
            return any(kind is type(option) and value == option for option in arguments)
        if origin in (typing.NoReturn, typing.Never):
            return False
        if isinstance(annotation, typing.TypeVar):
            return self._fits_variable(value, annotation)
        if origin is typing.TypeGuard or getattr(origin, "_name", "") == "TypeIs":
            return kind is bool
        if buffers := buffers_for(annotation):
            return kind in buffers
        if origin is Any or origin is object or not isinstance(origin, type):
            return self._all(_contents(value), Any)
        if kind is Recipe:
            return bool(value.cls == origin.__name__)
        if kind is Stream or isinstance(value, ReplayIterator):
            if kind is Stream and value.is_async != origin.__name__.startswith("Async"):
                return False
            return origin in ITERABLES and self._all(_contents(value), arguments[0] if arguments else Any)
        if typing.is_typeddict(origin):
            keys = fields_of(annotation) or {}
            keys_fit = kind is dict and keys.keys() - optional_keys(origin) <= value.keys() <= keys.keys()
            return keys_fit and all(self.fits(value[key], keys[key]) for key in value)
        if not self._is_instance(value, origin):
            return False
        if (fields := fields_of(annotation)) is not None:
            return all(self.fits(getattr(value, name), hint) for name, hint in fields.items())
        if annotation == tuple[()]:
            return not value
        return self._fits_inside(value, origin, arguments)

    def _fits_inside(self, value: Any, origin: Any, arguments: tuple[Any, ...]) -> bool:
        if array_kind(value) == "ndarray" and len(arguments) == 2:
            scalar = next(iter(get_args(arguments[1])), None)
            return not isinstance(scalar, type) or scalar is Any or issubclass(value.dtype.type, scalar)
        if origin is type:
            return not arguments or not isinstance(arguments[0], type) or issubclass(value, arguments[0])
        if origin.__module__ not in ("builtins", "collections", "collections.abc") or origin is abc.Callable:
            return True
        if origin is tuple and arguments and arguments[-1] is not ...:
            return len(value) == len(arguments) and all(map(self.fits, value, arguments))
        first, second, *_ = (*arguments, Any, Any)
        if isinstance(value, abc.Mapping):
            return self._all(value, first) and self._all(value.values(), second)
        if isinstance(value, str | bytes | bytearray | range):
            return not arguments or self._all(value[:1], first)
        return not isinstance(value, abc.Collection) or self._all(value, first)

    def _fits_variable(self, value: Any, variable: typing.TypeVar) -> bool:
        if self.is_input and self.variables.setdefault(variable, type(value)) is not type(value):
            return False
        if variable.__constraints__:
            return any(self.fits(value, option) for option in variable.__constraints__)
        return self.fits(value, variable.__bound__ or Any)

    def _is_instance(self, value: Any, origin: type) -> bool:
        kind = type(value)
        if origin in BUILT_INS:
            wider = () if self.is_input else {float: (int,), complex: (int, float)}.get(origin, ())
            return kind is origin or kind in wider or (kind in self.declared and issubclass(kind, origin))
        if getattr(origin, "_is_protocol", False):
            members = [name for name, member in vars(origin).items() if inspect.isfunction(member)]
            return all(
                hasattr(value, name) for name in members if name not in ("__init__", "__subclasshook__")
            )
        return isinstance(value, origin)

    def _is_undeclared(self, kind: type) -> bool:
        """Whether the candidate defined this class itself, in a way that lets it pass for another."""
        if kind in SCALARS or kind in BUILT_INS or kind in self.declared:
            return False
        equality: object = kind.__eq__
        home = getattr(equality, "__globals__", {}).get("__name__", "")
        if not kind.__module__.startswith("_specc_") and not home.startswith("_specc_"):
            return False
        bases = (
            base
            for base in kind.__mro__
            if not inspect.isabstract(base) and not vars(base).get("_is_protocol")
        )
        return equality is not object.__eq__ or any(
            base in BUILT_INS or base in self.declared for base in bases
        )


def _obviously_fits(value: Any, annotation: Any) -> bool:
    """The quick answer for the commonest cases: a scalar, or a list of one kind of them."""
    if type(value) is list and type(annotation) is types.GenericAlias and annotation.__origin__ is list:
        item = annotation.__args__[0]
        return type(item) is type and item in SCALARS and {item}.issuperset(map(type, value))
    return type(value) is annotation and annotation in SCALARS


def _contents(value: Any) -> Collection[Any]:
    """What a value holds, where its annotation does not say."""
    if type(value) in SCALARS:
        return ()
    if isinstance(value, ReplayIterator):
        return value.seen
    if isinstance(value, dict):
        return [*value, *value.values()]
    if type(value) is Recipe or array_kind(value):
        return ()
    return parts.items if (parts := parts_of(value)) else ()


def type_name(annotation: Any) -> str:
    """A type, as a person would write it."""
    if annotation is type(None):
        return "None"
    if type(annotation) is not types.GenericAlias and isinstance(annotation, type):
        return annotation.__name__
    return str(annotation).replace("typing.", "").replace("collections.abc.", "")
