"""Boundary values: those at which code tends to go wrong for each type, and the literals in the code."""

import ast
import datetime
import enum
import itertools
import typing
from collections import abc, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any, get_args, get_origin

from specc.contracts.conditions.domain import Domain
from specc.contracts.examples import examples_of
from specc.contracts.session import Session
from specc.contracts.values.plans import BUFFERS, Case, Stream, parts_of
from specc.contracts.values.type_checks import buffers_for, is_union, unwrapped
from specc.search.generate.scalars import LARGEST_FLOAT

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

Constants = defaultdict[type, list[Any]]


def constants_in(session: Session) -> Constants:
    """The literals of the code and of the spec, by type. Holdouts are left out."""
    spec = session.spec
    texts = [session.sources[spec.name], spec.helpers, *(example.code for _, example in examples_of(spec))]
    for contract in session.contracts.values():
        clauses = [*contract.preconditions, *(each for _, each in contract.raises), *contract.postconditions]
        texts += [clause.source for clause in clauses]
    texts += [f"(\n{text}\n)" for law in spec.laws for text in (*law.given, law.holds)]
    texts += [f"(\n{text}\n)" for cls in spec.classes for text in cls.invariants]
    found: Constants = defaultdict(list)
    for kind, value in dict.fromkeys((type(value), value) for text in texts for value in _literals(text)):
        found[kind].append(value)
    return found


def boundary_cases(
    domain: Domain, seeds: Sequence[Case], constants: Constants, random: Random
) -> Iterator[Case]:
    """Combine the simplest boundary values, and then put each one in place of an argument of a seed."""
    edges = {key: _edges(hint, domain.namespace, 0) for key, hint in domain.annotations.items()}
    for key in edges:
        edges[key] = edges[key] or [seed[key] for seed in seeds if key in seed]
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


def _edges(annotation: Any, namespace: dict[str, Any], depth: int) -> list[Any]:
    annotation = unwrapped(annotation, namespace)
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if depth > DEEPEST_TYPE:
        return []
    if origin in (Any, object):
        return _edges(int | str | float | None, namespace, depth)
    if isinstance(origin, typing.TypeVar):
        return _edges(int, namespace, depth)
    if is_union(annotation):
        return _interleaved(_edges(each, namespace, depth + 1) for each in arguments)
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


def _interleaved(lists: Iterable[list[Any]]) -> list[Any]:
    rows = itertools.zip_longest(*lists, fillvalue=...)
    return [value for row in rows for value in row if value is not ...]


def _literals(source: str) -> Iterator[Any]:
    """Leave out docstrings, and literals too large to be useful inputs."""
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        match node:
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                yield -number
            case ast.Constant(value) if node not in docstrings:
                if (type(value) is int and value < 10**30) or (
                    type(value) is float and value < LARGEST_FLOAT
                ):
                    yield value
                if isinstance(value, str | bytes) and len(value) <= 64:
                    yield value
