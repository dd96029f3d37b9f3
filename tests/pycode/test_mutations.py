import ast
import inspect
import textwrap

import pytest

from specc.pycode.mutations import KINDS, small_edits


def bodies(line):
    source = f"def f(a: int, b: int, xs: list[int]):\n    {line}\n"
    return {edit.source.split("\n", 1)[1].strip(): edit for edit in small_edits(source)}


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("return a < b", "return a <= b", "bound"),
        ("return range(a)", "return range(a + 1)", "bound"),
        ("return xs[:a]", "return xs[:a - 1]", "bound"),
        ("return 2 * len(xs)", "return 2 * (len(xs) - 1)", "bound"),
        ("return a // b", "return a / b", "operator"),
        ("a += b", "a = b", "operator"),
        ("return xs + [a]", "return [a] + xs", "operator"),
        ("return 0 ** a", "return (-1) ** a", "constant"),
        ("if xs: return a", "if not xs: return a", "negation"),
        ("return -a", "return a", "negation"),
        ("return min(a, b)", "return max(a, b)", "call"),
        ("return abs(a - b) * 2", "return (a - b) * 2", "call"),
        ("return a", "return b", "name"),
        ("return a and b and xs", "return a and xs", "term"),
        ("return sum(x for x in xs if x)", "return sum(x for x in xs)", "term"),
        ("xs.sort()", "pass", "statement"),
        ("return 'é' + str(a + 1)  # why", "return 'é' + str(a + 2)  # why", "constant"),
    ],
)
def test_a_slip_is_among_the_edits(old, new, kind):
    assert (bodies(old)[new].kind, bodies(old)[new].line) == (kind, 2)


def test_an_edit_says_what_it_changes():
    assert bodies("return a < b")["return a <= b"].description == "`a <= b` in place of `a < b`"
    assert bodies("xs.pop(0)")["xs.pop(1)"].description == "`xs.pop(1)` in place of `xs.pop(0)`"
    assert bodies("xs.sort()")["pass"].description == "`xs.sort()` left out"


def test_signatures_and_messages_stay():
    source = '''
        __all__ = ["f"]
        @cache(8)
        def f(a: Literal[1] = 1) -> Literal[2]:
            """Text."""
            assert a > 0
            raise ValueError("no" + "pe")
    '''
    edits = [edit.description for edit in small_edits(textwrap.dedent(source))]
    assert edits == ["`raise ValueError('no' + 'pe')` left out"]


def test_edits_of_real_code_parse_differ_and_come_in_order():
    source = inspect.getsource(textwrap.dedent) + inspect.getsource(textwrap.indent)
    edits = list(small_edits(source))
    assert len({ast.dump(ast.parse(each)) for each in [source, *(e.source for e in edits)]}) == len(edits) + 1
    assert [edit.kind for edit in edits] == sorted((edit.kind for edit in edits), key=KINDS.index)
    line = edits[0].line
    assert list(small_edits(source, {line})) == [edit for edit in edits if edit.line == line]
