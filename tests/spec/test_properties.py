"""Properties of the spec reader."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from specc.spec.fingerprint import meaning
from tests.spec.support import HEAD, WHOLE, load, sound

PIECES = [
    *"\n\t\r\0 \"'\\#:,-[]{}()&*!|>%@`=?;~é“\x85\x0c\ufeff",
    *(
        ": ",
        " #",
        "- ",
        "\n  ",
        "&a ",
        "*a",
        "<<: ",
        "---\n",
        "self.",
        "old.",
        "await ",
        "lambda: ",
        "null",
        "\\n",
    ),
]


@st.composite
def damaged_specs(draw):
    lines = WHOLE.split("\n")
    for index in draw(st.lists(st.sampled_from(range(len(lines))), min_size=1, max_size=3)):
        line, other = lines[index], draw(st.sampled_from(lines))
        cut = draw(st.integers(0, len(line)))
        inserted = line[:cut] + draw(st.sampled_from(PIECES)) + line[cut + draw(st.integers(0, 2)) :]
        swapped = line.partition(":")[0] + ":" + other.partition(":")[2]
        lines[index] = draw(
            st.sampled_from([inserted, swapped, line[:cut], line[2:], f"{line}\n{other}", ""])
        )
    return "\n".join(lines)


@settings(max_examples=200, deadline=None, database=None, derandomize=True)
@given(damaged_specs())
def test_a_damaged_spec_gives_a_spec_or_placed_errors(text):
    spec, findings = load(text)
    assert (spec is None) == any(finding.severity == "error" for finding in findings)
    assert all(finding.line <= text.count("\n") + text.count("\r") + 1 for finding in findings)
    if spec:
        assert meaning(spec) and spec.clauses() and all(each.node for _, each in spec.callables())


@pytest.mark.parametrize("style", [None, '"', "'", "|"])
@settings(max_examples=40, deadline=None, database=None, derandomize=True)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=6), flow=st.booleans())
def test_any_string_survives_any_correct_quoting(style, pieces, flow):
    example = f"f(1) == {''.join(pieces)!r}"
    document = yaml.safe_load(HEAD)
    document["functions"][0]["examples"] = [example]
    text = yaml.safe_dump(document, default_style=style, default_flow_style=flow)
    assert sound(text).functions[0].examples[0].code.text == example
