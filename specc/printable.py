"""Formatting users' text and counts for display."""

import re

_UNPRINTABLE = "[\0-\b\v-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# For each valid input. Any precondition drops some inputs, whereas expensive ones are valid and untested.
MANY_DROPPED, MANY_EXPENSIVE = 2, 0.1


def printable(text: str) -> str:
    """Escape direction overrides, lone surrogates, and control characters other than tab and line feed."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    """`1 module`, `2,000 inputs`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def describe_inputs(count: int, reached: int | None, dropped: int, expensive: int) -> str:
    """`2,000 inputs`, with the number that reached the postconditions if not all did, and those left out."""
    text = counted(count, "input")
    if reached is not None and reached < count:
        text += f", of which {reached:,} reached the postconditions"
    if dropped > MANY_DROPPED * count:
        text += f"; {dropped:,} more dropped as invalid"
    if expensive > MANY_EXPENSIVE * count:
        text += f"; {expensive:,} more too expensive"
    return text
