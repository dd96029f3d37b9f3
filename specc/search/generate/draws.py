"""Seeded inputs from Hypothesis."""

import contextlib
import itertools
import random
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable
from hypothesis.internal.conjecture import providers
from hypothesis.statistics import collector

from specc.contracts.exceptions import InvalidSpec
from specc.contracts.values.plans import Case, Recipe, Step
from specc.search.collaborators import scaled_changes
from specc.search.generate.composites import lists_of
from specc.search.generate.narrowing import Narrowing
from specc.search.generate.scalars import Strategy
from specc.search.generate.strategies import Strategies
from specc.search.targets import ClassTarget, Target

_CALLS = Narrowing(shortest=6, longest=12)
"""The length of a drawn sequence. It is checked after each call, so a long one covers the shorter ones."""
_CONSTANTS_CACHE: dict[Any, Any] = {}
"""Hypothesis's own cache may hold constants that it collected for other tests in this process."""


class Drawer:
    """Draws the inputs of one search. Each batch has a seed of its own."""

    def __init__(self, target: Target, seeds: Mapping[str, Sequence[Case]], seed: int) -> None:
        self._target = target
        self._strategies = Strategies(target.session, seeds)
        self._batch_seeds = itertools.count(seed, 1000)  # Nearby seeds must not share a batch.

    def batch(self, count: int) -> list[Case]:
        return generate_cases(self._target, self._strategies, count, next(self._batch_seeds))

    def every_case(self, most: int) -> tuple[list[Case], bool]:
        """Draw up to `most` inputs, and say whether they are all that the types and preconditions allow."""
        statistics: dict[str, Any] = {}
        with collector.with_value(statistics.update):  # type: ignore[arg-type]
            cases = self.batch(most)
        return cases, bool(cases) and statistics.get("stopped-because") == "nothing left to do"


def generate_cases(target: Target, strategies: Strategies, count: int, seed: int) -> list[Case]:
    """Draw up to `count` inputs, the small ones first. They are not tried here."""
    cases: list[Case] = []
    with without_local_constants():
        try:
            if isinstance(target, ClassTarget):
                strategy = _call_sequences(target, strategies)
            else:
                strategy = strategies.cases(target.domain)
            collect = hypothesis.given(case=strategy)(lambda case: cases.append(case))
            hypothesis.seed(seed)(_settings(count)(collect))()
        except Unsatisfiable:
            pass
        except Exception as error:
            message = f"drawing inputs for {target.name} raised {target.session.run.show(error)}"
            raise InvalidSpec("bad-strategy", message, target.name) from None
    return cases


def shrink_with_hypothesis(strategy: Strategy, fails: Callable[[Any], bool], otherwise: Any) -> Any:
    """The smallest value of a strategy that `fails`, by Hypothesis's own shrinker."""
    settings = hypothesis.settings(
        _settings(100), phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink]
    )
    with (
        without_local_constants(),
        contextlib.suppress(NoSuchExample, Unsatisfiable, hypothesis.errors.Flaky),
    ):
        return hypothesis.find(strategy, fails, settings=settings, random=random.Random(0))
    return otherwise


def _call_sequences(target: Target, strategies: Strategies) -> Strategy:
    """A call often takes an argument from one of the last few calls, as `get` needs the key of a `put`."""

    def sequence(start: Case, calls: list[tuple[str, Case, int]]) -> Case:
        steps = [Step("__init__", start)]
        for method, case, back in calls:
            earlier = steps[-back % len(steps)].arguments if back else {}
            shared = next((key for key in case if key in earlier), None)
            steps.append(Step(method, case if shared is None else {**case, shared: earlier[shared]}))
        return {"self": Recipe(target.name, tuple(steps))}

    first, *methods = target.session.classes[target.name].methods
    choices = [
        st.tuples(st.just(each.spec.name), strategies.cases(each), st.integers(0, 4)) for each in methods
    ]
    for statement, examples in target.session.changes.get(target.name, {}).items():
        choices.append(st.tuples(st.just(statement), st.sampled_from(scaled_changes(examples)), st.just(0)))
    return st.builds(sequence, strategies.cases(first), lists_of(st.one_of(choices), _CALLS, None))


def _settings(count: int) -> hypothesis.settings:
    """Every setting, so that no profile changes the inputs."""
    return hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        database=None,
        derandomize=False,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
        print_blob=False,
        backend="hypothesis",
    )


@contextlib.contextmanager
def without_local_constants() -> Iterator[None]:
    """Stop Hypothesis from drawing the constants of loaded modules, which would change seeded inputs.

    It has no setting for that, so this replaces two private names, and raises if they have gone.
    """
    internals = vars(providers)
    try:
        originals = {name: internals[name] for name in ("_get_local_constants", "CONSTANTS_CACHE")}
        internals.update(_get_local_constants=internals["Constants"], CONSTANTS_CACHE=_CONSTANTS_CACHE)
    except KeyError as missing:
        message = f"specc does not work with Hypothesis {hypothesis.__version__}, which lacks {missing}"
        raise RuntimeError(f"{message}: upgrade specc, or install an older Hypothesis") from None
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        internals.update(originals)
