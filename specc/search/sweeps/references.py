"""Small graphs with branches, shared nodes and cycles, written in the same form as a valid input.

A node may be named by a dict's key, by a field or by its index. Its references may be in a list or in
fields, or the input may list edges, or add them with calls.
"""

import itertools
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from specc.contracts.values.plans import Recipe, Step, array_kind, parts_of
from specc.search.boundaries import interleaved
from specc.search.sweeps.base import Base, Sweep

GRAPHS = 120  # For each form. A given shape of four nodes is then all but sure to appear.
_NODE_COUNTS = (3, 4, 4, 5, 5, 6)
_EDGE_CHANCES = (0.3, 0.5, 0.7)
CYCLE_CHANCE = 0.25  # Many contracts rule out cycles, or only ask for an exception.
NEW_WEIGHT_CHANCE = 0.7  # An example's weights may be all alike.
_WEIGHTS = (1, 1, 2, 3, 9)  # A detour can then be shorter than an edge.
_NAME_TYPES = (str, int)


class Column:
    """All the values that have one role in an input, such as the `parent` of each item of a list."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values
        present = [value for value in values if value is not None]
        self.kind = type(present[0]) if present else None
        alike = [value for value in present if type(value) is self.kind]
        parts = [each for value in alike if not array_kind(value) and (each := parts_of(value))]
        self.rebuild = parts[0].rebuild if parts else None
        self.fields: list[Column] = []
        self.items: Column | None = None
        if parts and (not parts[0].resizable or _look_like_records(alike)):
            self.fields = [Column(list(each)) for each in zip(*(part.items for part in parts), strict=False)]
            if self.kind is dict:
                for entry in self.fields:
                    entry.fields[0].kind = None  # The keys of a `TypedDict` name no node.
        elif parts:
            self.items = Column([item for part in parts for item in part.items])

    def own_columns(self) -> list["Column"]:
        """The scalars and collections that it consists of, without the items of those collections."""
        return [each for field in self.fields for each in field.own_columns()] if self.fields else [self]

    def scalars(self) -> list["Column"]:
        """Its own scalars, and then those inside its collections."""
        own = self.own_columns()
        inner = [each for column in own if column.items for each in column.items.scalars()]
        return [column for column in own if column.rebuild is None] + inner

    def names(self) -> set[Any]:
        return {value for value in self.values if type(value) in _NAME_TYPES and value != -1}


def _look_like_records(values: list[Any]) -> bool:
    """Whether they are tuples of one length, dicts with the same keys, or pairs."""
    shapes = {
        tuple(value) if type(value) is dict else len(value)
        for value in values
        if type(value) in (tuple, dict)
    }
    if type(values[0]) is tuple:
        return len(shapes) == 1 and len(values[0]) > 1
    return len(shapes) == 1 and len(values) > 1 and bool(values[0])


@dataclass(frozen=True)
class GraphForm:
    """How an input may hold a graph."""

    home: Column
    """The collection of nodes or edges."""
    names: list[Any]
    links: list[Column]
    """The scalars that name nodes."""
    layout: str
    """What the items of `home` are: "named" nodes, "indexed" nodes or "edges"."""


@dataclass(frozen=True)
class Graph:
    names: list[Any]
    targets: list[list[int]]
    """For each node, the nodes that it refers to."""

    def edges(self) -> list[tuple[Any, Any]]:
        return [(self.names[node], self.names[to]) for node, each in enumerate(self.targets) for to in each]


def graphs(base: Base) -> Sweep:
    """Write random graphs in each form that the input may have."""
    free = {key: value for key, value in base.case.items() if key not in base.domain.inputs}
    columns = {key: Column([value]) for key, value in free.items() if type(value) is not Recipe}

    def written(form: GraphForm) -> Sweep:
        for _ in range(GRAPHS):
            writer = GraphWriter(form, _random_graph(form.names, form.layout, base.random), base.random)
            try:
                changes = {(key,): writer.outer(column) for key, column in columns.items()}
            except Exception:  # A constructor refused its fields.
                continue
            yield changes

    sweeps = [written(form) for form in _graph_forms(list(columns.values()))]
    sweeps += [_graph_calls(key, value, base.random) for key, value in free.items() if type(value) is Recipe]
    yield from interleaved(sweeps)


def _graph_forms(arguments: list[Column]) -> Iterator[GraphForm]:
    everywhere = [each for argument in arguments for each in argument.scalars()]

    def form(home: Column, names: set[Any], links: list[Column], layout: str) -> GraphForm:
        elsewhere = [each for each in everywhere if each.names() and each.names() <= names]
        return GraphForm(home, sorted(names, key=repr), links + elsewhere, layout)

    for home in (each for argument in arguments for each in argument.own_columns()):
        if home.items is None:
            continue
        own, scalars = home.items.own_columns(), home.items.scalars()
        is_sequence = home.kind in (list, tuple)
        indexes = set(range(len(home.items.values)))
        if is_sequence and (links := [each for each in scalars if each.names() and each.names() <= indexes]):
            yield form(home, indexes, links, "indexed")
        for kind in _NAME_TYPES:
            alike = [each for each in scalars if each.kind is kind]
            if len(alike) < 2 or alike[0] not in own:
                continue
            first, *others = alike
            links = [first, *([each for each in others if each.names() & first.names()] or others[:1])]
            names = {name for each in links for name in each.names() if type(name) is kind}
            if len(first.names()) == len(first.values):
                yield form(home, names, links, "named")
            if not isinstance(home.values[0], dict) and links[1] in own:
                yield form(home, names, links, "edges")
        if home.items.kind is list and {len(each or ()) for each in home.items.values} == {2} and scalars:
            yield form(home, scalars[0].names(), scalars[:1], "edges")  # Each edge is a list of two names.


def _random_graph(known: Sequence[Any], layout: str, random: Random) -> Graph:
    count, chance = random.choice(_NODE_COUNTS), random.choice(_EDGE_CHANCES)
    order = list(range(count))
    arrangement = random.choice(("rising", "falling", "mixed", "mixed"))  # A precondition may ask for one.
    if arrangement == "falling":
        order.reverse()
    elif arrangement == "mixed":
        random.shuffle(order)
    targets: list[list[int]] = [[] for _ in order]
    for earlier, later in itertools.combinations(order, 2):
        if random.random() < chance:
            targets[later].append(earlier)
    if random.random() < CYCLE_CHANCE:
        start, end = random.choice(order), random.choice(order)
        targets[start] = list(dict.fromkeys([end, *targets[start]]))
        targets[end] = list(dict.fromkeys([start, *targets[end]]))
    for each in targets:
        random.shuffle(each)
    if known and type(known[0]) is str:
        return Graph(random.sample(_more_names(known, count), count), targets)
    lowest = 0 if layout == "indexed" or 0 in known else 1
    return Graph(list(range(lowest, lowest + count)), targets)


def _more_names(known: Sequence[str], count: int) -> list[str]:
    """New names differ from a known one in their last character, so that they have its form."""
    stem, last = known[0][:-1], known[0][-1:]
    alphabet = next((each for each in (string.digits, string.ascii_uppercase) if last and last in each), "")
    names = [*known, *(stem + character for character in alphabet or string.ascii_lowercase)]
    return list(dict.fromkeys(names))[:count]


class GraphWriter:
    """Builds the arguments that hold one graph. Values that name no node come from the valid input."""

    def __init__(self, form: GraphForm, graph: Graph, random: Random) -> None:
        self._form = form
        self._graph = graph
        self._random = random

    def outer(self, column: Column) -> Any:
        """An argument or one of its fields, which is not part of any node or edge."""
        form, names, value = self._form, self._graph.names, column.values[0]
        if column.fields and column.rebuild:
            return column.rebuild([self.outer(field) for field in column.fields])
        if column.items and column.rebuild and any(each in form.links for each in column.items.scalars()):
            return column.rebuild(self._items(column, column.items))
        if type(value) is int and self._is_node_count(value):
            return len(names)
        return self._random.choice(names) if column in form.links else value

    def _is_node_count(self, number: int) -> bool:
        """The count may also cover nodes that no edge names."""
        known = self._form.names
        return number == len(known) or all(type(name) is int and name < number for name in known)

    def _items(self, collection: Column, item: Column) -> list[Any]:
        graph, form = self._graph, self._form
        if collection is not form.home:
            named = next(each for each in item.scalars() if each in form.links).names()
            count = len(graph.names)
            if len(named) < len(form.names):  # It selects some nodes, and does not list them all.
                count = self._random.randint(1, count)
            return [self._inner(item, [name]) for name in self._random.sample(graph.names, count)]
        if form.layout == "edges":
            edges = graph.edges()
            return [self._inner(item, list(edge)) for edge in self._random.sample(edges, len(edges))]
        nodes = []
        for name, targets in zip(graph.names, graph.targets, strict=True):
            own = [name] if form.layout == "named" else []
            nodes.append(self._inner(item, own + [graph.names[each] for each in targets], name))
        return nodes

    def _inner(self, column: Column, names: list[Any], node: Any = None) -> Any:
        """Part of a node or an edge. Each link takes the next of `names`, and a collection the rest."""
        links = self._form.links
        if column.fields and column.rebuild:
            scalars_first = sorted(column.fields, key=lambda field: field.items is not None)
            built = {field: self._inner(field, names, node) for field in scalars_first}
            return column.rebuild([built[field] for field in column.fields])
        if column.items and column.rebuild and any(each in links for each in column.items.scalars()):
            return column.rebuild([self._inner(column.items, [name]) for name in names])
        if column in links and names:
            return names.pop(0)
        if column in links and node is not None:  # It refers to nothing, in the way that the input shows.
            return next((each for each in (None, -1) if each in column.values), node)
        value = self._random.choice(column.values)
        if type(value) in (int, float) and self._random.random() < NEW_WEIGHT_CHANCE:
            return type(value)(self._random.choice(_WEIGHTS))
        return value


def _graph_calls(key: str, recipe: Recipe, random: Random) -> Sweep:
    """A call whose first two arguments have one type may add an edge. Earlier calls may add the nodes."""
    start, *steps = recipe.steps
    position = next((index for index, step in enumerate(steps) if _takes_two_names(step)), None)
    if position is None:
        return
    adding = steps[position]
    known = list(adding.arguments.values())[:2]
    before = {step.method: step for step in steps[:position]}
    after = {step.method: step for step in steps[position:] if step.method != adding.method}

    def naming(step: Step, names: Sequence[Any]) -> Step:
        keys = [each for each, value in step.arguments.items() if type(value) is type(known[0])]
        return Step(step.method, step.arguments | dict(zip(keys, names, strict=False)))

    for _ in range(GRAPHS // 3):  # A sequence of calls costs as much as several inputs.
        graph = _random_graph(known, "edges", random)
        edges = graph.edges()
        calls = [naming(step, [name]) for step in before.values() for name in graph.names]
        calls += [naming(adding, edge) for edge in random.sample(edges, len(edges))]
        calls += [naming(step, random.sample(graph.names, 2)) for step in after.values() for _ in range(3)]
        yield {(key,): Recipe(recipe.cls, (naming(start, []), *calls))}


def _takes_two_names(step: Step) -> bool:
    kinds = [type(value) for value in step.arguments.values()][:2]
    return len(kinds) == 2 and kinds[0] is kinds[1] and kinds[0] in _NAME_TYPES
