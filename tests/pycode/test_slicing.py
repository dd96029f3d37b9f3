"""Dependency slices, as the vendored wrappers show them."""

import ast
import textwrap

import pytest

from specc.pycode.parsing import parse
from specc.pycode.slicing import Dependencies
from tests.vendor.conftest import wrapped  # noqa: F401

FILLERS = [
    "def _fill(): RATES['a'] = 2\n_fill()",
    "def _put(table): table['a'] = 2\ndef _fill(): _put(RATES)\n_fill()",
    "def _fill():\n    global RATES\n    RATES = {'a': 2}\n_DONE = _fill()",
    "def _add(key): RATES[key] = 2\nfor _key in 'a': _add(_key)",
    "_ALIAS = RATES\n_ALIAS['a'] = 2",
    "def _rate(f): RATES[f.__name__] = f()\n@_rate\ndef a(): return 2",
    "RATES.update(a=2)\ndef _setup(): st.register_type_strategy(complex, st.sampled_from(RATES))\n_setup()",
]


@pytest.mark.parametrize("filler", FILLERS)
def test_vendored_wrappers_keep_what_fills_a_table(wrapped, filler):  # noqa: F811
    spec = (
        f"helpers: |\n  RATES = {{}}\n{textwrap.indent(filler, '  ')}\n"
        "functions:\n  - signature: 'def rate(key: str) -> int'\n"
        "    preconditions: key in RATES\n    postconditions: result == RATES[key]\n"
    )
    checked, _ = wrapped(spec, "def rate(key): return 2")
    assert checked.rate("a") == 2
    with pytest.raises(checked.PreconditionError):
        checked.rate("b")


def test_a_slice_leaves_out_what_is_not_needed_and_stops_where_asked():
    dependencies = Dependencies(parse("a = 1\nb = a\nc = lambda a: b\nd = c\nprint(0)").body)
    assert dependencies.slice(["c"]).names == ["c", "b", "a"]
    assert list(map(ast.unparse, dependencies.slice(["d"], stop=["c"]).statements)) == ["d = c"]
    assert list(map(ast.unparse, dependencies.cautious_slice(["a"]))) == ["print(0)", "a = 1"]
