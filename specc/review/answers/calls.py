"""Reads the call and the value that an author gives, and writes the example for them. Nothing is run."""

import ast
import re
import textwrap
from dataclasses import dataclass
from typing import NoReturn

from specc.findings import Finding, SpeccError
from specc.pycode.canonical import canonical
from specc.pycode.nodes import last_name, names_in
from specc.pycode.parsing import parse, unparse
from specc.spec.model import Code, Example, Spec
from specc.spec.partial import units_named
from specc.spec.syntax import parse_snippet, parses

_MAY_BE_BOOL = re.compile(r"\b(bool|Any|object|[A-Z])\b")
"""A return type whose values may be `False`. One capital letter is a type variable."""
_ITERATOR = re.compile(r"^[\w.]*\b(Iterator|Iterable|Generator)\[")


@dataclass(frozen=True)
class Call:
    """Some statements, of which the last is the expression that is asked about."""

    text: str
    setup: str
    """All that comes before `last`, fit to stand in an example."""
    last: str
    unit: str
    """The function or class under which the answer is written."""
    callee: str
    """The name of the outermost function, class or method of the spec in `last`, if it has one."""
    gives_iterator: bool = False

    def example(self, value: str) -> Example:
        """The example that says that the call returns `value`. An iterator is compared by its items."""
        last = f"list({self.last})" if self.gives_iterator and value.startswith("[") else _operand(self.last)
        claim = "is None" if value == "None" else f"== {_operand(value)}"
        return Example(Code(f"{self.setup}{last} {claim}"))


def refuse(rule: str, message: str, help: str | None = None) -> NoReturn:
    """End the recording of an answer, before anything is written."""
    raise SpeccError(Finding("refine", rule, message, help=help))


def read_call(spec: Spec, text: str) -> Call:
    """Raises `SpeccError` unless `text` is a call of one of the spec's units."""
    text, statements = parse_given(text, "the call")
    *earlier, final = statements
    if not isinstance(final, ast.Expr):
        refuse("bad-call", "the call must end in an expression", "end it with what you are asking about")
    named = require_units(spec, text)
    source = _Source(text)
    setup = text[: source.start(final)]
    for statement in reversed(earlier):
        if _returns(spec, statement, _MAY_BE_BOOL):  # An example would take `False` for a failed check.
            setup = f"{setup[: source.start(statement)]}_ = {setup[source.start(statement) :]}"
    last = text[source.start(final) : source.end(final)]
    callee, units_with_it = _callee(spec, final.value)
    unit = next((name for name in units_with_it if name in named), [*units_with_it, *named][0])
    return Call(text[: source.end(final)], setup, last, unit, callee, _returns(spec, final, _ITERATOR))


def require_units(spec: Spec, text: str) -> list[str]:
    """The units that some statements name. Raises `SpeccError` if there is none."""
    if not (named := units_named(spec, text)):
        units = ", ".join(unit.name for unit in spec.units)
        refuse("no-unit", f"the call names no function or class of {spec.name}", f"it has {units}")
    return named


def read_expression(text: str, what: str) -> str:
    """A value or a condition, without any comment. Raises `SpeccError` unless it is one expression."""
    text, statements = parse_given(text, what)
    if len(statements) != 1 or not isinstance(statements[0], ast.Expr):
        refuse("bad-python", f"{what} must be one Python expression")
    source = _Source(text)
    return text[source.start(statements[0]) : source.end(statements[0])]


def parse_given(text: str, what: str) -> tuple[str, list[ast.stmt]]:
    """The text without the space around it, and its statements, of which there is at least one."""
    text = textwrap.dedent(re.sub("\r\n?", "\n", text)).strip()
    try:
        tree = parse_snippet(text)
    except SyntaxError as error:
        refuse("bad-python", f"{what} is not valid Python: {error.msg}", "a string needs quotes of its own")
    if not tree.body:
        refuse("bad-python", f"{what} is empty", "for the empty string, write \"''\"")
    if not text.replace("\n", "").isprintable():  # YAML cannot hold all characters, but it can their escapes.
        text = unparse(tree)
    return text, parse(text).body


def other_answer(spec: Spec, example: Example) -> Code | None:
    """An example that gives the same statements another plain value. Lint sees that only for functions."""
    mine = _claim(example)
    for _, owner in spec.owners():
        for each in (*owner.examples, *owner.holdout):
            theirs = _claim(each)
            if mine and theirs and mine[0] == theirs[0] and mine[1] != theirs[1]:
                return each.code
    return None


def _claim(example: Example) -> tuple[str, object] | None:
    """The statements of an example that ends by comparing something with a literal, and that literal."""
    match parse(example.code.text).body:
        case [*earlier, ast.Expr(ast.Compare(left, [ast.Eq() | ast.Is()], [right]))] if not example.raises:
            try:
                return canonical("\n".join(map(unparse, [*earlier, left]))), ast.literal_eval(right)
            except (ValueError, TypeError):
                return None
    return None


def _callee(spec: Spec, last: ast.expr) -> tuple[str, list[str]]:
    """The outermost name in `last` that the spec declares as callable, and the units that declare it."""
    for node in ast.walk(last):
        name = ""
        if isinstance(node, ast.Attribute):
            name = node.attr
        elif isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
            name = "__getitem__"
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            if any(unit.name == node.func.id for unit in spec.units):
                return node.func.id, [node.func.id]
            name = f"__{node.func.id}__"  # `len` calls `__len__`, and `next` calls `__next__`.
        classes = [cls.name for cls in spec.classes if any(method.name == name for method in cls.methods)]
        # In `len(f(x))` the question is about `f`, even if some class has `__len__`.
        functions = {function.name for function in spec.functions}
        if classes and (isinstance(node, ast.Attribute) or functions.isdisjoint(names_in(node))):
            return name, classes
    return "", []


def _returns(spec: Spec, statement: ast.stmt, pattern: re.Pattern[str]) -> bool:
    """Whether the statement is a call of a function or method whose return type matches the pattern."""
    if not isinstance(statement, ast.Expr):
        return False
    call = statement.value.value if isinstance(statement.value, ast.Await) else statement.value
    name = last_name(call) if isinstance(call, ast.Call) else None
    types = (function.node.returns for _, function in spec.callables() if function.name == name)
    return any(each and pattern.search(unparse(each)) for each in types)


def _operand(text: str) -> str:
    """The expression, in brackets if `==` would otherwise take only a part of it."""
    bare, bracketed = f"x == {text} == x", f"x == ({text}) == x"
    return text if parses(bare) and canonical(bare) == canonical(bracketed) else f"({text})"


class _Source:
    """Converts the positions of nodes, which count bytes in a line, to offsets in the text."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")

    def start(self, node: ast.stmt) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: ast.stmt) -> int:
        return self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def _offset(self, line: int, column: int) -> int:
        above = sum(len(each) + 1 for each in self._lines[: line - 1])
        return above + len(self._lines[line - 1].encode()[:column].decode())
