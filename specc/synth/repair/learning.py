"""Learns a rewrite rule from two versions of a unit, of which the second corrects the first."""

import ast
import builtins
import copy
import string
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from specc.pycode.imports import imports_of
from specc.pycode.nodes import Def
from specc.pycode.parsing import parse, unparse
from specc.synth.repair.edit_sites import body_of, functions, variables_of
from specc.synth.repair.rules import ARROW, START, Rule, one_line, placeholder

_MAX_EXPRESSIONS = 14
"""The most expressions on one side of a rule. A larger change is new code, and does not generalise."""
_OPTIONS = ("first", "last", "left", "right", "inner", "outer", "any", "all", "big", "little", "ignore")
_COMMON_LITERALS = (None, 0, 1, 2, 10, "", " ", ",", "\n", *_OPTIONS)
"""The literals that a rule may hold. Any other is particular to one task, and may be from its holdout."""
_SIMPLE_STATEMENTS = (ast.Return, ast.Assign, ast.AugAssign, ast.Expr, ast.Break, ast.Continue)

_Change = Sequence[tuple[ast.AST | None, ast.AST]]
"""A changed node and those around it, from the inside out, each before and after. None is an insertion."""


def learn_rule(before: str, after: str) -> Rule | None:
    """The rule, if one small change in one or more places is all the difference."""
    try:
        old, new = ({each.name: each for each in functions(parse(code))} for code in (before, after))
        statements = [*parse(before).body, *parse(after).body]
        imported = [each for node in statements for each in imports_of(node)]
        shared = {*vars(builtins), *sys.stdlib_module_names}
        shared |= {each.binds for each in imported if not each.module.startswith(".")}
        if old.keys() != new.keys():
            return None
        rules = {
            _rule(change, variables_of(old[name]), shared)
            for name in old
            for change in _changes_in(old[name], new[name])
        }
    except SyntaxError:
        return None
    return rules.pop() if len(rules) == 1 else None


def _changes_in(old: Def, new: Def) -> Iterator[_Change]:
    was, now = body_of(old), body_of(new)
    if len(was) == len(now):
        for pair in zip(was, now, strict=True):
            yield from _changes(*pair, ())
    elif list(map(ast.dump, was)) == list(map(ast.dump, now[1:])):
        yield [(None, now[0])]
    else:
        yield []


def _changes(old: ast.AST, new: ast.AST, around: _Change) -> Iterator[_Change]:
    """The innermost nodes that differ in more than their children."""
    if isinstance(old, Def) and isinstance(new, Def) or ast.dump(old) == ast.dump(new):
        return
    change = [(old, new), *around]
    if _without_children(old) == _without_children(new):
        inner = [
            found
            for pair in zip(ast.iter_child_nodes(old), ast.iter_child_nodes(new), strict=True)
            for found in _changes(*pair, change)
        ]
        # Different changes within one expression, such as exchanged operands, count as one change of it.
        kinds = {repr([each and _without_children(each) for each in found[0]]) for found in inner}
        yield from [change] if isinstance(old, ast.expr) and len(kinds) > 1 else inner
    else:
        yield change


def _without_children(node: ast.AST) -> object:
    def blank(value: object) -> object:
        if isinstance(value, list):
            return list(map(blank, value))
        return ast.AST if isinstance(value, ast.AST) else repr(value)

    return type(node), [blank(value) for _, value in ast.iter_fields(node)]


def _rule(change: _Change, variables: Collection[str], shared: Collection[str]) -> Rule | None:
    """The rule for the smallest node around a change that is more than a lone name or literal."""
    for node in (node for pair in change[:1] for side in pair if side for node in ast.walk(side)):
        vars(node)["changed"] = True  # as an attribute, so that a copy has it too
    for old, new in change:
        if isinstance(old, ast.stmt) and not all(isinstance(side, _SIMPLE_STATEMENTS) for side in (old, new)):
            return None
        if not isinstance(new, ast.expr | ast.stmt) or isinstance(old, ast.Slice | ast.Starred):
            continue
        pattern, replacement = _generalised(old, new, variables)
        if placeholder(pattern) or isinstance(pattern, ast.Name | ast.Constant):
            continue
        sides = [side for side in (pattern, replacement) if side]
        if not all(_is_general(side, shared) for side in sides) or not any(
            map(placeholder, ast.walk(sides[0]))
        ):
            return None
        text = f"{one_line(pattern) if pattern else START}{ARROW}{one_line(replacement)}"
        try:
            return None if "\n" in text else Rule.read(text)
        except ValueError:
            return None
    return None


def _generalised(
    old: ast.AST | None, new: ast.AST, variables: Collection[str]
) -> tuple[ast.AST | None, ast.AST]:
    """Put a placeholder for each variable, and for each expression that the change only moves or keeps."""
    was, now = (Counter(map(unparse, _operands(each))) if each else Counter[str]() for each in (old, new))
    letters: dict[str, str] = {}

    def lettered(root: ast.AST) -> ast.AST:
        holder = ast.Expr(copy.deepcopy(root))  # type: ignore[arg-type]
        operands = set(_operands(holder.value))

        class Lettering(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                text = unparse(node) if node in operands else ""
                # The 1 that `range(1, n + 1)` gains is not the 1 that `range(1, n)` had.
                is_new = isinstance(node, ast.Constant) and "changed" in vars(node)
                kept = was[text] == now[text] if is_new else was[text] and now[text]
                if text and (kept or text in variables) and len(letters) < len(string.ascii_uppercase):
                    letter = letters.setdefault(text, string.ascii_uppercase[len(letters)])
                    return ast.Name(letter, ast.Load())
                return self.generic_visit(node)

        Lettering().generic_visit(holder)
        return holder.value

    return old and lettered(old), lettered(new)


def _operands(root: ast.AST) -> list[ast.AST]:
    """The expressions that are values, and not the name of what is called."""
    called = {node.func for node in ast.walk(root) if isinstance(node, ast.Call)}
    values = (node for node in ast.walk(root) if isinstance(node, ast.expr) and node not in called)
    return [node for node in values if not isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue)]


def _is_general(side: ast.AST, shared: Collection[str]) -> bool:
    nodes = list(ast.walk(side))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return (
        sum(isinstance(node, ast.expr) for node in nodes) <= _MAX_EXPRESSIONS
        and all(node.value in _COMMON_LITERALS for node in nodes if isinstance(node, ast.Constant))
        and all(
            placeholder(node) or node.id in {*own, *shared} for node in nodes if isinstance(node, ast.Name)
        )
    )
