"""Reports what an `Annotated` type carries that specc cannot read, and so cannot check."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, get_args, get_origin

from specc.contracts.exceptions import InvalidSpec
from specc.contracts.values.annotations import class_annotations, is_typed_dict, type_and_constraints
from specc.contracts.values.constraints import Constraint
from specc.contracts.values.printing import brief, scrubbed
from specc.contracts.values.records import record_of
from specc.jobs.spec_faults import UNREAD_METADATA

_ADVICE = "use a constraint that specc reads, such as `annotated_types.Predicate`, or state it as a condition"


def constraint_faults(annotations: Iterable[Any], namespace: dict[str, Any]) -> Iterator[InvalidSpec]:
    """An item that declares itself a constraint is an error. Any other may be meant for another tool."""
    seen: list[Any] = []
    for annotation in annotations:
        for item in _unreadable_items(annotation, namespace, seen):
            shown = brief(scrubbed(repr(item)))
            if _is_declared_constraint(item):
                fault = InvalidSpec("unreadable-constraint", f"specc cannot read the constraint {shown}")
            else:
                message = (
                    f"specc cannot read {shown} in `Annotated`, so any limit that it sets is not checked"
                )
                fault = InvalidSpec(UNREAD_METADATA, message)
            fault.with_help(_ADVICE)
            yield fault


def _unreadable_items(annotation: Any, namespace: dict[str, Any], seen: list[Any]) -> Iterator[Any]:
    constraints: list[Constraint] = []
    with contextlib.suppress(Exception):  # An annotation that cannot be evaluated is reported elsewhere.
        annotation, constraints = type_and_constraints(annotation, namespace)
    yield from (limit for name, limit in constraints if name == "unreadable")
    if annotation in seen:
        return
    seen.append(annotation)
    origin = get_origin(annotation) or annotation
    inner = [] if getattr(origin, "_name", "") == "Literal" else list(get_args(annotation))
    if isinstance(annotation, list):  # the parameters of a `Callable`
        inner = annotation
    elif is_typed_dict(origin):
        inner += class_annotations(origin).values()
    elif isinstance(origin, type) and (record := record_of(origin)) and record.style != "pydantic":
        inner += (*record.field_types.values(), *record.attributes.values())  # pydantic enforces its own.
    for each in inner:
        yield from _unreadable_items(each, namespace, seen)


def _is_declared_constraint(item: Any) -> bool:
    return any(base.__name__ == "BaseMetadata" for base in type(item).__mro__)
