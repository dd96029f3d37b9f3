"""Writes a long value briefly, as in `list(range(1, 258))` or `'ab' * 500`, if it follows a pattern."""

import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

LONGEST_IN_FULL = 120
"""A value with more items is long. Random changes stay within this length."""
DECIMAL_BITS = 10_000  # A larger int is written in hexadecimal, since Python limits the digits of a decimal.
SHORTEST_STRETCH = 20  # Fewer items read better in full.
LONGEST_PERIOD = 60
MOST_SEGMENTS = 60  # Beyond this, the search for a pattern costs more than it saves.

_NUMBER_OR_TEXT = re.compile(r"""('[^']*'|(?<![\w.])[0-9]+(?:\.0)?(?![\w.]))""")


class Segment(NamedTuple):
    """Some items, which come `times` over. If it `counts`, its one item has the variable `i` in it."""

    items: Any
    times: int = 1
    counts: bool = False


def long_value(value: Any, write: Callable[[Any], str]) -> str | None:
    """An expression for a long string or built-in container, or None if it has no pattern.

    `write` gives the expression for one item.
    """
    kind = type(value)
    if kind in (str, bytes):
        return " + ".join(_times(repr(each.items), each.times) for each in _segments(value)) or None
    if kind is list and set(map(type, value)) == {int} and value[-1] - value[0] == len(value) - 1:
        numbers = range(value[0], value[-1] + 1)
        if value == list(numbers):  # The longest inputs are like this, so it saves writing each item.
            return f"list(range({write(numbers.start)}, {write(numbers.stop)}))"
    texts = _written_items(list(value.items() if kind is dict else value), write)
    if kind in (set, frozenset):
        texts.sort(key=lambda text: (len(text), text))
    if not (segments := _segments(texts)):
        return None
    listed = " + ".join(map(_list_expression, segments))
    return listed if kind is list else f"{kind.__name__}({listed})"


def long_statements(statements: list[str]) -> list[str]:
    """The same statements, with loops in place of their patterns if there are many."""
    segments = _segments(statements) if len(statements) > LONGEST_IN_FULL else []
    lines = []
    for items, times, counts in segments or [Segment(statements)]:
        if times > 1:
            lines.append(f"for {'i' if counts else '_'} in range({times}):")
        indent = "    " if times > 1 else ""
        lines += [indent + line for statement in items for line in statement.split("\n")]
    return lines


def are_plain_numbers(items: Any) -> bool:
    """Whether `repr` writes each of them, which is far quicker than asking what each one is."""
    kinds = set(map(type, items))
    if kinds == {int}:
        return max(map(int.bit_length, items)) < DECIMAL_BITS
    return kinds == {float} and all(map(math.isfinite, items))


def _written_items(items: list[Any], write: Callable[[Any], str]) -> list[str]:
    """An int, a float or a text that is repeated is only written once."""
    kinds = set(map(type, items))
    if kinds not in ({int}, {float}, {str}):
        return list(map(write, items))
    distinct = set(items)
    write_one = repr if are_plain_numbers(distinct) else write
    texts = dict(zip(distinct, map(write_one, distinct), strict=True))
    if kinds == {float} and 0.0 in distinct:  # It is equal to -0.0, which is written differently.
        return [texts[item] if item else repr(item) for item in items]
    return list(map(texts.__getitem__, items))


def _times(text: str, times: int) -> str:
    return f"{text} * {times}" if times > 1 else text


def _list_expression(segment: Segment) -> str:
    items, times, counts = segment
    if counts and (found := re.fullmatch(r"\((?:([0-9]+) \+ i|i)\)", items[0])):
        start = int(found[1] or 0)
        return f"list(range({start}, {start + times}))"
    if counts:
        return f"[{items[0]} for i in range({times})]"
    listed = f"[{', '.join(items)}]"
    if times == 1 or all(_NUMBER_OR_TEXT.fullmatch(item) or not set(item) & set("([{") for item in items):
        return _times(listed, times)
    return f"[item for _ in range({times}) for item in {listed}]"  # `*` would share the mutable items.


def _segments(items: Any) -> list[Segment]:
    """Divide a string, or a list of expressions. The list is empty if there are too few patterns."""
    segments: list[Segment] = []
    start = 0
    for _ in range(MOST_SEGMENTS):
        segment = _repeats(items, start) or _counts(items, start)
        if segment is None:
            segment = Segment(items[start : start + 1])
        start += len(segment.items) * segment.times
        if segment.times == 1 and segments and segments[-1].times == 1:
            segment = Segment(segments.pop().items + segment.items)
        segments.append(segment)
        if start == len(items):
            return segments
    return []


def _repeats(items: Sequence[Any], start: int) -> Segment | None:
    head = items[start : start + SHORTEST_STRETCH]
    if head[0] not in items[start + 1 : start + 1 + LONGEST_PERIOD]:
        return None
    for period in range(1, LONGEST_PERIOD + 1):
        if items[start + period : start + period + SHORTEST_STRETCH] == head:
            times = _common_length(items[start:], items[start + period :]) // period + 1
            if times > 1:
                return Segment(items[start : start + period], times)
    return None


def _counts(texts: Sequence[Any], start: int) -> Segment | None:
    """Expressions that differ only in numbers, each of which changes by a fixed step."""
    if (
        type(texts) is not list
        or len(texts) - start < SHORTEST_STRETCH
        or re.search(r'["\\]|\bb\'', texts[start])
    ):
        return None
    first, second = (_NUMBER_OR_TEXT.split(text) for text in texts[start : start + 2])
    if first[::2] != second[::2]:
        return None
    template, expression, numbers = "", "", []
    for one, other in zip(first, second, strict=True):
        if one == other:
            template, expression = template + _without_fields(one), expression + one
        elif counter := _counter(one, other):
            template, expression = template + counter[0], expression + counter[1]
            numbers.append(counter[2])
        else:
            return None
    if not numbers:
        return None
    expected, end = map(template.format, *numbers), start + SHORTEST_STRETCH
    if not all(map(operator.eq, texts[start:end], expected)):
        return None
    return Segment([expression], SHORTEST_STRETCH + _common_length(expected, texts[end:]), counts=True)


def _counter(one: str, other: str) -> tuple[str, str, Iterable[int]] | None:
    """For two numbers, or texts that differ in a number: a format, an expression in `i`, and the values."""
    for found, later in zip(re.finditer("[0-9]+", one), re.finditer("[0-9]+", other), strict=False):
        if found[0] != later[0] and len(found[0] + later[0]) < LONGEST_PERIOD:
            start, step = int(found[0]), int(later[0]) - int(found[0])
            steps = "i" if abs(step) == 1 else f"{abs(step)} * i"
            formula = f"{start} {'-' if step < 0 else '+'} {steps}".removeprefix("0 + ")
            width = f":0{len(found[0])}" if found[0] != str(start) else ""
            before, after = _without_fields(one[: found.start()]), _without_fields(one[found.end() :])
            if before:
                expression = f"f{before}{{{formula}{width}}}{after}"
            else:
                expression = f"float({formula})" if after else f"({formula})"
            return f"{before}{{{width}}}{after}", expression, itertools.count(start, step)
    return None


def _without_fields(text: str) -> str:
    """Escape text for `str.format` or an f-string."""
    return text.replace("{", "{{").replace("}", "}}")


def _common_length(ones: Iterable[Any], others: Sequence[Any]) -> int:
    """How many of the first items are equal. `others` must not be the longer."""
    return next(itertools.compress(itertools.count(), map(operator.ne, ones, others)), len(others))
