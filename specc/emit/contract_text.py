"""A contract in words, for prompts and pages alike. Holdouts are never read."""

import ast
import textwrap
from collections.abc import Collection

from specc.pycode.nodes import Def, Definition, parameters
from specc.pycode.parsing import parse
from specc.pycode.scopes import defined_names
from specc.spec.model import Class, Example, Function, Law, Spec, Unit

EXAMPLES = "Examples"
ENSURES = "Ensures"


def sections(unit: Unit) -> dict[str, list[str]]:
    """The clauses of a function, a method or a class (without its methods), under their titles."""
    if isinstance(unit, Class):
        found = {
            "Attributes": [f"{name}: {annotation.text}" for name, annotation in unit.attributes],
            "Always true": [condition.text for condition in unit.invariants],
        }
    else:
        found = {
            "Requires": [condition.text for condition in unit.preconditions],
            "Raises": [f"{name}: if {condition.text.strip()}" for name, condition in unit.raises],
            ENSURES: [condition.text for condition in unit.postconditions],
            "Changes in place": list(unit.mutates),
            "Complexity": _bounds(unit),
        }
    found[EXAMPLES] = [_example(example) for example in unit.examples]
    return {title: [clause.strip() for clause in clauses] for title, clauses in found.items() if clauses}


def law_text(law: Law) -> str:
    """A law, with its prose above it as a comment."""
    lines = comment(law.says.text).splitlines()
    if law.holds:
        if for_all := law.for_all.text.strip():
            lines.append(f"for all {for_all}")
        lines += [f"given {condition.text.strip()}" for condition in law.given]
        lines.append(law.holds.text.strip())
    return "\n".join(lines)


def helper_stubs(spec: Spec, words: Collection[str]) -> list[str]:
    """Names, parameters and docstrings of the helpers among `words`. A default could give a body away."""
    nodes = {node.name: node for node in parse(spec.helpers.text).body if isinstance(node, Definition)}
    return [_stub(name, nodes.get(name)) for name in defined_names(spec.helpers.text) if name in words]


def comment(prose: str) -> str:
    """Prose as whole lines of comment."""
    return "".join(f"# {line}\n" for line in prose.strip().splitlines())


def _stub(name: str, node: Definition | None) -> str:
    if node is None:
        return f"{name} = ..."
    heading = f"class {name}"
    if isinstance(node, Def):
        heading = f"def {name}({', '.join(arg.arg for arg in parameters(node.args))})"
    return f"{heading}: ...\n{textwrap.indent(comment(ast.get_docstring(node) or ''), '    ')}".rstrip()


def _example(example: Example) -> str:
    code = example.code.text.strip()
    return f"{code}  # raises {example.raises}" if example.raises else code


def _bounds(function: Function) -> list[str]:
    if not (limits := function.complexity):
        return []
    bounds = {"time": limits.time, "memory": limits.memory}
    return [f"O({bound}) {kind} for {limits.call.text}" for kind, bound in bounds.items() if bound]
