import textwrap

import pytest

from specc.emit.module import assemble
from specc.jobs.compare import Difference
from specc.review.audit import mutants
from specc.review.audit.trivial import trivial_programs
from specc.review.differences.examples import entry_for, example_for
from specc.spec.reader import parse_spec
from specc.spec.unit_code import ModuleUnits

HEAD = 'functions:\n  - signature: "def f(x: str) -> object"\n    examples:\n'


def module(text, **code):
    spec, findings = parse_spec(textwrap.dedent(text), "m", "specs/m.yaml")
    assert spec, findings
    return ModuleUnits(spec, assemble(spec, {name: textwrap.dedent(each) for name, each in code.items()}))


def loaded(rival, name):
    exec(rival.source, names := {})
    return names[name]


@pytest.mark.parametrize(
    "code",
    [
        "f('a') == 1",
        "f('a') == {'a': 1}",
        "f(' #') == ''",
        "f('\\n: ') == \"'\"",
        "f('é\\x85') == ['- ', '\\\\']",
        "x = f('a: ')\ntry:\n    f('')\nexcept ValueError:\n    pass\nx == 1",
    ],
)
@pytest.mark.parametrize("raises", [None, "ValueError"])
def test_an_entry_is_read_back_as_it_was_meant(code, raises):
    difference = Difference(code, f"raises {raises}('no')", "1", None if raises else code)
    entry = entry_for(example_for(difference), "f")
    spec, findings = parse_spec(f"{HEAD}{textwrap.indent(entry, ' ' * 6)}\n", "m", "m.yaml")
    assert not findings
    assert [(each.code.text.strip(), each.raises) for each in spec.functions[0].examples] == [(code, raises)]


def test_trivial_programs_keep_the_checks_and_partial_ones_the_examples():
    spec = """
        functions:
          - signature: "def double(n: int) -> int"
            raises: {ValueError: n < 0}
            examples: [double(3) == 6]
            holdout: [double(n=7) == 14]
    """
    code = "def double(n):\n    if n < 0:\n        raise ValueError\n    n *= 2\n    return n\n"
    programs = list(trivial_programs(module(spec, double=code)))
    answers = {"trivial": set(), "partial": set()}
    for rival in programs:
        double = loaded(rival, "double")
        answers[rival.kind].add((double(7), double(8)))
        with pytest.raises(ValueError):
            double(-1)
    assert answers["trivial"] == {(7, 8), (0, 0), (1, 1), (-1, -1)}
    assert answers["partial"] == {(14, each) for each in (8, 0, 1, -1, 15, 17)}


def test_helpers_are_mutated_and_types_are_not():
    spec = """
        types: LIMIT = 9
        functions:
          - {signature: "def f(n: int) -> int", examples: [f(1) == 1]}
          - {signature: "def g(n: int) -> int", examples: [g(1) == 1]}
    """
    code = "def _cap(n):\n    return min(n, LIMIT)\ndef {}(n):\n    return _cap(n)\n"
    built = module(spec, f=code.format("f"), g=code.format("g"))
    rivals, untried = mutants.mutants_of(built)
    assert not untried and {loaded(rival, "LIMIT") for rival in rivals} == {9}
    assert {rival.units for rival in rivals if "min(" in rival.description} == {("f", "g")}
    fewer, untried = mutants.mutants_of(built, limit=2)
    assert (len(fewer), untried) == (4, len(rivals) - 4)


def test_a_float_is_pinned_no_closer_than_is_needed():
    def pinned(other):
        return example_for(Difference("f(1)", repr(1 / 3), other, f"f(1) == {1 / 3}")).code.text

    assert pinned("0.5") == f"f(1) == approx({1 / 3})"
    assert pinned("0.3333333") == pinned("None") == f"f(1) == {1 / 3}"
