"""Types and conditions that are common in libraries."""

import pytest

from tests.contracts.support import check, check_function


@pytest.mark.parametrize(
    ("condition", "missed"),
    [("math.isnan(x)", "nan"), ("math.isinf(x)", "-inf"), ("not math.isfinite(x)", "inf")],
)
def test_a_condition_on_floats_that_are_not_finite_is_tried(condition, missed):
    keys = {"types": "import math", "raises": {"ValueError": condition}}
    signature = "def f(x: float) -> float"
    check_function(signature, f"if {condition}: raise ValueError\nreturn x", **keys).passes()
    wrong = f"if {condition} and str(x) != {missed!r}: raise ValueError\nreturn x"
    assert check_function(signature, wrong, **keys).problem.call == f"f(float({missed!r}))"


def test_a_memory_view_is_an_input():
    signature = "def f(data: memoryview) -> int"
    check_function(signature, "return len(data)", postconditions=["result == len(data)"], budget=30).passes()
    checked = check_function(signature, "return len(data)", postconditions=["result < 1"])
    assert checked.fails("postcondition").call.startswith("f(memoryview(b")
    assert checked.replay() >= 1


def test_an_alias_in_quotes_can_be_part_of_a_union():
    types = "from typing import TypeAlias\nTree: TypeAlias = 'int | list[Tree]'"
    spec = {"types": types, "postconditions": ["result"]}
    signature = "def f(tree: 'Tree | None') -> bool"
    checked = check_function(signature, "return not isinstance(tree, list)", **spec)
    checked.fails("postcondition", "f([])")


def test_a_syntax_tree_from_a_strategy_is_reported_as_code_that_runs():
    checked = check_function(
        "def f(node: ast.expr) -> int",
        "return len(list(ast.walk(node)))",
        types="import ast",
        inputs={"node": "st.sampled_from(['1', '-1']).map(lambda text: ast.parse(text).body[0].value)"},
        postconditions=["result == 1"],
    )
    checked.fails("postcondition")
    assert checked.replay() == 3


def test_a_context_manager_with_the_usual_signatures():
    spec = """
        types: from types import TracebackType
        classes:
          - signature: class Muted
            methods:
              - signature: "def __init__(self, on: bool)"
              - signature: >-
                  def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                  trace: TracebackType | None) -> bool
                postconditions: kind is not None or not result
    """
    code = """
        class Muted:
            def __init__(self, on): self.on = on
            def __exit__(self, kind, error, trace): return self.on and kind is not None
    """
    check(spec, code, inputs=30).passes(at_least=10)
    check(spec, code.replace(" and kind is not None", "")).fails("postcondition")
