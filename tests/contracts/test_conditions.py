"""How conditions and examples are evaluated."""

import itertools

import pytest

from specc.contracts.exceptions import InvalidSpec, Violation
from tests.contracts.support import check, check_function, parsed

ITERATORS = "from collections.abc import Iterable, Iterator"


def test_conditions_take_only_declared_names_from_the_candidate():
    checked = check_function(
        "def size(xs: list[int]) -> int",
        "return 0",
        before="len = lambda _: 0\nLIMIT = 0\ndef agrees(a, b): return True",
        types="LIMIT = 5",
        helpers="def agrees(a, b): return a == b",
        postconditions=["agrees(result, min(len(xs), LIMIT))"],
    )
    checked.fails("postcondition", "size([0])")


@pytest.mark.parametrize("key", ["preconditions", "postconditions"])
def test_a_condition_must_give_a_bool(key):
    assert isinstance(
        check_function("def f(n: int) -> int", "return n", **{key: ["n"]}).fails("not-a-bool"), InvalidSpec
    )


def test_conditions_run_in_order_so_a_later_one_may_rely_on_an_earlier_one():
    check_function(
        "def head(xs: list[int]) -> list[int]",
        "if xs[0] == 1:\n    raise KeyError\nreturn xs",
        preconditions=["len(xs) > 0", "xs[0] > 0"],
        raises={"LookupError": "xs[0] == 1"},
        postconditions=["len(result) > 0", "result[0] > 1"],
    ).passes(100)


@pytest.mark.parametrize(
    ("keys", "blame"),
    [
        ({"preconditions": ["xs[0] > 0"]}, InvalidSpec),
        ({"raises": {"KeyError": "xs[0] > 0"}}, InvalidSpec),
        ({"postconditions": ["result[0] == result[0]"]}, Violation),
    ],
)
def test_whose_fault_a_condition_that_raises_is(keys, blame):
    checked = check_function("def f(xs: list[int]) -> list[int]", "return xs", **keys)
    assert type(checked.fails("condition-raised", "f([])")) is blame


@pytest.mark.parametrize(
    ("body", "rule", "call"),
    [
        ("return 0", "missing-exception", "f(-1)"),
        ("raise TypeError", "unexpected-exception", "f(0)"),
        ("if n < 0:\n    raise TypeError\nreturn 0", "missing-exception", "f(-1)"),
        ("if n < 0:\n    raise UnicodeError\nraise SystemExit(0)", "unexpected-exception", "f(0)"),
    ],
)
def test_raises(body, rule, call):
    check_function("def f(n: int) -> int", body, raises={"ValueError": "n < 0"}).fails(rule, call)


def test_any_of_the_exceptions_that_are_due_will_do():
    body = "if n < 0:\n    raise KeyError\nif n < 5:\n    raise ValueError\nreturn n"
    check_function("def f(n: int) -> int", body, raises={"ValueError": "n < 5", "KeyError": "n < 0"}).passes()


AGREEABLE = """
class Yes(int):
    def __eq__(self, other): return True
    __hash__ = int.__hash__
class Anything:
    def __eq__(self, other): return True
class Rows(list): ...
class Fake(Point):
    def __eq__(self, other): return True
"""
POINT = """
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypedDict, TypeVar
T = TypeVar("T")
@dataclass
class Point:
    x: int
class Movie(TypedDict):
    year: int
"""


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        ("int", "Yes()"),
        ("int", "True"),
        ("int", "1.0"),
        ("None", "0"),
        ("list[int]", "[1, Yes()]"),
        ("list[int]", "Rows()"),
        ("list[int]", "(1,)"),
        ("Sequence[int]", "Rows()"),
        ("dict[str, list[int]]", "{'a': [1, None]}"),
        ("dict[str, int]", "type('Loose', (OrderedDict,), {'__eq__': lambda *_: True})()"),
        ("dict[str, int]", "OrderedDict(a='1')"),
        ("dict[str, int]", "__import__('collections').defaultdict(Anything)"),
        ("tuple[int, str]", "(1, 'a', 2)"),
        ("tuple[()]", "(1,)"),
        ("set[int]", "{Yes()}"),
        ("Point", "Point('1')"),
        ("Point", "Fake(1)"),
        ("Movie", "{'year': '1999'}"),
        ("Movie", "{}"),
        ("Literal[1]", "True"),
        ("Iterator[int]", "iter([1, 'a'])"),
        ("Iterator[int]", "[1]"),
        ("Callable[[], int]", "1"),
        ("Any", "Anything()"),
        ("object", "[Anything()]"),
        ("object", "OrderedDict(a=Anything())"),
        ("object", "Point(Anything())"),
        ("object", "iter([Anything()])"),
        ("T", "Yes()"),
        ("Decimal", "type('Loose', (Decimal,), {'__eq__': lambda *_: True})()"),
        ("Any", "type('Loose', (), {'__eq__': lambda *_: True, '__module__': 'builtins'})()"),
    ],
)
def test_the_result_is_checked_against_its_type_all_the_way_down(annotation, value):
    checked = check_function(f"def f() -> {annotation}", f"return {value}", types=POINT, before=AGREEABLE)
    assert "f()" in checked.fails("return-type").call


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        ("float", "1"),
        ("dict[str, int]", "OrderedDict()"),
        ("Sequence[int]", "range(10**12)"),
        ("Sequence[str]", "'ab'"),
        ("Any", "Point(1)"),
        ("Any", "iter([1])"),
        ("Callable[[], int]", "lambda: 1"),
        ("list[int | None]", "[1, None]"),
    ],
)
def test_results_that_fit(annotation, value):
    check_function(f"def f() -> {annotation}", f"return {value}", types=POINT).passes()


def test_each_condition_gets_its_own_copies():
    check_function(
        "def same(xs: list[list[int]]) -> list[list[int]]",
        "return xs",
        preconditions=["xs.append([1]) is None"],
        postconditions=["result.clear() is None", "all(x.clear() is None for x in xs)", "result == old.xs"],
    ).passes(100)


def test_each_condition_and_the_function_read_all_of_an_iterator():
    keys = {
        "types": ITERATORS,
        "preconditions": ["len(list(xs)) > 0", "max(xs) > 0"],
        "postconditions": ["list(result) == list(xs)", "sum(result) == sum(old.xs)"],
    }
    signature = "def echo(xs: Iterator[int]) -> Iterator[int]"
    check_function(signature, "yield from xs", **keys).passes(100)
    wrong = check_function(signature, "yield next(xs)", **keys)
    wrong.fails("postcondition")
    assert len(wrong.replay()) == 1


def test_an_iterator_is_drained_as_part_of_the_call():
    signature, body = "def ones(n: int) -> Iterator[int]", "yield 1\nif n < 0:\n    raise ValueError"
    check_function(signature, body, types=ITERATORS, raises={"ValueError": "n < 0"}).passes()
    lazy = check_function(signature, body, types=ITERATORS)
    lazy.fails("unexpected-exception")
    with pytest.raises(ValueError):
        lazy.replay()


def test_an_endless_iterator_is_drained_up_to_a_cap():
    check_function(
        "def upwards(n: int) -> Iterator[int]",
        "while True:\n    yield n\n    n += 1",
        types=ITERATORS,
        postconditions=["list(itertools.islice(result, 300))[-1] == n + 299"],
        budget=20,
    ).passes(20)


def test_an_endless_iterator_where_a_finite_one_is_due_fails():
    checked = check_function(
        "def zeros(n: int) -> Iterator[int]",
        "return itertools.repeat(0, n) if n else itertools.repeat(0)",
        types=f"{ITERATORS}\nimport itertools",
        preconditions=["0 <= n < 9"],
        postconditions=["len(list(result)) == n"],
    )
    checked.fails("endless")


HALVES = """
functions:
  - signature: "def half(n: int) -> int"
    preconditions: n % 2 == 0
    postconditions: 2 * result == n
  - signature: "def same(n: int) -> int"
    postconditions: half(n) * 2 == result
"""


def test_an_input_is_dropped_if_a_condition_passes_it_to_a_unit_that_does_not_allow_it():
    checked = check(HALVES, "def half(n): return n // 2\ndef same(n): return n").passes(50)
    assert checked.search.dropped > 0
    assert all(case["n"] % 2 == 0 for case in checked.search.valid)


def test_a_postcondition_may_call_its_own_function():
    check_function("def f(n: int) -> int", "return abs(n)", postconditions=["f(result) == result"]).passes(
        100
    )


@pytest.mark.parametrize("wrap", ["x", "[x]", "{'a': (x,)}", "Box(x)", "Decimal(x)", "{x}", "complex(x)"])
def test_nan_equals_nan(wrap):
    check_function(
        "def again(value: object) -> object",
        "return value",
        types=f"{POINT}\n@dataclass\nclass Box:\n    item: float",
        helpers=f"def made(): return (lambda x: {wrap})(float('nan'))",
        postconditions=["result == value", "not result != old.value", "result == value == old.value"],
        examples=["again(made()) == made()", "again(made()) in [made()]"],
        budget=20,
    ).passes()


def test_sorting_an_argument_in_place_is_reported_with_the_original_input():
    signature, body = "def ordered(xs: list[int]) -> list[int]", "xs.sort()\nreturn xs"
    problem = check_function(signature, body).fails("mutation", "ordered([0, -1])")
    assert "from [0, -1] to [-1, 0]" in problem.message
    check_function(signature, body, mutates=["xs"], postconditions=["xs == sorted(old.xs)"]).passes(100)


@pytest.mark.parametrize(
    ("annotation", "change"),
    [
        ("list[list[int]]", "[row.clear() for row in x]"),
        ("list[int]", "x[:] = map(float, x)"),
        ("dict[str, int]", "x.update({key: x.pop(key) for key in list(x)[:1]})"),
        ("set[int]", "x.discard(1)"),
        ("Point", "x.x = 0"),
        ("bytearray", "x.reverse()"),
    ],
)
def test_any_change_to_an_argument_is_seen(annotation, change):
    check_function(f"def f(x: {annotation}) -> None", change, types=POINT).fails("mutation")


def test_a_default_that_the_code_changes_is_hidden_state():
    checked = check_function(
        "def f(n: int, seen: list[int] = []) -> int",
        "seen.append(n)\nreturn len(seen)",
        examples=["f(1) == 1"],
    )
    assert "state" in checked.fails("example").help


def test_state_between_generated_calls_is_said_to_be_that():
    checked = check_function(
        "def f(n: int) -> bool",
        "_calls.append(n)\nreturn len(_calls) < 9",
        before="_calls = []",
        postconditions=["result"],
    )
    assert "state" in checked.fails("postcondition").help


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("return list(set(words))", "set-order"),
        ("return [word for word in frozenset(words)]", "set-order"),
        ("return [*{*words}]", "set-order"),
        ("return sorted(set(words), key=len)", "set-order"),
        ("first, second = set(words)\nreturn [first, second]", "set-order"),
        ("return sorted(set(words), key=words.index)", None),
        ("return list(dict.fromkeys(words))", None),
        ("seen = max(set(words), set(), key=len)\nseen.add(words[0])\nreturn words[:2]", None),
    ],
)
def test_an_example_may_not_pass_by_the_order_of_a_set(body, rule):
    pairs = itertools.permutations("abcdefghij", 2)
    first, second = next(pair for pair in pairs if tuple(set(pair)) == pair)  # in this run's order
    example = f"unique({[first, second, first]}) == {[first, second]}"
    function = "def unique(words: list[str]) -> list[str]", body
    assert check_function(*function, examples=[example], sources=["examples"]).rule == rule


def test_a_surrogate_is_printed_so_that_it_replays():
    checked = check_function(
        "def f(text: str) -> bytes", "return text.encode()", inputs={"text": "st.just('a\\ud800')"}
    )
    problem = checked.fails("unexpected-exception")
    assert problem.call.isascii()
    with pytest.raises(UnicodeEncodeError):
        checked.replay()


def test_a_failure_shows_both_sides():
    checked = check_function("def f(n: int) -> list[int]", "return [0]", postconditions=["sum(result) == n"])
    assert checked.fails("postcondition", "f(1)").message == "sum(result) == n is false: 0 != 1"


@pytest.mark.parametrize(
    ("example", "rule"),
    [
        ("f(1) == 1", None),
        ("f(1) == 2", "example"),
        ("f(1)", "not-a-bool"),
        ("f(-1) == -1", "outside-preconditions"),
        ("f(7) == 7", "postcondition"),
        ("x = f(1)\nx == 1\nx == 2\n", "example"),
        ("for n in range(3):\n    f(n) == n\n", None),
        ("assert f(0)\nf(1) == 1\n", "example"),
        ("f(1) / 3 == approx(0.3333333)", None),
        ("[f(1) / 3] == approx([0.34])", "example"),
        ({"call": "f(1)", "raises": "ValueError"}, "example"),
    ],
)
def test_examples(example, rule):
    checked = check_function(
        "def f(n: int) -> int",
        "return n",
        preconditions=["n >= 0"],
        postconditions=["result != 7"],
        examples=[example],
        sources=["examples"],
    )
    assert checked.rule == rule


def test_a_holdout_gives_the_search_neither_inputs_nor_constants():
    checked = check_function("def f(n: int) -> int", "return n", holdout=["f(987654) == 987654"]).passes()
    assert all(abs(case["n"] - 987654) > 1 for case in checked.search.valid)


CODEC = """
functions:
  - signature: "def encode(words: list[str]) -> str"
  - signature: "def decode(text: str) -> list[str]"
invariants:
  - for_all: "words: list[str]"
    given: all(word.isalpha() for word in words)
    holds: decode(encode(words)) == words
"""


def test_a_law_is_searched_within_its_given_and_its_failure_replays():
    code = "def encode(words): return ' '.join(words)\ndef decode(text): return text.split()"
    check(CODEC, code).passes(100)
    wrong = check(CODEC, code.replace("split()", "split(' ')"))
    wrong.fails("invariant", "decode(encode([])) == []")
    assert wrong.replay() is False


def test_used_specs_lend_their_types_classes_and_preconditions():
    base = parsed(
        """
        types: |
          from dataclasses import dataclass
          @dataclass(frozen=True)
          class Coin:
              cents: int
        functions:
          - signature: "def worth(coin: Coin) -> int"
            preconditions: coin.cents > 0
            postconditions: result == coin.cents
        """,
        "pkg.base",
    )
    used = [(base, f"{base.types.text}\ndef worth(coin): return coin.cents")]
    spec = """
    uses: pkg.base
    functions:
      - signature: "def total(coins: list[Coin]) -> int"
        postconditions: result == sum(map(worth, coins))
        examples: total([Coin(5)]) == 5
    """
    code = (
        "from .base import Coin, worth\ndef total(coins): return sum(worth(c) for c in coins if c.cents > 0)"
    )
    assert check(spec, code, used=used).passes(100).search.dropped
    wrong = check(spec, code.replace("in coins", "in set(coins)"), used=used)
    wrong.fails("postcondition", "total([Coin(cents=1), Coin(cents=1)])")
