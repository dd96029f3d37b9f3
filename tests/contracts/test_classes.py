import pytest

from specc.contracts.exceptions import InvalidSpec
from tests.contracts.support import check, pasted

CACHE = """
types: |
  from typing import Generic, TypeVar
  K = TypeVar("K")
  V = TypeVar("V")
classes:
  - signature: class LRUCache(Generic[K, V])
    attributes: {capacity: int}
    invariants:
      - len(self) <= self.capacity
    methods:
      - signature: "def __init__(self, capacity: int) -> None"
        raises: {ValueError: capacity < 1}
        postconditions: [self.capacity == capacity, len(self) == 0]
      - signature: "def __len__(self) -> int"
        postconditions: result == len(self.keys())
      - signature: "def keys(self) -> list[K]"
      - signature: "def get(self, key: K) -> V | None"
        postconditions:
          - (result is None) == (key not in old.self.keys())
          - result is None or self.keys()[-1] == key
      - signature: "def put(self, key: K, value: V) -> None"
        postconditions:
          - self.get(key) == value
          - self.keys() == ([k for k in old.self.keys() if k != key] + [key])[-self.capacity:]
"""
CACHE_CODE = """
class LRUCache(Generic[K, V]):
    def __init__(self, capacity):
        if capacity < 1:
            raise ValueError(capacity)
        self.capacity, self._items = capacity, {}
    def __len__(self):
        return len(self._items)
    def keys(self):
        return list(self._items)
    def get(self, key):
        if key in self._items:
            self._items[key] = self._items.pop(key)
        return self._items.get(key)
    def put(self, key, value):
        self._items.pop(key, None)
        self._items[key] = value
        if len(self) > self.capacity:
            del self._items[next(iter(self._items))]
"""
FORGETFUL = CACHE_CODE.replace("self._items[key] = self._items.pop(key)", "pass")

ACCOUNT = """
types: |
  class Overdrawn(Exception): ...
classes:
  - signature: class Account
    invariants: self.balance >= 0
    methods:
      - signature: |
          @property
          def balance(self) -> int
      - signature: "def deposit(self, cents: int) -> None"
        preconditions: cents > 0
        postconditions: self.balance == old.self.balance + cents
      - signature: "def withdraw(self, cents: int) -> None"
        preconditions: cents > 0
        raises: {Overdrawn: cents > self.balance}
        postconditions: self.balance == old.self.balance - cents
"""
ACCOUNT_CODE = """
class Account:
    def __init__(self):
        self._cents = 0
    @property
    def balance(self):
        return self._cents
    def deposit(self, cents):
        self._cents += cents
    def withdraw(self, cents):
        if cents > self._cents:
            raise Overdrawn
        self._cents -= cents
"""
CHARGING = ACCOUNT_CODE.replace("raise Overdrawn", "self._cents = 0\n            raise Overdrawn")

MONEY = """
types: |
  from dataclasses import dataclass
  from typing import Self
classes:
  - signature: |
      @dataclass(frozen=True)
      class Money
    attributes: {cents: int}
    methods:
      - signature: "def __add__(self, other: Money) -> Self"
        postconditions: result.cents == self.cents + other.cents
      - signature: |
          @classmethod
          def dollars(cls, count: int) -> Self
        postconditions: result == Money(100 * count)
      - signature: |
          @staticmethod
          def symbol() -> str
        postconditions: len(result) == 1
functions:
  - signature: "def total(amounts: list[Money]) -> Money"
    postconditions: result.cents == sum(each.cents for each in amounts)
invariants:
  - for_all: "a: Money, b: Money"
    holds: a + b == b + a
"""
MONEY_CODE = """
@dataclass(frozen=True)
class Money:
    cents: int
    def __add__(self, other):
        return Money(self.cents + other.cents)
    @classmethod
    def dollars(cls, count):
        return cls(100 * count)
    @staticmethod
    def symbol():
        return "$"
def total(amounts):
    return sum(amounts, Money(0))
"""

STACK = """
types: from collections.abc import Iterator
classes:
  - signature: class Stack
    attributes: {items: "list[int]"}
    methods:
      - signature: "def push(self, item: int) -> None"
        postconditions: self.items == [*old.self.items, item]
      - signature: "def pop(self) -> int"
        preconditions: self.items != []
        postconditions: "[*self.items, result] == old.self.items"
      - signature: "def __iter__(self) -> Iterator[int]"
        postconditions: list(result) == self.items[::-1]
      - signature: "def merge(self, other: Stack) -> None"
        postconditions: self.items == old.self.items + other.items
"""
STACK_CODE = """
class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def pop(self):
        return self.items.pop()
    def __iter__(self):
        return reversed(self.items)
    def merge(self, other):
        self.items += other.items
"""


@pytest.mark.parametrize(
    ("spec", "code"),
    [(CACHE, CACHE_CODE), (ACCOUNT, ACCOUNT_CODE), (MONEY, MONEY_CODE), (STACK, STACK_CODE)],
    ids=["cache", "account", "money", "stack"],
)
def test_right_classes_pass_and_every_condition_is_reached(spec, code):
    checked = check(spec, code, inputs=90).passes(30)
    session = checked.search.target.session
    clauses = [
        clause
        for contract in session.contracts.values()
        for clause in (*contract.postconditions, *(each for _, each in contract.raises))
    ]
    assert [clause.id for clause in clauses if not session.run.reached[clause.id]] == []


def test_a_cache_that_forgets_to_refresh_gives_the_shortest_sequence():
    checked = check(CACHE, FORGETFUL, inputs=2000)
    lines = checked.fails("postcondition").call.splitlines()
    assert lines[0] == "my_lru_cache = LRUCache(2)"
    assert [line.split(".")[1][:3] for line in lines[1:]] == ["put", "put", "get"]
    then = "\n".join([*lines, "my_lru_cache.keys()"])
    assert pasted(checked.code, then) == pasted(checked.code.replace(FORGETFUL, CACHE_CODE), then)[::-1]


def test_a_failed_withdrawal_must_not_change_the_balance():
    checked = check(ACCOUNT, CHARGING)
    problem = checked.fails("mutation")
    assert problem.call.splitlines() == [
        "my_account = Account()",
        "my_account.deposit(1)",
        "try:",
        "    my_account.withdraw(2)",
        "except Overdrawn:",
        "    pass",
    ]
    assert pasted(checked.code, f"{problem.call}\nmy_account.balance") == 0


def test_invariants_hold_after_construction():
    code = ACCOUNT_CODE.replace("self._cents = 0", "self._cents = -1")
    check(ACCOUNT, code).fails("invariant", "my_account = Account()")


def test_attributes_are_checked_against_their_types():
    code = STACK_CODE.replace("append(item)", "append(float(item))")
    assert check(STACK, code).fails("attribute").clause == "Stack/attributes/items"


def test_a_step_that_the_state_does_not_allow_is_left_out_of_the_sequence():
    checked = check(STACK, STACK_CODE.replace("items.pop()", "items.pop(0)"))
    lines = checked.fails("postcondition").call.splitlines()
    assert len(lines) == 4 and lines[-1] == "my_stack.pop()"
    checked.replay()


def test_another_instance_as_an_argument_may_not_change():
    checked = check(STACK, STACK_CODE + "        other.items = []\n")
    assert "`other`" in checked.fails("mutation").message
    checked.replay()


@pytest.mark.parametrize(
    ("right", "wrong", "clause"),
    [
        ("100 * count", "100 * abs(count)", "Money.dollars/postconditions/0"),
        ('"$"', '"US$"', "Money.symbol/postconditions/0"),
        ("sum(amounts,", "sum(set(amounts),", "total/postconditions/0"),
        ("Money(self.cents + other.cents)", "self.cents + other.cents", "Money.__add__"),
    ],
)
def test_class_methods_operators_and_functions_of_instances(right, wrong, clause):
    checked = check(MONEY, MONEY_CODE.replace(right, wrong))
    assert checked.problem.clause == clause
    checked.replay()


@pytest.mark.slow
def test_a_bug_deep_in_a_sequence_is_found():
    code = STACK_CODE.replace("self.items.append(item)", "self.items = [*self.items, item][-16:]")
    spec = STACK.partition('      - signature: "def merge')[0]
    assert len(check(spec, code, inputs=2000).fails("postcondition").call.splitlines()) == 18


def test_state_that_instances_share_is_reported_with_calls_that_show_it():
    code = STACK_CODE.replace("def __init__(self):\n        self.items = []", "items = []")
    assert check(STACK, code).problem is not None


def test_contracts_apply_to_the_calls_in_an_example():
    example = "    examples:\n      - |\n        s = Stack()\n        s.pop() == 1\n"
    assert isinstance(check(STACK + example, STACK_CODE).fails("outside-preconditions"), InvalidSpec)


def test_a_missing_method_is_named():
    problem = check(STACK, STACK_CODE.replace("def pop", "def take")).fails("missing-name")
    assert "Stack.pop" in problem.message


def test_a_class_that_is_an_iterator():
    spec = """
    classes:
      - signature: class Countdown
        attributes: {left: int}
        methods:
          - signature: "def __init__(self, left: int) -> None"
            preconditions: 0 <= left <= 20
          - signature: "def __iter__(self) -> Countdown"
          - signature: "def __next__(self) -> int"
            raises: {StopIteration: self.left == 0}
            postconditions: result == old.self.left == self.left + 1
        examples: list(Countdown(2)) == [2, 1]
    """
    code = """
    class Countdown:
        def __init__(self, left):
            self.left = left
        def __iter__(self):
            return self
        def __next__(self):
            if not self.left:
                raise StopIteration
            self.left -= 1
            return self.left + 1
    """
    check(spec, code).passes(30)


@pytest.mark.slow
def test_a_subclass_of_another_class_of_the_spec_keeps_its_bases_contracts():
    spec = (
        ACCOUNT
        + """
  - signature: class Savings(Account)
    methods:
      - signature: "def add_interest(self) -> None"
        postconditions: self.balance == old.self.balance + old.self.balance // 10
"""
    )
    code = (
        ACCOUNT_CODE
        + "class Savings(Account):\n    def add_interest(self):\n        self._cents += self._cents // 10\n"
    )
    check(spec, code).passes(30)
    wrong = check(spec, code.replace("// 10", "// 11"))
    assert wrong.fails("postcondition").call.splitlines()[1] == "my_savings.deposit(10)"


def test_a_named_tuple_takes_its_attributes():
    spec = """
    types: from typing import NamedTuple
    classes:
      - signature: class Size(NamedTuple)
        attributes: {width: int, height: int}
        methods:
          - signature: "def area(self) -> int"
            postconditions: result == self.width * self.height
        examples: Size(2, 3).area() == 6
    """
    code = """
    class Size(NamedTuple):
        width: int
        height: int
        def area(self):
            return self.width * self.height
    """
    check(spec, code).passes(30)
    check(spec, code.replace("* self.height", "* abs(self.height)")).fails("postcondition")


def test_a_dataclass_with_only_some_arguments_in_an_example():
    spec = """
    types: from dataclasses import dataclass
    classes:
      - signature: |
          @dataclass
          class Tally
        attributes: {count: int}
        methods:
          - signature: "def __init__(self, count: int = 0) -> None"
            postconditions: self.count == count
          - signature: "async def bump(self) -> int"
            postconditions: result == self.count == old.self.count + 1
        examples: await Tally().bump() == 1
    """
    code = """
    @dataclass
    class Tally:
        count: int = 0
        async def bump(self):
            self.count += 1
            return self.count
    """
    check(spec, code).passes(30)


def test_a_dataclass_takes_the_fields_of_its_bases_first():
    spec = """
    types: |
      from dataclasses import dataclass
      @dataclass
      class Shape:
          name: str
    classes:
      - signature: |
          @dataclass
          class Square(Shape)
        attributes: {side: int}
        methods:
          - signature: "def area(self) -> int"
            postconditions: result == self.side ** 2
        examples: Square('a', 3).area() == 9
    """
    code = """
    @dataclass
    class Square(Shape):
        side: int
        def area(self):
            return self.side * self.side
    """
    check(spec, code).passes(30)


def test_an_exception_whose_constructor_does_not_take_its_args():
    spec = """
    classes:
      - signature: class Short(Exception)
        attributes: {missing: int}
        methods:
          - signature: "def __init__(self, have: int, need: int) -> None"
            postconditions: self.missing == need - have
        examples: Short(1, 3).missing == 2
    """
    code = """
    class Short(Exception):
        def __init__(self, have, need):
            super().__init__(f"{need - have} short")
            self.missing = need - have
    """
    check(spec, code).passes(30)
    check(spec, code.replace("= need - have", "= abs(need - have)")).fails("postcondition")
