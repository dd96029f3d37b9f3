"""Parses each kind of Python in a spec. For invalid text, a function reports a finding and returns None."""

import ast
import keyword
import re
import sys
import textwrap
from dataclasses import replace

from specc.pycode.nodes import Definition
from specc.pycode.parsing import TooDeep, parse_valid
from specc.spec.document import Node
from specc.spec.model import Code
from specc.spec.report import Position, SpecReport
from specc.spec.syntax import (
    STRAIGHT_QUOTES,
    outside_strings,
    parameters_source,
    parse_snippet,
    parses,
    place,
    signature_source,
)

_EMPTY_BODY = re.compile(r"(:\s*(\.\.\.|pass)?|\.\.\.)\Z")
_FORMS = {"def": "def name(x: int) -> int", "class": "class Name"}


def code_of(node: Node) -> Code:
    """A node's text, with no blank lines or indentation around it."""
    text = re.sub("\r\n?", "\n", node.text)
    return Code((textwrap.dedent(text) if text[:1].isspace() else text).strip(), node.line, node.column)


def expression(node: Node, report: SpecReport) -> Code | None:
    """A condition, a strategy or an annotation."""
    code, tree = _parsed(node, report)
    if tree is None:
        return None
    match tree.body:
        case [ast.Expr(value=value)] if not any(mark == ";" for _, mark, _ in _marks(code.text)):
            if not isinstance(value, ast.Tuple):
                return code
            report.add(
                "not-expression", code, "a comma makes this a tuple", "give each item its own `- ` line"
            )
        case _:
            _not_expression(code, tree, report, "write one expression; give each condition its own `- ` line")
    return None


def block(node: Node, report: SpecReport, *, is_call: bool) -> Code | None:
    """An example, which has a bare expression to be true. With `is_call`, any statements will do."""
    code, tree = _parsed(node, report)
    if tree is None or not _imports_are_plain(code, tree, report):
        return None
    if (is_call and tree.body) or _has_bare_expression(tree):
        return code
    _not_expression(code, tree, report, "add a line that must be true, such as `f(1) == 2`")
    return None


def module(node: Node, report: SpecReport) -> Code | None:
    """`types` or `helpers`."""
    code = code_of(node)
    try:
        tree = parse_valid(code.text)
    except SyntaxError as error:
        _syntax_error(code, error, report, folded=node.folded)
        return None
    return code if _imports_are_plain(code, tree, report) else None


def signature(node: Node, word: str, report: SpecReport) -> tuple[Code, Definition] | None:
    """A `def` or `class` line, as `word` says, without its closing colon."""
    code = code_of(node)
    if not code.text:
        return None
    code = replace(code, text=_EMPTY_BODY.sub("", code.text).rstrip())
    help = f'write only the first line, as in "{_FORMS[word]}"'
    try:
        tree = parse_snippet(signature_source(code.text))
    except SyntaxError as error:
        if parses(signature_source(f"{word} {code.text}")):
            help = f'write "{word} {code.text}"'
        elif sys.version_info < (3, 12) and re.search(r"\b(def|class) \w+\[", code.text):
            help = "type parameters in brackets need Python 3.12; declare a `TypeVar` in `types`"
        elif not parses(code.text):
            _syntax_error(code, error, report, folded=node.folded)
            return None
    else:
        found = tree.body[0] if len(tree.body) == 1 else None
        if isinstance(found, Definition) and _has_only_added_body(found, code.text):
            if isinstance(found, ast.ClassDef) == (word == "class"):
                return code, found
            help = "list functions under `functions` or `methods`, and classes under `classes`"
        elif parses(signature_source(f"{word} {code.text}")):
            help = f'write "{word} {code.text}"'
    report.add("bad-signature", code, f"this is not a `{word}` line", help)
    return None


def parameter_list(node: Node, report: SpecReport) -> tuple[Code, ast.arguments] | None:
    """A law's `for_all`."""
    code = code_of(node)
    if parses(parameters_source(code.text)):
        match parse_snippet(parameters_source(code.text)).body:
            case [ast.FunctionDef(args=args, returns=None, body=[ast.Expr()])] if args.args and not (
                args.posonlyargs or args.vararg or args.kwonlyargs or args.kwarg or args.defaults
            ):
                return code, args
    report.add("bad-signature", code, "`for_all` takes plain, annotated parameters", 'write "a: int, b: str"')
    return None


def is_dotted_name(text: str) -> bool:
    """Whether `text` is like `decimal.InvalidOperation`."""
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in text.split(".")) and parses(
        text
    )


def _parsed(node: Node, report: SpecReport) -> tuple[Code, ast.Module | None]:
    code = code_of(node)
    if not code.text:
        return code, None
    try:
        return code, parse_snippet(code.text)
    except SyntaxError as error:
        # An expression may run over several lines of a `|` block without brackets of its own.
        if "\n" in code.text and parses(f"[{code.text}\n]") and parses(wrapped := f"({code.text}\n)"):
            return replace(code, text=wrapped), parse_snippet(wrapped)
        _syntax_error(code, error, report, folded=node.folded)
        return code, None


def _syntax_error(code: Code, error: SyntaxError, report: SpecReport, *, folded: bool) -> None:
    text, lines = code.text, code.text.split("\n")
    index = max(0, min(error.lineno or 1, len(lines)) - 1)
    at = Position(
        code.line + index, code.column + max(0, min((error.offset or 1) - 1, len(lines[index]))), code
    )
    message = f"this is not valid Python: {error.msg}"
    if isinstance(error, TooDeep):
        report.add("too-deep", code, f"this Python is too complex: {error.msg}", "split it into helpers")
    elif any(mark in "“”„‘’" for _, mark, _ in outside_strings(lines[index])):
        help = f"write straight quotes:  {lines[index].translate(STRAIGHT_QUOTES).strip()}"
        report.add("curly-quotes", at, "Python does not take curly quotes as quotes", help)
    elif text.startswith(">>>"):
        meant = " == ".join(line.removeprefix(">>>").strip() for line in lines)
        help = f"write:  {meant if len(lines) == 2 and parses(meant) else 'f(1) == 2'}"
        report.add("doctest", code, "`>>>` is for doctests; an example is a plain expression", help)
    elif not _equals_meant(code, index, report):
        help = "correct the Python"
        if folded:
            help = "correct the Python; if YAML should not join its lines, start it with `|`"
        elif re.search(r"&&|\|\||!(?!=)|=>|->", text) and not text.startswith(("def ", "async ", "@")):
            help = "Python has `and`, `or` and `not`; for `a` implies `b`, write `not a or b`"
        report.add("bad-python", at, message, help)


def _not_expression(code: Code, tree: ast.Module, report: SpecReport, help: str) -> None:
    if "\n" in code.text or len(tree.body) != 1 or not _equals_meant(code, 0, report):
        match tree.body:
            case [*_, ast.Assert(test=test)]:
                help = f"leave out `assert`:  {ast.get_source_segment(code.text, test)}"
        report.add("not-expression", code, "this needs an expression to be true or false", help)


def _equals_meant(code: Code, index: int, report: SpecReport) -> bool:
    """Report it if a line would be Python with `==` for its `=`."""
    lines = code.text.split("\n")
    line = lines[index]
    signs = [
        (depth, position)
        for position, mark, depth in _marks(line)
        if mark == "=" and line[position - 1] not in "=!<>:" and line[position + 1 : position + 2] != "="
    ]
    outermost = min(signs, default=(0, 0))[0]
    positions = [position for depth, position in signs if depth == outermost][:20]
    for position in reversed(positions):
        line = f"{line[:position]}={line[position:]}"
    if not positions or not parses("\n".join([*lines[:index], line, *lines[index + 1 :]])):
        return False
    at = Position(code.line + index, code.column + positions[0], code)
    report.add("assignment", at, "`=` assigns; `==` compares", f"write:  {line.strip()}")
    return True


def _marks(text: str) -> list[tuple[int, str, int]]:
    """The characters of the first line's code that are outside strings."""
    marks = list(outside_strings(text.partition("\n")[0]))
    return marks[: next((count for count, (_, mark, _) in enumerate(marks) if mark == "#"), None)]


def _has_only_added_body(definition: Definition, text: str) -> bool:
    last = definition.body[0]
    lines = signature_source(text).split("\n")
    ending = len(lines), len(lines[-1].encode()) - len("...")
    return isinstance(last, ast.Expr) and (last.lineno, last.col_offset) == ending


def _has_bare_expression(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) or (
        not isinstance(node, Definition) and any(map(_has_bare_expression, ast.iter_child_nodes(node)))
    )


def _imports_are_plain(code: Code, tree: ast.Module, report: SpecReport) -> bool:
    plain = True
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.level or node.names[0].name == "*"):
            message, help = "`import *` hides which names are in scope", "name what you import"
            if node.level:
                message, help = "a spec cannot import relatively", "list the other spec under `uses`"
            report.add("bad-import", place(code, node), message, help)
            plain = False
    return plain
