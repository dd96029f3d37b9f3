"""Things that may be true of a call's arguments, in the order in which people tend to rule them out.

They are only guesses. The caller keeps those that are true of the call and of no example.
"""

import ast
import itertools
import math
from collections.abc import Iterator, Mapping, Sized
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any, NamedTuple

from specc.contracts.conditions.functions import Contract
from specc.contracts.session import Session
from specc.contracts.values.copying import clone
from specc.contracts.values.plans import Case
from specc.contracts.values.printing import ValuePrinter
from specc.contracts.values.records import record_of
from specc.pycode.nodes import last_name
from specc.pycode.parsing import parse_expression

_MAX_ITEMS = 8
"""How many items of a collection, and characters of a text, are looked at."""
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_OPPOSITES |= {"in": "not in", "not in": "in", "is": "is not"}


class Fact(NamedTuple):
    """A condition, and its opposite as a person would write it."""

    holds: str
    opposite: str


class _Subject(NamedTuple):
    """An argument, or a field of one, with the Python that names it."""

    text: str
    value: Any
    guard: Fact | None = None
    """For a parameter of several types, what must be true before anything else can be asked of it."""


def facts_about(session: Session, contract: Contract, values: Case) -> Iterator[Fact]:
    """Edge values come first, then relations between arguments, then shapes, and last mere sizes."""
    subjects = list(_subjects(session, contract, values))
    arguments = [each for each in subjects if not each.text.startswith(("self.", "len(self)"))]
    for subject in arguments:
        yield from (_guarded(fact, subject) for fact in _edges(subject.text, subject.value))
    for (index, one), (other_index, other) in itertools.permutations(enumerate(subjects), 2):
        if index < len(arguments):
            yield from (_guarded(fact, one, other) for fact in _relations(one, other, index < other_index))
    for subject in subjects[len(arguments) :]:
        yield from _edges(subject.text, subject.value)
    for one, other in itertools.permutations(subjects[len(arguments) :], 2):
        if isinstance(one.value, Sized) and type(other.value) is int:
            yield _compare(f"len({one.text})", ">=", other.text)
    for describe in (_shapes, _sizes):
        for subject in subjects:
            yield from (_guarded(fact, subject) for fact in describe(subject.text, subject.value))


def only_this_call(session: Session, contract: Contract, values: Case) -> Fact | None:
    """That each argument has just this value."""
    printer = ValuePrinter(session.run.spell, {})
    facts = [_compare(name, "==", printer.value(values[name])) for name in contract.annotations]
    return _all_of(facts) if facts else None


def _subjects(session: Session, contract: Contract, values: Case) -> Iterator[_Subject]:
    """The arguments with their fields, and then what `self` shows."""
    for name, annotation in contract.annotations.items():
        value = values[name]
        guard = _guard(name, value, annotation)
        yield _Subject(name, value, guard)
        yield from (_Subject(*field, guard) for field in _fields(name, value))
    if "self" not in values:
        return
    cls = session.classes[contract.name.partition(".")[0]]
    readers = [f"self.{name}" for name in cls.spec.attributes]
    readers += [f"self.{each.spec.name}" for each in cls.methods if each.is_property and each is not contract]
    if isinstance(values["self"], Sized):
        readers.append("len(self)")
    for text in readers:
        with suppress(Exception):
            yield _Subject(text, session.run.enter("raw", eval, text, {"self": clone(values["self"])}))


def _fields(text: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The public fields of a record, each with the Python that reads it."""
    record = record_of(type(value))
    if not record:
        return
    for name in record.attributes:
        if not name.startswith("_") and hasattr(value, name):
            yield f"{text}.{name}", getattr(value, name)


def _guard(name: str, value: Any, annotation: str) -> Fact | None:
    match parse_expression(annotation):
        case _ if value is None:
            return None
        case ast.BinOp(ast.Name() | ast.Subscript(), ast.BitOr(), ast.Constant(None)):
            return Fact(f"{name} is not None", f"{name} is None")
        case ast.Subscript(kind) if last_name(kind) == "Optional":
            return Fact(f"{name} is not None", f"{name} is None")
        case ast.BinOp() | ast.Subscript(ast.Name("Union")):
            return _test(f"isinstance({name}, {type(value).__name__})")
    return None


def _guarded(fact: Fact, *subjects: _Subject) -> Fact:
    guards = dict.fromkeys(subject.guard for subject in subjects if subject.guard)
    return _all_of([*guards, fact])


def _all_of(facts: list[Fact]) -> Fact:
    return Fact(" and ".join(each.holds for each in facts), " or ".join(each.opposite for each in facts))


def _edges(text: str, value: Any) -> Iterator[Fact]:
    """Missing, empty, negative and the like."""
    if value is None:
        yield _compare(text, "is", "None")
    elif _is_number(value):
        if isinstance(value, float) and not math.isfinite(value):
            yield _lacks(f"math.isfinite({text})")
        yield from (_compare(text, sign, "0") for sign in ("<", "<=", "=="))
    elif isinstance(value, Sized):
        yield Fact(f"len({text}) == 0", f"len({text}) > 0")
        if isinstance(value, str):
            yield _compare(f"{text}.strip()", "==", "''")


def _relations(one: _Subject, other: _Subject, is_first: bool) -> Iterator[Fact]:
    if _is_ordered(one.value) and _is_ordered(other.value):
        if is_first:
            yield from (_compare(one.text, sign, other.text) for sign in (">", ">="))
    elif isinstance(other.value, Sized):
        if type(one.value) is int and isinstance(other.value, str | bytes | list | tuple):
            yield _compare(one.text, ">", f"len({other.text})")
            yield _compare(one.text, ">=", f"len({other.text})")
        if type(one.value) is not type(other.value) or isinstance(one.value, str):
            yield from (_compare(one.text, sign, other.text) for sign in ("not in", "in"))
        if type(one.value) is type(other.value) and is_first:
            yield _compare(f"len({one.text})", "!=", f"len({other.text})")


def _shapes(text: str, value: Any) -> Iterator[Fact]:
    if isinstance(value, bool):
        yield _test(text) if value else _lacks(text)
    elif isinstance(value, Enum):
        yield _compare(text, "is", f"{type(value).__name__}.{value.name}")
    elif isinstance(value, str):
        yield from _text_shapes(text, value)
    elif isinstance(value, Mapping):
        yield from _item_shapes(f"{text}.values()", value.values())
        yield from _item_shapes(text, value)
    elif isinstance(value, list | tuple | set | frozenset):
        yield from _item_shapes(text, value)
        yield Fact(f"len(set({text})) < len({text})", f"len(set({text})) == len({text})")
        if isinstance(value, list):
            yield _compare(text, "!=", f"sorted({text})")
            yield _compare(f"len({{len(row) for row in {text}}})", ">", "1")


def _text_shapes(text: str, value: str) -> Iterator[Fact]:
    yield from (_lacks(f"{text}.{test}()") for test in ("isascii", "isprintable"))
    yield _compare(text, "!=", f"{text}.strip()")
    marks = [each for each in dict.fromkeys(value) if not each.isalnum()]
    yield from (_compare(repr(mark), "in", text) for mark in marks[:_MAX_ITEMS])
    yield from (_lacks(f"{text}.{test}()") for test in ("isdigit", "isalpha"))
    yield Fact(f"any(c.isdigit() for c in {text})", f"not any(c.isdigit() for c in {text})")
    yield from (_compare(text, "!=", f"{text}.{case}()") for case in ("lower", "upper"))


def _item_shapes(text: str, items: Any) -> Iterator[Fact]:
    name = "each" if text == "item" else "item"
    for item in itertools.islice(items, _MAX_ITEMS):
        parts = [(name, item), *_fields(name, item)]
        for fact in (fact for part in parts for fact in _edges(*part)):
            yield Fact(
                f"any({fact.holds} for {name} in {text})", f"all({fact.opposite} for {name} in {text})"
            )


def _sizes(text: str, value: Any) -> Iterator[Fact]:
    if type(value) in (int, float):
        yield from (_compare(text, sign, repr(value)) for sign in (">=", "<="))
    elif isinstance(value, Sized):
        yield from (_compare(f"len({text})", sign, str(len(value))) for sign in ("<=", ">="))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _is_ordered(value: Any) -> bool:
    return _is_number(value) or isinstance(value, date | time | timedelta)


def _compare(left: str, sign: str, right: str) -> Fact:
    return Fact(f"{left} {sign} {right}", f"{left} {_OPPOSITES[sign]} {right}")


def _test(text: str) -> Fact:
    return Fact(text, f"not {text}")


def _lacks(text: str) -> Fact:
    return Fact(f"not {text}", text)
