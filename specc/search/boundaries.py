"""The values at which code tends to go wrong: the edges of each type, and the constants in sight."""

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
    datetime.date: tuple(
        map(
            datetime.date.fromisoformat,
            ("2024-01-01", "2024-01-31", "2024-02-29", "2023-12-31", "1900-02-28"),
        )
    ),
    datetime.timedelta: tuple(datetime.timedelta(seconds=each) for each in (0, 1, -1, 60, 3600, 86400, 0.5)),
}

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
    """Edges together, the smallest first. Then each edge and constant in place of an example's argument."""
    edges = {key: _edges(hint, domain.namespace, 0) for key, hint in domain.annotations.items()}
    for key in edges:
        edges[key] = edges[key] or [seed[key] for seed in seeds if key in seed]
    width = max(2, int(60 ** (1 / max(1, len(edges)))))
    corners = itertools.islice(itertools.product(*(values[:width] for values in edges.values())), 64)
    together = [dict(zip(edges, values, strict=True)) for values in corners]
    yield from together
    yield from ({key: case[key] for key in case if key not in domain.optional} for case in together[:8])
    bases = list(seeds) or together
    for key, values in edges.items() if bases else ():
        kinds = {type(value) for value in values}
        numbers = [each + step for each in constants[int][:25] for step in (0, -1, 1)]
        nearby = [kind(each) for kind in (int, float) if kind in kinds for each in numbers]
        nearby += [each for kind in (float, str, bytes) if kind in kinds for each in constants[kind][:25]]
        nearby += [kind(each) for kind in BUFFERS if kind in kinds for each in constants[BUFFERS[kind]][:25]]
        for value in (*values, *nearby):
            yield {**random.choice(bases), key: value}


def _edges(annotation: Any, namespace: dict[str, Any], depth: int) -> list[Any]:
    annotation = unwrapped(annotation, namespace)
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if depth > 3:
        return []
    if origin in (Any, object) or isinstance(origin, typing.TypeVar):
        return _edges(
            int if isinstance(origin, typing.TypeVar) else int | str | float | None, namespace, depth
        )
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
    make: Any = (
        (lambda items: Stream(tuple(items))) if origin is abc.Iterator else tuple if origin is tuple else list
    )
    return [make(listed) for listed in _listings(inner[0])]


def _listings(items: list[Any]) -> list[list[Any]]:
    """Empty, single, repeated, and in each order."""
    first = items[:3]
    pairs = [list(pair) for pair in itertools.product(first, repeat=2)]
    triples = [list(triple) for triple in itertools.permutations(first, 3)] + [[item] * 3 for item in first]
    return [[], *([item] for item in first), *pairs, *([item] for item in items[3:12]), *triples, items[:12]]


def _interleaved(lists: Iterable[list[Any]]) -> list[Any]:
    rows = itertools.zip_longest(*lists, fillvalue=...)
    return [value for row in rows for value in row if value is not ...]


def _literals(source: str) -> Iterator[Any]:
    tree = ast.parse(source)
    prose = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.UnaryOp)
            and isinstance(node.op, ast.USub)
            and isinstance(node.operand, ast.Constant)
        ):
            if isinstance(node.operand.value, int | float):
                yield -node.operand.value
        elif isinstance(node, ast.Constant) and id(node) not in prose:
            value = node.value
            if (
                (type(value) is int and value < 10**30)
                or (isinstance(value, float) and value < 1e12)
                or isinstance(value, str | bytes)
                and len(value) <= 64
            ):
                yield value
