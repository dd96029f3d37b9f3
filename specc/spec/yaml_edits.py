"""Adds an item to a list in a YAML file by inserting text, so that comments and layout stay as they are."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from yaml.reader import Reader

from specc.spec.yaml_layout import LINE_BREAK, MERGE_KEY, Span, read_layout
from specc.spec.yaml_writing import INDENT, Data, block_entry, block_item, flow, indented

_BYTE_ORDER_MARK = "\ufeff"
_REST_OF_LINE = re.compile("[^\r\n]*")
_NEXT_COMMENT = re.compile(r"\s*[\r\n]( *)#[^\r\n]*")
_FIRST_DASH = re.compile(r"(?:[&!]\S+|#[^\r\n]*|\s)*-")
"""Matches from the start of a block list, over its anchor and any comments."""


class _Insertion(NamedTuple):
    offset: int
    text: str
    replaces: int = 0
    """How many characters go. Only a placeholder for no value, such as `~`, ever does."""


_Edit = list[_Insertion]


class YamlEditor:
    """Proposes edits of one valid file. It does not check them: one may reach further through an anchor."""

    def __init__(self, data: bytes) -> None:
        self._encoding = Reader(data).encoding or "utf-8"
        text = data.decode(self._encoding)
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self._text = text.removeprefix(self._mark)
        self._root = read_layout(self._text)
        self._indent = self._list_indent()

    def appended(
        self, path: Sequence[tuple[str, int]], key: str, item: Data, after: Collection[str] | None
    ) -> Iterator[bytes]:
        """Ways of adding `item` under `key`, the least intrusive first.

        `path` leads to a mapping, by the key and the index of each list on the way. If the mapping lacks
        `key`, it is put after the last of the keys in `after`, or else at the end.
        """
        mapping = self._root
        for name, index in path:
            listed = mapping.lookup(name)
            assert listed
            mapping = listed.items[index]
        if mapping.kind == "mapping":
            yield from map(self._applied, self._edits_in(mapping, key, item, after))
        if path:
            yield self._applied(self._override(mapping, key, _extended(mapping, key, item)))

    def _edits_in(
        self, mapping: Span, key: str, item: Data, after: Collection[str] | None
    ) -> Iterator[_Edit]:
        if key not in mapping.entries:
            yield self._new_entry(mapping, key, _extended(mapping, key, item), after)
            return
        name, value = mapping.entries[key]
        if value.is_empty:
            yield self._fill(name, value, _extended(mapping, key, item))
            return
        if value.kind == "list":
            yield self._new_item(value, item)
        elif value.kind == "mapping" and key == "raises":
            assert isinstance(item, Mapping)
            [(exception, condition)] = item.items()
            if value.lookup(exception):
                yield from self._edits_in(value, exception, condition, None)
            else:
                yield self._new_entry(value, exception, condition, None)
        yield self._make_list(name, value, item)

    def _new_item(self, items: Span, item: Data) -> _Edit:
        if items.is_flow:
            return self._in_brackets(items, flow(item))
        return [self._lines_after(items, block_item(item, self._indent), self._dash_column(items))]

    def _new_entry(self, mapping: Span, key: str, value: Data, after: Collection[str] | None) -> _Edit:
        if mapping.is_flow:
            return self._in_brackets(mapping, f"{key}: {flow(value)}")
        earlier = [each for name, (_, each) in mapping.entries.items() if name in (after or ())]
        lines = block_entry(key, value, self._indent)
        if mapping is self._root:
            lines.insert(0, "")
        column = self._column(mapping.children[0].start)
        return [self._lines_after(earlier[-1] if earlier else mapping, lines, column)]

    def _fill(self, key: Span, empty: Span, value: Data) -> _Edit:
        """Give a value to a key that has none."""
        colon = self._after_colon(key)
        placeholder = empty.end - colon if empty.end > empty.start else 0
        if key.in_flow:
            return [_Insertion(colon, f" {flow(value)}", placeholder)]
        lines = block_entry(key.text, value, self._indent)[1:]
        return [_Insertion(colon, "", placeholder), self._lines_after(empty, lines, self._column(key.start))]

    def _make_list(self, key: Span, value: Span, item: Data) -> _Edit:
        """Make a value the first item of a new list. It is a single value, an alias or a shared list."""
        if value.in_flow:
            return [_Insertion(value.start, "["), _Insertion(value.end, f", {flow(item)}]")]
        column = self._column(key.start)
        if self._spans_lines(key.start, value.start):
            column = self._column(value.start)
            edit = [_Insertion(value.start, "- "), *self._shift(value, len("- "))]
        else:
            # With the dash right under the key, the further lines of a value can stay where they are.
            if not self._spans_lines(value.start, value.end):
                column += self._indent
            edit = [_Insertion(self._after_colon(key), "\n" + " " * column + "-")]
            if value.kind == "list" and not value.is_flow and self._dash_column(value) == column:
                edit += self._shift(value, len("- "))
        return [*edit, self._lines_after(value, block_item(item, self._indent), column)]

    def _override(self, shared: Span, key: str, value: Data) -> _Edit:
        """Merge an alias, or a mapping that others share, into a new mapping that has its own `key`."""
        if shared.in_flow or shared.is_flow:
            opening, closing = f"{{{MERGE_KEY}: ", f", {key}: {flow(value)}}}"
            return [_Insertion(shared.start, opening), _Insertion(shared.end, closing)]
        column = self._column(shared.start)
        edit = [_Insertion(shared.start, f"{MERGE_KEY}: ")]
        if shared.children and (missing := column + INDENT - self._column(shared.children[0].start)) > 0:
            edit += self._shift(shared, missing)
        return [*edit, self._lines_after(shared, block_entry(key, value, self._indent), column)]

    def _in_brackets(self, collection: Span, text: str) -> _Edit:
        """Add to a `[...]` or `{...}`. If its last item has a line to itself, so has the new one."""
        if not collection.children:
            return [_Insertion(collection.end - 1, text)]
        last = collection.children[-1]
        start = collection.children[-2].start if collection.kind == "mapping" else last.start
        column = self._column(start)
        if self._text[start - column : start].strip() or not self._spans_lines(last.end, collection.end):
            return [_Insertion(last.end, f", {text}")]
        if self._text[last.end : collection.end].lstrip().startswith(","):
            return [self._lines_after(last, [f"{text},"], column)]
        return [_Insertion(last.end, ","), self._lines_after(last, [text], column)]

    def _lines_after(self, value: Span, lines: Sequence[str], column: int) -> _Insertion:
        """New lines below a value, and below the comments after it that are indented further than they."""
        rest = _REST_OF_LINE.match(self._text, value.end)
        assert rest
        offset = rest.end()
        while (comment := _NEXT_COMMENT.match(self._text, offset)) and len(comment[1]) > column:
            offset = comment.end()
        return _Insertion(offset, "".join(f"\n{line}" for line in indented(lines, column)))

    def _shift(self, value: Span, width: int) -> _Edit:
        """Indent all the lines of a value but the first."""
        starts = (found.end() for found in LINE_BREAK.finditer(self._text, value.start, value.end))
        return [_Insertion(start, " " * width) for start in starts if self._text[start] not in "\r\n"]

    def _applied(self, edit: _Edit) -> bytes:
        """The insertions are in the order of the file. Each takes the line ending that is in use near it."""
        parts, done = [self._mark], 0
        for offset, text, replaces in edit:
            ending = LINE_BREAK.search(self._text, offset) or LINE_BREAK.search(self._text)
            parts += [self._text[done:offset], text.replace("\n", ending[0] if ending else "\n")]
            done = offset + replaces
        return "".join([*parts, self._text[done:]]).encode(self._encoding, "backslashreplace")

    def _list_indent(self) -> int:
        """How far the file's last block list stands to the right of its key."""
        indent = INDENT
        for mapping in self._root.walk():
            for key, value in mapping.entries.values():
                if value.kind == "list" and not value.is_flow:
                    indent = self._dash_column(value) - self._column(key.start)
        return indent

    def _dash_column(self, items: Span) -> int:
        dash = _FIRST_DASH.match(self._text, items.start)
        assert dash
        return self._column(dash.end() - 1)

    def _after_colon(self, key: Span) -> int:
        return self._text.find(":", key.end) + 1 or key.end

    def _column(self, offset: int) -> int:
        return offset - 1 - max(self._text.rfind(ending, 0, offset) for ending in "\r\n")

    def _spans_lines(self, start: int, end: int) -> bool:
        return bool(LINE_BREAK.search(self._text, start, end))


def _extended(mapping: Span, key: str, item: Data) -> Data:
    """A value for `key` that has the items that the mapping gets through a merge key, and then `item`."""
    merged = mapping.lookup(key)
    items = [each.data() for each in merged.items] if merged else []
    return item if key == "raises" and not items else [*items, item]
