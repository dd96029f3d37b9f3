"""A record is a class with named fields and a constructor that takes them.

Dataclasses, named tuples, attrs classes, pydantic models and plain classes are all records. This module is
the only one that tells them apart, and it does not import their libraries.
"""

import dataclasses
import enum
import functools
import inspect
import sys
import types
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from specc.contracts.values.annotations import (
    as_inherited,
    class_annotations,
    evaluated_annotation,
    is_protocol,
    with_metadata,
    with_self_as,
)
from specc.contracts.values.constraints import attrs_constraints

REQUIRED = object()
"""In place of a default: the argument must be given."""
COMPUTED = object()
"""In place of a default: a factory makes it, and may give another value each time."""

_GIVEN_ARGUMENTS: dict[int, tuple[Any, dict[str, Any]]] = {}
"""The arguments of each plan whose attributes do not tell them, by the plan's id.

The plan itself is kept too, so that its id is never reused.
"""
_RECORDS: dict[type, "Record | None"] = {}
_LIBRARIES_WITHOUT_RECORDS = sys.stdlib_module_names | {"numpy", "pandas", "pydantic_core", "hypothesis"}


class Field(NamedTuple):
    """A parameter of a constructor. `keyword` is None if it is passed by position."""

    annotation: Any
    keyword: str | None
    default: Any = REQUIRED


@dataclass(frozen=True)
class Record:
    """`fields` are the constructor's parameters, each under the name of the attribute that keeps it."""

    kind: Any
    style: Literal["dataclass", "tuple", "attrs", "pydantic", "plain"]
    fields: Mapping[str, Field]
    attributes: Mapping[str, Any]
    """The declared type of each attribute. A plain class declares none."""

    @functools.cached_property
    def field_types(self) -> dict[str, Any]:
        return {name: field.annotation for name, field in self.fields.items()}

    @functools.cached_property
    def omissible(self) -> list[str]:
        """The fields that an input may leave out, because their defaults are the same each time."""
        return [
            name
            for name, field in self.fields.items()
            if field.keyword and field.default is not REQUIRED and field.default is not COMPUTED
        ]

    def call(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The positional and the keyword arguments of the constructor."""
        positional, named = [], {}
        for name, value in arguments.items():
            keyword = self.fields[name].keyword if name in self.fields else name
            if keyword is None:
                positional.append(value)
            else:
                named[keyword] = value
        return positional, named

    def construct(self, arguments: Mapping[str, Any]) -> Any:
        """Call the constructor. It raises if a validator refuses the arguments."""
        positional, named = self.call(arguments)
        return self.kind(*positional, **named)

    def plan(self, arguments: dict[str, Any]) -> Any:
        """Construct an instance whose `arguments` are these, even if a converter or a validator changes them.

        So the call that is printed for it, and the copies that are built from it, give the same value.
        """
        instance = self.construct(arguments)
        if not (self.is_rebuilt_by_arguments(instance) and _are_kept(arguments, self.arguments(instance))):
            _GIVEN_ARGUMENTS[id(instance)] = (instance, arguments)
        return instance

    def arguments(self, instance: Any) -> dict[str, Any] | None:
        """The arguments that an instance was made from, as far as they can be told. None if they cannot."""
        if (given := given_arguments(instance)) is not None:
            return given
        if self.style != "plain":
            kept = {name: getattr(instance, name, REQUIRED) for name in self.fields}
            if self.style == "pydantic":
                kept |= getattr(instance, "__pydantic_extra__", None) or {}
        elif self.kind is types.SimpleNamespace:
            kept = dict(vars(instance))
        else:
            stored = {name.lstrip("_"): value for name, value in stored_attributes(instance).items()}
            kept = {name: stored.get(name.lstrip("_"), REQUIRED) for name in self.fields}
        for value in kept.values():
            if value is REQUIRED:
                return None
        return kept

    def is_rebuilt_by_arguments(self, instance: Any) -> bool:
        """False for an instance of a plain class that holds more than its arguments."""
        if self.style != "plain" or self.kind is types.SimpleNamespace or id(instance) in _GIVEN_ARGUMENTS:
            return True
        return len(stored_attributes(instance)) <= len(self.fields)


def declared_state(instance: Any, *, compared_only: bool) -> dict[str, Any] | None:
    """A record's declared attributes, with the extra and the private ones of a pydantic model.

    None if its class declares none. It reads no types, so vendored wrappers do not need `Record`.
    """
    kind: Any = type(instance)
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return {name: getattr(instance, name) for name in kind._fields}
    others: dict[str, Any] = {}
    if hasattr(kind, "__pydantic_fields__"):
        names = [name for name, each in kind.__pydantic_fields__.items() if not each.init_var]
        others |= getattr(instance, "__pydantic_extra__", None) or {}
        others |= getattr(instance, "__pydantic_private__", None) or {}
    elif hasattr(kind, "__attrs_attrs__"):
        names = [each.name for each in kind.__attrs_attrs__ if each.eq or not compared_only]
    elif hasattr(kind, "__dataclass_fields__"):
        names = _dataclass_fields(kind, compared_only)
    else:
        return None
    return {name: getattr(instance, name, None) for name in names} | others


@functools.cache
def _dataclass_fields(kind: Any, compared_only: bool) -> list[str]:
    return [each.name for each in dataclasses.fields(kind) if each.compare or not compared_only]


def constructed(kind: type, arguments: dict[str, Any]) -> Any:
    """The plan of a record. A stored input calls this where the attributes would not tell the arguments."""
    record = record_of(kind)
    if record is None:
        raise TypeError(f"{kind.__name__} is not a record")
    return record.plan(arguments)


def given_arguments(plan: Any) -> dict[str, Any] | None:
    """The arguments that `Record.plan` had to remember for it, if any."""
    if not _GIVEN_ARGUMENTS:  # This is usual, and `id` is slow in the sandbox, which audits it.
        return None
    _, arguments = _GIVEN_ARGUMENTS.get(id(plan), (None, None))
    return arguments


def stored_attributes(instance: Any) -> dict[str, Any]:
    """What an instance holds in its `__dict__` and its slots."""
    kind: Any = type(instance)
    slots = {name: getattr(instance, name) for name in _slots(kind) if hasattr(instance, name)}
    return {**getattr(instance, "__dict__", {}), **slots}


def generic_class(kind: Any) -> Any:
    """`Box` for pydantic's `Box[int]`, which is a class of its own. Any other class is returned as it is."""
    return vars(kind).get("__pydantic_generic_metadata__", {}).get("origin") or kind


def record_of(kind: type) -> Record | None:
    """How to read and construct instances of a class, or None if it is no record."""
    if kind not in _RECORDS:
        _RECORDS[kind] = _read_class(kind)
    return _RECORDS[kind]


def _read_class(kind: Any) -> Record | None:
    if kind is types.SimpleNamespace:
        return Record(kind, "plain", {}, {})
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return _named_tuple(kind)
    if hasattr(kind, "__pydantic_fields__"):
        return _pydantic_model(kind)
    if hasattr(kind, "__attrs_attrs__"):
        return _with_own_constructor(_attrs_class(kind))
    if dataclasses.is_dataclass(kind):
        return _with_own_constructor(_dataclass(kind))
    return Record(kind, "plain", _parameters(kind), {}) if is_plain_class(kind) else None


def _named_tuple(kind: Any) -> Record:
    attributes = {name: class_annotations(kind).get(name, Any) for name in kind._fields}
    defaults = getattr(kind, "_field_defaults", {})
    fields = {name: Field(attributes[name], name, defaults.get(name, REQUIRED)) for name in attributes}
    return Record(kind, "tuple", fields, attributes)


def _dataclass(kind: Any) -> Record:
    annotations = class_annotations(kind)
    attributes = {each.name: annotations[each.name] for each in dataclasses.fields(kind)}
    fields = {}
    for name, each in kind.__dataclass_fields__.items():
        default = REQUIRED if each.default is dataclasses.MISSING else each.default
        if each.default_factory is not dataclasses.MISSING:
            default = COMPUTED
        if isinstance(annotations[name], dataclasses.InitVar):
            fields[name] = Field(annotations[name].type, name, default)
        elif each.init and name in attributes:
            fields[name] = Field(annotations[name], name, default)
    return Record(kind, "dataclass", fields, attributes)


def _attrs_class(kind: Any) -> Record:
    fields, attributes = {}, {}
    for each in kind.__attrs_attrs__:
        declared = each.type or getattr(each.validator, "type", Any)  # `instance_of` has a `type`.
        attributes[each.name] = annotation = class_annotations(kind).get(each.name, declared)
        if each.converter is None:
            annotation = with_metadata(annotation, attrs_constraints(each.validator))
        elif inspect.isfunction(converter := getattr(each.converter, "converter", each.converter)):
            taken = converter.__annotations__.get(converter.__code__.co_varnames[0], annotation)
            annotation = evaluated_annotation(taken, converter.__module__, kind)
        defaults = {"_Nothing": REQUIRED, "Factory": COMPUTED}
        default = defaults.get(type(each.default).__name__, each.default)
        if each.init:
            fields[each.name] = Field(annotation, each.alias, default)
    return Record(kind, "attrs", fields, attributes)


def _pydantic_model(kind: Any) -> Record:
    """A model or a pydantic dataclass."""
    if not kind.__pydantic_complete__ and hasattr(kind, "model_rebuild"):
        kind.model_rebuild(raise_errors=False)  # It names a class that was defined after it.
    config = getattr(kind, "model_config", None) or getattr(kind, "__pydantic_config__", {})
    by_name = config.get("populate_by_name") or config.get("validate_by_name")
    fields, attributes = {}, {}
    for name, each in kind.__pydantic_fields__.items():
        declared = with_self_as(kind, each.annotation)
        annotation = with_metadata(declared, each.metadata)
        if not each.init_var:
            # A validator runs after the constraints, and what it returns need not meet them.
            kept = declared if _has_validator(kind, name) else annotation
            attributes[name] = Any if config.get("use_enum_values") and _has_enum(kept) else kept
        aliases = getattr(each.validation_alias, "choices", [each.validation_alias])
        keyword = name if by_name else next((alias for alias in aliases if isinstance(alias, str)), name)
        default = REQUIRED if each.is_required() else each.default
        if each.init is not False:
            fields[name] = Field(annotation, keyword, COMPUTED if each.default_factory else default)
    return Record(kind, "pydantic", fields, attributes)


def _has_validator(model: Any, name: str) -> bool:
    """Whether a function has the last word on the value of a field."""
    decorated = model.__pydantic_decorators__.field_validators.values()
    if any(each.info.mode != "before" and {name, "*"} & set(each.info.fields) for each in decorated):
        return True
    kinds = {type(item).__name__ for item in model.__pydantic_fields__[name].metadata}
    return bool(kinds & {"AfterValidator", "WrapValidator", "PlainValidator"})


def _has_enum(annotation: Any) -> bool:
    return isinstance(annotation, enum.EnumType | enum.Enum) or any(map(_has_enum, get_args(annotation)))


def _with_own_constructor(record: Record) -> Record:
    """Take the fields from `__init__` if the class has one that a person wrote."""
    code = getattr(record.kind.__init__, "__code__", None)
    is_generated = code is None or code.co_filename.startswith(("<string>", "<attrs"))
    if is_generated or hasattr(record.kind, "__specc_view__"):
        return record
    return dataclasses.replace(record, fields=_parameters(record.kind))


def is_plain_class(kind: Any) -> bool:
    """Whether it is written in Python, and is not a class whose calls specc checks."""
    if kind.__module__.partition(".")[0] in _LIBRARIES_WITHOUT_RECORDS:
        return False
    if kind.__module__ == __name__ or kind.__module__.startswith("specc."):  # This code, bundled or not.
        return False
    if kind.__module__ == "pydantic.networks":  # A URL keeps its text in another form.
        return False
    if hasattr(kind, "__specc_view__") or issubclass(kind, enum.Enum) or is_protocol(kind):
        return False
    return kind.__new__ is object.__new__ and (
        kind.__init__ is object.__init__ or inspect.isfunction(kind.__init__)
    )


def _parameters(kind: Any) -> dict[str, Field]:
    """The parameters of `__init__`. One with no annotation has the type of its attribute or its default."""
    fields = {}
    owner = next(base for base in kind.__mro__ if "__init__" in vars(base))
    for each in list(inspect.signature(kind.__init__).parameters.values())[1:]:
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        default = REQUIRED if each.default is each.empty else each.default
        guess = type(default) if type(default) in (int, float, str, bool) else Any
        annotation = class_annotations(kind).get(each.name, guess)
        if each.annotation is not each.empty:
            written = {each.name: evaluated_annotation(each.annotation, owner.__module__, owner)}
            annotation = as_inherited(written, owner, kind)[each.name]
        keyword = None if each.kind is each.POSITIONAL_ONLY else each.name
        fields[each.name] = Field(annotation, keyword, default)
    return fields


@functools.cache
def _slots(kind: Any) -> list[str]:
    members = (member for base in kind.__mro__ if "__slots__" in vars(base) for member in vars(base).values())
    return [member.__name__ for member in members if isinstance(member, types.MemberDescriptorType)]


def _are_kept(given: dict[str, Any], kept: dict[str, Any] | None) -> bool:
    if kept is None or kept.keys() != given.keys():
        return False
    try:
        return all(
            value is kept[name] or (type(value) is type(kept[name]) and value == kept[name])
            for name, value in given.items()
        )
    except Exception:  # Arrays have no plain `==`.
        return False
