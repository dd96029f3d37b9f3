"""Variants of a failed unit that have a term or a condition less.

A repair could also reach their behaviour by making a condition constant, as in `n % 2 != -1`. The search
prefers these, so that it leaves no such code.
"""

import ast
import textwrap
from collections.abc import Iterator

from specc.pycode.mutations import Edit, edit_of, small_edits
from specc.pycode.parsing import parse, unparse
from specc.pycode.source import Source
from specc.synth.repair.edit_sites import code_in, functions

_KIND = "term"
_ENDS_BLOCK = (ast.Return, ast.Raise, ast.Break, ast.Continue)


def removals(source: Source) -> Iterator[Edit]:
    """An operand, a filter, a link of a comparison or the test of an `if`, left out. The shortest first."""
    edits = [edit for edit in small_edits(source.text) if edit.kind == _KIND and not has_constant_test(edit)]
    for function in functions(source.tree):
        for node in (function, *code_in(function)):
            edits += _without_comparison(source, node)
            for block in _blocks(node):
                edits += _without_if(source, block)
    yield from sorted(edits, key=lambda edit: len(edit.source))


def has_constant_test(edit: Edit) -> bool:
    """Whether it writes `if True` or `if False`, which would leave dead code."""
    if edit.kind != _KIND:
        return False
    tests = (node.test for node in ast.walk(parse(edit.source)) if isinstance(node, ast.If))
    return any(isinstance(test, ast.Constant) and test.lineno == edit.line for test in tests)


def _without_comparison(source: Source, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Compare(left, ops, operands) if len(ops) > 1:
            yield from edit_of(source, node, ast.Compare(left, ops[:-1], operands[:-1]), _KIND)
            yield from edit_of(source, node, ast.Compare(operands[0], ops[1:], operands[1:]), _KIND)
        case ast.Return(ast.Compare() as value) | ast.Assign(_, ast.Compare() as value):
            for constant in (False, True):
                yield from edit_of(source, value, ast.Constant(constant), _KIND)


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements in a node. An `elif` belongs to its `if`, and is no block of its own."""
    for field in ("body", "orelse", "finalbody"):
        block = getattr(node, field, None)
        if isinstance(block, list) and not (field == "orelse" and _elif_of(node)):
            yield block


def _elif_of(node: ast.AST) -> ast.If | None:
    match node:
        case ast.If(orelse=[ast.If() as following]):
            return following
    return None


def _without_if(source: Source, block: list[ast.stmt]) -> Iterator[Edit]:
    for node in (node for node in block if isinstance(node, ast.If)):
        indentation = source.indentation(node)
        for description, kept in _branches(node):
            # What follows a `return` would never run, so it goes too.
            last = block[-1] if kept and isinstance(kept[-1], _ENDS_BLOCK) else node
            text = textwrap.indent("\n".join(map(unparse, kept)) or "pass", indentation).lstrip()
            edited = source.edited([(source.span(node)[0], source.span(last)[1], text)])
            yield Edit(_KIND, node.lineno, description, edited)


def _branches(node: ast.If) -> Iterator[tuple[str, list[ast.stmt]]]:
    """What remains of an `if` when one of its tests is taken to be always false, or always true."""
    test = unparse(node.test)
    yield f"the branch for `{test}` left out", node.orelse
    yield f"the test `{test}` left out", node.body
    if following := _elif_of(node):
        for description, kept in _branches(following):
            yield description, [ast.If(node.test, node.body, kept)]
