"""For programs: one object a line."""

import json
from dataclasses import asdict

from specc.cli.formats import Output


def render(output: Output) -> str:
    """Every field of a finding is present, except that only `diff` gives `breaking`."""
    findings = [
        {key: value for key, value in asdict(finding).items() if key != "breaking" or value is not None}
        for finding in output.findings
    ]
    # A CI runner takes `##[` for a command anywhere in a line.
    return json.dumps({**output.data, "findings": findings}).replace("##[", "##\\u005b")
