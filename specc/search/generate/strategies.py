"""Hypothesis strategies for plans, from types and from what the preconditions say."""

import ast
import dataclasses
import enum
import functools
import operator
import types
import typing
from collections import Counter, abc, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.expressions import compiled, parse_expression
from specc.contracts.exceptions import InvalidSpec
from specc.contracts.session import Session
from specc.contracts.values.annotations import (
    buffers_for,
    class_annotations,
    filled_in,
    is_protocol,
    is_typed_dict,
    is_union,
    optional_keys,
    type_and_constraints,
    type_name,
    unwrapped,
)
from specc.contracts.values.copying import is_iterator
from specc.contracts.values.plans import BUFFERS, Case, Recipe, Step, Stream
from specc.contracts.values.printing import ValuePrinter
from specc.contracts.values.records import record_of
from specc.contracts.values.snapshots import plan_for
from specc.contracts.values.type_checks import BUILT_INS, TypeChecker
from specc.search.generate.composites import (
    MAPPINGS,
    SEQUENCES,
    built_from,
    callbacks,
    from_fields,
    lists_of,
    mappings,
    sequences,
    tables_like,
)
from specc.search.generate.constrained import meeting, narrowed_by
from specc.search.generate.narrowing import Narrowing, Narrowings, narrowings
from specc.search.generate.objects import NoStrategy, ObjectStrategies
from specc.search.generate.scalars import Strategy, scalar_strategy

RECURSIVE_LENGTHS = (0, 2)
"""Limits on a drawn container of a recursive type. They are low, since the lengths of its levels multiply."""
_SITES = ("https://example.com/", "http://a.example.org:8080/", "https://user@example.net/")


class NoExampleTable(NoStrategy):
    """A table can be made only from an example that shows its columns."""


class Strategies:
    """`seeds` are the examples' inputs, from which arrays and frames take their columns and dtypes."""

    def __init__(self, session: Session, seeds: Mapping[str, Sequence[Case]]) -> None:
        self._session = session
        self._seeds = seeds
        self._enclosing: list[Any] = []
        """The types under construction, to bound recursive ones."""
        self._recursions = 0
        """How often a type has been met inside itself."""
        self._current: tuple[Domain, str]
        """The parameter whose strategy is being built."""

    def cases(self, domain: Domain) -> Strategy:
        """The strategy for whole inputs. Raises `InvalidSpec` if a parameter's type has none."""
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
                if needs:
                    related.add(hint.name)

        def narrowed(key: str, drawn: Case) -> Strategy:
            try:
                strategy = self._parameter(domain, key, narrowings(usable[key], domain.namespace, drawn))
                return plain[key] if strategy.is_empty else strategy
            except (HypothesisException, ArithmeticError, TypeError, ValueError):
                return plain[key]  # The hints do not suit the type.

        fixed = {key: narrowed(key, {}) if usable[key] else plain[key] for key in order if key not in related}

        @st.composite
        def case(draw: st.DrawFn) -> Case:
            drawn: Case = {}
            for key in order:
                if key not in domain.optional or draw(st.integers(0, 3)):  # Mostly, pass optional arguments.
                    drawn[key] = draw(fixed[key] if key in fixed else narrowed(key, drawn))
            return {key: drawn[key] for key in plain if key in drawn}

        return case()

    def _parameter(self, domain: Domain, key: str, limits: Narrowings) -> Strategy:
        if key in domain.inputs:
            return own_strategy(domain, key)
        outer, self._current = getattr(self, "_current", None), (domain, key)
        try:
            strategy = self._for_type(domain.annotations[key], limits, "")
        except NoStrategy as error:
            message = f"specc cannot make values of the type {error} for `{key}`"
            raise InvalidSpec("no-strategy", message, domain.name).with_help(
                f"give a Hypothesis strategy under `inputs`, such as `{key}: st.sampled_from([...])`"
            ) from None
        finally:
            self._current = outer or self._current
        parameter = domain.signature.parameters[key]
        if parameter.kind is parameter.VAR_KEYWORD and domain.annotations[key].startswith("dict["):
            return strategy.map(
                lambda named: {f"key{index}": value for index, value in enumerate(named.values())}
            )
        return strategy

    def _for_type(self, annotation: Any, limits: Narrowings, path: str) -> Strategy:
        namespace = self._current[0].namespace
        annotation, constraints = type_and_constraints(annotation, namespace)
        if constraints:
            narrowed = narrowed_by(constraints, limits, path)
            return meeting(constraints, self._for_type(annotation, narrowed, path))
        if annotation in self._enclosing:
            self._recursions += 1
        if self._enclosing.count(annotation) > (1 if hasattr(annotation, "__specc_view__") else 2):
            return st.nothing()
        check = TypeChecker(namespace, self._session.run.declared, is_input=True)
        if options := [each for each in limits[path].among or () if check.fits(each, annotation)]:
            return st.sampled_from(options)
        self._enclosing.append(annotation)
        try:
            return self._resolved(annotation, limits, path, check)
        finally:
            self._enclosing.pop()

    def _resolved(self, annotation: Any, limits: Narrowings, path: str, check: TypeChecker) -> Strategy:
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin is Any or origin is object:
            anything = int | str | float | bool | None | list[int] if len(self._enclosing) < 3 else int | str
            return self._for_type(anything, limits, path)
        if is_union(annotation):
            wanted = [each for each in arguments if _may_be(each, limits[path].kinds)]
            # A traceback cannot be copied or written down, and `__exit__` must do without one anyway.
            options = [each for each in wanted or arguments if each is not types.TracebackType]
            return st.one_of([self._for_type(each, limits, path) for each in options])
        if isinstance(annotation, typing.TypeVar):
            if choices := [self._for_type(each, limits, path) for each in annotation.__constraints__]:
                chosen = st.shared(st.sampled_from(range(len(choices))), key=annotation)
                return chosen.flatmap(choices.__getitem__)
            return self._for_type(int if check.fits(0, annotation) else annotation.__bound__, limits, path)
        if origin is typing.Literal:
            return st.sampled_from(arguments)
        if (scalar := scalar_strategy(origin, limits[path], limits[path + "*"])) is not None:
            return scalar
        if origin is tuple and arguments and arguments[-1] is not ...:
            each = self._each(dict(enumerate(arguments)), limits, path)
            return from_fields(each, limits[path], lambda values: tuple(values.values()))
        padded: tuple[Any, ...] = (*arguments, Any, Any)
        first, second = padded[:2]
        if origin in SEQUENCES:
            recursions = self._recursions
            items = self._for_type(first, limits, path + "*")
            return st.one_of(
                [sequences(origin, items, each) for each in self._lengths(limits[path], recursions)]
            )
        if origin in MAPPINGS:
            second = int if origin is Counter else second
            recursions = self._recursions
            keys, values = (
                self._for_type(first, limits, path + "*"),
                self._for_type(second, limits, path + ":"),
            )
            factory = get_origin(second) or second
            factory = factory if factory in BUILT_INS else None
            lengths = self._lengths(limits[path], recursions)
            return st.one_of([mappings(origin, keys, values, each, factory) for each in lengths])
        if origin is type and arguments and isinstance(base := unwrapped(first, check.namespace), type):
            kinds: list[type] = type.__subclasses__(base)
            return st.sampled_from([base, *(kind for kind in kinds if kind in check.declared)])
        if buffers := buffers_for(annotation):
            return self._unlimited(BUFFERS[buffers[0]]).map(buffers[0])
        if origin is abc.Callable:
            return self._callback(arguments)
        if isinstance(origin, type):
            return self._instance(annotation, limits, path, check)
        raise NoStrategy(type_name(annotation))

    def _lengths(self, limits: Narrowing, recursions_before: int) -> list[Narrowing]:
        """If the items turned out to be of a recursive type, half of the containers are empty."""
        if self._recursions == recursions_before or limits.longest is not None:
            return [limits]
        return [dataclasses.replace(limits, longest=max(limits.shortest, each)) for each in RECURSIVE_LENGTHS]

    def _unlimited(self, annotation: Any) -> Strategy:
        return self._for_type(annotation, defaultdict(Narrowing), "")

    def _instance(self, annotation: Any, limits: Narrowings, path: str, check: TypeChecker) -> Strategy:
        origin = get_origin(annotation) or annotation
        if origin in self._session.run.inspectors:
            return self._recipes(origin.__name__)
        if issubclass(origin, enum.Flag):
            flags = st.lists(st.sampled_from(list(origin)), max_size=3)
            return flags.map(lambda members: functools.reduce(operator.or_, members, origin(0)))
        if issubclass(origin, enum.Enum):
            return st.sampled_from(origin)
        if is_typed_dict(origin):
            keys = filled_in(class_annotations(origin), annotation)
            return from_fields(self._each(keys, limits, path), limits[path], dict, optional_keys(origin))
        if origin.__name__ in ("ndarray", "Series", "DataFrame"):
            return self._tables(annotation, origin, check)
        if origin is range:
            ends = st.integers(-20, 20)
            return st.builds(range, ends, ends, st.sampled_from([1, 1, 2, 3, -1, -2]))
        if origin.__module__ == "pydantic.networks" and origin.__name__.endswith("Url"):
            return built_from(st.builds(operator.add, st.sampled_from(_SITES), st.text("ab1/.?=#")), origin)
        takes_numbers = check.fits(0, annotation) and not origin.__module__.startswith("numpy")
        if takes_numbers and not is_protocol(origin):
            return self._unlimited(int)
        if origin.__module__ in ("builtins", "datetime", "uuid", "ipaddress") and origin is not type:
            return st.from_type(origin)
        if origin.__base__ in BUILT_INS and not record_of(origin) and "__init__" not in vars(origin):
            base = vars(origin).get("__orig_bases__", origin.__bases__)[0]
            return built_from(self._for_type(base, limits, path), origin)
        seeds = (case for cases in self._seeds.values() for case in cases)
        objects = ObjectStrategies(
            self._session, seeds, lambda kind, step: self._for_type(kind, limits, path + step), limits[path]
        )
        return objects.instances(annotation)

    def _recipes(self, name: str) -> Strategy:
        def steps(contract: Any) -> Strategy:
            return self.cases(contract).map(lambda case: Step(contract.spec.name, case))

        first, *others = self._session.classes[name].methods
        is_nested = self._enclosing.count(self._enclosing[-1]) > 1
        changing = [steps(each) for each in others if not each.is_property and not is_nested]
        later = lists_of(st.one_of(changing), Narrowing(longest=4), None)
        return st.builds(lambda start, more: Recipe(name, (start, *more)), steps(first), later)

    def _each(self, fields: Mapping[Any, Any], limits: Narrowings, path: str) -> dict[Any, Strategy]:
        return {name: self._for_type(each, limits, f"{path}.{name}") for name, each in fields.items()}

    def _callback(self, arguments: tuple[Any, ...]) -> Strategy:
        printer = ValuePrinter(self._session.run.spell, self._session.contracts)
        return callbacks(self._current[0], arguments, self._unlimited, printer)

    def _tables(self, annotation: Any, origin: Any, check: TypeChecker) -> Strategy:
        domain, key = self._current
        own = [case[key] for case in self._seeds.get(domain.name, ()) if key in case]
        if not (like := tables_like(own, origin, lambda table: check.fits(table, annotation))):
            raise NoExampleTable(f"{origin.__name__}, as no example shows its columns,")
        return st.one_of(like)


def own_strategy(domain: Domain, key: str) -> Strategy:
    """The strategy that the spec gives under `inputs`."""
    clause = f"{domain.name}/inputs/{key}"
    try:
        code = compiled(ast.Expression(parse_expression(domain.inputs[key])), domain.run, plain=True)
        strategy = eval(code, domain.namespace)
        if isinstance(strategy, st.SearchStrategy):
            strategy.validate()
            return strategy.map(lambda value: Stream(tuple(value)) if is_iterator(value) else plan_for(value))
    except Exception as error:
        message = f"the strategy of `{key}` raised {domain.run.show(error)}"
        raise InvalidSpec("bad-strategy", message, clause) from None
    message = f"`inputs` gives `{key}` {domain.run.show(strategy)}, not a strategy"
    fault = InvalidSpec("bad-strategy", message, clause)
    raise fault.with_help("for fixed values, write `st.sampled_from([...])`")


def _may_be(annotation: Any, kinds: Any) -> bool:
    origin = get_origin(annotation) or annotation
    return not isinstance(origin, type) or issubclass(origin, kinds)
