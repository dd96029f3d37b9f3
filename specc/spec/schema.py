"""Checking a document's keys and types against the JSON Schema."""

import json
import operator
import re
from functools import cache, reduce
from itertools import islice
from pathlib import Path
from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationError

from specc.spec.document import Node
from specc.spec.report import MAX_FINDINGS, SpecReport, listed

VERSION = 1

_SYNONYMS = {
    "requires": "preconditions",
    "pre": "preconditions",
    "ensures": "postconditions",
    "post": "postconditions",
    "tests": "examples",
    "doc": "description",
    "docstring": "description",
    "imports": "dependencies",
    "throws": "raises",
}


def schema_text() -> str:
    """The JSON Schema of a spec, as editors are given it."""
    return Path(__file__).with_name("schema.json").read_text("utf-8")


def is_newer(root: Node, report: SpecReport) -> bool:
    """Whether the document is in a later format, of which nothing else can be said."""
    version = root.get("version")
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", version.text) and float(version.text) > VERSION:
        message = f"this spec is in format {version.text}, and this specc reads format {VERSION}"
        report.add("newer-version", version, message, "upgrade specc")
        return True
    return False


def check_schema(root: Node, report: SpecReport) -> set[str]:
    """Report wrong keys and types, and put misspelt keys right. Returns the words of what cannot be read."""
    unread: set[str] = set()
    errors = islice(_validator().iter_errors(_plain(root)), MAX_FINDINGS)
    # Nodes are found by the keys as written. Spelling is then put right first, so no key is also missing.
    located = [(error, *_place_of(root, error)) for error in errors]
    for error, node, subject in sorted(located, key=lambda each: each[0].kind.name != "additionalProperties"):
        schema = reduce(operator.getitem, error.schema_path[:-1], _schema())
        if error.kind.name == "additionalProperties":
            unread |= _unknown_keys(node, schema, report)
        elif error.kind.name == "required":
            for key in (key for key in schema["required"] if key not in node.table):
                help = f"add `{key}`. {schema['properties'][key]['description']}"
                report.add("missing-key", node, f"{schema['title']} needs `{key}`", help)
                unread |= node.words()
        elif error.kind.name == "enum":
            choices = [choice for choice in schema["enum"] if isinstance(choice, str)]
            report.add("bad-value", node, f"{subject} cannot be this", f"write one of {listed(choices)}")
        else:
            _wrong_type(node, subject, schema, report)
            unread |= node.words()
    return unread


def _unknown_keys(node: Node, schema: Any, report: SpecReport) -> set[str]:
    known, unread = schema["properties"], set[str]()
    for key in list(node.table):
        if key in known or any(re.search(pattern, key) for pattern in schema.get("patternProperties", ())):
            continue
        meant = _SYNONYMS[key] if _SYNONYMS.get(key) in known else report.nearest(key, known)
        help = f"did you mean `{meant}`?" if meant else f"check its indentation; the keys are {listed(known)}"
        report.add("unknown-key", node.keys[key], f"{schema['title']} has no key `{key}`", help)
        if meant and meant not in node.table:
            node.table[meant] = node.table.pop(key)
        else:
            unread |= {key, *node.table[key].words()}
    return unread


def _wrong_type(node: Node, subject: str, schema: Any, report: SpecReport) -> None:
    wanted = schema["title"]
    if "properties" in schema and "string" not in schema["type"]:
        wanted += f", with the keys {listed(schema['properties'])}"
    if not node.value:
        report.add("empty-value", node, f"{subject} is empty", f"write {wanted}")
        return
    found = {str: "text", dict: "a mapping", list: "a list"}[type(node.value)]
    help = f"write {wanted}"
    if "string" in schema["type"]:
        help += "; text that holds `: ` or starts with a bracket needs quotes around it"
    report.add("wrong-type", node, f"{subject} cannot be {found}", help)


def _place_of(root: Node, error: ValidationError) -> tuple[Node, str]:
    """The node that is at fault, and what a message calls it."""
    node, owner, subject = root, "the file", "the file"
    for step in error.instance_path:
        if isinstance(node.value, list):
            node, subject = node.items[int(step)], f"an item of {owner}"
        else:
            node = node.table[str(step)]
            owner = subject = f"`{step}`"
    return node, subject


def _plain(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain(value) for key, value in node.value.items()}
    return [_plain(item) for item in node.value] if isinstance(node.value, list) else node.value


@cache
def _schema() -> Any:
    return json.loads(schema_text())


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(_schema())
