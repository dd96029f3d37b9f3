import re

import pytest

from specc.synth.extract import MAX_REPLY, NoCode, extract
from tests.emit.support import function, klass, run, spec_of

DOUBLE = function("def double(x: int) -> int")
SPEC = spec_of(function("def first(x: int) -> int"), DOUBLE, types="LIMIT = 9")
GOOD = "def double(x: int) -> int:\n    return x * 2\n"
WRONG = GOOD.replace("2", "3")


def fenced(code, tag="python"):
    return f"```{tag}\n{code}```\n"


def indented(text, margin="   "):
    return re.sub("(?m)^(?=.)", margin, text)


SAME = {
    "fenced": fenced(GOOD),
    "no tag": fenced(GOOD, ""),
    "other tag": fenced(GOOD, 'Python3 title="a.py"'),
    "tildes": f"~~~py\n{GOOD}~~~",
    "long fence": f"````python\n{GOOD}````",
    "no fence": GOOD,
    "prose": f"Sure! Here's `double` 🎉:\n\n{fenced(GOOD)}\nIt's simple (really).",
    "prose, no fence": f"Here's the code:\n\n{GOOD}\nIt doesn't overflow.\nfor example, 2 gives 4.",
    "quotes in prose": f'Docstrings start with """.\n{fenced(GOOD)}And end with """.',
    "fence after prose": f"Here: ```python\n{GOOD}```",
    "fence after code": f"```python\n{GOOD.rstrip()}```",
    "code after fence": f"```python {GOOD}```",
    "in a list": f"1. The code:\n{indented(fenced(GOOD))}",
    "indented, no fence": f"The code:\n\n{indented(GOOD, '    ')}\nDone.",
    "unclosed fence": f"```python\n{GOOD}",
    "only a closing fence": f"{GOOD}```\nDone.",
    "doubled fence": f"```python\n{fenced(GOOD)}",
    "cut off in the tests": f"```python\n{GOOD}\nassert double(",
    "reasoning": f"<think>\n{fenced(WRONG)}</think>\n{fenced(GOOD)}",
    "reasoning, never opened": f"{fenced(WRONG)}</think>\n{GOOD}",
    "reasoning that ends mid-line": f"{fenced(WRONG)}No.</think>\n{GOOD}",
    "quotes in reasoning": '<think>Use """.</think>\n' + fenced(GOOD) + 'Or """.',
    "second thoughts": f"{fenced(WRONG)}Oops.\n{fenced(GOOD)}",
    "a stub afterwards": fenced(GOOD) + fenced("def double(x: int) -> int: ...\n"),
    "usage and shell blocks": fenced("pip install x\n", "sh") + fenced(GOOD) + fenced(">>> double(2)\n4\n"),
    "prints": fenced(f"{GOOD}\nx = double(2)\nprint(x)\nassert x == 4\n"),
    "main": fenced(f"import sys\n{GOOD}\nif __name__ == '__main__':\n    print(double(int(sys.argv[1])))\n"),
    "tests": fenced(f"import pytest\n{GOOD}\ndef test_double():\n    assert double(1) == 2\n"),
    "other units and types": fenced(f"LIMIT = 1\ndef first(x):\n    return x\n{GOOD}"),
    "tags": f"<code>\n{GOOD}</code>",
    "end token": f"{GOOD}<|im_end|>",
    "CRLF and a mark": "\ufeff" + fenced(GOOD).replace("\n", "\r\n"),
    "bare body": "    return x * 2\n```",
    "bare body, stripped": "return x * 2",
    "bare body, fenced": f"Here:\n{fenced('return x * 2' + chr(10))}",
}


@pytest.mark.parametrize("reply", SAME.values(), ids=SAME)
def test_finds_just_the_code(reply):
    assert extract(reply, SPEC, DOUBLE) == GOOD


WORKING = {
    "helper in another block": fenced("import math\ndef two():\n    return math.isqrt(4)\n")
    + fenced(GOOD.replace("2", "two()")),
    "corrected helper": fenced("def two():\n    return 3\n" + GOOD.replace("2", "two()"))
    + fenced("def two():\n    return 2\n"),
    "filled table": "T = {}\nfor i in range(9):\n    T[i] = i * 2\ndef double(x):\n    return T[x]",
    "fence in a string": fenced('def double(x):\n    s = """\n```\n"""\n    return x * (len(s) - 3)\n'),
    "think in a string": fenced('def double(x):\n    s = """\n</think>"""\n    return x * (len(s) - 7)\n'),
    "open think in a string": fenced('def double(x):\n    s = """\n<think>"""\n    return x * len(s) // 4\n'),
    "emoji": fenced("def double(x):\n    return x * len('🎉é')  # ✅\n"),
    "tabs": "def double(x):\n\tif x:\n\t\treturn x * 2\n",
    "changed signature": "def double(n, k=2):\n    return n * k",
    "decorated": "Use:\nimport functools\n@functools.cache\ndef double(x):\n    return x * 2\nThat's it.",
    "body with a stripped first line": "y = x\n    if y:\n        return y * 2",
    "body and then a helper": "    return _two() * x\n\ndef _two():\n    return 2\n```",
    "body with an import": "import math\nreturn math.prod([x, 2])",
}


@pytest.mark.parametrize("reply", WORKING.values(), ids=WORKING)
def test_keeps_what_the_code_needs(reply):
    assert run(extract(reply, SPEC, DOUBLE))["double"](4) == 8


REFUSED = {
    "empty": (" \n", "empty"),
    "refusal": ("I'm sorry, I can't.", "declines"),
    "prose": ("Multiply by two.", "does not define"),
    "other name": (fenced(GOOD.replace("double", "twice")), "`twice`"),
    "a method": ("class Solution:\n    def double(self, x):\n        return x * 2", "`Solution`"),
    "cut off reasoning": (f"<think>\n{GOOD}", "cut off"),
    "cut off": ("```python\ndef double(x):\n    return (x *", "cut off"),
    "cut off helper": ("```python\ndef double(x):\n    return _h(x)\ndef _h(x):\n    if x", "cut off"),
    "stub": (fenced('def double(x):\n    """Twice."""\n'), "no body"),
    "syntax": (fenced("def double(x):\n    return x +* 2\n"), "line 2"),
    "only the compiler sees it": (fenced("def double(x):\n    break\n"), "outside loop"),
    "null": ("def double(x):\n    return '\0'\n```", r"U\+0000"),
    "surrogate": ("def double(x):\n    return '\ud800'\n```", r"U\+D800"),
    "deep": (fenced(f"def double(x):\n    return {'-' * 5000}x\n"), "nested"),
    "long": ("x" * (MAX_REPLY + 1), "longer"),
}


@pytest.mark.parametrize(("reply", "why"), REFUSED.values(), ids=REFUSED)
def test_says_why_there_is_no_code(reply, why):
    with pytest.raises(NoCode, match=why) as caught:
        extract(reply, SPEC, DOUBLE)
    assert str(caught.value).encode()


@pytest.mark.parametrize(
    "reply",
    [
        "```python\nclass Box:\n    def get(self):\n        return 1\n```",
        "def get(self):\n    return 1",
        "    def get(self):\n        return 1\n```",
    ],
)
def test_a_class_or_its_methods(reply):
    unit = klass("class Box", function("def get(self) -> int"))
    assert run(extract(reply, spec_of(unit), unit))["Box"]().get() == 1


def test_a_bare_body_that_only_mutates():
    unit = function("def order(xs: list[int]) -> None", mutates=("xs",))
    assert extract("xs.sort()", spec_of(unit), unit) == "def order(xs: list[int]) -> None:\n    xs.sort()\n"


def test_a_class_of_attributes_needs_no_body():
    unit = klass("class Point(NamedTuple)", attributes={"x": "int"})
    assert extract("class Point(NamedTuple): ...", spec_of(unit), unit).startswith("class Point")
