import pytest

from specc.models.early_stop import first_unused_statement, is_repeating

START = '```python\ndef area(r: float) -> float:\n    """A circle\'s."""'


def kept(written, start=START):
    return written[: first_unused_statement(start, written)]


@pytest.mark.parametrize(
    "extra",
    ["print(area(2))\n", "assert area(0) == 0\n", "def volume(r):\n", "x = area(1)\n", "if __name__:\n"],
)
def test_a_reply_ends_before_what_the_function_does_not_use(extra):
    body = "\n    return 3.14 * r * r\n\n"
    assert kept(f"{body}{extra}    more") == body


@pytest.mark.parametrize(
    "written",
    [
        "\n    return PI * sq(r)\n\n# Helpers\n@cache\ndef sq(x):\n    return x * x\n\nPI: float = 3.14\n",
        "\n    return math.pi * r * r\n\nimport math\nfrom math import pi\n",
        '\n    note = """\nround\n"""\n    return max(\n        r, 0\n)\n',
        "\n    return square(r)\n\ndef squ",
    ],
)
def test_what_it_may_need_is_kept(written):
    assert first_unused_statement(START, written) is None


@pytest.mark.parametrize("start", ["", "```python\nassert area(", "```python\ndef"])
def test_only_a_definition_that_was_started_ends_early(start):
    assert first_unused_statement(start, "1) == 3\nassert area(0) == 0\n") is None


def test_a_reply_that_repeats_long_lines_three_times_is_repeating():
    lines = "    if radius > 10:\n        radius = radius - math.sqrt(radius)\n"
    assert is_repeating(f"\n    x = 1\n{3 * lines}    if")
    assert not is_repeating(2 * lines) and not is_repeating(9 * "        [0, 0, 0],\n")
