"""Runs a spec's examples."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from specc.contracts.conditions.clauses import outside_preconditions, raised_within
from specc.contracts.conditions.explanations import Explainer
from specc.contracts.conditions.expressions import compiled, is_regex_call
from specc.contracts.conditions.origins import Evaluation
from specc.contracts.exceptions import (
    CheckFailure,
    InvalidInput,
    InvalidSpec,
    ResourceExhausted,
    Violation,
    exhausted_by,
)
from specc.contracts.execution.instrument import hook_call
from specc.contracts.execution.meter import EXAMPLE_STEPS
from specc.contracts.execution.run import Observer
from specc.contracts.execution.termination import is_sure_to_finish
from specc.contracts.lowered import Class, Example, Function, Module
from specc.contracts.session import Session
from specc.contracts.values.compare import is_bool
from specc.contracts.values.printing import brief

EXAMPLE_SECONDS = 15.0
"""The limit in CPU time for one example, for work that steps do not count."""


def examples_of(spec: Module, key: str = "examples") -> Iterator[tuple[str, Example]]:
    """Each example, or each holdout, with its id."""
    owners: list[tuple[str, Class | Function]] = []
    for cls in spec.classes:
        owners += [(cls.name, cls), *((f"{cls.name}.{method.name}", method) for method in cls.methods)]
    for name, owner in [*owners, *((function.name, function) for function in spec.functions)]:
        yield from ((f"{name}/{key}/{index}", example) for index, example in enumerate(getattr(owner, key)))


def check_examples(session: Session, key: str = "examples") -> int:
    """Run the examples, and return how many there are.

    They run forwards, backwards, without instrumentation, and with the order of sets reversed.
    """
    listed = list(examples_of(session.spec, key))
    for id, example in listed:
        run_example(session, id, example)
    try:
        for id, example in reversed(listed):
            run_example(session, id, example)
    except Violation as violation:
        raise violation.with_help("it passed the first time, so the code keeps state between calls") from None
    plain = session.fresh("none")
    for id, example in listed:
        run_example(plain, id, example)
    check_set_order(session, listed)
    return len(listed)


def check_set_order(session: Session, listed: Iterable[tuple[str, Example]]) -> None:
    """Run examples that have passed again, with the order of sets reversed."""
    turned = session.fresh("reversed_sets")
    try:
        for id, example in listed:
            run_example(turned, id, example)
    except Violation as violation:
        violation.rule = "set-order"
        violation.message += ", when a set gives its items in another order"
        raise violation.with_help(
            "that order changes with each run of Python: sort the set, or use a dict"
        ) from None


def run_example(
    session: Session,
    id: str,
    example: Example,
    observer: Observer = lambda *_: None,
    *,
    steps: int = EXAMPLE_STEPS,
    seconds: float = EXAMPLE_SECONDS,
) -> None:
    """Raise a `CheckFailure` unless the example holds."""
    run = session.run
    if session.note:
        session.note(id)
    run.steps = steps
    run.observer = observer
    run.escaped = None
    try:
        with run.meter.clock(seconds, kill=session.note is not None):
            _run_statements(session, id, example)
        run.reached[id] += 1
    except InvalidInput as invalid:
        clauses = (each for contract in session.contracts.values() for each in contract.preconditions)
        text = next((each.text for each in clauses if each.id == invalid.clause), invalid.clause)
        message = f"this example breaks the precondition {text}"
        fault = InvalidSpec("outside-preconditions", message, id, example.code)
        raise fault.with_help("change the example, or move the condition to `raises`") from None
    except ResourceExhausted as why:
        if why.culprit is None:
            message = f"this example ran out of {why.resource}"
            raise InvalidSpec("too-expensive", message, id, example.code) from None
        unfinished = did_not_finish(session, why)
        unfinished.clause, unfinished.call = id, example.code
        raise unfinished from None
    except CheckFailure as failure:
        failure.call = example.code
        failure.clause = failure.clause or id
        raise
    finally:
        run.observer = None


def did_not_finish(session: Session, why: ResourceExhausted) -> CheckFailure:
    """The failure of code that ran out of a resource. It is only `too-slow` if it is sure to finish."""
    is_slow = why.resource in ("steps", "time") and not why.endless
    if is_slow and all(map(is_sure_to_finish, session.sources.values())):
        failure = Violation("too-slow", describe_exhaustion(why), why.culprit)
        return failure.with_help("its loops are bounded, but too long: use a faster method")
    return Violation("endless", describe_exhaustion(why), why.culprit)


def describe_exhaustion(why: ResourceExhausted) -> str:
    """The message for code that ran out of a resource on a small input."""
    if why.endless:
        return f"{why.culprit} loops for ever"
    ending = {"steps": f"within {EXAMPLE_STEPS:,} steps", "stack": "before it recurses too deeply"}
    when = ending.get(why.resource, f"before it runs out of {why.resource}")
    return f"{why.culprit} does not finish {when}"


def _run_statements(session: Session, id: str, example: Example) -> None:
    run, namespace = session.run, dict(session.scope.namespace)
    tree = ast.parse(example.code)
    expectations = _Expectations(session, id, namespace, example.code, active=not example.raises)
    code = compiled(expectations.visit(tree), run)
    text = brief(" ".join(example.code.split())) if len(tree.body) == 1 else "this example"
    expected = eval(example.raises, namespace) if example.raises else ()
    run.meter.grant(run.steps)
    run.mode = "example"
    run.evaluation = evaluation = Evaluation(example.code)
    try:
        exec(code, namespace)
    except expected:
        return
    except InvalidInput:
        if evaluation.breach:
            raise outside_preconditions(text, id, evaluation.breach) from None
        raise
    except (Exception, SystemExit) as error:
        raise exhausted_by(error) or raised_within(run, text, id, error, Violation) from None
    finally:
        run.mode, run.evaluation = "raw", None
    if example.raises:
        raise Violation("example", f"{text} must raise {example.raises}, but it did not", id)
    if not expectations.met:
        fault = InvalidSpec(
            "not-a-bool", f"{text} checks nothing: no expression in it gives True or False", id
        )
        raise fault.with_help("compare the result with what it should be")


class _Expectations(ast.NodeTransformer):
    """Makes each bare expression that gives a bool, and each `assert`, a check."""

    def __init__(
        self, session: Session, id: str, namespace: dict[str, Any], code: str, *, active: bool
    ) -> None:
        self.session = session
        self.id = id
        self.code = code
        self.active = active
        self.met = 0
        self.explainer = Explainer(namespace)
        namespace["__expect__"] = self.expect

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return (
            self.checked(node.value, is_regex_call(node.value) and self._is_foreign(node.value))
            if self.active
            else node
        )

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return self.checked(node.test, True) if self.active else node

    def _is_foreign(self, call: Any) -> bool:
        """Whether the callee is no unit of the spec, which may have a `search` of its own."""
        name = ast.unparse(call.func).rpartition(".")[2]
        return all(unit.spec.name != name for unit in self.session.contracts.values())

    def checked(self, node: ast.expr, truthy: bool) -> ast.AST:
        text = " ".join(map(str.strip, self._source_of(node).splitlines()))
        return ast.Expr(hook_call("__expect__", brief(text), truthy, self.explainer.watched(node)))

    def _source_of(self, node: ast.expr) -> str:
        """`ast.get_source_segment` reads one character at a time, which is slow for a long example."""
        lines = self.code.encode().splitlines()[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return b"\n".join(lines).decode()

    def expect(self, text: str, truthy: bool, value: Any) -> None:
        if truthy or is_bool(value):
            self.met += 1
            if not value:
                explanation = self.explainer.explanation(self.session.run.show)
                raise Violation("example", f"{text} is false{explanation}", self.id)
        self.explainer.kept.clear()
