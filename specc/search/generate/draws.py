"""Seeded inputs from Hypothesis. Call sequences come from its stateful testing."""

import contextlib
import random
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable
from hypothesis.internal.conjecture import providers

from specc.contracts.exceptions import InvalidSpec
from specc.contracts.values.plans import Case, Recipe, Step
from specc.search.generate.scalars import Strategy
from specc.search.generate.strategies import Strategies
from specc.search.targets import ClassTarget, Target

_CONSTANTS_CACHE: dict[Any, Any] = {}
"""Hypothesis's own cache may hold constants that it collected for other tests in this process."""


def generate_cases(target: Target, strategies: Strategies, count: int, seed: int) -> list[Case]:
    """Draw up to `count` inputs, the small ones first. They are not tried here."""
    cases: list[Case] = []
    with _isolated(), contextlib.suppress(Unsatisfiable):
        try:
            if isinstance(target, ClassTarget):
                machine = hypothesis.seed(seed)(_machine(target, strategies, cases.append))
                stateful.run_state_machine_as_test(machine, settings=_settings(count))
            else:
                given = hypothesis.given(case=strategies.cases(target.domain))(
                    lambda case: cases.append(case)
                )
                hypothesis.seed(seed)(_settings(count)(given))()
        except Unsatisfiable:
            raise
        except Exception as error:
            message = f"drawing inputs for {target.name} raised {target.session.run.show(error)}"
            raise InvalidSpec("bad-strategy", message, target.name) from None
    return cases


def shrink_with_hypothesis(strategy: Strategy, fails: Callable[[Any], bool], otherwise: Any) -> Any:
    """The smallest value of a strategy that `fails`, by Hypothesis's own shrinker."""
    settings = hypothesis.settings(
        _settings(100), phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink]
    )
    with _isolated(), contextlib.suppress(NoSuchExample, Unsatisfiable, hypothesis.errors.Flaky):
        return hypothesis.find(strategy, fails, settings=settings, random=random.Random(0))
    return otherwise


def _machine(target: Target, strategies: Strategies, keep: Callable[[Case], None]) -> Any:
    """A state machine with a rule for each method. A call often repeats an earlier call's arguments."""

    def start(machine: Any, case: Case) -> None:
        machine.steps = [Step("__init__", case)]

    def rule(name: str, cases: Strategy) -> Any:
        def call(machine: Any, case: Case, back: int) -> None:
            earlier = machine.steps[-back % len(machine.steps)].arguments if back else {}
            shared = next((key for key in case if key in earlier), None)
            machine.steps.append(Step(name, case if shared is None else {**case, shared: earlier[shared]}))

        call.__name__ = f"call_{name}"
        return stateful.rule(case=cases, back=st.integers(0, 4))(call)

    def teardown(machine: Any) -> None:
        if machine.steps:
            keep({"self": Recipe(target.name, tuple(machine.steps))})

    first, *methods = target.session.classes[target.name].methods
    rules = {f"call_{each.spec.name}": rule(each.spec.name, strategies.cases(each)) for each in methods}
    members = {
        "steps": [],
        "start": stateful.initialize(case=strategies.cases(first))(start),
        "teardown": teardown,
    }
    idle = {"idle": stateful.rule()(lambda machine: None)}
    return type("Calls", (stateful.RuleBasedStateMachine,), members | (rules or idle))


def _settings(count: int) -> hypothesis.settings:
    """Every setting, so that no profile changes the inputs."""
    return hypothesis.settings(
        max_examples=count,
        stateful_step_count=12,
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
def _isolated() -> Iterator[None]:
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
