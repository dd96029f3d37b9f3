import ast
import random

import pytest

from specc.emit.module import assemble, split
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


def damaged(chance):
    text = chance.choice(REPLIES)
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = start + chance.choice([0, 0, 1, 5])
        text = text[:start] + chance.choice(chance.choice([NOISE, NOISE, REPLIES, [""]])) + text[end:]
    return text


@pytest.mark.parametrize("seed", range(3))
def test_surroundings_do_not_change_the_code(seed):
    chance = random.Random(seed)
    for _ in range(100):
        before = chance.choices([*PROSE, fenced(WRONG), f"<think>{WRONG}</think>"], k=3)
        after = chance.choices([*PROSE, fenced("print(double(2))\n"), fenced("4\n", "")], k=3)
        reply = "\n".join([*before, fenced(GOOD), *after]).replace("\n", chance.choice(["\n", "\r\n"]))
        assert extract(reply, SPEC, DOUBLE) == GOOD, reply


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_reply_gives_a_reason_or_code_that_assembles(seed):
    chance = random.Random(seed)
    found = set()
    for _ in range(200):
        try:
            found.add(extract(damaged(chance), SPEC, DOUBLE))
        except NoCode as reason:
            assert str(reason).encode()
    assert found
    for code in sorted(found):
        assert ast.dump(ast.parse(extract(code, SPEC, DOUBLE))) == ast.dump(ast.parse(code))
        assert "double" in split(SPEC, assemble(SPEC, {"double": code}))
