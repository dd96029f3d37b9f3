"""Boundary values: those at which code tends to go wrong for each type, and the literals in the code."""

import datetime
import enum
import itertools
import typing
from collections import abc
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any, get_args, get_origin

from specc.contracts.conditions.domain import Domain
from specc.contracts.values.annotations import buffers_for, is_union, unwrapped
from specc.contracts.values.plans import BUFFERS, Case, Stream, parts_of
from specc.search.literals import Constants

_DATES = ("2024-01-01", "2024-01-31", "2024-02-29", "2023-12-31", "1900-02-28")
EDGES: dict[Any, tuple[Any, ...]] = {
    int: (0, 1, -1, 2, 3, -2, 4, 5, 9, 10, -10, 11, 12, 100, 255, 1000, 2**31, 2**53 + 1, 10**18, -(10**18)),
    float: (0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.0, 2.5, -2.5, 0.1, 0.001, 10.0, 99.99, 1e6, -0.0),
    bool: (False, True),
    type(None): (None,),
    str: (
        "",
        "a",
        " ",
        "A",
        "0",
        "aa",
        "ab",
        "a b",
        " a ",
        "a  b",
        "aA",
        "1",
        "-1",
        "10",
        ".",
        "a\nb",
        "\t",
        "é",
    ),
    bytes: (b"", b"\x00", b"a", b"\xff", b"ab\n"),
    Decimal: tuple(map(Decimal, ("0", "1", "-1", "0.01", "0.5", "0.005", "2.5", "-0.015", "1.10", "100"))),
    Fraction: (Fraction(0), Fraction(1), Fraction(-1), Fraction(1, 2), Fraction(-1, 3), Fraction(5, 2)),
    datetime.date: tuple(map(datetime.date.fromisoformat, _DATES)),
    datetime.timedelta: tuple(datetime.timedelta(seconds=each) for each in (0, 1, -1, 60, 3600, 86400, 0.5)),
}

MOST_COMBINATIONS = 64  # Combinations multiply with each parameter, so each gives only its first values.
MOST_LITERALS = 25  # For each type. A large table of literals must not use up the budget.
DEEPEST_TYPE = 3  # This ends recursive types.


def boundary_cases(
    domain: Domain, seeds: Sequence[Case], constants: Constants, random: Random
) -> Iterator[Case]:
    """Combine the simplest boundary values, and then put each one in place of an argument of a seed."""
    edges = {}
    for key in domain.annotations:
        edges[key] = boundary_values(domain, key) or [seed[key] for seed in seeds if key in seed]
    width = max(2, int(60 ** (1 / max(1, len(edges)))))
    corners = itertools.islice(
        itertools.product(*(values[:width] for values in edges.values())), MOST_COMBINATIONS
    )
    together = [dict(zip(edges, values, strict=True)) for values in corners]
    yield from together
    yield from ({key: case[key] for key in case if key not in domain.optional} for case in together[:8])
    bases = list(seeds) or together
    if not bases:
        return
    literals: dict[type, list[Any]] = {
        kind: constants[kind][:MOST_LITERALS] for kind in (int, float, str, bytes)
    }
    numbers = [each + step for each in literals[int] for step in (0, -1, 1)]
    for key, values in edges.items():
        kinds = {type(value) for value in values}
        nearby = [kind(each) for kind in (int, float) if kind in kinds for each in numbers]
        nearby += [each for kind in (float, str, bytes) if kind in kinds for each in literals[kind]]
        nearby += [kind(each) for kind in BUFFERS if kind in kinds for each in literals[BUFFERS[kind]]]
        for value in (*values, *nearby):
            yield {**random.choice(bases), key: value}


def boundary_values(domain: Domain, key: str) -> list[Any]:
    """The boundary values of a parameter's type, the simplest first."""
    return _edges(domain.annotations[key], domain.namespace, 0)


def _edges(annotation: Any, namespace: dict[str, Any], depth: int) -> list[Any]:
    annotation = unwrapped(annotation, namespace)
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if depth > DEEPEST_TYPE:
        return []
    if origin in (Any, object):
        return _edges(int | str | float | bool | None, namespace, depth)
    if isinstance(origin, typing.TypeVar):
        return _edges(int, namespace, depth)
    if is_union(annotation):
        return list(interleaved(_edges(each, namespace, depth + 1) for each in arguments))
    if origin is typing.Literal or isinstance(origin, enum.EnumMeta):
        return list(arguments or annotation)
    if buffers := buffers_for(annotation):
        return [kind(each) for kind in buffers for each in EDGES[BUFFERS[kind]]]
    if origin in EDGES or not isinstance(origin, type):
        return list(EDGES.get(origin, ()))
    inner = [_edges(each, namespace, depth + 1) for each in arguments or [Any] if not isinstance(each, list)]
    if origin is tuple and arguments and arguments[-1] is not ...:
        return list(itertools.islice(itertools.product(*(values[:3] for values in inner)), 12))
    if not issubclass(origin, abc.Iterable) or origin.__module__ not in ("builtins", "collections.abc"):
        return []
    if issubclass(origin, abc.Mapping):
        keys = [key for key in inner[0] if not parts_of(key)]
        return [dict(zip(listed, itertools.cycle(inner[-1]), strict=False)) for listed in _listings(keys)]
    if origin in (set, frozenset):
        return [origin(listed) for listed in _listings([item for item in inner[0] if not parts_of(item)])]
    if origin is abc.Iterator:
        return [Stream(tuple(listed)) for listed in _listings(inner[0])]
    make = tuple if origin is tuple else list
    return [make(listed) for listed in _listings(inner[0])]


def _listings(items: list[Any]) -> list[list[Any]]:
    """Lists of these items that are empty, have one item, repeat an item, or differ in order."""
    first = items[:3]
    pairs = [list(pair) for pair in itertools.product(first, repeat=2)]
    triples = [list(triple) for triple in itertools.permutations(first, 3)] + [[item] * 3 for item in first]
    return [[], *([item] for item in first), *pairs, *([item] for item in items[3:12]), *triples, items[:12]]


def interleaved(sources: Iterable[Iterable[Any]]) -> Iterator[Any]:
    """The first value of each source, then the second of each, and so on."""
    rows = itertools.zip_longest(*sources, fillvalue=...)
    return (value for row in rows for value in row if value is not ...)
