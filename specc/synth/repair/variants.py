"""Variants of a failed unit, each with one change that may repair it."""

import ast
import copy
import functools
import importlib
import itertools
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from specc.emit.contract_text import EXAMPLES, sections
from specc.gate.checks.static import PURE_STDLIB
from specc.pycode.mutations import Edit, edit_of, small_edits
from specc.pycode.nodes import last_name
from specc.pycode.parsing import parse, parse_expression
from specc.pycode.source import Source
from specc.spec.model import Function, Unit
from specc.spec.names import members
from specc.synth import bank
from specc.synth.repair.edit_sites import arguments_of, body_of, code_in, functions, inserted, variables_of
from specc.synth.repair.removals import has_constant_test
from specc.synth.repair.static_fixes import undefined

_DEFAULT_RESULTS = ("None", "False", "True", "0", "0.0", "-1", "1", "''", "[]", "{}")
_KEYWORDS = {
    "sorted sort": ["reverse=True"],
    "enumerate": ["start=1"],
    "split rsplit": ["maxsplit=1"],
    "sort_values sort_index rank": ["ascending=False", "ignore_index=True"],
    "drop_duplicates duplicated": ["keep='first'", "keep='last'", "keep=False", "subset=WORD"],
    "dropna": ["how='all'", "axis=1", "subset=[WORD]"],
    "drop concat sum mean max min any all count apply idxmax idxmin": ["axis=0", "axis=1"],
    "concat": ["ignore_index=True"],
    "merge join": ["how='left'", "how='right'", "how='outer'", "how='inner'", "on=WORD"],
    "groupby": ["as_index=False", "sort=False"],
    "reset_index": ["drop=True", "name=WORD"],
    "replace": ["regex=True"],
    "contains": ["case=False", "na=False"],
}
"""The optional arguments of some functions and methods. `WORD` is each string of the spec."""
_MAX_VALUES = 12


def omissions(source: Source) -> Iterator[Edit]:
    """A missing `return`, a result that is thrown away, and an argument that needed a copy."""
    for function in functions(source.tree):
        for node in code_in(function):
            if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Yield | ast.YieldFrom):
                yield from edit_of(source, node, ast.Return(node.value), "missing return")
                for target in _assignment_targets(node.value, variables_of(function)):
                    kept = ast.copy_location(ast.Assign([target], node.value), node)
                    yield from edit_of(source, node, kept, "missing assignment")
        if not isinstance(function.body[-1], ast.Return | ast.Raise):
            for value in (*variables_of(function), *_DEFAULT_RESULTS):
                yield from inserted(source, function, f"return {value}", "missing return", last=True)
        for name in arguments_of(function):
            yield from inserted(source, function, f"{name} = {name}.copy()", "missing assignment")


def wrong_names(source: Source, known: Collection[str]) -> Iterator[Edit]:
    """For a name that nothing defines, one that is defined. For an unknown attribute, a known one like it."""
    unknown = undefined(source.tree, known)
    defined = [name for each in functions(source.tree) for name in (each.name, *variables_of(each))]
    for name in dict.fromkeys(node.id for node in unknown):
        others = [*get_close_matches(name, [*known, *_vocabulary("builtins")], n=2, cutoff=0.75), *defined]
        for other in dict.fromkeys(others):
            edited = source.edited((*source.span(node), other) for node in unknown if node.id == name)
            yield Edit("wrong name", 0, f"`{other}` in place of `{name}`", edited)
    for node in _editable_nodes(source):
        if isinstance(node, ast.Attribute):
            words = _vocabulary(owner if (owner := last_name(node.value)) in PURE_STDLIB else "")
            if node.attr not in words:
                for other in get_close_matches(node.attr, words, n=3):
                    yield from edit_of(source, node, ast.Attribute(node.value, other), "wrong name")


def swapped_variables(source: Source) -> Iterator[Edit]:
    """Two parameters exchanged throughout, and then one variable for another in one place."""
    for function in functions(source.tree):
        names = [node for node in code_in(function) if isinstance(node, ast.Name)]
        for one, two in itertools.combinations(arguments_of(function), 2):
            other = {one: two, two: one}
            edited = source.edited((*source.span(node), other[node.id]) for node in names if node.id in other)
            yield Edit("swapped variables", function.lineno, f"`{one}` and `{two}`", edited)
        variables = variables_of(function)
        for node in (node for node in names if isinstance(node.ctx, ast.Load) and node.id in variables):
            for name in (name for name in variables if name != node.id):
                yield from edit_of(source, node, ast.Name(name), "swapped variables")


def other_arguments(source: Source, unit: Unit) -> Iterator[Edit]:
    """The spec's own words and numbers in place of a literal, and the optional arguments of a call."""
    values = _spec_literals(unit)
    words = [repr(value) for value in values if isinstance(value, str)]
    for node in _editable_nodes(source):
        if isinstance(node, ast.Return):
            continue
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Constant) and type(child.value) in (str, int, float):
                for value in values:
                    if isinstance(value, str) == isinstance(child.value, str):
                        yield from edit_of(source, child, ast.Constant(value), "argument")
        if isinstance(node, ast.Call):
            listed = (each for names, each in _KEYWORDS.items() if last_name(node) in names.split())
            for keyword in itertools.chain.from_iterable(listed):
                texts = [keyword.replace("WORD", each) for each in words] if "WORD" in keyword else [keyword]
                for text in texts:
                    yield from edit_of(source, node, _with_keyword(node, text), "argument")


def plain_edits(source: Source) -> Iterator[Edit]:
    """An operator, a bound, a negation and the like."""
    return (edit for edit in small_edits(source.text) if not has_constant_test(edit))


def empty_cases(source: Source, unit: Unit) -> Iterator[Edit]:
    """An early `return` for an argument that is empty or zero."""
    for function in functions(source.tree):
        if function.name == unit.name and body_of(function):
            for name, value in itertools.product(arguments_of(function), _DEFAULT_RESULTS):
                yield from inserted(source, function, f"if not {name}: return {value}", "empty case")


def _editable_nodes(source: Source) -> list[ast.AST]:
    return [node for function in functions(source.tree) for node in code_in(function)]


def _assignment_targets(value: ast.expr, variables: Collection[str]) -> list[ast.expr]:
    """What `value` may have been meant to change: a variable in it, or an item of one."""
    return [
        node
        for node in ast.walk(value)
        if isinstance(node, ast.Name | ast.Subscript)
        and last_name(node.value if isinstance(node, ast.Subscript) else node) in variables
    ]


def _with_keyword(call: ast.Call, text: str) -> ast.Call:
    name, _, value = text.partition("=")
    changed = copy.copy(call)
    added = ast.keyword(name, parse_expression(value))
    changed.keywords = [*(each for each in call.keywords if each.arg != name), added]
    return changed


def _spec_literals(unit: Unit) -> list[str | int | float]:
    """The quoted words and numbers of the prose, the literals of the conditions, and the examples' keys."""
    found: list[str | int | float] = []
    for member in members(unit):
        found += (each[1] for each in re.findall(r"""(?<!\w)(['"`])(.{1,30}?)\1(?!\w)""", member.description))
        numbers = re.findall(r"(?<![\w.])[0-9]{1,15}(?:\.[0-9]+)?", member.description)
        found += (float(each) if "." in each else int(each) for each in numbers)
        if isinstance(member, Function):
            for code in (*member.preconditions, *member.postconditions, *(each for _, each in member.raises)):
                found += _literals(ast.walk(parse(f"(\n{code.text}\n)")))
        for example in sections(member).get(EXAMPLES, ()):
            tables = (node for node in ast.walk(parse(example)) if isinstance(node, ast.Dict))
            found += _literals(key for table in tables for key in table.keys)
    unique = list({repr(value): value for value in found}.values())
    texts = [value for value in unique if isinstance(value, str)]
    return [*texts[:_MAX_VALUES], *[value for value in unique if value not in texts][:_MAX_VALUES]]


def _literals(nodes: Iterator[ast.AST | None]) -> Iterator[str | int | float]:
    for node in nodes:
        match node:
            case ast.Constant(str() | int() | float() as value) if not isinstance(value, bool):
                yield value


@functools.cache
def _vocabulary(module: str) -> list[str]:
    """What a standard module holds. With no module: the methods of built-in types, and those in the bank."""
    if module:
        names = set(dir(importlib.import_module(module)))
    else:
        names = {name for kind in (str, list, dict, set, int, float) for name in dir(kind)}
        nodes = (node for entry in bank.built_in() for node in ast.walk(parse(entry.code)))
        names.update(node.attr for node in nodes if isinstance(node, ast.Attribute))
    return sorted(name for name in names if not name.startswith("_"))
