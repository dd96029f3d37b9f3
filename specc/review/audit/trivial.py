"""Variants that skip the work, either on every input or on inputs that are larger than the examples."""

import ast
import copy
import itertools
import math
import textwrap
from collections.abc import Iterator, Sized
from contextlib import suppress

from specc.pycode.nodes import Def, in_scope, is_text, last_name
from specc.pycode.parsing import parse, unparse
from specc.pycode.source import Source
from specc.review.audit.results import Variant, VariantKind
from specc.spec.clause_id import EXAMPLE_SECTIONS
from specc.spec.model import Function, Spec
from specc.spec.unit_code import ModuleUnits

_CONSTANTS = {
    "None": ["None"],
    "bool": ["False", "True"],
    "int": ["0", "1", "-1"],
    "float": ["0.0", "1.0"],
    "str": ["''"],
    "bytes": ["b''"],
    "list": ["[]"],
    "tuple": ["()"],
    "dict": ["{}"],
    "set": ["set()"],
    "frozenset": ["frozenset()"],
    "iterator": ["iter(())"],
}
_REORDERED = ["result[::-1]", "result[:-1]", "result[:1] * len(result)"]
_ALTERED_RESULTS = {
    "bool": ["not result"],
    "int": ["result + 1", "result - 1"],
    "float": ["result + 1", "result / 2"],
    **dict.fromkeys(["str", "bytes", "list", "tuple"], _REORDERED),
    "dict": ["dict(list(result.items())[1:])"],
}
"""Answers that are near the right one, and so meet weak conditions that a constant does not."""
_SYNONYMS = {"Sequence": "list", "Iterable": "iterator", "Iterator": "iterator", "Mapping": "dict"}
_SIZED = ("str", "bytes", "list", "tuple", "dict", "set", "frozenset")
_RESULT, _BEYOND = "_audit_result", "_audit_beyond"
_DEFAULT_LENGTH, _DEFAULT_NUMBER = 2, 10
"""The size of a typical example, for a parameter that no example gives as a literal."""


def trivial_programs(module: ModuleUnits) -> Iterator[Variant]:
    """The variants of each function and method. They keep the argument checks that the code starts with."""
    for member, function in module.spec.callables():
        unit, _, method = member.partition(".")
        node = module.outline.definitions[unit].node
        if method and isinstance(node, ast.ClassDef):
            node = next((each for each in node.body if getattr(each, "name", "") == method), node)
        if not isinstance(node, Def) or method == "__init__":
            continue
        for kind, description, body in _bodies(module.spec, function, node):
            with suppress(SyntaxError):
                source = _with_body(module.outline.source, node, body)
                yield Variant(kind, (unit,), description, source, member, node.lineno)


def _bodies(spec: Spec, function: Function, node: Def) -> Iterator[tuple[VariantKind, str, list[ast.stmt]]]:
    code = list(itertools.dropwhile(is_text, node.body))
    checks = list(itertools.takewhile(_only_raises, code))
    work = code[len(checks) :]
    is_generator = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in in_scope(work))
    returns, answers = _kinds(node.returns), _answers(node)
    for answer in answers:
        yield "trivial", f"`return {answer}`", [*checks, *parse(f"return {answer}").body]
    for beyond in _beyond_examples(spec, function):
        for answer in ["None"] if is_generator else answers:
            statement = "return" if is_generator else f"return {answer}"
            early = parse(f"if {beyond}: return {answer}").body
            yield "partial", f"`{statement}` when `{beyond}`", [*checks, *early, *work]
        if is_generator or len(returns) != 1:
            continue
        for altered in _ALTERED_RESULTS.get(returns[0], ()):
            body = ast.Module(copy.deepcopy(work), [])
            _ResultAlterer(altered).generic_visit(body)
            marked = [*checks, *parse(f"{_BEYOND} = {beyond}").body, *body.body]
            yield "partial", f"`{altered}` in place of the result when `{beyond}`", marked


def _answers(node: Def) -> list[str]:
    """The arguments and the constants that the annotation allows. An alias may allow any."""
    returns = _kinds(node.returns)
    known = all(kind in _CONSTANTS for kind in returns)
    arguments = [
        each.arg
        for each in _parameters(node)
        if each.annotation and (set(_kinds(each.annotation)) & set(returns) or not known)
    ]
    return [*arguments, *(each for kind in (returns if known else _CONSTANTS) for each in _CONSTANTS[kind])]


def _kinds(annotation: ast.expr | None) -> list[str]:
    """`list` and `None` for `Sequence[int] | None`."""
    match annotation:
        case ast.BinOp(left, ast.BitOr(), right):
            return [*_kinds(left), *_kinds(right)]
        case ast.Subscript(outer, inner):
            return [*_kinds(inner), "None"] if last_name(outer) == "Optional" else _kinds(outer)
        case ast.Constant(None) | None:
            return ["None"]
    name = last_name(annotation)
    return [_SYNONYMS.get(name) or (name.lower() if name.lower() in _SIZED else name)]


def _beyond_examples(spec: Spec, function: Function) -> Iterator[str]:
    """Conditions on one parameter each that no literal argument in an example or a holdout meets."""
    shown = list(_arguments_shown(spec, function))
    for parameter in _parameters(function.node):
        name, kinds = parameter.arg, _kinds(parameter.annotation)
        values = [value for key, value in shown if key == name]
        if len(kinds) == 1 and kinds[0] in _SIZED:
            lengths = [len(each) for each in values if isinstance(each, Sized)]
            yield f"len({name}) > {max(lengths, default=_DEFAULT_LENGTH)}"
        elif kinds in (["int"], ["float"]):
            numbers = [each for each in values if isinstance(each, int | float) and abs(each) < math.inf]
            yield f"{name} > {max(numbers, default=_DEFAULT_NUMBER)}"


def _arguments_shown(spec: Spec, function: Function) -> Iterator[tuple[str, object]]:
    positional = [each.arg for each in _parameters(function.node) if each.annotation]
    examples = (code for id, code in spec.clauses().items() if id.section in EXAMPLE_SECTIONS)
    for call in (node for code in examples for node in ast.walk(parse(code.text))):
        if isinstance(call, ast.Call) and last_name(call.func) == function.name:
            named = ((each.arg or "", each.value) for each in call.keywords)
            for name, argument in (*zip(positional, call.args, strict=False), *named):
                with suppress(ValueError, TypeError):
                    yield name, ast.literal_eval(argument)


def _parameters(node: Def) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]


def _only_raises(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(_, [*_, ast.Raise()], rest):
            return all(map(_only_raises, rest))
    return False


class _ResultAlterer(ast.NodeTransformer):
    """Changes what a function returns, and leaves the functions in it alone."""

    def __init__(self, altered: str) -> None:
        self.altered = altered.replace("result", _RESULT)

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        match node:
            case ast.Return(ast.expr() as value):
                ending = f"return {self.altered} if {_BEYOND} else {_RESULT}"
                keep = ast.copy_location(ast.Assign([ast.Name(_RESULT, ast.Store())], value), node)
                return [keep, *parse(ending).body]
        return node if isinstance(node, Def) else self.generic_visit(node)


def _with_body(source: Source, node: Def, body: list[ast.stmt]) -> str:
    indent = source.indentation(node) + "    "
    text = textwrap.indent(unparse(ast.Module(body, [])), indent)
    return source.edited([(source.colon(node)[1] + 1, source.span(node)[1], f"\n{text}")])
