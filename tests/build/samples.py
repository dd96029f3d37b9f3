"""Specs, and code for them, that the tests of a build share."""

import json
import re

from tests.scripted import ScriptedModel, prompt_of

CLAMP = """\
description: Bounds.
functions:
  - signature: "def clamp(value: int, low: int, high: int) -> int"
    description: The nearest number from low to high.
    preconditions:
      - low <= high
    postconditions:
      - low <= result <= high
      - result == sorted([low, value, high])[1]
    examples:
      - clamp(5, 0, 10) == 5
      - clamp(-3, 0, 10) == 0
    holdout:
      - clamp(4171, 4242, 4299) == 4242
"""
RIGHT = "def clamp(value: int, low: int, high: int) -> int:\n    return max(low, min(value, high))\n"
OTHER = "def clamp(value: int, low: int, high: int) -> int:\n    return min(high, max(value, low))\n"
WRONG = "def clamp(value: int, low: int, high: int) -> int:\n    return max(low, value)\n"
MODULE = "build/num/clamp.py"


def refutes_wrong(text):
    """Whether the last call of `clamp` on numbers in `text` is valid, and shows the fault of `WRONG`."""
    value, low, high = map(int, re.findall(r"clamp\((-?\d+), (-?\d+), (-?\d+)\)", text)[-1])
    return low <= high < value


def adder(*amounts, uses=()):
    """A spec with a function `add_N` for each amount. It is as cheap to check as a spec can be."""
    units = "".join(
        f'  - signature: "def add_{amount}(x: int) -> int"\n'
        f"    description: Add {amount}.\n"
        f"    postconditions: [result == x + {amount}]\n"
        "    skip: [symbolic]\n"
        for amount in amounts
    )
    return f"description: Sums.\nuses: [{', '.join(uses)}]\nfunctions:\n{units}"


def adding(amount, body=None):
    return f"def add_{amount}(x: int) -> int:\n    return {body or f'x + {amount}'}\n"


def fenced(code):
    return f"```python\n{code}```\n"


def amount_in(prompt):
    """The function that a prompt asks for."""
    return int(re.search(r"Write this.*?def add_(\d+)", prompt, re.S)[1])


def adding_model(bodies=None, **options):
    """Writes each `add_N` rightly, unless `bodies` has another answer for N."""

    def respond(request):
        amount = amount_in(prompt_of(request))
        return fenced(adding(amount, (bodies or {}).get(amount)))

    return ScriptedModel(respond=respond, **options)


def saying(*codes, **options):
    return ScriptedModel(*map(fenced, codes), **options)


def build(project, *args, model=None):
    """`specc build`, as JSON. Unless there is a `model`, any request fails the test."""
    return project.run("build", *args, "--format", "json", model=model or ScriptedModel())


def statuses(ran):
    return ran.json[-1]["summary"]["modules"]


def checked(project, *args):
    """The modules that `specc check` does not pass, and why."""
    ran = project.run("check", *args, "--format", "json")
    behind = {each["name"]: each["status"] for each in ran.json[0]["modules"] if each["status"] != "current"}
    assert ran.code == bool(behind), json.dumps(ran.json)
    return behind
