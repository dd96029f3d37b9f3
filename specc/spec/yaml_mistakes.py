"""Finds where YAML's own syntax breaks or changes what an author wrote, and suggests a corrected line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import yaml

from specc.findings import Severity
from specc.spec.syntax import STRAIGHT_QUOTES, outside_strings, parses, signature_source

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
PROSE_KEYS = ("description", "says")

_LINE = re.compile(r"( *(?:- +)*(?:([\w.]+): +)?(?:&[\w-]+ +)?)(\S.*)")
_KEY = re.compile(r"([\w.]+): +(\S.*)")
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\"""")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x85\u2028\u2029]")
_NO_BREAK_SPACE = re.compile(r"[ -]{0,99}+(?:\w{1,99}+:)?\xa0")
_ESCAPE = "YAML reads a backslash between double quotes as an escape of its own"
_CURLY = "YAML does not take curly quotes as quotes"
_COLON = "YAML reads `: ` in this text as a mapping"
_COMMA = "YAML reads the commas and brackets inside `[...]` or `{...}` as its own"


class YamlMistake(NamedTuple):
    """A fault at a line and column, from 1."""

    rule: str
    line: int
    column: int
    message: str
    help: str
    fixed: str | None = None
    """The whole line as it should be. Without it, an error ends the reading."""
    severity: Severity = "error"


def explain(error: yaml.MarkedYAMLError, lines: Sequence[str]) -> YamlMistake:
    """The likely cause of a syntax error."""
    marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
    index, column = min(marks[0].line, len(lines) - 1), marks[0].column
    line = lines[index]
    if "\t" in line[: len(line) - len(line.lstrip(" \t-"))] or line[column : column + 1] == "\t":
        message = "YAML does not allow a tab here"
        return YamlMistake("yaml-tab", index + 1, line.index("\t") + 1, message, "indent with spaces")
    for number, each in enumerate(lines, 1):
        if each.startswith("<<<<<<< "):
            return YamlMistake(
                "merge-conflict", number, 1, "the file has a merge conflict", "settle the conflict"
            )
    above = next((i for i in reversed(range(index)) if lines[i].strip()), index)
    if mistake := _no_break_space(lines, [above, index]):
        return mistake
    if line.startswith("```"):
        return YamlMistake("markdown-fence", index + 1, 1, "this is a Markdown fence", "remove the ``` lines")
    for mark in marks:
        if mark.line < len(lines) and (mistake := _requoted_line(lines[mark.line], mark.line + 1)):
            return mistake
    help = "check the indentation and the quotes here and just above"
    if "mapping values" in str(error.problem):
        help = "check the indentation; text of several lines that holds `: ` goes in a `|` block"
    elif "alias" in str(error.problem):
        help = "define the anchor with `&name` before `*name` uses it"
    context = f"{error.context} (line {marks[-1].line + 1}), " if error.context else ""
    return YamlMistake(
        "yaml-syntax", index + 1, column + 1, f"this is not YAML: {context}{error.problem}", help
    )


def silent_mistakes(node: yaml.Node, lines: Sequence[str], key: str = "") -> Iterator[YamlMistake]:
    """Where YAML has read something other than what was meant, with no error."""
    if isinstance(node, yaml.ScalarNode):
        mistake = _scalar_mistake(node, lines, key in PROSE_KEYS)
    elif isinstance(node, yaml.CollectionNode) and node.flow_style:
        mistake = _flow_mistake(node, lines)
    else:
        mistake = _mapping_mistake(node, lines)
    if mistake:
        yield mistake
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from silent_mistakes(item, lines, key)
    elif isinstance(node, yaml.MappingNode):
        for name, value in node.value:
            yield from filter(None, [_no_break_space(lines, [name.start_mark.line])])
            if isinstance(name.value, str) and not name.value.startswith("x-"):
                yield from silent_mistakes(value, lines, name.value)


def _no_break_space(lines: Sequence[str], indexes: Iterable[int]) -> YamlMistake | None:
    for index in indexes:
        if match := _NO_BREAK_SPACE.match(lines[index]):
            message = "YAML does not take a no-break space (U+00A0) as a space"
            return YamlMistake("bad-character", index + 1, match.end(), message, "put a plain space for it")
    return None


def _requoted_line(line: str, number: int) -> YamlMistake | None:
    """The repair of a line that is not YAML even on its own."""
    match = _LINE.fullmatch(line.rstrip())
    if not match or _is_yaml(line):
        return None
    head, key, rest = match.groups()
    prose = key in PROSE_KEYS
    value = rest if prose else _without_comment(rest)
    column = len(head) + 1
    if value[:1] in "“‘" and value[-1:] in "”’":
        rule, message, fixed = "curly-quotes", _CURLY, _quote(value[1:-1])
    elif _QUOTED.fullmatch(value):
        rule, message, fixed = "yaml-escape", _ESCAPE, _unescaped(value)
    elif not (prose or key or head.strip() or _is_python(value)) or _left_open(value):
        return None
    elif not prose and (flow := _requoted_flow(value)):
        rule, message, fixed = "yaml-comma", _COMMA, flow
    elif value[0] in "'\"[{*&!|>%@`":
        rule, message, fixed = "yaml-quote", f"YAML reads `{value[0]}` at the start as its own", _quote(value)
    else:
        rule, message, fixed = "yaml-colon", _COLON, _quote(value)
        column += max(0, f"{value} ".find(": "))
    if value.startswith(">>>"):
        return YamlMistake(
            "doctest", number, column, "`>>>` is for doctests", "write `f(1) == 2`, with no `>>>`"
        )
    whole = head + fixed + rest[len(value) :]
    return _repair(rule, number, column, message, whole) if _is_yaml(whole) else None


def _scalar_mistake(node: yaml.ScalarNode, lines: Sequence[str], prose: bool) -> YamlMistake | None:
    start, end = node.start_mark, node.end_mark
    if node.style in ("|", ">") or not node.value:
        return None
    if not (node.style or prose) and (mistake := _no_break_space(lines, [start.line])):
        return mistake
    if start.line != end.line:
        for index in range(start.line + 1, end.line + 1):
            if not (node.style or prose) and lines[index].lstrip().startswith("- "):
                message = "YAML joins this line to the one above, because it is indented further"
                help = "line it up with the other items; for a subtraction, end the line above with the `-`"
                return YamlMistake("yaml-indent", index + 1, lines[index].index("-") + 1, message, help)
        return None
    line = lines[start.line]
    head, written, tail = line[: start.column], line[start.column : end.column], line[end.column :]
    if written.startswith('"') and "\\" in written and not prose:
        meant = written[1:-1].replace('\\"', '"')
        if _CONTROL.search(node.value) or (_is_python(meant) and not _is_python(node.value)):
            column = start.column + written.index("\\") + 1
            return _repair("yaml-escape", start.line + 1, column, _ESCAPE, head + _unescaped(written) + tail)
    if node.style or not tail.lstrip().startswith("#"):
        return None
    message, column = "YAML reads ` #` as the start of a comment", end.column + tail.index("#") + 1
    if prose:
        if not tail.startswith(" #") or written.endswith((".", "!", "?")):
            return None
        help = f"for a comment, put two spaces before it; for text, write:  {head.lstrip()}"
        help += _quote(written + tail.rstrip())
        return YamlMistake("yaml-comment", start.line + 1, column, message, help, severity="warning")
    whole = _without_comment(written + tail)
    if whole == written or not _is_python(whole):
        return None
    fixed = head + _quote(whole) + line[start.column + len(whole) :]
    return _repair("yaml-comment", start.line + 1, column, message, fixed)


def _mapping_mistake(node: yaml.Node, lines: Sequence[str]) -> YamlMistake | None:
    """`- f(x) == {"k": 1}`, which is a mapping with the key `f(x) == {"k"`."""
    if not isinstance(node, yaml.MappingNode):
        return None
    key = node.value[0][0]
    if not isinstance(key, yaml.ScalarNode) or key.style or re.fullmatch(r"[\w.<-]*", key.value):
        return None
    line, column = lines[key.start_mark.line], key.start_mark.column
    value = _without_comment(line[column:])
    if not (_is_python(value) or _unbalanced(key.value)):
        return None
    fixed = line[:column] + _quote(value) + line[column + len(value) :]
    mistake = _repair("yaml-colon", key.start_mark.line + 1, key.end_mark.column + 1, _COLON, fixed)
    if node.value[-1][1].end_mark.line == key.start_mark.line:
        return mistake
    return mistake._replace(help="put text of several lines in a `|` block", fixed=None)


def _flow_mistake(node: yaml.CollectionNode, lines: Sequence[str]) -> YamlMistake | None:
    """`[f(1, 2)]`, which is a list of `f(1` and `2)`."""
    parts = node.value if isinstance(node, yaml.SequenceNode) else [n for pair in node.value for n in pair]
    plain = (part for part in parts if isinstance(part, yaml.ScalarNode) and not part.style)
    cut = next((part for part in plain if _unbalanced(part.value)), None)
    if cut is None:
        return None
    start, end = node.start_mark, node.end_mark
    line = lines[start.line]
    at = cut.end_mark.line + 1, cut.end_mark.column + 1
    if start.line == end.line and (flow := _requoted_flow(line[start.column : end.column])):
        return _repair("yaml-comma", *at, _COMMA, line[: start.column] + flow + line[end.column :])
    return YamlMistake("yaml-comma", *at, _COMMA, "put quotes around each item, and check its brackets")


def _repair(rule: str, line: int, column: int, message: str, fixed: str) -> YamlMistake:
    return YamlMistake(rule, line, column, message, f"quote it:  {fixed.strip()}", fixed)


def _requoted_flow(text: str, levels: int = 4) -> str | None:
    """`text` with its items in quotes, if the whole of it is one `[...]` or `{key: ...}`."""
    marks = list(outside_strings(text))
    outermost = [index for index, _, depth in marks if depth <= 0]
    if not levels or text[:1] + text[-1:] not in ("[]", "{}") or outermost != [0, len(text) - 1]:
        return None
    cuts = [0, *(index for index, mark, depth in marks if mark == "," and depth == 1), len(text) - 1]
    items = []
    for item in filter(None, (text[a + 1 : b].strip() for a, b in zip(cuts, cuts[1:], strict=False))):
        head = ""
        if text[0] == "{":
            if not (match := _KEY.fullmatch(item)):
                return None
            head, item = f"{match[1]}: ", match[2]
        if not (_QUOTED.fullmatch(item) or re.fullmatch(r"\*?[\w.]+", item)):
            item = _requoted_flow(item, levels - 1) or _quote(item)
        items.append(head + item)
    return text[0] + ", ".join(items) + text[-1]


def _quote(text: str) -> str:
    if "'" in text and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return "'" + text.replace("'", "''") + "'"


def _unescaped(double_quoted: str) -> str:
    return _quote(double_quoted[1:-1].replace('\\"', '"'))


def _without_comment(text: str) -> str:
    starts = (index for index, mark, _ in outside_strings(text) if mark == "#" and text[index - 1] in " \t")
    return text[: next(starts, None)].rstrip() or text


def _left_open(value: str) -> bool:
    """Whether `value` may be the first line of a longer one."""
    return _unbalanced(value) if value[0] in "[{" else value[0] in "'\"" and not _QUOTED.match(value)


def _unbalanced(text: str) -> bool:
    marks = [mark for _, mark, _ in outside_strings(text)]
    return sum(map(marks.count, "([{")) != sum(map(marks.count, ")]}")) or "'" in marks or '"' in marks


def _is_python(text: str) -> bool:
    text = text.translate(STRAIGHT_QUOTES)
    return parses(text) or parses(signature_source(text.removesuffix(":")))


def _is_yaml(line: str) -> bool:
    """Whether a line parses alone. One of very many parts is not followed to its end."""
    try:
        for _ in zip(range(1000), yaml.parse(line, LOADER), strict=False):
            pass
    except yaml.YAMLError:
        return False
    return True
