"""One depth limit holds for every command."""

import textwrap

import pytest

from specc.lower.lowering import lower
from specc.pycode.parsing import MAX_DEPTH
from tests.spec.support import sound

SPEC = """\
functions:
  - signature: "def same(x: int) -> int"
    postconditions: result == x
    skip: [symbolic]
"""


def branching(count):
    branches = "".join(f"    elif x == {number}:\n        return x\n" for number in range(count))
    return f"def same(x: int) -> int:\n    if x < 0:\n        return x\n{branches}    return x\n"


@pytest.mark.parametrize(("count", "code"), [(170, 0), (MAX_DEPTH, 1)])
def test_verify_and_adopt_agree_on_a_long_chain_of_branches(project, count, code):
    project.spec("same", SPEC)
    project.write("given.py", branching(count))
    assert [project.run(command, "same", "given.py").code for command in ("verify", "adopt")] == [code, code]


@pytest.mark.slow
@pytest.mark.parametrize(
    "nested", ["x" + " + 1" * 190, "abs(" * 190 + "x" + ")" * 190, "-" * 190 + "x"], ids=len
)
def test_the_deepest_spec_allowed_can_be_checked(project, nested):
    helpers = textwrap.indent(f"def small(x):\n    return {nested} < 999", "  ")
    text = f"{SPEC}    preconditions:\n      - small(x)\n      - {nested} < 999\nhelpers: |\n{helpers}\n"
    assert "support.Module" in lower(sound(text), {})
    project.spec("same", text)
    project.write("given.py", branching(0))
    ran = project.run("verify", "same", "given.py", "--format", "json")
    assert (ran.code, ran.findings) == (0, [])
    assert project.run("lint").code == 0
