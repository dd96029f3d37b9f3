"""Hypothesis strategies for plans, from types and from what the preconditions say."""

import ast
import enum
import sys
import typing
from collections import Counter, OrderedDict, abc, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args, get_origin

from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from specc.runtime.conformance import Conformance, fields_of, is_union, type_name, unwrapped
from specc.runtime.dialect import compiled, parse_expression
from specc.runtime.domain import Domain
from specc.runtime.narrowing import Narrowing, Narrowings, narrowings
from specc.runtime.plans import Case, Recipe, Step, Stream, array_kind, parts_of, walk_plan
from specc.runtime.scalars import Strategy, scalar_strategy
from specc.runtime.session import Session
from specc.runtime.show import Writer
from specc.runtime.signals import SpecFault

_SEQUENCES: dict[Any, tuple[Callable[[list[Any]], Any], ...]] = {
    **{kind: (kind,) for kind in (list, tuple, set, frozenset, deque)},
    abc.MutableSequence: (list,),
    abc.MutableSet: (set,),
    abc.Set: (set, frozenset),
    **dict.fromkeys((abc.Sequence, abc.Reversible, abc.Collection, abc.Container, abc.Sized), (list, tuple)),
    abc.Iterable: (list, lambda items: Stream(tuple(items))),
    abc.Iterator: (lambda items: Stream(tuple(items)),),
}
_MAPPINGS = {
    dict: dict,
    abc.Mapping: dict,
    abc.MutableMapping: dict,
    OrderedDict: OrderedDict,
    Counter: Counter,
}
_NOTHING_BUILT = object()


class NoStrategy(Exception):
    """Nothing is known about how to make this type."""


class Strategies:
    """`seeds` are the examples' inputs, from which arrays and frames take their columns and dtypes."""

    def __init__(self, session: Session, seeds: Mapping[str, Sequence[Case]]) -> None:
        self._session = session
        self._seeds = seeds
        self._open: list[Any] = []
        """The types under construction, to bound recursive ones."""
        self._place: tuple[Domain, str]

    def cases(self, domain: Domain) -> Strategy:
        """Whole inputs, from each region. Raises `SpecFault` for a parameter with no strategy."""
        plain = {key: self._parameter(domain, key, defaultdict(Narrowing)) for key in domain.annotations}
        return st.one_of([self._region(domain, hints, plain) for hints in domain.regions or [()]])

    def _region(self, domain: Domain, hints: Sequence[Any], plain: dict[str, Strategy]) -> Strategy:
        """Parameters are drawn in turn, so that a later one can be limited by the earlier ones."""
        order = sorted(plain, key=lambda key: domain.annotations[key].startswith(("int", "float")))
        usable: dict[str, list[Any]] = {key: [] for key in order}
        related = set()
        for hint in (hint for hint in hints if hint.name in plain and hint.name not in domain.inputs):
            tree = ast.Expression(parse_expression(hint.expression))
            needs = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & set(domain.variables)
            if needs <= set(order[: order.index(hint.name)]):
                usable[hint.name].append((hint, compiled(tree, domain.run, plain=True)))
                related |= {hint.name} if needs else set()

        def narrowed(key: str, drawn: Case) -> Strategy:
            try:
                strategy = self._parameter(domain, key, narrowings(usable[key], domain.namespace, drawn))
                return plain[key] if strategy.is_empty else strategy
            except (
                HypothesisException,
                ArithmeticError,
                TypeError,
                ValueError,
            ):  # the hints do not suit the type
                return plain[key]

        fixed = {key: narrowed(key, {}) if usable[key] else plain[key] for key in order if key not in related}

        @st.composite
        def case(draw: st.DrawFn) -> Case:
            drawn: Case = {}
            for key in order:
                if key not in domain.optional or draw(st.integers(0, 3)):
                    drawn[key] = draw(fixed[key] if key in fixed else narrowed(key, drawn))
            return {key: drawn[key] for key in plain if key in drawn}

        return case()

    def _parameter(self, domain: Domain, key: str, limits: Narrowings) -> Strategy:
        if key in domain.inputs:
            return own_strategy(domain, key)
        outer, self._place = getattr(self, "_place", None), (domain, key)
        try:
            strategy = self._of(domain.annotations[key], limits, 0)
        except NoStrategy as error:
            message = f"specc cannot make values of the type {error} for `{key}`"
            raise SpecFault("no-strategy", message, domain.name).helped(
                f"give a Hypothesis strategy under `inputs`, such as `{key}: st.sampled_from([...])`"
            ) from None
        finally:
            self._place = outer or self._place
        parameter = domain.signature.parameters[key]
        if parameter.kind is parameter.VAR_KEYWORD:
            return strategy.map(
                lambda named: {f"key{index}": value for index, value in enumerate(named.values())}
            )
        return strategy

    def _of(self, annotation: Any, limits: Narrowings, depth: int) -> Strategy:
        namespace = self._place[0].namespace
        annotation = unwrapped(annotation, namespace)
        if self._open.count(annotation) > 1:
            return st.nothing()
        check = Conformance(namespace, self._session.run.declared, is_input=True)
        if options := [each for each in limits[depth].among or () if check.fits(each, annotation)]:
            return st.sampled_from(options)
        self._open.append(annotation)
        try:
            return self._resolved(annotation, limits, depth, check)
        finally:
            self._open.pop()

    def _resolved(self, annotation: Any, limits: Narrowings, depth: int, check: Conformance) -> Strategy:
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin is Any or origin is object:
            return self._of(
                int | str | float | bool | None | list[int] if len(self._open) < 3 else int | str,
                limits,
                depth,
            )
        if is_union(annotation):
            wanted = [each for each in arguments if _may_be(each, limits[depth].kinds)]
            return st.one_of([self._of(each, limits, depth) for each in wanted or arguments])
        if isinstance(annotation, typing.TypeVar):
            choices = annotation.__constraints__ or [
                int if check.fits(0, annotation) else annotation.__bound__
            ]
            return self._of(choices[0], limits, depth)
        if origin is typing.Literal:
            return st.sampled_from(arguments)
        if (scalar := scalar_strategy(origin, limits[depth], limits[depth + 1])) is not None:
            return scalar
        if origin is tuple and arguments and arguments[-1] is not ...:
            return st.tuples(*(self._of(each, limits, depth + 1) for each in arguments))
        if origin in _SEQUENCES or origin in _MAPPINGS:
            return self._container(origin, arguments, limits, depth)
        if origin is abc.Callable:
            return self._callback(arguments)
        if isinstance(origin, type):
            return self._instance(annotation, origin, check)
        raise NoStrategy(type_name(annotation))

    def _free(self, annotation: Any) -> Strategy:
        return self._of(annotation, defaultdict(Narrowing), 0)

    def _container(self, origin: Any, arguments: tuple[Any, ...], limits: Narrowings, depth: int) -> Strategy:
        unstated: Any = int if origin is Counter else Any
        first, second, *_ = (*arguments, unstated, unstated)
        items, own = self._of(first, limits, depth + 1), limits[depth]
        unique = own.is_unique or origin in _MAPPINGS or origin in (set, frozenset, abc.Set, abc.MutableSet)
        lists = _lists(items, own, repr if unique else None)
        if own.is_sorted:
            lists = _built(lists, sorted)
        if origin not in _MAPPINGS:
            return st.one_of([_built(lists, make) for make in _SEQUENCES[origin]])
        pairs = _lists(st.tuples(items, self._free(second)), own, lambda pair: repr(pair[0]))
        return _built(pairs, lambda entries: _MAPPINGS[origin](dict(entries)))

    def _instance(self, annotation: Any, origin: Any, check: Conformance) -> Strategy:
        if origin in self._session.run.inspectors:
            return self._recipes(origin.__name__)
        if issubclass(origin, enum.Enum):
            return st.sampled_from(origin)
        if (fields := fields_of(annotation)) is not None:
            unset = {
                name for name, item in getattr(origin, "__dataclass_fields__", {}).items() if not item.init
            }
            each = {name: self._free(hint) for name, hint in fields.items() if name not in unset}
            optional = {name: each.pop(name) for name in sorted(getattr(origin, "__optional_keys__", ()))}
            return _built(st.fixed_dictionaries(each, optional=optional), lambda values: origin(**values))
        if origin.__name__ in ("ndarray", "Series", "DataFrame"):
            return self._tables(annotation, origin, check)
        if check.fits(0, annotation) and not origin.__module__.startswith("numpy"):
            return self._free(int)
        if origin.__module__ in ("builtins", "datetime", "uuid", "ipaddress") and origin is not type:
            return st.from_type(origin)
        if subclasses := [kind for kind in origin.__subclasses__() if kind in self._session.run.declared]:
            return st.one_of([self._free(kind) for kind in subclasses])
        raise NoStrategy(type_name(annotation))

    def _recipes(self, name: str) -> Strategy:
        def steps(contract: Any) -> Strategy:
            return self.cases(contract).map(lambda case: Step(contract.spec.name, case))

        first, *others = self._session.classes[name].methods
        changing = [
            steps(each) for each in others if not each.is_property and self._open.count(self._open[-1]) < 2
        ]
        later = _lists(st.one_of(changing), Narrowing(longest=4), None)
        return st.builds(lambda start, more: Recipe(name, (start, *more)), steps(first), later)

    def _callback(self, arguments: tuple[Any, ...]) -> Strategy:
        """Pure functions, with source that can be pasted."""
        domain, _ = self._place
        takes, gives = arguments or (..., Any)
        gives = unwrapped(gives, domain.namespace)
        awaits = (get_origin(gives) or gives) in (abc.Awaitable, abc.Coroutine)
        gives = (get_args(gives) or [Any])[-1] if awaits else gives

        def lookup(answers: list[Any]) -> str:
            listed = Writer(self._session.run.spell, self._session.contracts).value(answers)
            return (
                listed[1:-1] if len(answers) == 1 else f"{listed}[sum(repr(args).encode()) % {len(answers)}]"
            )

        bodies = st.lists(self._free(int if gives is Any else gives), min_size=1, max_size=3).map(lookup)
        if isinstance(takes, list) and takes and gives in (Any, unwrapped(takes[0], domain.namespace)):
            bodies |= st.sampled_from(["args[0]", *(["-args[0]", "args[0] % 3"] if takes[0] is int else [])])
        shape = "lambda *args: __import__('asyncio').sleep(0, {})" if awaits else "lambda *args: {}"

        def function(body: str) -> Any:
            return eval(compiled(ast.parse(shape.format(body), mode="eval"), domain.run), domain.namespace)

        return _built(bodies, function)

    def _tables(self, annotation: Any, origin: Any, check: Conformance) -> Strategy:
        """Like the examples' arrays or frames: the same columns and dtypes, with other rows."""
        domain, key = self._place
        own = [case[key] for case in self._seeds.get(domain.name, ()) if key in case]
        found = [
            each for each in walk_plan(own) if array_kind(each) and check.fits(each, annotation) and each.size
        ]
        if not found and origin.__name__ == "ndarray":
            numpy = sys.modules["numpy"]
            found = [each for each in map(numpy.array, ([0.5], [1], [True])) if check.fits(each, annotation)][
                :1
            ]
        tables = [(parts, self._like(parts.items)) for each in found if (parts := parts_of(each))]
        if not tables:
            raise NoStrategy(f"{origin.__name__}, as no example shows its columns,")
        return st.one_of([_built(st.lists(rows, max_size=12), parts.rebuild) for parts, rows in tables])

    def _like(self, samples: list[Any]) -> Strategy:
        kind = type(samples[0])
        if kind in (list, tuple):
            return st.tuples(*(self._like(list(column)) for column in zip(*samples, strict=True))).map(kind)
        new = (
            scalar_strategy(kind, Narrowing(-1000, 1000), Narrowing())
            if kind in (int, float, str, bool)
            else None
        )
        return st.sampled_from(samples) | (st.nothing() if new is None else new)


def own_strategy(domain: Domain, key: str) -> Strategy:
    """The strategy that the spec gives under `inputs`."""
    clause = f"{domain.name}/inputs/{key}"
    try:
        code = compiled(ast.Expression(parse_expression(domain.inputs[key])), domain.run, plain=True)
        strategy = eval(code, domain.namespace)
        if isinstance(strategy, st.SearchStrategy):
            strategy.validate()
            return strategy.map(
                lambda value: Stream(tuple(value)) if isinstance(value, abc.Iterator) else value
            )
    except Exception as error:
        raise SpecFault(
            "bad-strategy", f"the strategy of `{key}` raised {domain.run.show(error)}", clause
        ) from None
    fault = SpecFault(
        "bad-strategy", f"`inputs` gives `{key}` {domain.run.show(strategy)}, not a strategy", clause
    )
    raise fault.helped("for fixed values, write `st.sampled_from([...])`")


def _lists(items: Strategy, limits: Narrowing, unique_by: Callable[[Any], Any] | None) -> Strategy:
    if items.is_empty:
        return st.builds(list)
    return st.lists(items, min_size=limits.shortest, max_size=limits.longest, unique_by=unique_by)


def _built(parts: Strategy, build: Callable[[Any], Any]) -> Strategy:
    """Leaves out the parts from which nothing can be built."""

    def attempt(drawn: Any) -> Any:
        try:
            return build(drawn)
        except Exception:
            return _NOTHING_BUILT

    return parts.map(attempt).filter(lambda value: value is not _NOTHING_BUILT)


def _may_be(annotation: Any, kinds: Any) -> bool:
    origin = get_origin(annotation) or annotation
    return not isinstance(origin, type) or issubclass(origin, kinds)
