"""For programs: one object a line."""

import json
from dataclasses import asdict

from specc.cli.formats import Page


def render(page: Page) -> str:
    """Every field of a finding is present, but for `breaking` outside `diff`."""
    findings = [
        {key: value for key, value in asdict(finding).items() if key != "breaking" or value is not None}
        for finding in page.findings
    ]
    # A CI runner takes `##[` for a command anywhere in a line.
    return json.dumps({**page.data, "findings": findings}).replace("##[", "##\\u005b")
