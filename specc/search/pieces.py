"""Lists the values inside an input, and puts others in their places."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from specc.contracts.values.plans import Case, Recipe, Step, parts_of

PiecePath = tuple[Any, ...]
"""A parameter's name, and then the index of a part at each level."""

FIRST_ITEMS = 3  # The items of a list are alike, so its first few stand for all.
FIRST_FIELDS = 12  # For a record, a tuple or a sequence of calls, whose parts differ.
LONGEST_FIXED_TUPLE = 4  # A longer tuple is taken to be a sequence of like items.


class Piece(NamedTuple):
    """An argument, or a value inside one. Pieces that only differ in their item of a list share a `role`."""

    path: PiecePath
    role: tuple[Any, ...]
    value: Any


def pieces_of(case: Case, pinned: Collection[str] = ()) -> list[Piece]:
    """Each container comes before its parts. The `pinned` parameters are left out."""
    arguments = (Piece((key,), (key,), value) for key, value in case.items() if key not in pinned)
    return [piece for argument in arguments for piece in _with_parts(argument)]


def first_of_each_role(pieces: Iterable[Piece], count: int = 1) -> list[Piece]:
    kept: list[Piece] = []
    for piece in pieces:
        if sum(each.role == piece.role for each in kept) < count:
            kept.append(piece)
    return kept


def with_pieces(case: Case, changes: Mapping[PiecePath, Any]) -> Case:
    """Make all the changes at once. Raises if a container refuses its new parts."""
    changed = dict(case)
    for key, inside in _by_first_step(changes).items():
        changed[key] = _changed_value(case.get(key), inside)
    return changed


def _changed_value(value: Any, changes: Mapping[PiecePath, Any]) -> Any:
    if () in changes:
        return changes[()]
    parts = parts_of(value)
    assert parts is not None
    for index, inside in _by_first_step(changes).items():
        parts.items[index] = _changed_value(parts.items[index], inside)
    return parts.rebuild(parts.items)


def _by_first_step(changes: Mapping[PiecePath, Any]) -> dict[Any, dict[PiecePath, Any]]:
    grouped: dict[Any, dict[PiecePath, Any]] = {}
    for path, value in changes.items():
        grouped.setdefault(path[0], {})[path[1:]] = value
    return grouped


def _with_parts(piece: Piece) -> Iterator[Piece]:
    yield piece
    if parts := parts_of(piece.value):
        for index, name in enumerate(_part_names(piece.value, len(parts.items), parts.resizable)):
            yield from _with_parts(Piece((*piece.path, index), (*piece.role, name), parts.items[index]))


def _part_names(value: Any, count: int, resizable: bool) -> list[Any]:
    """What each of the first parts adds to the role. The items of a list all add None."""
    if type(value) is Recipe:
        return [step.method for step in value.steps[:FIRST_FIELDS]]
    if type(value) is Step:
        return list(value.arguments)
    if type(value) is dict and count <= FIRST_FIELDS and len(set(map(type, value.values()))) > 1:
        return list(value)  # Values of several types suggest a record, such as a `TypedDict`.
    if not resizable or (type(value) is tuple and count <= LONGEST_FIXED_TUPLE):
        return list(range(min(count, FIRST_FIELDS)))
    return [None] * min(count, FIRST_ITEMS)
