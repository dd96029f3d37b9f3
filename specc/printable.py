"""Formatting users' text and counts for display."""

import re

_UNPRINTABLE = "[\0-\b\v-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Escape direction overrides, lone surrogates, and control characters other than tab and line feed."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    """`1 module`, `2,000 inputs`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
