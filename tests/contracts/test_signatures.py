"""Each kind of signature: right code passes, and a bug that needs a particular value is found and replays."""

import ast
import re
import sys

import pytest

from specc.contracts.exceptions import InvalidSpec
from specc.pycode.scopes import bound_names
from tests.contracts.support import check_function

TYPES = """
import datetime as dt
import enum
import io
import pathlib
import uuid
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Generator, Hashable
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, NotRequired, Optional
from typing import IO, BinaryIO, TextIO
from typing import ParamSpec, Protocol, TypedDict, TypeVar, Union, Unpack

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
N = TypeVar("N", int, float)
P = ParamSpec("P")
UserId = NewType("UserId", int)
Json = Union[None, bool, int, str, list["Json"], dict[str, "Json"]]

class Ordered(Protocol):
    def __lt__(self, other: Any, /) -> bool: ...

C = TypeVar("C", bound=Ordered)

class Colour(enum.Enum):
    RED = 1
    GREEN = 2
    BLUE = 3

class Mode(enum.Flag):
    READ = 1
    WRITE = 2

@dataclass(frozen=True)
class Point:
    x: int
    y: int = 0

@dataclass
class Span:
    low: int
    high: int
    tags: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError("backwards")

@dataclass
class Box(Generic[T]):
    item: T

@dataclass
class Tree:
    value: int
    left: "Tree | None" = None
    right: "Tree | None" = None

class Pair(NamedTuple):
    name: str
    score: float

class Movie(TypedDict):
    title: str
    year: NotRequired[int]

class Celsius:
    def __init__(self, degrees: int) -> None:
        self.degrees = degrees
"""

KINDS = {
    "default": ("a: int, b: int = 7", "b == 7 and a == 3"),
    "default none": ("a: list[int] | None = None", "a is not None and len(a) == 2"),
    "keyword only": ("a: int, *, b: bool = False, c: str", "b and c == 'x'"),
    "positional only": ("a: int = 1, b: int = 2, /, c: int = 3", "a == 1 and b == 5"),
    "variadic": ("a: int, *more: int", "len(more) == 3"),
    "keywords": ("**named: int", "len(named) == 2"),
    "unpacked keywords": ("**named: Unpack[Movie]", "named['title'] and 'year' in named"),
    "generic": ("xs: list[T], x: T", "xs.count(x) == 2"),
    "bound": ("xs: dict[K, T]", "len(xs) == 2"),
    "protocol bound": ("xs: Sequence[C]", "len(xs) == 3 and list(xs) != sorted(xs)"),
    "constrained": ("a: N, b: N", "type(a) is float and a > b"),
    "union": ("a: int | str | None", "a == 'ab'"),
    "optional": ("a: Optional[float]", "a is None"),
    "literal": ("a: Literal['up', 'down', 3], b: Literal[True]", "a == 3"),
    "enum": ("a: Colour, b: Colour", "a is Colour.BLUE and b is Colour.GREEN"),
    "flag": ("a: Mode", "a == Mode.READ | Mode.WRITE"),
    "dataclass": ("a: Point", "a.x == a.y + 1 and a.y > 0"),
    "validated dataclass": ("a: Span", "a.low == a.high and a.tags"),
    "generic dataclass": ("a: Box[str]", "a.item.isupper()"),
    "named tuple": ("a: Pair", "a.name and a.score < 0"),
    "typed dict": ("a: Movie", "a.get('year', 0) > 5"),
    "recursive dataclass": ("a: Tree", "a.left and a.left.right"),
    "recursive alias": ("a: Json", "type(a) is list and any(type(each) is dict and each for each in a)"),
    "plain class": ("a: Celsius", "a.degrees == -3"),
    "new type": ("a: UserId", "a == 12"),
    "annotated": ("a: Annotated[int, 'cents']", "a == 12"),
    "decimal": ("a: Decimal", "a != round(a, 2)"),
    "fraction": ("a: Fraction", "a.denominator == 3"),
    "complex": ("a: complex", "a.imag < 0"),
    "date": ("a: date", "(a.month, a.day) == (2, 29)"),
    "datetime": ("a: dt.datetime", "a.hour > 12"),
    "time": ("a: time", "a.minute > 30"),
    "timedelta": ("a: timedelta", "a.days < 0"),
    "bytes": ("a: bytes", "a.startswith(b'GIF')"),
    "bytearray": ("a: bytearray", "len(a) == 2"),
    "path": ("a: pathlib.PurePosixPath", "a.suffix"),
    "uuid": ("a: uuid.UUID", "a.int % 2"),
    "range": ("a: range", "len(a) > 2"),
    "set": ("a: set[str], b: frozenset[int]", "len(a) == 2 and b"),
    "nested sets": ("a: set[frozenset[str]]", "len(a) == 2"),
    "tuples": ("a: tuple[int, str], b: tuple[int, ...]", "a[1] and len(b) == 2"),
    "mapping": ("a: Mapping[str, list[int]]", "any(len(each) == 2 for each in a.values())"),
    "counter": ("a: Counter[str]", "a.total() > 3"),
    "ordered dict": ("a: OrderedDict[int, int]", "list(a) != sorted(a)"),
    "default dict": ("a: defaultdict[str, list[int]]", "len(a) == 2"),
    "deque": ("a: deque[int]", "len(a) == 2"),
    "bare": ("a: list, b: Any, c: object", "a and type(b) is str"),
    "class": ("a: type[Point]", "a is Point"),
    "callback": ("f: Callable[[int], bool], x: int", "f(x) and not f(x + 1)"),
    "generic callback": ("f: Callable[[T], K], xs: list[T]", "len({f(x) for x in xs}) == 2"),
    "binary callback": ("f: Callable[[int, int], int]", "f(1, 2) != f(2, 1)"),
    "any callback": ("f: Callable[..., str]", "f(1, key=2)"),
    "param spec": ("f: Callable[P, int]", "f() > 0"),
    "text file": ("a: TextIO", "len(a.getvalue().splitlines()) == 2"),
    "binary file": ("a: BinaryIO, b: IO[bytes]", "a.getvalue().startswith(b'GIF')"),
    "buffer": ("a: io.StringIO", "'=' in a.getvalue()"),
    "iterator": ("xs: Iterator[int]", "sum(xs) == 5"),
    "generator": ("xs: Generator[int, None, None]", "sum(xs) == 5"),
    "iterable read twice": ("xs: Iterable[int]", "list(xs) != list(xs)"),
    "iterables": ("*xs: Iterable[str]", "len(xs) == 2 and list(xs[1])"),
}


def types_for(text):
    """The statements of `TYPES` that `text` needs. Loading them all would take most of a test's time."""
    kept = []
    for statement in map(ast.unparse, reversed(ast.parse(TYPES).body)):
        if set(bound_names(statement)) & set(re.findall(r"\w+", " ".join([text, *kept]))):
            kept.insert(0, statement)
    return "\n".join(kept)


@pytest.mark.slow
@pytest.mark.parametrize(("parameters", "trigger"), KINDS.values(), ids=KINDS)
def test_a_bug_behind_a_value_of_each_type_is_found_and_replays(parameters, trigger):
    function = f"def probe({parameters}) -> bool", f"return not ({trigger})"
    keys = {"types": types_for(parameters), "postconditions": ["result"]}
    checked = check_function(*function, budget=2000, **keys)
    checked.fails("postcondition")
    assert checked.replay() is False
    again = check_function(*function, sources=(), past=[checked.problem.case], **keys)
    assert again.fails("postcondition") and again.search.tried == 1


@pytest.mark.slow
@pytest.mark.parametrize("parameters", [parameters for parameters, _ in KINDS.values()], ids=KINDS)
def test_right_code_passes_for_each_type(parameters):
    check_function(
        f"def probe({parameters}) -> bool", "return True", types=types_for(parameters), budget=20
    ).passes()


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the syntax is new in Python 3.12")
def test_type_parameters_and_type_statements():
    checked = check_function(
        "def first[T](xs: Items[T]) -> T",
        "return xs[-1]",
        types="type Items[T] = list[T]",
        preconditions=["xs != []"],
        postconditions=["result == xs[0]"],
    )
    checked.fails("postcondition")


def test_async_functions_are_awaited_and_sleep_takes_no_time():
    keys = {
        "types": "import asyncio",
        "postconditions": ["result == 2 * n"],
        "examples": ["await double(2) == 4"],
    }
    signature = "async def double(n: int) -> int"
    check_function(signature, "await asyncio.sleep(3600)\nreturn 2 * n", **keys).passes(100)
    wrong = check_function(signature, "return n + 2", **keys)
    wrong.fails("postcondition", "import asyncio\nasyncio.run(double(0))")
    assert wrong.replay() == 2


def test_async_generators_take_async_iterators_and_callbacks():
    signature = (
        "async def mapped(f: Callable[[int], Awaitable[int]], xs: AsyncIterator[int]) -> AsyncIterator[int]"
    )
    keys = {
        "types": types_for(signature),
        "postconditions": ["list(result) == [await f(x) for x in xs]"],
        "budget": 60,
    }
    check_function(signature, "async for x in xs:\n    yield await f(x)", **keys).passes(30)
    wrong = check_function(signature, "async for x in xs:\n    yield await f(x)\n    break", **keys)
    wrong.fails("postcondition")
    assert len(wrong.replay()) == 1


@pytest.mark.parametrize("annotation", ["io.FileIO", "list[threading.Thread]", "Shape"])
def test_a_type_with_no_strategy_is_the_specs_fault_and_points_to_inputs(annotation):
    types = "import io, threading, typing\nclass Shape(typing.Protocol):\n    def area(self) -> float: ..."
    problem = check_function(f"def use(it: {annotation}) -> int", "return 1", types=types).fails(
        "no-strategy"
    )
    assert isinstance(problem, InvalidSpec)
    assert "`it`" in problem.message and "`inputs`" in problem.help


def test_an_example_does_not_hide_that_a_type_has_no_strategy():
    checked = check_function(
        "def use(it: re.Pattern) -> int",
        "return 1",
        types="import re",
        examples=["use(re.compile('a')) == 1"],
    )
    checked.fails("no-strategy")


def test_inputs_replace_the_derived_strategy_and_edits_stay_within_them():
    checked = check_function(
        "def half(n: int, m: int) -> int",
        "assert n % 2 == 0\nreturn n // 2",
        inputs={"n": "st.integers(0, 10**6).map(lambda n: 2 * n)"},
    )
    checked.passes(200)


def test_a_failure_within_inputs_is_shrunk_within_them():
    checked = check_function(
        "def small(n: int) -> bool",
        "return n < 1000",
        postconditions=["result"],
        inputs={"n": "st.integers(0, 10**6).map(lambda n: 7 * n)"},
    )
    checked.fails("postcondition", "small(1001)")


@pytest.mark.parametrize("strategy", ["[1, 2]", "st.integers(5, 1)", "st.integers().map(lambda n: 1 // 0)"])
def test_a_broken_strategy_is_the_specs_fault(strategy):
    problem = check_function("def f(n: int) -> int", "return n", inputs={"n": strategy}).fails("bad-strategy")
    assert isinstance(problem, InvalidSpec)


def test_reading_a_file_in_memory_is_a_change_to_it():
    function = "def count(lines: TextIO) -> int", "return sum(1 for _ in lines)"
    keys = {
        "types": "import io\nfrom typing import TextIO",
        "examples": ["count(io.StringIO('a\\nb')) == 2"],
        "postconditions": ["result == len(old.lines.readlines())"],
    }
    check_function(*function, **keys).fails("mutation")
    check_function(*function, mutates=["lines"], **keys).passes(30)


def test_a_time_zone_in_an_example_brings_other_time_zones():
    signature = "def utc_hour(moment: datetime) -> int"
    keys = {
        "types": "from datetime import UTC, datetime",
        "preconditions": ["moment.tzinfo is not None", "2000 < moment.year < 2100"],
        "examples": ["utc_hour(datetime(2024, 5, 1, 9, tzinfo=UTC)) == 9"],
        "postconditions": ["result == moment.utctimetuple().tm_hour"],
    }
    check_function(signature, "return moment.astimezone(UTC).hour", **keys).passes(30)
    wrong = check_function(signature, "return moment.hour", **keys)
    assert "timezone" in wrong.fails("postcondition").call


def test_sending_to_a_generator_is_refused_as_the_specs_fault():
    checked = check_function(
        "def echo() -> Generator[int, Any, None]",
        "last = 0\nwhile True:\n    last = (yield last) or 0",
        types="from typing import Any, Generator",
        examples=["each = echo()\nnext(each)\neach.send(3) == 3\n"],
    )
    assert isinstance(checked.fails("unsupported"), InvalidSpec)


def test_floats_are_finite_unless_inputs_say_otherwise():
    keys = {"postconditions": ["result"], "types": "import math"}
    check_function("def f(x: float) -> bool", "return math.isfinite(x * x)", **keys).passes(200)
    wild = check_function(
        "def f(x: float) -> bool", "return x == x", inputs={"x": "st.floats()"}, **keys, budget=2000
    )
    wild.fails("postcondition", "f(float('nan'))")
