"""Rewrite rules, such as `range(A, B)  =>  range(A, B + 1)`, and where they apply."""

import ast
import copy
import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from specc.pycode.mutations import Edit, edit_of
from specc.pycode.nodes import Def
from specc.pycode.parsing import parse, unparse
from specc.pycode.source import Source
from specc.synth.repair.edit_sites import code_in, functions, inserted, variables_of

ARROW = "  =>  "
START = "..."
"""As a pattern: the start of a function."""
_MAX_REPLACEMENTS = 30


@dataclass(frozen=True, order=True)
class Rule:
    """A pattern and its replacement: two expressions, or two statements.

    A capital letter stands for any expression. One that is only in the replacement is each variable in turn.
    """

    text: str
    pattern: ast.AST | None = field(compare=False)
    replacement: ast.AST = field(compare=False)

    @classmethod
    def read(cls, line: str) -> "Rule":
        """Raises `ValueError`."""
        for arrow in re.finditer("=>", line):  # A string may hold one too.
            left, right = line[: arrow.start()].strip(), line[arrow.end() :].strip()
            with suppress(SyntaxError, ValueError):
                (old,), (new,) = parse(left).body, parse(right).body
                if left == START:
                    return cls(left + ARROW + right, None, new)
                if isinstance(old, ast.Expr) and isinstance(new, ast.Expr):
                    return cls(left + ARROW + right, old.value, new.value)
                return cls(left + ARROW + right, old, new)
        raise ValueError("a rule is `PATTERN => REPLACEMENT`, each one Python expression or statement")

    def edits(self, source: Source, kind: str) -> Iterator[Edit]:
        """Apply the rule at each place where it matches, and then at all of them at once."""
        for function in functions(source.tree):
            if self.pattern is None:
                for new in self._replacements({}, function):
                    yield from inserted(source, function, one_line(new), kind)
                continue
            everywhere: dict[tuple[int, int], str] = {}
            for node in code_in(function):
                found: dict[str, ast.AST] = {}
                readable = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
                if readable and isinstance(node, ast.expr | ast.stmt) and _matches(self.pattern, node, found):
                    for new in self._replacements(found, function):
                        yield from edit_of(source, node, new, kind)
                        start, end = source.span(node)
                        if all(end <= low or high <= start for low, high in everywhere):
                            everywhere[start, end] = _in_place_of(new)
            if len(everywhere) > 1:
                edited = source.edited((*span, text) for span, text in everywhere.items())
                yield Edit(kind, function.lineno, f"`{self.text}` in {len(everywhere)} places", edited)

    def _replacements(self, found: Mapping[str, ast.AST], function: Def) -> Iterator[ast.AST]:
        free = sorted(set(filter(None, map(placeholder, ast.walk(self.replacement)))) - found.keys())
        choices = itertools.product(map(ast.Name, variables_of(function)), repeat=len(free))
        for choice in itertools.islice(choices, _MAX_REPLACEMENTS):
            substitution = _Substitution({**found, **dict(zip(free, choice, strict=True))})
            yield substitution.visit(copy.deepcopy(self.replacement))


def placeholder(node: object) -> str | None:
    """The capital letter that the node consists of, if it does."""
    return node.id if isinstance(node, ast.Name) and re.fullmatch("[A-Z]", node.id) else None


def one_line(node: ast.AST) -> str:
    """As Python, with the body of an `if` on its line."""
    return re.sub(r":\n +", ": ", unparse(node), count=1)


def _in_place_of(new: ast.AST) -> str:
    tight = isinstance(new, ast.stmt | ast.Name | ast.Call | ast.Attribute | ast.Subscript)
    return one_line(new) if tight else f"({unparse(new)})"


def _matches(pattern: Any, node: Any, found: dict[str, ast.AST]) -> bool:
    if letter := placeholder(pattern):
        return isinstance(node, ast.expr) and unparse(found.setdefault(letter, node)) == unparse(node)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=True)
        return len(pattern) == len(node) and all(_matches(a, b, found) for a, b in pairs)
    if isinstance(pattern, ast.AST):
        return all(_matches(value, getattr(node, name), found) for name, value in ast.iter_fields(pattern))
    return bool(pattern == node)


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, ast.AST]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self.values.get(node.id, node)


COMMON_RULES = tuple(map(Rule.read, ["A.sort() => sorted(A)", "A.reverse() => A[::-1]"]))
"""For code that uses the result of a method that returns None."""
_PANDAS_REWRITES = """\
A and B => A & B
A or B => A | B
not A => ~A
A[B] => A[~B]
A in B => A.isin(B)
A not in B => ~A.isin(B)
A.append(B) => pd.concat([A, B])
A.append(B, ignore_index=True) => pd.concat([A, B], ignore_index=True)
A.applymap(B) => A.map(B)
return A => return A.reset_index(drop=True)
return A => return A.reset_index()
"""
PANDAS_RULES = tuple(map(Rule.read, _PANDAS_REWRITES.splitlines()))
"""For code that treats a frame as a list or a bool, or was written for an older pandas."""
