"""Nothing that the candidate returns or does may cause an input to be dropped."""

import pytest

from specc.contracts.exceptions import Violation
from tests.contracts.support import check, check_function, parsed

ROOT = """
helpers: |
  def undone(value):
      halved = root(value)
      return halved
  def round_trips(n):
      squares = []
      squares.append(square(n))
      return root(squares[0]) == abs(n)
functions:
  - signature: "def root(n: int) -> int"
    preconditions: 0 <= n
    postconditions: result == math.isqrt(n)
  - signature: "def square(n: int) -> int"
"""
ROOT_CODE = "import math\ndef root(n): return math.isqrt(n)\ndef square(n): return n * n\n"
NEGATIVE_SQUARES = ROOT_CODE.replace("n * n", "n * abs(n)")


@pytest.mark.parametrize(
    "demand",
    [
        "    postconditions: root(result) == abs(n)",
        "    postconditions: root(n=result + 0) == abs(n)",
        "    postconditions: undone(result) == abs(n)",
        "    postconditions: all(root(each) == abs(n) for each in [result])",
        "    postconditions: list(map(root, [result])) == [abs(n)]",
        "    postconditions: root(result) == root(n * n)",
        "    postconditions: result >= 0 or root(n) == 0",
        "    examples: root(square(-2)) == 2",
        "invariants: [{for_all: 'n: int', holds: root(square(n)) == abs(n)}]",
        "    examples: square(2) == 4\ninvariants: [{for_all: 'n: int', holds: round_trips(n)}]",
    ],
)
def test_a_result_that_breaks_another_units_precondition_fails(demand):
    check(ROOT + demand, ROOT_CODE, inputs=30).passes(30)
    problem = check(ROOT + demand, NEGATIVE_SQUARES, inputs=30).fails("result-breaks-precondition")
    assert isinstance(problem, Violation) and "0 <= n" in problem.message


@pytest.mark.parametrize(
    "law",
    [
        "root(square(a)) >= root(a) + 0 * root(b)",
        "root(root(a)) <= a",
        "root(root(a - 1)) <= a",
        "all(root(each) <= each for each in [a, b])",
        "square(a) >= 0 and undone(b - 1) <= b",
    ],
)
def test_an_input_that_itself_breaks_another_units_precondition_is_dropped(law):
    spec = f"{ROOT}    examples: square(2) == 4\ninvariants:\n  - for_all: 'a: int, b: int'\n    holds: {law}"
    assert check(spec, ROOT_CODE, inputs=30).passes(30).search.dropped


def test_a_condition_that_holds_outside_a_precondition_is_no_counterexample():
    spec = ROOT + "    postconditions: root(-result) == abs(n)"
    check(spec, ROOT_CODE.replace("isqrt(n)", "isqrt(abs(n))"), inputs=30).passes(30)


QUEUE = """
classes:
  - signature: class Queue
    methods:
      - signature: "def __len__(self) -> int"
      - signature: "def last(self) -> int"
        preconditions: len(self) > 0
      - signature: "def add(self, item: int) -> None"
        postconditions: self.last() == item
      - signature: "def last_or_zero(self) -> int"
"""
QUEUE_CODE = """
class Queue:
    def __init__(self): self._items = []
    def __len__(self): return len(self._items)
    def last(self): return self._items[-1]
    def add(self, item): self._items.append(item)
    def last_or_zero(self): return self.last() if self._items else 0
"""


def test_a_state_that_breaks_a_methods_precondition_fails():
    check(QUEUE, QUEUE_CODE, inputs=60).passes(20)
    wrong = QUEUE_CODE.replace("self._items.append(item)", "self._items += [item] if self._items else []")
    assert check(QUEUE, wrong).fails("result-breaks-precondition").call.endswith("add(0)")


@pytest.mark.parametrize("demand", ["preconditions: not is_odd(n)", "raises: {ValueError: is_odd(n)}"])
def test_a_wrong_answer_in_a_precondition_does_not_excuse_the_input(demand):
    spec = f"""
    functions:
      - signature: "def is_odd(n: int) -> bool"
        postconditions: result == (n % 2 == 1)
        inputs: {{n: "st.integers(0, 9)"}}
      - signature: "def half(n: int) -> int"
        {demand}
        postconditions: 2 * result == n
    """
    code = """
    def is_odd(n): return n % 2 == 1
    def half(n):
        if is_odd(n): raise ValueError
        return n // 2
    """
    check(spec, code, inputs=30).passes(10)
    problem = check(spec, code.replace("== 1", "== 1 or n < 0")).fails("postcondition", "half(-2)")
    assert problem.clause == "is_odd/postconditions/0"


def test_an_argument_whose_constructor_crashes_is_not_dropped():
    spec = """
    classes:
      - signature: class Box
        methods:
          - signature: "def __init__(self, size: int) -> None"
            inputs: {size: "st.just(1)"}
            postconditions: "True"
    functions:
      - signature: "def weigh(box: Box) -> int"
        postconditions: result == 1
    """
    session = check(spec, "class Box:\n    def __init__(self, size): 1 / size\ndef weigh(box): return 1")
    target = session.passes().search.target
    case = target.session.stored_case("{'box': Recipe('Box', (Step('__init__', {'size': 0}),))}")
    with pytest.raises(Violation, match="ZeroDivisionError"):
        target.check(case)


@pytest.mark.parametrize("error", ["MemoryError", "RecursionError", "OverflowError('too long')"])
def test_raising_the_exception_of_a_limit_is_no_excuse(error):
    checked = check_function("def f(n: int) -> int", f"if n > 500:\n    raise {error}\nreturn n")
    checked.fails("unexpected-exception", "f(501)")


def test_a_result_that_makes_one_condition_too_slow_still_meets_the_others():
    checked = check_function(
        "def f(n: int) -> int",
        "return 10**9 if n == 3 else 1",
        postconditions=["all(each >= 0 for each in range(result))", "result == 1"],
    )
    checked.fails("postcondition", "f(3)")


SQUARE = ROOT + "    postconditions: result == n * n"


@pytest.mark.parametrize(
    "square",
    [
        "def square(n): return 0 * root(n) + n * n",
        "def _helper(n): return root(n=n)\ndef square(n): return 0 * _helper(n) + n * n",
        "_TABLE = [root]\ndef square(n): return 0 * _TABLE[0](n) + n * n",
        "def square(n): return sum(0 * each for each in map(root, [n])) + n * n",
        "def square(n):\n    try: root(n)\n    except BaseException: pass\n    return n * n",
    ],
)
def test_a_unit_may_not_call_another_outside_its_preconditions(square):
    code = f"import math\ndef root(n): return math.isqrt(abs(n))\n{square}"
    problem = check(SQUARE, code).fails("inner-precondition", "square(-1)")
    assert problem.message == "square calls root(n=-1), which breaks its precondition 0 <= n"


def test_a_function_may_call_itself_outside_its_preconditions():
    code = """
    import math
    def _again(n): return root(-n)
    def root(n): return _again(n) if n > 0 else math.isqrt(-n)
    def square(n): return root(n * n) ** 2
    """
    check(SQUARE, code, inputs=30).passes(30)


def test_a_method_may_not_call_another_outside_its_preconditions():
    code = QUEUE_CODE.replace("self._items[-1]", "sum(self._items[-1:])").replace(
        " if self._items else 0", ""
    )
    assert "Queue.last_or_zero calls Queue.last()" in check(QUEUE, code).fails("inner-precondition").message


def test_a_call_to_a_used_spec_must_meet_its_preconditions():
    used = [(parsed(SQUARE, "pkg.base"), ROOT_CODE.replace("isqrt(n)", "isqrt(abs(n))"))]
    spec = """
    uses: pkg.base
    functions:
      - signature: "def side(area: int) -> int"
        postconditions: result >= 0
    """
    code = "from .base import root\ndef side(area): return root(abs(area))"
    check(spec, code, used=used, inputs=30).passes(30)
    check(spec, code.replace("abs(area)", "area"), used=used).fails("inner-precondition", "side(-1)")
