"""Hypothesis strategies for the plans that specc stores, prints and shrinks."""

import datetime
from collections import Counter, OrderedDict, defaultdict, deque
from zoneinfo import ZoneInfo

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from specc.contracts.values.plans import Recipe, Step, Stream

SEEDED = settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

_OFFSETS = st.timedeltas(datetime.timedelta(hours=-23), datetime.timedelta(hours=23))
_ZONES = st.sampled_from([datetime.UTC, ZoneInfo("Europe/Paris")]) | st.builds(datetime.timezone, _OFFSETS)
_TEXT = st.text("ab A0'\"\\\n\x00é\ud800", max_size=6) | st.just("<f at 0x1f> in _specc_1.mod")
_KEYS = st.integers() | _TEXT | st.tuples(st.booleans(), st.none())

SCALARS = st.one_of(
    _KEYS,
    st.booleans(),
    st.floats(),
    st.complex_numbers(),
    st.decimals(allow_nan=False),
    st.fractions(),
    _TEXT.map(lambda text: text.encode(errors="replace")),
    st.dates(),
    st.datetimes(timezones=st.none() | _ZONES),
    st.times(timezones=st.none() | _ZONES),
    st.timedeltas(),
    _ZONES,
)


def containers(items):
    lists = st.lists(items, max_size=3)
    tables = st.dictionaries(_KEYS, items, max_size=3)
    return st.one_of(
        lists,
        lists.map(tuple),
        st.builds(deque, lists, st.none() | st.integers(3, 5)),
        st.sets(_KEYS, max_size=3),
        st.frozensets(_KEYS, max_size=3),
        tables,
        tables.map(OrderedDict),
        tables.map(lambda table: defaultdict(list, table)),
        st.lists(_KEYS, max_size=3).map(Counter),
    )


def streams_and_recipes(items):
    steps = st.builds(Step, st.just("add"), st.fixed_dictionaries({"item": items}))
    return st.builds(Stream, st.lists(items, max_size=3).map(tuple), st.booleans()) | st.builds(
        Recipe, st.just("Bag"), st.lists(steps, max_size=3).map(lambda more: (Step("__init__", {}), *more))
    )


VALUES = st.recursive(SCALARS, containers, max_leaves=6)
CASES = st.fixed_dictionaries({"a": VALUES | streams_and_recipes(VALUES)}, optional={"b": SCALARS})
