"""Files as numbered, coloured lines, and which of those lines belong to which unit."""

import ast
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, is_token_subtype

from specc.pycode.nodes import Definition, is_text
from specc.pycode.source import unix_text
from specc.review.report.views import Line
from specc.spec.model import Spec
from specc.spec.unit_code import ModuleUnits

_COLOURS = {
    Token.Comment: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.String: "string",
    Token.Number: "number",
    Token.Name.Function: "name",
    Token.Name.Class: "name",
    Token.Name.Decorator: "name",
    Token.Name.Tag: "name",
}


def tokens(text: str, language: str = "python") -> Iterator[tuple[str, str]]:
    """Pieces that add up to `text`, each after the name of its colour."""
    for _, kind, piece in _lexer(language).get_tokens_unprocessed(text):
        colours = (colour for family, colour in _COLOURS.items() if is_token_subtype(kind, family))
        yield next(colours, ""), piece


def numbered(text: str, language: str = "python") -> list[Line]:
    """Every line of a file."""
    lines: list[list[tuple[str, str]]] = [[]]
    for colour, piece in tokens(unix_text(text).rstrip() + "\n", language):
        first, *others = piece.split("\n")
        lines[-1].append((colour, first))
        lines += ([(colour, other)] for other in others)
    return [Line(number, line) for number, line in enumerate(lines[:-1], 1)]


def divide(
    spec: Spec, source: str, unreached: Collection[int]
) -> tuple[Mapping[str, list[Line]], list[Line]]:
    """The lines of each unit with its helpers, and all the others. `unreached` are first lines of blocks."""
    lines = numbered(source)
    try:
        module = ModuleUnits(spec, unix_text(source))
    except SyntaxError:
        return {}, lines
    tree = module.outline.source.tree
    docstrings, missed = set(_docstrings(tree)), set(_blocks(tree, unreached))
    for index, line in enumerate(lines):
        if line.number in docstrings:
            lines[index] = replace(line, mark="docstring")
        elif line.number in missed:
            lines[index] = replace(line, mark="unreached")
    owned = {
        name: {number for statement in module.statements(name) for number in statement.lines}
        for name in module.defined
    }
    taken = {number for numbers in owned.values() for number in numbers}
    units = {name: [line for line in lines if line.number in numbers] for name, numbers in owned.items()}
    others = (line for line in lines if line.number not in taken)
    return units, [line for line in others if any(piece.strip() for _, piece in line.tokens)]


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)


def _docstrings(tree: ast.Module) -> Iterator[int]:
    """The lines of long docstrings, which repeat the spec. One that shares a line with code is left out."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    code_lines = {node.lineno for node in statements if not is_text(node)}
    for node in statements:
        if isinstance(node, Definition) and is_text(node.body[0]):
            span = _span(node.body[:1])
            if len(span) > 1 and code_lines.isdisjoint(span):
                yield from span


def _blocks(tree: ast.Module, starts: Iterable[int]) -> Iterator[int]:
    """What follows an unreached statement in its block was not reached either."""
    rests = {
        statement.lineno: block[index:]
        for node in ast.walk(tree)
        for _, block in ast.iter_fields(node)
        if isinstance(block, list) and not isinstance(node, ast.Module | ast.ClassDef)
        for index, statement in enumerate(block)
        if isinstance(statement, ast.stmt)
    }
    for start in starts:
        yield from _span(rests[start]) if start in rests else [start]


def _span(statements: list[ast.stmt]) -> range:
    return range(statements[0].lineno, (statements[-1].end_lineno or 0) + 1)
