"""Reads a model's own tests and reviews, for `test-first` and `self-review`. They are never run."""

import ast
import re

from specc.pycode.parsing import parse
from specc.pycode.source import identifiers

_MAX_TESTS = 5
_MAX_TEST_LENGTH = 200
_MAX_REVIEW_LENGTH = 1000
_APPROVAL = re.compile(
    r"\W*(?:OK\b|\Z|(?:\S+ ){1,4}(?:is|looks) (?:correct|right|OK)\b(?!,? (?:but|except|only|for)\b))", re.I
)


def own_tests(reply: str, unit: str) -> list[str]:
    """The one-line assertions that name the unit."""
    lines = dict.fromkeys(line.strip() for line in reply.splitlines())
    tests = (line for line in lines if len(line) <= _MAX_TEST_LENGTH and unit in identifiers(line))
    return list(filter(_is_assertion, tests))[:_MAX_TESTS]


def review_objection(review: str) -> str:
    """What a review finds wrong. Empty if it finds nothing."""
    return "" if _APPROVAL.match(review) else review.strip()[:_MAX_REVIEW_LENGTH]


def _is_assertion(line: str) -> bool:
    try:
        return [type(node) for node in parse(line).body] == [ast.Assert]
    except SyntaxError:
        return False
