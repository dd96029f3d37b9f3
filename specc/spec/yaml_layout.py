"""Where each value of a YAML text is written. Unlike in `document.py`, an alias stays where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import yaml

from specc.spec.yaml_mistakes import LOADER
from specc.spec.yaml_writing import Data

LINE_BREAK = re.compile("\r\n?|\n")
MERGE_KEY = "<<"


@dataclass
class Span:
    """A value, from the offset of its anchor or first character to the offset after its last character."""

    kind: Literal["text", "list", "mapping", "alias"]
    start: int
    end: int
    text: str = ""
    is_plain: bool = False
    is_flow: bool = False
    """Whether it is written between brackets of its own."""
    in_flow: bool = False
    """Whether it stands between the brackets of another value."""
    children: list["Span"] = field(default_factory=list)
    """The items of a list, or the keys and values of a mapping in turn."""
    target: "Span | None" = None
    """What an alias stands for."""

    @property
    def entries(self) -> dict[str, tuple["Span", "Span"]]:
        """The key and the value of each entry that a mapping has itself."""
        children = self.children if self.kind == "mapping" else []
        return {key.text: (key, value) for key, value in zip(children[::2], children[1::2], strict=True)}

    @property
    def is_empty(self) -> bool:
        """Whether the reader of specs takes it for no value."""
        return self.kind == "text" and (not self.text.strip() or self.is_plain and self.text in ("~", "null"))

    @property
    def items(self) -> list["Span"]:
        """The items of a list, where a list inside it counts as its items, and a single value as one."""
        value = self.target or self
        if value.kind == "list":
            return [item for child in value.children for item in child.items]
        return [] if value.is_empty else [self]

    def lookup(self, key: str) -> "Span | None":
        """The value of a key, through aliases and merge keys."""
        return self._merged().get(key)

    def data(self) -> Data:
        """The value, with its aliases and merge keys written out."""
        value = self.target or self
        if value.kind == "mapping":
            return {key: each.data() for key, each in value._merged().items() if each.items}
        return [item.data() for item in value.items] if value.kind == "list" else value.text.strip()

    def walk(self) -> Iterator["Span"]:
        """This value and all that are written inside it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def _merged(self) -> dict[str, "Span"]:
        mapping = self.target or self
        found = {key: value for key, (_, value) in mapping.entries.items() if key != MERGE_KEY}
        for key, value in zip(mapping.children[::2], mapping.children[1::2], strict=True):
            if key.text != MERGE_KEY:
                continue
            for source in value.items:
                found = source._merged() | found
        return found


def read_layout(text: str) -> Span:
    """The top value of a text that is known to be valid YAML."""
    line_starts = [0, *(found.end() for found in LINE_BREAK.finditer(text)), len(text)]
    anchors: dict[str | None, Span] = {}
    opened = [Span("list", 0, 0)]
    for event in yaml.parse(text, LOADER):
        marks = filter(None, (event.start_mark, event.end_mark))
        start, end = (line_starts[mark.line] + mark.column for mark in marks)
        if isinstance(event, yaml.CollectionEndEvent):
            closed = opened.pop()
            closed.end = end if closed.is_flow else closed.children[-1].end
            continue
        if isinstance(event, yaml.AliasEvent):
            span = Span("alias", start, end, target=anchors[event.anchor])
        elif isinstance(event, yaml.ScalarEvent):
            end = start + len(text[start:end].rstrip())  # A `|` block runs on over the empty lines after it.
            span = anchors[event.anchor] = Span("text", start, end, event.value, is_plain=not event.style)
        elif isinstance(event, yaml.CollectionStartEvent):
            is_list = isinstance(event, yaml.SequenceStartEvent)
            span = Span("list" if is_list else "mapping", start, end, is_flow=bool(event.flow_style))
            anchors[event.anchor] = span
        else:
            continue
        span.in_flow = opened[-1].is_flow
        opened[-1].children.append(span)
        if span.kind in ("list", "mapping"):
            opened.append(span)
    return opened[0].children[0]
