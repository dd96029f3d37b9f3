"""Properties of extracting code from a reply, on replies that Hypothesis puts together."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from specc.emit.module import assemble
from specc.spec.unit_code import split
from specc.synth.extract import NoCode, extract
from tests.synth.test_extract import DOUBLE, GOOD, REFUSED, SAME, SPEC, WORKING, WRONG, fenced

PROSE = [
    "Sure!",
    "It's `double`.",
    "## Notes",
    "- one (two",
    "for you 🎉",
    "import it, then:",
    "> a",
    'A "b',
    "",
]
NOISE = [
    *"\n\n\t \f\\#@:;()[]'\"`\0\x85\u2028é",
    '"""',
    "```",
    "    ",
    "\\\n",
    "<think>",
    "def ",
    "class ",
    "x = ",
]
REPLIES = [*SAME.values(), *WORKING.values(), *(reply for reply, _ in REFUSED.values() if len(reply) < 999)]

BEFORE_THE_CODE = [*PROSE, fenced(WRONG), f"<think>{WRONG}</think>"]
AFTER_THE_CODE = [*PROSE, fenced("print(double(2))\n"), fenced("4\n", "")]

seeded = settings(max_examples=200, derandomize=True, database=None, deadline=None)


@st.composite
def damaged_replies(draw):
    """A reply from the other tests, with a few pieces inserted, replaced or deleted."""
    text = draw(st.sampled_from(REPLIES))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from([0, 1, 5]))
        piece = draw(st.just("") | st.sampled_from(NOISE) | st.sampled_from(REPLIES))
        text = text[:start] + piece + text[end:]
    return text


@seeded
@given(
    before=st.lists(st.sampled_from(BEFORE_THE_CODE), max_size=4),
    after=st.lists(st.sampled_from(AFTER_THE_CODE), max_size=4),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_surroundings_do_not_change_the_code(before, after, newline):
    reply = "\n".join([*before, fenced(GOOD), *after]).replace("\n", newline)
    assert extract(reply, SPEC, DOUBLE) == GOOD


def test_a_damaged_reply_gives_a_reason_or_code_that_assembles():
    found = set()

    @seeded
    @given(damaged_replies())
    def check(reply):
        try:
            code = extract(reply, SPEC, DOUBLE)
        except NoCode as reason:
            assert str(reason).encode()
            return
        if code in found:  # Most damage leaves the code as it was, and assembling it is slow.
            return
        assert ast.dump(ast.parse(extract(code, SPEC, DOUBLE))) == ast.dump(ast.parse(code))
        assert "double" in split(SPEC, assemble(SPEC, {"double": code}))
        found.add(code)

    check()
    assert len(found) > 1, "the damage is so heavy that hardly any code is checked"
