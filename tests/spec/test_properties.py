"""Seeded properties of the reader."""

import random

import pytest
import yaml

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


def damaged(text, rng):
    lines = text.split("\n")
    for _ in range(rng.randint(1, 3)):
        index, other = rng.randrange(len(lines)), rng.choice(lines)
        line = lines[index]
        cut = rng.randint(0, len(line))
        inserted = line[:cut] + rng.choice(PIECES) + line[cut + rng.randint(0, 2) :]
        swapped = line.partition(":")[0] + ":" + other.partition(":")[2]
        lines[index] = rng.choice([inserted, inserted, swapped, line[:cut], line[2:], f"{line}\n{other}", ""])
    return "\n".join(lines)


def check_damaged(text):
    spec, findings = load(text)
    assert (spec is None) == any(finding.severity == "error" for finding in findings)
    assert all(finding.line <= text.count("\n") + text.count("\r") + 1 for finding in findings)
    if spec:
        assert meaning(spec) and spec.clauses() and all(each.node for _, each in spec.callables())


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_spec_gives_a_spec_or_placed_errors(seed):
    rng = random.Random(seed)
    for _ in range(50):
        check_damaged(damaged(WHOLE, rng))


@pytest.mark.parametrize("style", [None, '"', "'", "|"])
def test_any_string_survives_any_correct_quoting(style):
    rng = random.Random(0)
    for _ in range(40):
        example = f"f(1) == {''.join(rng.choices(PIECES, k=4))!r}"
        document = yaml.safe_load(HEAD)
        document["functions"][0]["examples"] = [example]
        text = yaml.safe_dump(document, default_style=style, default_flow_style=rng.random() < 0.3)
        assert sound(text).functions[0].examples[0].code.text == example
