"""Turns a difference into an example, and writes it as YAML that a spec reads back unchanged."""

import json
import math
import re
import textwrap
from contextlib import suppress

from specc.jobs.compare import Difference
from specc.spec.model import Code, Example
from specc.spec.reader import read_spec

_AROUND = 'functions:\n  - signature: "def {unit}() -> int"\n    examples:\n{entry}\n'
_MAX_EXACT_CHARACTERS = 12


def example_for(difference: Difference) -> Example | None:
    """The example that requires the old answer, or the old exception."""
    if difference.example:
        return Example(Code(_with_tolerance(difference.example, difference.old, difference.new)))
    raised = re.match(r"raises ([\w.]+)", difference.old)
    return Example(Code(difference.call), raised[1]) if raised else None


def entry_for(example: Example, unit: str) -> str | None:
    """An item of `examples`, in the plainest style that the reader of specs accepts."""
    code = example.code.text
    block = "|\n" + textwrap.indent(code, "    " if example.raises else "  ")
    quoted = "'" + code.replace("'", "''") + "'"
    for scalar in (code, f'"{code}"', quoted, block, json.dumps(code)):
        entry = f"- call: {scalar}\n  raises: {example.raises}" if example.raises else f"- {scalar}"
        text = _AROUND.format(unit=unit, entry=textwrap.indent(entry, " " * 6))
        reading = read_spec(text.encode(errors="replace"), "m", "m")
        if reading.spec and not reading.report.findings:
            read = [(each.code.text.strip(), each.raises) for each in reading.spec.functions[0].examples]
            if read == [(code, example.raises)]:
                return entry
    return None


def _with_tolerance(example: str, built: str, other: str) -> str:
    """Use `approx` for a float with many digits, if the other answer is nowhere near it."""
    with suppress(ValueError):
        far = not math.isclose(float(built), float(other), rel_tol=1e-3, abs_tol=1e-6)
        if far and "." in built and len(built) > _MAX_EXACT_CHARACTERS and example.endswith(f" == {built}"):
            return f"{example.removesuffix(built)}approx({built})"
    return example
