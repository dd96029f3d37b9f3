"""The scope analysis, with the standard `symtable` module as its oracle."""

import symtable
import textwrap

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from specc.pycode.parsing import parse
from specc.pycode.scopes import ScopeAnalysis, free_names
from tests.spec.support import HEAD, faults

NAMES = st.sampled_from("abcd")


def filled(*templates, **parts):
    """One of the templates, with a drawn text for each of its fields."""
    return st.builds(str.format, st.sampled_from(templates), **parts)


def indented(statements):
    return "\n".join(statements).replace("\n", "\n ")


EXPRESSIONS = st.recursive(
    NAMES,
    lambda inner: filled(
        "({x}, {y})",
        "({n} := {x})",
        "(lambda {n}={x}: {y})",
        "({x} for {n} in {y})",
        "({x} for {n} in () for _ in {y})",
        n=NAMES,
        x=inner,
        y=inner,
    ),
    max_leaves=3,
)
SIMPLE = ["{x}", "{n} = {x}", "{n} += {x}", "del {n}", "import m as {n}", "global {n}", "nonlocal {n}"]
STATEMENTS = st.recursive(
    filled(*SIMPLE, n=NAMES, x=EXPRESSIONS),
    lambda inner: filled(
        "def {n}({m}={x}):\n {body}",
        "@{x}\ndef {n}():\n {body}",
        "class {n}({x}):\n {body}",
        "for {n} in {x}:\n {body}",
        "try: pass\nexcept {x} as {n}:\n {body}",
        "match {x}:\n case [*{n}]: pass\nif {m}:\n {body}",
        n=NAMES,
        m=NAMES,
        x=EXPRESSIONS,
        body=st.lists(inner, min_size=1, max_size=3).map(indented),
    ),
    max_leaves=6,
)


def tables(table):
    yield table
    for child in table.get_children():
        yield from tables(child)


@settings(max_examples=200, deadline=None, database=None, derandomize=True)
@given(STATEMENTS)
def test_scopes_agree_with_the_compiler(source):
    try:
        module, *inner = tables(symtable.symtable(source, "<test>", "exec"))
    except SyntaxError:
        assume(False)
    symbols = [(table, each) for table in inner for each in table.get_symbols() if each.get_name() != ".0"]
    analysis = ScopeAnalysis(parse(source).body)

    scopes = set(analysis.scope_of.values()) - {analysis.module}
    local = [[each.get_name() for owner, each in symbols if owner is t and each.is_local()] for t in inner]
    assert sorted(sorted(scope.bound) for scope in scopes) == sorted(map(sorted, local))

    found = {use.name for use in analysis.global_uses()}
    certain = {*module.get_identifiers(), *(each.get_name() for _, each in symbols if each.is_global())}
    # A class body looks outside for a name that it has yet to bind, which `symtable` cannot show.
    in_classes = {each.get_name() for t, each in symbols if t.get_type() == "class" and each.is_local()}
    assert certain <= found <= certain | in_classes


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("def f():\n global n\n n = n + 1", {"n"}),
        ("def f():\n n = n + 1", set()),
        ("class A:\n k = 1\n def f(self): return k", {"k"}),
        ("class A:\n k = 1\n j = k", set()),
        ("class A:\n k = k", {"k"}),
        ("x: 'Foo'", {"Foo"}),
        ("x: Literal['Foo']", {"Literal"}),
    ],
)
def test_the_names_that_a_statement_reads_from_outside(source, names):
    assert free_names(parse(source).body[0]) == names


@pytest.mark.parametrize("section", ["types", "helpers"])
@pytest.mark.parametrize(
    ("source", "rules"),
    [
        ("class A:\n k = 1\n def g(self): return k", ["unknown-name"]),
        ("class A:\n part: B\n class B: pass", []),
        ("def g():\n global n\n n = 0\n return n", []),
        ("def g(x: 'metres'): pass", []),
    ],
)
def test_a_spec_is_refused_only_for_a_name_that_python_would_miss(section, source, rules):
    assert [rule for rule, _ in faults(f"{HEAD}{section}: |\n{textwrap.indent(source, '  ')}")] == rules
