"""From the call and the value that an author gives to an example."""

import pytest

from specc.review.answers.calls import read_call, read_expression
from tests.spec.support import sound

SPEC = sound("""\
types: from collections.abc import Iterator
functions:
  - {signature: "def upto(n: int) -> Iterator[int]", examples: "list(upto(0)) == []"}
  - {signature: "def f(x: object) -> object", examples: f(1) == 1}
classes:
  - signature: class Box
    methods:
      - {signature: "def __len__(self) -> int", postconditions: result >= 0}
""")


@pytest.mark.parametrize(
    ("call", "value", "example", "callee"),
    [
        ("f('é')  # Why.", "1, 2  # Both.", "f('é') == (1, 2)", "f"),
        ("f(1)", "None", "f(1) is None", "f"),
        ("1 in f([1])", "1 < 2", "(1 in f([1])) == (1 < 2)", "f"),
        ("f('\x1b')", "-1", "f('\\x1b') == -1", "f"),
        ("upto(2)", "[0, 1]", "list(upto(2)) == [0, 1]", "upto"),
        ("len(f([]))", "0", "len(f([])) == 0", "f"),
        ("len(Box())", "0", "len(Box()) == 0", "__len__"),
        ("  b = Box()\r\n  f(b)\r\n  len(b)", "0", "b = Box()\n_ = f(b)\nlen(b) == 0", "__len__"),
    ],
)
def test_the_example_says_what_was_meant(call, value, example, callee):
    read = read_call(SPEC, call)
    assert (read.example(read_expression(value, "the value")).code.text, read.callee) == (example, callee)
