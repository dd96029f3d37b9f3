"""Protocols, base classes, recursive and cyclic values, and callbacks."""

import pytest

from tests.contracts.support import check, check_function

SHAPES = """
import abc
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Protocol

class Weighed(Protocol):
    grams: int
class Named(Protocol):
    name: str
class Flat(Protocol):
    @property
    def sides(self) -> int: ...
    def area(self) -> int: ...
@dataclass
class Parcel:
    grams: int
@dataclass
class Label:
    grams: str
class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self) -> int: ...
class Polygon(Shape):
    sides = 4
class Square(Polygon):
    def __init__(self, side: int):
        self.side = side
    def area(self):
        return self.side**2
"""


@pytest.mark.parametrize(
    ("annotation", "condition", "call"),
    [
        ("Weighed", "x.grams < 5", "f(Parcel(grams=5))"),
        ("Flat", "x.area() < 5", "f(Square(side=3))"),
        ("Shape", "x.area() < 5", "f(Square(side=3))"),
        ("Named", "not x.name", "f(SimpleNamespace(name='a'))"),
    ],
)
def test_a_protocol_or_a_base_is_met_by_the_classes_on_offer(annotation, condition, call):
    signature = f"def f(x: {annotation}) -> bool"
    check_function(signature, f"return {condition}", types=SHAPES, budget=60).passes(at_least=50)
    checked = check_function(signature, f"return {condition}", types=SHAPES, postconditions=["result"])
    checked.fails("postcondition", call)


def test_a_class_of_the_spec_stands_for_its_abstract_base():
    spec = """
        types: |
          from collections.abc import Sized
          from abc import ABC, abstractmethod
          class Shape(ABC):
              @abstractmethod
              def area(self) -> int: ...
        classes:
          - signature: class Dot(Shape)
            methods:
              - signature: "def area(self) -> int"
                postconditions: result >= 0
        functions:
          - signature: "def f(shape: Shape) -> int"
            postconditions: result == 1
    """
    code = "class Dot(Shape):\n    def area(self): return 0\ndef f(shape): return shape.area()"
    check(spec, code, inputs=30).fails("postcondition", "f(Dot())")


LINK = """
class Link:
    def __init__(self, value: int, after: "Link | None" = None):
        self.value = value
        self.after = after
"""
RING = "ring = Link(1, Link(2))\nring.after.after = ring\n"


def test_a_recursive_plain_class_is_generated_and_shrunk():
    body = "return not (link.after and link.after.after)"
    checked = check_function("def f(link: Link) -> bool", body, types=LINK, postconditions=["result"])
    checked.fails("postcondition", "f(Link(value=0, after=Link(value=0, after=Link(value=0))))")


def test_a_ring_from_an_example_is_an_input_that_can_be_pasted():
    checked = check_function(
        "def f(link: Link, steps: int) -> int",
        "for _ in range(min(steps, 3)):\n    link = link.after\nreturn link.value",
        types=LINK,
        preconditions=["0 <= steps < 9", "link.after is not None and link.after.after is link"],
        postconditions=["result == (link.after if steps % 2 else link).value"],
        examples=[RING + "f(ring, 1) == 2"],
    )
    assert checked.fails("postcondition").call.endswith("f(my_link, 4)")
    assert checked.replay() == 2


@pytest.mark.parametrize(
    ("annotation", "body"),
    [
        ("Link", RING + "return ring"),
        ("Node", "node = Node([])\nnode.others += [node, Node([node])]\nreturn node"),
        ("list[object]", "items = []\nitems.append(items)\nreturn items"),
    ],
)
def test_a_result_may_be_cyclic(annotation, body):
    types = (
        LINK
        + "from dataclasses import dataclass\n@dataclass(eq=False)\nclass Node:\n    others: 'list[Node]'"
    )
    conditions = ["result == f()"] if annotation != "list[object]" else ["result[0] is result"]
    check_function(f"def f() -> {annotation}", body, types=types, postconditions=conditions).passes()


def test_changing_a_cyclic_argument_is_a_mutation():
    checked = check_function(
        "def f(link: Link) -> None", "link.after.value += 1", types=LINK, examples=[RING + "f(ring) is None"]
    )
    checked.fails("mutation")


GENERIC = (
    "from collections.abc import Callable\nfrom typing import TypeVar\nT, U = TypeVar('T'), TypeVar('U')"
)


@pytest.mark.parametrize(
    ("signature", "body", "example"),
    [
        ("xs: list[T], g: Callable[[T], bool]", "list(filter(g, xs))", "f(['a'], lambda s: s.isupper())"),
        ("xs: list[str], g: Callable[[str], str]", "list(map(g, xs))", "f(['a'], lambda s: s[0])"),
        ("xs: list[str], g: Callable[[str], int]", "list(map(g, xs))", "f(['1'], int)"),
        ("x: T, g: Callable[[T], T]", "assert type(g(x)) is type(x)", "f('a', str.upper)"),
        ("x: T, g: Callable[[], T]", "assert type(g()) is type(x)", "f('a', lambda: 'b')"),
        ("x: U, g: Callable[[int], U]", "assert type(g(0)) is type(x)", "f('a', lambda n: 'b')"),
        ("xs: list[T], g: Callable[[T, T], T]", "list(map(g, xs, xs))", "f([1], lambda a, b: a // b)"),
    ],
)
def test_a_callback_is_only_given_values_that_suit_it(signature, body, example):
    checked = check_function(
        f"def f({signature}) -> None", body, types=GENERIC, examples=[f"{example} is None"]
    )
    checked.passes(at_least=100)


def test_code_that_calls_a_callback_with_the_wrong_value_still_fails():
    checked = check_function(
        "def f(xs: list[str], g: Callable[[str], str]) -> None",
        "[g(x[1:]) for x in xs]",
        types=GENERIC,
        examples=["f(['ab'], lambda s: s[0]) is None"],
    )
    checked.fails("unexpected-exception", "f(['a'], lambda s: s[0])")


@pytest.mark.parametrize(
    "made", ["Counter(text)", "OrderedDict(Counter(text))", "defaultdict(int, Counter(text))"]
)
def test_a_standard_subclass_of_dict_is_a_dict(made):
    checked = check_function(
        "def f(text: str) -> dict[str, int]",
        f"return {made}",
        types="from collections import Counter, OrderedDict, defaultdict",
        postconditions=["result == {each: text.count(each) for each in text}"],
        budget=20,
    )
    checked.passes()


@pytest.mark.parametrize(
    ("types", "call"),
    [
        ("", "import datetime\nf(datetime.date(2024, 1, 1))"),
        ("from datetime import datetime", "from datetime import date\nf(date(2024, 1, 1))"),
        ("datetime = date = 1", "from datetime import date as date_\nf(date_(2024, 1, 1))"),
    ],
)
def test_the_imports_of_a_reported_call_hide_no_name(types, call):
    inputs = {"x": "st.dates().map(lambda day: day.replace(2024, 1, 1))"}
    checked = check_function(
        "def f(x: object) -> bool", "return False", types=types, inputs=inputs, postconditions=["result"]
    )
    checked.fails("postcondition", call)
    assert checked.replay() is False


FAKE = "class Fake:\n    def __init__(self, grams: int):\n        self.grams = grams + EXTRA\n"
HEAVY = "from typing import Protocol\nclass Heavy(Protocol):\n    def weigh(self) -> int: ...\n"


@pytest.mark.parametrize("place", ["helpers", "example"])
def test_a_class_from_the_helpers_or_an_example_is_defined_in_the_reported_call(place):
    fake = FAKE + "    def weigh(self):\n        return math.floor(self.grams)\n"
    checked = check_function(
        "def f(item: Heavy) -> bool",
        "return item.weigh() < 20",
        types=HEAVY,
        helpers="EXTRA = 1\nUNUSED = 2\n" + (fake if place == "helpers" else ""),
        examples=[(fake if place == "example" else "") + "f(Fake(1))"],
        postconditions=["result"],
    )
    call = checked.fails("postcondition").call
    assert call.startswith("import math\nEXTRA = 1\nclass Fake:") and call.endswith("f(Fake(grams=19))")
    assert checked.replay() is False


def test_a_law_does_not_quote_the_helper_that_it_calls():
    spec = """
        helpers: |
          def oracle(n): return n
        functions:
          - signature: "def f(n: int) -> int"
        invariants:
          - for_all: "n: int"
            holds: math.isclose(f(n), oracle(n))
    """
    check(spec, "def f(n): return 0").fails("invariant", "import math\nmath.isclose(f(1), oracle(1))")


@pytest.mark.parametrize("head", ["@dataclass\nclass Node:", "class Node(BaseModel):"])
def test_self_makes_a_record_recursive(head):
    imports = "from dataclasses import dataclass\nfrom typing import Self\nfrom pydantic import BaseModel\n"
    types = f"{imports}{head}\n    children: list[Self]"
    checked = check_function("def f(node: Node) -> None", "assert not node.children", types=types)
    checked.fails("unexpected-exception", "f(Node(children=[Node(children=[])]))")


def test_one_empty_instance_is_not_passed_off_as_a_search():
    types = "class Stack:\n    def __init__(self):\n        self.items = []"
    check_function("def f(stack: Stack) -> None", "assert not stack.items", types=types).fails("no-strategy")
