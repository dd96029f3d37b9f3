"""One test for each example."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from specc.contracts.examples import examples_of
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.compare import is_bool
from specc.jobs.child.test_writer.expressions import STYLES, Translator
from specc.jobs.child.test_writer.source_file import SourceFile, block, comment
from specc.jobs.child.test_writer.trial import Trial
from specc.spec.clause_id import ClauseId

_SECTIONS = {"examples": "example", "holdout": "holdout"}


def example_tests(session: Session, file: SourceFile, trial: Trial) -> dict[str, list[str]]:
    """For each unit, a test of each example in the plainest style that passes, or else a comment."""
    examples = {id: example for key in _SECTIONS for id, example in examples_of(session.spec, key)}
    bodies: dict[str, str] = {}
    for style in STYLES:
        translator = Translator(session, file.support, style)
        tried = {id: _body(each, translator, trial) for id, each in examples.items() if id not in bodies}
        endings = trial.endings([], list(tried.values())) if tried else []
        bodies |= {id: tried[id] for id, ending in zip(tried, endings, strict=True) if ending == "passed"}
    tests = defaultdict(list)
    for id in examples:
        owner, section, index = id.split("/")
        number = int(index) + 1
        if id in bodies:
            name = file.new_name(f"test_{owner}_{_SECTIONS[section]}_{number}")
            test = block(f"def {name}()", [bodies[id]])
        else:
            what = f"{_SECTIONS[section].capitalize()} {number} of {owner}"
            test = comment(f"{what} does not run as a plain test. `specc check --full` runs it.")
        tests[str(ClauseId(id).unit)].append(test)
    return tests


def _body(example: Example, translator: Translator, trial: Trial) -> str:
    statements = ast.parse(example.code).body
    is_expression = len(statements) == 1 and isinstance(statements[0], ast.Expr)
    if example.raises:
        code = translator.condition(example.code) if is_expression else _rewritten(example, translator, None)
        if is_expression and translator.style.copies:
            code = f"{translator.support}.replayable({code})"
        return block(f"with {translator.support}.raises({example.raises})", [code])
    if is_expression:
        return f"assert {translator.condition(example.code)}"

    # Only running a block tells which of its bare expressions give a bool, and so must be true.
    gave_bool: defaultdict[int, set[bool]] = defaultdict(set)

    def note(index: int, value: Any) -> None:
        gave_bool[index].add(is_bool(value) or isinstance(value, re.Match))

    def noted(index: int, value: ast.expr) -> ast.stmt:
        return ast.Expr(ast.Call(ast.Name("__note__", ast.Load()), [ast.Constant(index), value], []))

    def asserted(index: int, value: ast.expr) -> ast.stmt:
        if isinstance(value, ast.Compare) or gave_bool[index] == {True}:
            return ast.Assert(value, None)
        if True in gave_bool[index]:
            return ast.Assert(ast.Compare(value, [ast.IsNot()], [ast.Constant(False)]), None)
        return ast.Expr(value)

    trial.endings([], [_rewritten(example, translator, noted)], __note__=note)
    return _rewritten(example, translator, asserted)


def _rewritten(
    example: Example, translator: Translator, change: Callable[[int, ast.expr], ast.stmt] | None
) -> str:
    tree = translator.visit(ast.parse(example.code))
    return ast.unparse(_BareExpressions(change).visit(tree) if change else tree)


class _BareExpressions(ast.NodeTransformer):
    """Replaces each expression statement outside a function with what `change` makes of it and its number."""

    def __init__(self, change: Callable[[int, ast.expr], ast.stmt]) -> None:
        self._change = change
        self._count = 0

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self._count += 1
        return self._change(self._count, node.value)
