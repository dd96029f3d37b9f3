"""The annotations that a function lacks, read from the literal values in its examples."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from specc.draft.model import DraftClause, DraftUnit
from specc.pycode.nodes import Def
from specc.pycode.parsing import parse, parse_expression


def annotate(member: DraftUnit, unit: str, examples: Sequence[DraftClause]) -> None:
    """Fill in what the examples of `unit` show about one of its members, and add a remark."""
    node = member.node
    if not (member.untyped and isinstance(node, Def)):
        return
    seen: defaultdict[str, list[object]] = defaultdict(list)
    for name, value in _example_values(member, node, unit, examples):
        with suppress(ValueError, TypeError):
            seen[name].append(ast.literal_eval(value))
    found = {name: parse_expression(annotation_of(values)) for name, values in seen.items() if values}
    if not any(isinstance(each, ast.Return | ast.Yield | ast.YieldFrom) for each in ast.walk(node)):
        found.setdefault("return", ast.Constant(None))
    for parameter in member.parameters:
        parameter.annotation = parameter.annotation or found.get(parameter.arg)
    node.returns = node.returns or found.get("return")
    rest = "; `Any` stands where they show nothing" if member.untyped else ""
    member.remarks.append(f"the types that were not written are those of the examples{rest}")


def _example_values(
    member: DraftUnit, node: Def, unit: str, examples: Sequence[DraftClause]
) -> Iterator[tuple[str, ast.expr]]:
    """Parameters, and `return`, with the expressions that they are given."""
    positional = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    yield from zip(reversed(positional), reversed(node.args.defaults), strict=False)
    names = [each.arg for each in member.parameters if each.arg in positional]
    callee = unit if member.name == "__init__" else member.name

    def is_ours(call: ast.Call) -> bool:
        return ast.unparse(call.func).rpartition(".")[2] == callee

    for clause in examples:
        for part in ast.walk(parse(clause.text)):
            match part:
                case ast.Call(_, values, keywords) if is_ours(part):
                    yield from zip(names, values, strict=False)
                    yield from ((each.arg, each.value) for each in keywords if each.arg)
                case ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()], [value]) if is_ours(call):
                    yield "return", value
                case ast.Expr(ast.UnaryOp(ast.Not(), ast.Call() as call)) if is_ours(call):
                    yield "return", ast.Constant(False)


def annotation_of(values: Iterable[object]) -> str:
    """The narrowest plain annotation that all the values fit."""
    groups = defaultdict(list)
    for value in values:
        groups[type(value)].append(value)
    if float in groups:
        groups.pop(int, None)
    kinds = sorted(map(_annotation_of_one_type, groups.values()), key=lambda kind: kind == "None")
    return " | ".join(kinds) or "Any"


def _annotation_of_one_type(values: list[object]) -> str:
    name = type(values[0]).__name__
    if maps := [each for each in values if isinstance(each, dict)]:
        keys = annotation_of(key for each in maps for key in each)
        items = annotation_of(item for each in maps for item in each.values())
        return f"dict[{keys}, {items}]"
    if groups := [each for each in values if isinstance(each, list | set | tuple)]:
        if name == "tuple" and len({len(each) for each in groups}) == 1 and groups[0]:
            return f"tuple[{', '.join(map(annotation_of, zip(*groups, strict=True)))}]"
        items = annotation_of(item for each in groups for item in each)
        return f"tuple[{items}, ...]" if name == "tuple" else f"{name}[{items}]"
    return {"NoneType": "None", "ellipsis": "Any"}.get(name, name)
