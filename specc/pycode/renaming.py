"""Renames module-level names in source text, keeping its layout and comments."""

import ast
import contextlib
import re
from collections.abc import Iterator, Mapping

from specc.pycode.nodes import Definition
from specc.pycode.parsing import parse, unparse
from specc.pycode.scopes import Use, global_uses
from specc.pycode.source import Source, Splice


def rename(text: str, names: Mapping[str, str]) -> str:
    """Rename module-level names, but no local, attribute or keyword that is spelt the same."""
    if not names:
        return text
    source = Source(text)
    # Positions inside an f-string are unreliable before Python 3.12, so one that changes is replaced whole.
    fstrings: dict[ast.AST, ast.JoinedStr] = {}
    for node in ast.walk(source.tree):
        if isinstance(node, ast.JoinedStr) and node not in fstrings:
            fstrings.update(dict.fromkeys(ast.walk(node), node))
    edits: list[Splice] = []
    changed = set()
    for use in global_uses(source.tree):
        if use.name not in names:
            continue
        if isinstance(use.node, ast.Name) and use.node in fstrings:
            use.node.id = names[use.name]
            changed.add(fstrings[use.node])
        else:
            edits += _edits(source, use, names[use.name])
    edits += [(*source.span(node), _respelt(source.segment(node), node, names)) for node in changed]
    return source.edited(edits)


def _respelt(text: str, renamed: ast.JoinedStr, names: Mapping[str, str]) -> str:
    """The author's spelling where it will do, since `unparse` may nest quotes as only Python 3.12 allows."""
    for word in (r"(?<![\w.])\w++", r"(?<=\{)\w++"):
        guess = re.sub(word, lambda found: names.get(found[0], found[0]), text)
        with contextlib.suppress(SyntaxError):
            if ast.dump(parse(f"({guess})").body[0]) == ast.dump(ast.Expr(renamed)):
                return guess
    return unparse(renamed)


def _edits(source: Source, use: Use, new: str) -> Iterator[Splice]:
    node = use.node
    start, end = source.span(node)
    if isinstance(node, ast.Name):
        yield start, end, new
    elif isinstance(node, ast.alias):
        yield start, end, f"{node.name if node.asname else use.name} as {new}"
    elif isinstance(node, Definition | ast.ExceptHandler):
        if isinstance(node, ast.ExceptHandler) and node.type:
            start = source.span(node.type)[1]
        named = re.compile(r"\b(?:def|class|as)[\s\\]+([^\s\\(\[:]+)").search(source.text, start)
        assert named
        yield *named.span(1), new
    else:
        words = list(re.compile(rf"(?<![\w.]){re.escape(use.name)}\b").finditer(source.text, start, end))
        for word in words[-1:] if isinstance(node, ast.pattern) else words:
            yield *word.span(), new
