"""What a spec itself says about the values that a function takes."""

import ast
import math
import re
from collections.abc import Iterable
from typing import Any

from specc.gate.checks.overfit.bindings import Names, assign, expand, name_of
from specc.gate.checks.overfit.constant_folding import fold, scalars
from specc.gate.checks.overfit.guards import entries
from specc.pycode.nodes import parameters
from specc.pycode.parsing import parse, parse_expression
from specc.spec.model import Function, Spec


def domain_size(spec: Spec, function: Function, name: str) -> float:
    """About how many values a parameter can have, going by its type and its conditions."""
    aliases: Names = {}
    sizes = {"bool": 2}
    for stmt in parse(spec.types.text).body:
        match stmt:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target, _, ast.expr() as value):
                assign(target, value, aliases)
            case ast.ClassDef(bases=bases) if any(name_of(base).endswith("Enum") for base in bases):
                sizes[stmt.name] = sum(isinstance(member, ast.Assign) for member in stmt.body)
    for parameter in parameters(function.node.args):
        if parameter.arg == name and parameter.annotation:
            match annotation := expand(parameter.annotation, aliases):
                case ast.Subscript(value=kind, slice=members) if name_of(kind).endswith("Literal"):
                    return len(entries(members)) if isinstance(members, ast.Tuple) else 1
                case _ if name_of(annotation) in sizes:
                    return sizes[name_of(annotation)]
    bounds = []
    for code in (*function.preconditions, *(code for _, code in function.raises)):
        for node in ast.walk(expand(parse_expression(code.text), aliases)):
            if isinstance(node, ast.Compare) and name in map(name_of, [node.left, *node.comparators]):
                if isinstance(node.ops[0], ast.In | ast.NotIn) and (listed := entries(node.comparators[0])):
                    return len(listed)
                if not isinstance(node.ops[0], ast.Eq | ast.NotEq):
                    bounds += [n for n in map(fold, [node.left, *node.comparators]) if isinstance(n, int)]
    return max(bounds) - min(bounds) + 1 if len(set(bounds)) > 1 else math.inf


def are_stated(spec: Spec, function: Function, keys: Iterable[Any]) -> bool:
    """Whether the prose or the conditions name every key, other than in a sample call."""
    conditions = [*function.preconditions, *function.postconditions, *(code for _, code in function.raises)]
    lines = "\n".join([spec.description, function.description, *(code.text for code in conditions)])
    text = re.sub(rf".*(\b{function.name}\(|>>>).*", "", lines)
    words = [str(scalar) for key in keys for scalar in scalars(key)]
    return all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE) for word in words)
