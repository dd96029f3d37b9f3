"""The bytes of a YAML file as a tree of texts with positions, within limits."""

import re
from dataclasses import dataclass, field

import yaml
from yaml.reader import Reader, ReaderError

from specc.spec.report import MAX_FINDINGS, Position, SpecReport
from specc.spec.yaml_mistakes import LOADER, PROSE_KEYS, YamlMistake, explain, silent_mistakes

MAX_BYTES = 1_000_000
MAX_NESTING = 32
MAX_VALUES = 50_000
"""Keys, texts, lists and mappings, with every alias written out. `MAX_BYTES` holds for their text too."""

_STANDARD_TAGS = (None, *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map")))
_HIDDEN_BREAK = re.compile("[\x85\u2028\u2029]")
"""A line break to YAML, but not to an editor."""
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_ANCHOR = re.compile(r"(?:[&!]\S+ +)*")


@dataclass
class Node:
    """A value, at the position where its text starts. An empty one is None."""

    value: "str | list[Node] | dict[str, Node] | None"
    line: int = 1
    column: int = 1
    folded: bool = False
    """Whether YAML has joined several lines into this text."""
    keys: dict[str, Position] = field(default_factory=dict)

    def get(self, key: str) -> "Node":
        """The value of a key, or an empty one here."""
        return self.table.get(key) or Node(None, self.line, self.column)

    @property
    def table(self) -> "dict[str, Node]":
        """The entries, if this is a mapping."""
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        """The items of a list. A single value counts as a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [self] if self.value else []

    @property
    def text(self) -> str:
        """The text, if this is one."""
        return self.value if isinstance(self.value, str) else ""

    def words(self) -> set[str]:
        """Every word in this value, at any depth."""
        inner = self.value if isinstance(self.value, list) else self.table.values()
        own = re.findall(r"\w+", " ".join([self.text, *self.table]))
        return set(own).union(*(node.words() for node in inner))


class _Refused(Exception):
    def __init__(self, rule: str, mark: object, message: str, help: str) -> None:
        self.mistake = YamlMistake(
            rule, getattr(mark, "line", 0) + 1, getattr(mark, "column", 0) + 1, message, help
        )


def _too_deep(mark: object) -> _Refused:
    help = "put Python that starts with a bracket in quotes"
    return _Refused("too-deep", mark, f"the YAML nests more than {MAX_NESTING} deep", help)


def read_document(data: bytes, report: SpecReport) -> Node | None:
    """The file's one document. A line that needs quotes is reported, and then read as if it had them."""
    text = _decode(data, report)
    if text is None:
        return None
    lines = text.split("\n")
    repaired: set[int] = set()
    # Each round parses the whole file, so a large one gets few.
    for _ in range(min(MAX_FINDINGS, 5 * MAX_BYTES // (len(text) + 1))):
        root, mistakes = _compose(lines)
        for mistake in mistakes:
            if mistake.line not in repaired:
                report.add(mistake.rule, mistake, mistake.message, mistake.help, mistake.severity)
        errors = [mistake for mistake in mistakes if mistake.severity == "error"]
        if not errors:
            return _Converter(lines, repaired, report).convert(root) if root else Node(None)
        if report.full or any(mistake.fixed is None or mistake.line in repaired for mistake in errors):
            break
        for mistake in errors:
            lines[mistake.line - 1] = mistake.fixed or ""
            repaired.add(mistake.line)
    return None


def _decode(data: bytes, report: SpecReport) -> str | None:
    if len(data) > MAX_BYTES:
        report.add(
            "too-large", Position(), f"the spec is over {MAX_BYTES:,} bytes", "split it into several specs"
        )
        return None
    try:
        text: str = Reader(data).prefix(len(data) + 1)[:-1]
    except ReaderError as error:
        if error.encoding == "unicode" and error.character:
            _refuse_character(data.decode(errors="replace")[: error.position], error.character, report)
        else:
            at = _end_of(data[: error.position].decode(errors="replace"))
            report.add("encoding", at, "the file's encoding is not UTF-8", "save it as UTF-8")
        return None
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    if match := _HIDDEN_BREAK.search(text):
        _refuse_character(text[: match.start()], ord(match[0]), report)
        return None
    return text


def _refuse_character(before: str, character: int, report: SpecReport) -> None:
    message = f"the invisible character U+{character:04X} cannot stand here"
    help = f"remove it or put a space for it; in a Python string, write `\\u{character:04x}`"
    report.add("bad-character", _end_of(before), message, help)


def _end_of(text: str) -> Position:
    return Position(text.count("\n") + 1, len(text) - text.rfind("\n"))


def _compose(lines: list[str]) -> tuple[yaml.Node | None, list[YamlMistake]]:
    text = "\n".join(lines)
    try:
        _check_limits(text)
        root = yaml.compose(text, LOADER)
    except _Refused as refused:
        return None, [refused.mistake]
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet its own limit first.
            return None, [_too_deep(error.problem_mark).mistake]
        return None, [explain(error, lines)]
    if root is None:
        return None, []
    mistakes = []
    errors = 0
    for mistake in silent_mistakes(root, lines):
        mistakes.append(mistake)
        if mistake.severity == "error":
            errors += 1
        if errors == MAX_FINDINGS:
            break
    return root, mistakes


def _check_limits(text: str) -> None:
    """Measure from the parser's events, since composing a deep file overflows the stack."""
    values = size = documents = 0
    anchors: dict[str | None, tuple[int, int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    deepest = [0]
    for event in yaml.parse(text, LOADER):
        mark = event.start_mark
        if getattr(event, "tag", None) not in _STANDARD_TAGS:
            help = "put the text in quotes; in Python, negation is `not`"
            raise _Refused("yaml-tag", mark, "YAML reads a `!` at the start as a tag", help)
        if isinstance(event, yaml.DocumentStartEvent) and (documents := documents + 1) > 1:
            help = "remove this `---`, or move what follows it to a file of its own"
            raise _Refused("second-document", mark, "a second YAML document starts here", help)
        if isinstance(event, yaml.ScalarEvent):
            if _SURROGATE.search(event.value):  # Only libyaml refuses these itself.
                help = "use single quotes, in which YAML leaves a backslash alone"
                raise _Refused("yaml-escape", mark, "this escape does not stand for a character", help)
            values, size = values + 1, size + len(event.value)
            anchors[event.anchor] = 1, len(event.value), 0
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, size))
            deepest.append(len(opened))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, size_before = opened.pop()
            reached = deepest.pop()
            anchors[anchor] = values - values_before, size - size_before, reached - len(opened)
            deepest[-1] = max(deepest[-1], reached)
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == anchor for anchor, _, _ in opened):
                raise _Refused("too-deep", mark, f"`*{event.anchor}` is inside itself", "remove the alias")
            more_values, more_size, height = anchors.get(event.anchor, (0, 0, 0))
            values, size = values + more_values, size + more_size
            deepest[-1] = max(deepest[-1], len(opened) + height)
        if deepest[-1] > MAX_NESTING:
            raise _too_deep(mark)
        if values > MAX_VALUES or size > MAX_BYTES:
            message = (
                f"with its aliases written out, the spec is over {MAX_VALUES:,} values or {MAX_BYTES:,} bytes"
            )
            raise _Refused("too-large", mark, message, "use fewer aliases, or split it into several specs")


@dataclass
class _Converter:
    lines: list[str]
    repaired: set[int]
    report: SpecReport

    def convert(self, node: yaml.Node, key: str = "") -> Node:
        line, column = node.start_mark.line + 1, node.start_mark.column + 1
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node, key)
        if isinstance(node, yaml.SequenceNode):
            return Node([each for item in node.value for each in self._spliced(item)], line, column)
        own, merged = Node({}, line, column), []
        for name, value in node.value:
            at = Position(name.start_mark.line + 1, name.start_mark.column + 1)
            if not isinstance(name, yaml.ScalarNode):
                self.report.add("wrong-type", at, "YAML reads this as a key", "put the whole text in quotes")
            elif name.value == "<<":
                merged += self.convert(value).items
            elif name.value in own.table:
                message = f"`{name.value}` is already given on line {own.keys[name.value].line}"
                help = "join the two into one; if a new entry starts here, it needs a `- `"
                self.report.add("duplicate-key", at, message, help)
            else:
                own.table[name.value], own.keys[name.value] = self.convert(value, name.value), at
        for source in merged:
            if not isinstance(source.value, dict):
                self.report.add("wrong-type", source, "`<<` takes mappings", "give the alias of a mapping")
            for name, entry in source.table.items():
                own.table.setdefault(name, entry)
                own.keys.setdefault(name, source.keys[name])
        return own

    def _spliced(self, item: yaml.Node) -> list[Node]:
        """A list with an anchor stands for its items, so that a unit can add to a list that it shares."""
        converted, start = self.convert(item), item.start_mark
        if isinstance(converted.value, list) and self.lines[start.line].startswith("&", start.column):
            return converted.value
        return [converted]

    def _scalar(self, node: yaml.ScalarNode, key: str) -> Node:
        index, column = node.start_mark.line, node.start_mark.column
        text: str = node.value
        if not text.strip() or (not node.style and text in ("~", "null") and key not in PROSE_KEYS):
            return Node(None, min(index + 1, len(self.lines)), column + 1)
        if node.style in ("|", ">"):
            index = next(i for i in range(index + 1, len(self.lines)) if self.lines[i].strip())
            column = len(self.lines[index]) - len(self.lines[index].lstrip())
        elif anchor := _ANCHOR.match(self.lines[index], column):
            column = anchor.end()
            if node.style and index + 1 not in self.repaired:
                column += 1  # The text starts after its opening quote.
        last = node.end_mark.line - (node.end_mark.column == 0)
        folded = node.style != "|" and last > index
        if folded or (node.style != "|" and "\n" in text.strip()):
            self.report.reflowed.add((index + 1, column + 1))
        return Node(text, index + 1, column + 1, folded)
