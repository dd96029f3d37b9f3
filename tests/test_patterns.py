"""Regular expressions must work on every supported Python."""

import ast
import re
from pathlib import Path

import specc

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_group_is_possessive():
    """Python 3.11.2, which Debian 12 ships, mismatches `(?:...)*+`. Write `(?>(?:...)*)`."""
    found = [
        f"{path.name}:{node.lineno}"
        for path in Path(specc.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and POSSESSIVE_GROUP.search(node.value)
    ]
    assert found == []
