"""Small specs, and a build of them with scripted replies."""

import json
import textwrap
from unittest import mock

from tests.scripted import ScriptedModel

TOTAL = """
functions:
  - signature: "def total(xs: list[int]) -> int"
    description: Add up the numbers.
    postconditions:
      - result == sum(xs)
    examples:
      - total([1, 2, 3]) == 6
    skip: [symbolic]
"""


def function(signature, *examples, description="", **keys):
    """A unit of a spec, without the symbolic check, which is slow."""
    unit = {"signature": signature, "description": description, "examples": examples, "skip": ["symbolic"]}
    return {key: value for key, value in (unit | keys).items() if value}


def spec_of(*functions, **keys):
    return json.dumps({"functions": functions, **keys}, indent=1)


def code(signature, body):
    return f"{signature}:\n{textwrap.indent(body, '    ')}\n"


def reply(signature, body):
    return f"```python\n{code(signature, body)}```"


def total(body):
    return reply("def total(xs: list[int]) -> int", body)


RIGHT = total("return sum(xs)")
WRONG = total("return sum(set(xs))")


def build(project, *replies, flags=(), **options):
    """What `specc build` gave, and the model that it asked."""
    model = ScriptedModel(*replies, **options)
    return project.run("build", "--format", "json", *flags, model=model), model


def escalate(project, *models, flags=()):
    named = [part for model in models for part in ("--model", model.name)]
    with mock.patch("specc.synth.model_client.open_model", side_effect=models):
        return project.run("build", "--format", "json", *named, *flags)
