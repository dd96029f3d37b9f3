"""Reads type annotations: what is behind aliases and strings, and the annotations of classes."""

import contextlib
import functools
import inspect
import io
import operator
import sys
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from specc.contracts.values.constraints import PYDANTIC_TYPES, Constraint, constraints_from

_QUALIFIERS = ("Final", "ClassVar", "Required", "NotRequired", "ReadOnly")
"""By name, since `typing_extensions` has its own copies of some."""


@dataclass(frozen=True)
class Unresolved:
    """An annotation with a name that exists only for type checkers. Any value fits it, and none is made."""

    text: str

    def __str__(self) -> str:
        return self.text


def unwrapped(annotation: Any, namespace: dict[str, Any]) -> Any:
    """The type behind strings, aliases, `NewType`, `Annotated`, `Final` and the like."""
    return type_and_constraints(annotation, namespace)[0]


def type_and_constraints(annotation: Any, namespace: dict[str, Any]) -> tuple[Any, list[Constraint]]:
    """The `unwrapped` type, and the constraints that were wrapped around it."""
    constraints: list[Constraint] = []
    if type(annotation) is types.GenericAlias and type(annotation.__origin__) is type:  # such as `list[int]`
        return annotation, constraints
    while not isinstance(annotation, type):
        origin = get_origin(annotation)
        if annotation is None:
            annotation = type(None)
        elif isinstance(annotation, str | typing.ForwardRef):
            annotation = eval(annotation_code(getattr(annotation, "__forward_arg__", annotation)), namespace)
        elif isinstance(annotation, typing.NewType):
            annotation = annotation.__supertype__
        elif type(annotation).__name__ == "TypeAliasType":
            annotation = annotation.__value__
        elif type(origin).__name__ == "TypeAliasType":
            annotation = origin.__value__[get_args(annotation)]
        elif origin is typing.Annotated:
            constraints += constraints_from(annotation.__metadata__)
            annotation = annotation.__origin__
        elif getattr(origin, "_name", None) in _QUALIFIERS:
            annotation = get_args(annotation)[0]
        elif isinstance(annotation, typing.ParamSpecArgs | typing.ParamSpecKwargs):
            annotation = Any
        elif annotation is typing.LiteralString:
            annotation = str
        else:
            return annotation, constraints
    if annotation.__name__ in PYDANTIC_TYPES and annotation.__module__.startswith("pydantic."):
        annotation, constraint = PYDANTIC_TYPES[annotation.__name__]
        constraints.append(constraint)
    return annotation, constraints


@functools.cache
def annotation_code(text: str) -> types.CodeType:
    return compile(text.strip(), "<annotation>", "eval")


def with_metadata(annotation: Any, metadata: list[Any]) -> Any:
    """`Annotated[annotation, *metadata]`, which Python refuses when there is no metadata."""
    return typing.Annotated[(annotation, *metadata)] if metadata else annotation


def evaluated_annotation(annotation: Any, module: str, owner: type) -> Any:
    """An annotation in the class `owner`, with the strings in it evaluated where it was written."""
    scope = {name: each for name, each in vars(owner).items() if isinstance(each, type)}
    scope |= {each.__name__: each for each in (owner, *getattr(owner, "__type_params__", ()))}
    holder = type("Holder", (), {"__annotations__": {"field": annotation}})
    with contextlib.suppress(NameError, AttributeError, KeyError, TypeError, SyntaxError):
        hints = typing.get_type_hints(holder, vars(sys.modules[module]), scope, include_extras=True)
        return with_self_as(owner, hints["field"])
    return Unresolved(str(annotation))


def with_self_as(owner: type, annotation: Any) -> Any:
    """An annotation with the class `owner` in place of each `Self`."""
    if annotation is typing.Self:
        return owner
    arguments = get_args(annotation)
    changed = tuple(with_self_as(owner, each) for each in arguments)
    if all(map(operator.is_, arguments, changed)):
        return annotation
    generic: Any = typing.Union if is_union(annotation) else get_origin(annotation)
    return generic[changed if len(changed) > 1 else changed[0]]


@functools.cache
def class_annotations(kind: type) -> dict[str, Any]:
    """Those of a class and its bases, with the type arguments that it gives to its bases filled in."""
    found: dict[str, Any] = {}
    for base in reversed(kind.__bases__):
        found |= as_inherited(class_annotations(base), base, kind)
    for name, annotation in inspect.get_annotations(kind).items():
        found[name] = evaluated_annotation(annotation, kind.__module__, kind)
    return found


def as_inherited(annotations: Mapping[str, Any], ancestor: type, kind: type) -> Mapping[str, Any]:
    """Annotations of `ancestor`, with the type arguments that `kind` and the classes between them give."""
    if kind is ancestor:
        return annotations
    base = next(base for base in kind.__bases__ if ancestor in base.__mro__)
    written = {get_origin(each): each for each in vars(kind).get("__orig_bases__", ())}
    return filled_in(as_inherited(annotations, ancestor, base), written.get(base, base))


def filled_in(annotations: Mapping[str, Any], generic: Any) -> Mapping[str, Any]:
    """The annotations of a generic class, with the arguments of a type such as `Box[int]` in them."""
    if isinstance(generic, type) or not (arguments := get_args(generic)):
        return annotations
    given = dict(zip(getattr(get_origin(generic), "__parameters__", ()), arguments, strict=False))

    def filled(annotation: Any) -> Any:
        if isinstance(annotation, typing.TypeVar):
            return given.get(annotation, annotation)
        variables = getattr(annotation, "__parameters__", ()) if get_origin(annotation) else ()
        return annotation[tuple(map(filled, variables))] if variables else annotation

    return {name: filled(annotation) for name, annotation in annotations.items()}


def is_typed_dict(kind: Any) -> bool:
    """`typing.is_typeddict` misses those of `typing_extensions`, which pydantic asks for."""
    return isinstance(kind, type) and hasattr(kind, "__required_keys__")


@functools.cache
def optional_keys(kind: Any) -> frozenset[str]:
    """The optional keys of a `TypedDict`. Its own list misses `NotRequired` in postponed annotations."""
    marks = {key: get_origin(annotation) for key, annotation in class_annotations(kind).items()}
    return frozenset(
        key
        for key, mark in marks.items()
        if mark is typing.NotRequired or (key in kind.__optional_keys__ and mark is not typing.Required)
    )


def is_protocol(kind: Any) -> bool:
    """Whether it is a protocol itself, and not a class that inherits from one."""
    return bool(vars(kind).get("_is_protocol"))


@functools.cache
def protocol_members(protocol: type) -> list[str]:
    """The names of the attributes, properties and methods that a protocol asks for."""
    names = [
        name
        for base in protocol.__mro__
        if base not in (object, typing.Protocol, typing.Generic)
        for name, member in vars(base).items()
        if inspect.isfunction(member) or isinstance(member, property | classmethod | staticmethod)
    ]
    own_machinery = ("__init__", "__subclasshook__", "__init_subclass__", "__class_getitem__")
    return [name for name in (*class_annotations(protocol), *names) if name not in own_machinery]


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


def type_name(annotation: Any) -> str:
    """A type, as a person would write it."""
    if annotation is type(None):
        return "None"
    if type(annotation) is not types.GenericAlias and isinstance(annotation, type):
        return annotation.__name__
    return str(annotation).replace("typing.", "").replace("collections.abc.", "")
