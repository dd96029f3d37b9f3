"""HumanEval+ tasks as specs. `plus_input` has no part in one."""

import ast
import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bench.scorer import Scorer
from specc.draft.annotations import annotation_of
from specc.spec.model import Spec
from specc.spec.name_checks import check_names
from specc.spec.reader import parse_spec

Task = dict[str, Any]
Case = tuple[list[object], object]
MOST_EXAMPLES = 8
LONGEST_EXAMPLE = 160
_TYPE_TEST = re.compile(
    r"(all\(\(?\[?)?(isinstance\([^()]*(\([^()]*\))?\)|type\(\w+\) (==|is|in) [\w\[\](), ]+?)"
)
_LOOP = re.compile(r"( for \w+ in (\w+|\[[\w, ]+\])\]?\)?\))?")


def spec_of(task: Task, scorer: Scorer) -> Spec:
    """The docstring describes it, and HumanEval's own tests are its examples and give its types.

    Its postconditions are the task's model-written ones that hold on the solution.
    """
    *above, node = ast.parse(task["prompt"]).body
    assert isinstance(node, ast.FunctionDef)
    names = [each.arg for each in node.args.args]
    cases = _typed(ast.literal_eval(scorer.ask("base_cases", task)))
    inputs, answers = zip(*cases, strict=True)
    columns = zip(names, zip(*inputs, strict=True), strict=True)
    parameters = ", ".join(f"{name}: {annotation_of(values)}" for name, values in columns)
    examples = dict.fromkeys(_example(node.name, *case) for case in cases)
    preconditions, helpers = _contract(task["contract"], names)
    function = {
        "signature": f"def {node.name}({parameters}) -> {annotation_of(answers)}",
        "description": re.sub(r"\s*\n\s*\n", "\n", inspect.cleandoc(ast.get_docstring(node) or "")),
        "preconditions": preconditions,
        "examples": [each for each in examples if len(each) <= LONGEST_EXAMPLE][:MOST_EXAMPLES],
    }
    types = "\n".join(ast.unparse(each) for each in above if not isinstance(each, ast.ImportFrom))
    if "Any" in function["signature"]:
        types = f"from typing import Any\n{types}"

    def parsed(postconditions: list[str]) -> Spec | None:
        unit = {**function, "postconditions": postconditions}
        document = json.dumps({"types": types, "helpers": helpers, "functions": [unit]}, ensure_ascii=False)
        spec, _ = parse_spec(document.encode(), "task", "specs/task.yaml")
        return spec if spec and not check_names(spec, {}) else None

    spec = parsed([each for each in dict.fromkeys(_postconditions(task)) if parsed([each])])
    assert spec, task["task_id"]
    return spec


def _typed(cases: list[Case]) -> list[Case]:
    """Without those that pass an empty list where the others pass text."""
    texts = {index for args, _ in cases for index, value in enumerate(args) if isinstance(value, str)}
    return [case for case in cases if all(case[0][index] != [] for index in texts)]


def _example(name: str, args: list[object], answer: object) -> str:
    expected = f"approx({answer!r})" if "float" in annotation_of([answer]) else repr(answer)
    return f"{name}({', '.join(map(repr, args))}) == {expected}"


def _contract(text: str, names: list[str]) -> tuple[list[str], str]:
    """The preconditions that the signature does not state, and a helper if they take statements."""
    statements = ast.parse(textwrap.dedent(text.lstrip(" "))).body
    if not all(isinstance(each, ast.Assert) for each in statements):
        call = f"valid({', '.join(names)})"
        body = textwrap.indent(ast.unparse(ast.Module(statements, [])), " " * 8)
        helper = (
            f"def {call}:\n    try:\n{body}\n    except Exception:\n        return False\n    return True"
        )
        return [call], helper
    tests = (each.test for each in statements if isinstance(each, ast.Assert))
    parts = (part for test in tests for part in _conjuncts(test))
    return [each for each in parts if not re.fullmatch(_TYPE_TEST.pattern + _LOOP.pattern, each)], ""


def _conjuncts(test: ast.expr) -> Iterator[str]:
    both = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And)
    return map(_as_bool, test.values if both else [test])


def _postconditions(task: Task) -> Iterator[str]:
    for each in task["postconditions"]:
        with suppress(SyntaxError):
            last = ast.parse(each["code"]).body[-1]
            if each["holds_on_reference"] and isinstance(last, ast.Assert):
                yield re.sub(r"\breturn_value\b", "result", _as_bool(last.test))


def _as_bool(test: ast.expr) -> str:
    """`assert` takes any value, and a condition must be a bool."""
    text = ast.unparse(test)
    return f"bool({text})" if _may_be_other(test) else text


def _may_be_other(test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(values=parts):
            return any(map(_may_be_other, parts))
        case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("all" | "any" | "isinstance")):
            return False
    return True
