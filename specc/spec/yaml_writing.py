"""Writes small values as YAML, in the plainest style that the reader of specs takes as it was meant."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from yaml.emitter import Emitter, ScalarAnalysis

Data: TypeAlias = str | Sequence["Data"] | Mapping[str, "Data"]

INDENT = 2


def flow(data: Data) -> str:
    """The value on one line, for use inside `[...]` or `{...}`."""
    if isinstance(data, str):
        return data if _analysed(data).allow_flow_plain else _quoted(data)
    if isinstance(data, Mapping):
        return "{" + ", ".join(f"{key}: {flow(value)}" for key, value in data.items()) + "}"
    return "[" + ", ".join(map(flow, data)) + "]"


def block_item(data: Data, indent: int = INDENT) -> list[str]:
    """The lines of one item of a list, from its dash."""
    first, *rest = _lines(data, indent)
    return [f"- {first}", *indented(rest, len("- "))]


def block_entry(key: str, data: Data, indent: int = INDENT) -> list[str]:
    """The lines of one entry of a mapping. `indent` is how far a list stands to the right of its key."""
    if isinstance(data, str):
        first, *rest = _lines(data, indent)
        return [f"{key}: {first}", *indented(rest, indent or INDENT)]
    width = indent or INDENT if isinstance(data, Mapping) else indent
    return [f"{key}:", *indented(_lines(data, indent), width)]


def indented(lines: Sequence[str], width: int) -> list[str]:
    return [" " * width + line if line else line for line in lines]


def _lines(data: Data, indent: int) -> list[str]:
    if isinstance(data, Mapping):
        return [line for key, value in data.items() for line in block_entry(key, value, indent)]
    if not isinstance(data, str):
        return [line for item in data for line in block_item(item, indent)]
    if "\n" in data and data.replace("\n", "").isprintable():
        return ["|", *data.split("\n")]
    return [data if _analysed(data).allow_block_plain else _quoted(data)]


def _quoted(text: str) -> str:
    """Only double quotes can hold a line break. Without one, the quotes that need no escapes are used."""
    if "\n" in text or ('"' not in text and "\\" not in text):
        return json.dumps(text, ensure_ascii=False)
    return "'" + text.replace("'", "''") + "'"


def _analysed(text: str) -> ScalarAnalysis:
    return Emitter(io.StringIO(), allow_unicode=True).analyze_scalar(text)
