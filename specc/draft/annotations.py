"""The annotations that a function lacks, read from the literal values in its examples."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from specc.draft.model import Claim, Entry
from specc.spec.names import Def


def annotate(entry: Entry, unit: str, examples: Sequence[Claim]) -> None:
    """Fill in what the examples of `unit` show about one of its members, and say so."""
    node = entry.node
    if not (entry.untyped and isinstance(node, Def)):
        return
    seen: defaultdict[str, list[object]] = defaultdict(list)
    for name, value in _shown(entry, node, unit, examples):
        with suppress(ValueError, TypeError):
            seen[name].append(ast.literal_eval(value))
    found = {
        name: ast.parse(annotation_of(values), mode="eval").body for name, values in seen.items() if values
    }
    if not any(isinstance(each, ast.Return | ast.Yield | ast.YieldFrom) for each in ast.walk(node)):
        found.setdefault("return", ast.Constant(None))
    for parameter in entry.parameters:
        parameter.annotation = parameter.annotation or found.get(parameter.arg)
    node.returns = node.returns or found.get("return")
    rest = "; `Any` stands where they show nothing" * entry.untyped
    entry.remarks.append(f"the types that were not written are those of the examples{rest}")


def _shown(entry: Entry, node: Def, unit: str, examples: Sequence[Claim]) -> Iterator[tuple[str, ast.expr]]:
    """Parameters, and `return`, with the expressions that they are given."""
    positional = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    yield from zip(reversed(positional), reversed(node.args.defaults), strict=False)
    names = [each.arg for each in entry.parameters if each.arg in positional]
    callee = unit if entry.name == "__init__" else entry.name

    def is_ours(call: ast.Call) -> bool:
        return ast.unparse(call.func).rpartition(".")[2] == callee

    for claim in examples:
        for part in ast.walk(ast.parse(claim.text)):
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
    kinds = sorted(map(_kind_of_alike, groups.values()), key=lambda kind: kind == "None")
    return " | ".join(kinds) or "Any"


def _kind_of_alike(values: list[object]) -> str:
    name = type(values[0]).__name__
    if maps := [each for each in values if isinstance(each, dict)]:
        keys, items = (key for each in maps for key in each), (v for each in maps for v in each.values())
        return f"dict[{annotation_of(keys)}, {annotation_of(items)}]"
    if groups := [each for each in values if isinstance(each, list | set | tuple)]:
        if name == "tuple" and len({len(each) for each in groups}) == 1 and groups[0]:
            return f"tuple[{', '.join(map(annotation_of, zip(*groups, strict=True)))}]"
        return (
            f"{name}[{annotation_of(item for each in groups for item in each)}{', ...' * (name == 'tuple')}]"
        )
    return {"NoneType": "None", "ellipsis": "Any"}.get(name, name)
