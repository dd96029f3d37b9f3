"""Strategies for containers, callbacks, arrays and frames, given those for their parts."""

import ast
import sys
from collections import Counter, OrderedDict, abc, defaultdict, deque
from collections.abc import Callable, Collection, Mapping
from typing import Any, get_args, get_origin

from hypothesis import strategies as st

from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.expressions import compiled
from specc.contracts.values.annotations import unwrapped
from specc.contracts.values.long_values import LONGEST_IN_FULL, LONGEST_PERIOD
from specc.contracts.values.plans import Stream, array_kind, parts_of, walk_plan
from specc.contracts.values.printing import ValuePrinter
from specc.search.generate.narrowing import Narrowing
from specc.search.generate.scalars import Strategy, scalar_strategy

SEQUENCES: dict[Any, tuple[Callable[[list[Any]], Any], ...]] = {
    **{kind: (kind,) for kind in (list, tuple, set, frozenset, deque)},
    abc.MutableSequence: (list,),
    abc.MutableSet: (set,),
    abc.Set: (set, frozenset),
    **dict.fromkeys((abc.Sequence, abc.Reversible, abc.Collection, abc.Container, abc.Sized), (list, tuple)),
    abc.Iterable: (list, lambda items: Stream(tuple(items))),
    **dict.fromkeys((abc.Iterator, abc.Generator), (lambda items: Stream(tuple(items)),)),
    **dict.fromkeys(
        (abc.AsyncIterable, abc.AsyncIterator, abc.AsyncGenerator),
        (lambda items: Stream(tuple(items), True),),
    ),
}
MAPPINGS: dict[Any, Any] = {
    **dict.fromkeys((abc.Mapping, abc.MutableMapping), dict),
    **{kind: kind for kind in (dict, OrderedDict, Counter, defaultdict)},
}
_NOTHING_BUILT = object()


def sequences(origin: Any, items: Strategy, limits: Narrowing) -> Strategy:
    unique = limits.is_unique or origin in (set, frozenset, abc.Set, abc.MutableSet)
    lists = lists_of(items, limits, repr if unique else None)

    def arranged(drawn: list[Any]) -> list[Any]:
        for wanted in (each for each in limits.contains if each not in drawn):
            drawn = [*drawn[: len(drawn) // 2], wanted, *drawn[len(drawn) // 2 + 1 :]]
        if drawn and (limits.is_square or limits.is_rectangular):
            width = len(drawn if limits.is_square else drawn[0])
            filler = max(drawn, key=len)
            drawn = [(row + filler * width)[:width] for row in drawn]
        if limits.is_sorted or limits.is_descending:
            return sorted(drawn, reverse=limits.is_descending)
        return drawn

    return st.one_of([built_from(built_from(lists, arranged), make) for make in SEQUENCES[origin]])


def mappings(origin: Any, keys: Strategy, values: Strategy, limits: Narrowing, factory: Any) -> Strategy:
    """Values of one of `MAPPINGS`. `factory` is for a `defaultdict`."""
    pairs = lists_of(st.tuples(keys, values), limits, lambda pair: repr(pair[0]))
    wanted = st.tuples(*(st.tuples(st.just(key), values) for key in limits.contains))

    def mapping(drawn: tuple[Any, Any]) -> Any:
        entries = dict([*drawn[0], *drawn[1]])
        return defaultdict(factory, entries) if origin is defaultdict else MAPPINGS[origin](entries)

    return built_from(st.tuples(pairs, wanted), mapping)


def from_fields(
    fields: Mapping[Any, Strategy],
    limits: Narrowing,
    build: Callable[[Any], Any],
    optional: Collection[str] = (),
) -> Strategy:
    """Values that `build` makes from a dict of their fields, which may lack the `optional` ones."""
    each = dict(fields)
    spare = {name: each.pop(name) for name in sorted(optional)}
    keys = {str(name): name for name in each}
    pairs = [(keys[low], keys[high]) for low, high in limits.rising if low in keys and high in keys]

    def ordered(values: dict[Any, Any]) -> Any:
        for low, high in pairs * len(limits.rising):  # A chain of fields needs several passes to be sorted.
            values[low], values[high] = sorted((values[low], values[high]))
        return build({name: values[name] for name in fields if name in values})

    if spare:
        return built_from(st.fixed_dictionaries(each, optional=spare), ordered)
    # A tuple is far quicker to draw, since Hypothesis does not also draw an order for its keys.
    return built_from(st.tuples(*each.values()), lambda drawn: ordered(dict(zip(each, drawn, strict=True))))


def callbacks(
    domain: Domain, arguments: tuple[Any, ...], strategy_for: Callable[[Any], Strategy], printer: ValuePrinter
) -> Strategy:
    """Pure functions, with source that can be pasted. Each picks one of a few answers by its arguments."""
    takes, declared = arguments or (..., Any)
    gives = unwrapped(declared, domain.namespace)
    awaits = (get_origin(gives) or gives) in (abc.Awaitable, abc.Coroutine)
    if awaits:
        declared = gives = (get_args(gives) or [Any])[-1]

    def lookup(answers: list[Any]) -> str:
        listed = printer.value(answers)
        if len(answers) == 1:
            return listed[1:-1]
        return f"{listed}[int.from_bytes(repr(args).encode()) % 101 % {len(answers)}]"

    bodies = st.lists(strategy_for(int if gives is Any else declared), min_size=1, max_size=3).map(lookup)
    if isinstance(takes, list) and takes and gives in (Any, unwrapped(takes[0], domain.namespace)):
        bodies |= st.sampled_from(["args[0]", "-args[0]", "args[0] % 3"] if takes[0] is int else ["args[0]"])
    head = "lambda *args" if isinstance(takes, list) else "lambda *args, **named"

    def function(body: str) -> Any:
        source = f"{head}: __import__('asyncio').sleep(0, {body})" if awaits else f"{head}: {body}"
        return eval(compiled(ast.parse(source, mode="eval"), domain.run), domain.namespace)

    return built_from(bodies, function)


def tables_like(plans: list[Any], origin: Any, fits: Callable[[Any], bool]) -> list[Strategy]:
    """Strategies for arrays and frames with the columns and dtypes of those in `plans`, and other rows."""
    found = [each for each in walk_plan(plans) if array_kind(each) and fits(each) and each.size]
    if not found and origin.__name__ == "ndarray":
        found = list(filter(fits, map(sys.modules["numpy"].array, ([0.5], [1], [True]))))[:1]
    tables = (parts for each in found if (parts := parts_of(each)))
    return [built_from(st.lists(_like(parts.items), max_size=12), parts.rebuild) for parts in tables]


def _like(samples: list[Any]) -> Strategy:
    kind = type(samples[0])
    if kind in (list, tuple):
        return st.tuples(*(_like(list(column)) for column in zip(*samples, strict=True))).map(kind)
    is_plain = kind in (int, float, str, bool)
    new = scalar_strategy(kind, Narrowing(-1000, 1000), Narrowing()) if is_plain else None
    return st.sampled_from(samples) | (st.nothing() if new is None else new)


def lists_of(items: Strategy, limits: Narrowing, unique_by: Callable[[Any], Any] | None) -> Strategy:
    """Lists whose length is within the limits."""
    if items.is_empty:
        return st.builds(list)
    if limits.shortest > LONGEST_IN_FULL and unique_by is None:  # Hypothesis cannot draw so many items.
        short = st.lists(items, min_size=1, max_size=LONGEST_PERIOD)
        return short.map(lambda drawn: (drawn * limits.shortest)[: limits.shortest])
    return st.lists(items, min_size=limits.shortest, max_size=limits.longest, unique_by=unique_by)


def built_from(parts: Strategy, build: Callable[[Any], Any]) -> Strategy:
    """Map `build` over a strategy, leaving out the values for which it raises."""

    def attempt(drawn: Any) -> Any:
        try:
            return build(drawn)
        except Exception:
            return _NOTHING_BUILT

    return parts.map(attempt).filter(lambda value: value is not _NOTHING_BUILT)
