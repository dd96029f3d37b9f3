"""The systematic changes find each kind of fault by themselves, with no draws or mutations."""

import json

import pytest

from specc.emit.module import assemble
from tests.contracts.support import check, check_function, function_spec, parsed

SYSTEMATIC = ("examples", "boundaries")
TYPES = """
import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from enum import Enum
from typing import Any
from zoneinfo import ZoneInfo

@dataclass(frozen=True)
class Line:
    name: str
    price: Decimal

@dataclass(frozen=True)
class Task:
    id: int
    needs: list[int]

@dataclass(frozen=True)
class Person:
    name: str
    boss: str | None

class Mode(Enum):
    UP = ROUND_HALF_UP
    EVEN = ROUND_HALF_EVEN

def cents(amount, mode=ROUND_HALF_UP):
    return amount.quantize(Decimal("0.01"), mode)

def has_diamond(edges):
    paths = [(a, d) for a, b in set(edges) for c, d in set(edges) if b == c and len({a, b, d}) == 3]
    return len(set(paths)) < len(paths)
"""

# Each has the parameters, the arguments of an example, and a condition that only the awkward inputs meet.
TRIGGERS = {
    "a bool among anything": ("xs: list[Any]", "[1, 'a']", "len(xs) == 2 and xs[0] is True"),
    "a bool in a nested union": ("d: dict[str, list[int | bool]]", "{'k': [5]}", "d.get('k') == [True]"),
    "a whole float": ("a: int | float, b: int", "701, 702", "type(a) is float and a + 1 == b > 700"),
    "a literal in text": ("s: str", "'host:80/a'", "s.endswith('/a') and s[5:-2] == str(49_151 + 1)"),
    "a bound in a pattern": ("s: str", "'10.0.0.1'", r"re.fullmatch(r'10\.0\.25[6-9]\.1', s)"),
    "a padded field": ("times: list[str]", "['09:30']", "any(re.fullmatch('09:6[0]', t) for t in times)"),
    "a day that does not exist": ("s: str", "'on 2024-05-06'", "re.fullmatch('on 2023-02-2[9]', s)"),
    "a foreign digit": ("s: str", "'AB-1234'", r"re.fullmatch(r'AB-\d{4}', s) and not s.isascii()"),
    "a foreign letter": (
        "line: Line",
        "Line('ab-1', Decimal(1))",
        r"re.fullmatch(r'\w\w-1', line.name) and len(line.name.upper()) > 4",
    ),
    "folding across arguments": (
        "a: str, b: str",
        "'x@y.z', 'q@r.s'",
        "'@' in a and a.casefold() == b.casefold() and a.lower() != b.lower()",
    ),
    "normal forms across items": (
        "lines: list[Line]",
        "[Line('x', Decimal(1)), Line('y', Decimal(2))]",
        "len({unicodedata.normalize('NFC', x.name) for x in lines}) < len({x.name for x in lines})",
    ),
    "folding between a key and a query": (
        "d: dict[str, int], key: str",
        "{'Host': 1}, 'host'",
        "any(k.casefold() == key.casefold() and k.lower() != key.lower() for k in d)",
    ),
    "folding between words": (
        "s: str",
        "'one two'",
        "len(set(s.casefold().split())) < len(set(s.lower().split()))",
    ),
    "a repeated hour": (
        "t: datetime",
        "datetime(2024, 6, 1, tzinfo=UTC)",
        "t.utcoffset() != t.replace(fold=0).utcoffset()",
    ),
    "a change between two times": (
        "span: tuple[datetime, datetime]",
        "(datetime(2024, 6, 1, 1, tzinfo=UTC), datetime(2024, 6, 1, 4, tzinfo=UTC))",
        "(span[1] - span[0]).total_seconds() != span[1].timestamp() - span[0].timestamp()",
    ),
    "a change in a named zone": (
        "day: date, zone: str",
        "date(2024, 6, 1), 'Europe/Paris'",
        "zone == 'Europe/Paris' and day == date(2024, 10, 27)",
    ),
    "a leap birthday": (
        "born: date, today: date",
        "date(1990, 5, 5), date(2020, 6, 6)",
        "f'{born:%m%d} {today:%m%d}' == '0229 0228' and today.year % 4",
    ),
    "a month end with a count": (
        "t: datetime, months: int",
        "datetime(2024, 5, 5, 9), 3",
        "(t.month, t.day, months) == (1, 31, 1)",
    ),
    "a tie with a rate": (
        "lines: list[Line], rate: Decimal",
        "[Line('a', Decimal('19.99'))], Decimal('8.25')",
        "rate > 8 and "
        "any(cents(x.price * rate / 100) != cents(x.price * rate / 100, ROUND_HALF_EVEN) for x in lines)",
    ),
    "a tie in interest": (
        "amount: int, points: int, days: int",
        "99_999, 437, 31",
        "points > 400 and days > 30 and 2 * (amount * points * days % (365 * 10**4)) == 365 * 10**4",
    ),
    "a tie in one mode": (
        "price: Decimal, start: date, at: date, end: date, mode: Mode = Mode.UP",
        "Decimal('9.99'), date(2024, 1, 1), date(2024, 1, 8), date(2024, 2, 1)",
        "mode is Mode.EVEN and start < at < end and "
        "price * (end - at).days / (end - start).days * 100 % 2 == 0.5",
    ),
    "keys": (
        "graph: dict[str, list[str]], root: str",
        "{'a': ['b'], 'b': []}, 'a'",
        "root in graph and has_diamond([(a, b) for a in graph for b in graph[a] if b in graph])",
    ),
    "id fields": (
        "tasks: list[Task]",
        "[Task(10, []), Task(20, [10])]",
        "has_diamond([(t.id, n) for t in tasks for n in t.needs])",
    ),
    "a parent field": (
        "staff: list[Person]",
        "[Person('ann', None), Person('bob', 'ann')]",
        "any(sum(p.boss == q.name for p in staff) > 1 and q.boss for q in staff)",
    ),
    "edges with weights": (
        "n: int, edges: list[tuple[int, int, float]]",
        "3, [(0, 1, 2.5), (1, 2, 1.0)]",
        "all(0 <= a < b < n for a, b, _ in edges) and has_diamond([e[:2] for e in edges])",
    ),
    "edges as lists": (
        "nodes: set[str], edges: list[list[str]]",
        "{'x', 'y'}, [['x', 'y']]",
        "all(len(e) == 2 and set(e) <= nodes for e in edges) and has_diamond(list(map(tuple, edges)))",
    ),
    "fields of dicts": (
        "jobs: list[dict[str, Any]]",
        "[{'name': 'a', 'after': []}, {'name': 'b', 'after': ['a']}]",
        "len(jobs) > 3 and all(list(j) == ['name', 'after'] for j in jobs) and "
        "has_diamond([(j['name'], a) for j in jobs for a in j['after']])",
    ),
    "a detour that is shorter": (
        "g: dict[str, dict[str, int]]",
        "{'a': {'b': 2}, 'b': {}}",
        "any(0 < g[a][b] + g[b][c] < g[a].get(c, 0) for a in g for b in g[a] for c in g.get(b, ()))",
    ),
    "equal times that come apart": (
        "ts: list[datetime]",
        "[datetime(2024, 6, 1, tzinfo=UTC)] * 3",
        "ts and max(ts).timestamp() != max(t.timestamp() for t in ts)",
    ),
    "indexes": (
        "rows: list[list[int]]",
        "[[1], [2], []]",
        "has_diamond([(a, b) for a, row in enumerate(rows) for b in row if 0 <= b < len(rows)])",
    ),
}


@pytest.mark.parametrize(("parameters", "arguments", "trigger"), TRIGGERS.values(), ids=TRIGGERS)
def test_an_awkward_input_is_reached(parameters, arguments, trigger):
    checked = check_function(
        f"def f({parameters}) -> bool",
        f"return not ({trigger})",
        types=TYPES,
        postconditions=["result"],
        examples=[f"f({arguments})"],
        sources=SYSTEMATIC,
        budget=2000,
    )
    checked.fails("postcondition")
    assert checked.replay() is False


def test_calls_build_a_graph():
    spec = {
        "types": TYPES,
        "classes": [
            {
                "signature": "class Graph",
                "attributes": {"edges": "list[tuple[str, str]]"},
                "invariants": ["not has_diamond(self.edges)"],
                "methods": [{"signature": "def link(self, a: str, b: str) -> None"}],
                "examples": ["g = Graph()\ng.link('p', 'q')\nassert g.edges"],
            }
        ],
    }
    code = """
    class Graph:
        def __init__(self): self.edges = []
        def link(self, a, b): self.edges.append((a, b))
    """
    check(json.dumps(spec), code, inputs=2000, sources=SYSTEMATIC).fails("invariant")


def test_times_get_zones_when_only_a_precondition_asks_for_them():
    check_function(
        "def f(t: datetime) -> bool",
        "return not t.dst()",
        types=TYPES,
        preconditions=["t.tzinfo is not None"],
        postconditions=["result"],
        budget=600,
    ).fails("postcondition")


def test_times_stay_naive_when_nothing_gives_them_a_zone():
    check_function(
        "def f(t: datetime) -> bool",
        "return t < datetime(2024, 6, 1)",
        types=TYPES,
        examples=["f(datetime(2024, 1, 1))"],
    ).passes(100)


def test_a_module_gets_the_same_inputs_in_its_built_form():
    text = function_spec(
        "def label(code: str, n: int) -> str",
        types="LIMIT = 40",
        description="Labels up to 77 items.",
        examples=["label('a', 1) == 'a-'"],
    )
    plain = """
def label(code, n):  # 12345
    return _padded(code) if n < LIMIT else code[:7]
def _padded(code):
    'Adds 99 dashes.'
    return code + "-"
if __name__ == "__main__":
    print(label("unused", 31337))
"""
    spec = parsed(text)
    built = assemble(spec, {"label": f"{spec.types.text}\n{plain}"})
    assert "__all__" in built and "31337" not in built
    assert check(text, built).passes().search.valid == check(text, plain).passes().search.valid
