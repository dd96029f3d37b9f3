"""Compiles and evaluates one condition."""

import ast
import contextlib
import functools
import itertools
import re
from collections.abc import Collection, Mapping
from typing import Any

from specc.contracts.conditions.explanations import Explainer
from specc.contracts.conditions.expressions import compiled, is_regex_call, parse_expression
from specc.contracts.conditions.origins import Evaluation
from specc.contracts.exceptions import CheckFailure, InvalidInput, InvalidSpec, ResourceExhausted, Violation
from specc.contracts.execution.run import Mode, RunState
from specc.contracts.values.compare import is_bool
from specc.contracts.values.copying import ReplayIterator, clone


class Clause:
    """A condition over some `variables`. The value before a call is the variable `old.NAME`.

    `outputs` names the variables whose values the candidate has made or changed.
    """

    def __init__(
        self,
        run: RunState,
        namespace: dict[str, Any],
        id: str,
        text: str,
        variables: Collection[str],
        outputs: Collection[str] = (),
    ) -> None:
        self.id = id
        self.text = " ".join(map(str.strip, text.splitlines()))
        self.source = f"(\n{text}\n)"
        self._run = run
        self._outputs = outputs
        self._explainer = Explainer(namespace, in_detail=run.metering != "steps")
        body = _OldValues(variables).visit(parse_expression(text))
        mentioned = {node.id for node in ast.walk(body) if isinstance(node, ast.Name)}
        self.names = [name for name in variables if name in mentioned]
        parameters = ast.arguments([], [ast.arg(name) for name in self.names], None, [], [], None, [])
        function = ast.Lambda(parameters, self._explainer.watched(body))
        self._function = eval(compiled(ast.Expression(function), run), namespace)

    def holds(self, values: Mapping[str, Any], blame: type[CheckFailure]) -> bool:
        """Evaluate it on copies of the values. If the condition itself raises, raise a `blame`."""
        return self._evaluate(values, blame)[0]

    def decides(self, values: Mapping[str, Any], excusing: bool) -> bool:
        """Like `holds`, for a condition that spares the input its other checks if it gives `excusing`.

        That answer must not rest on a wrong result, so the functions that it called are then checked in full.
        """
        is_nested = self._run.evaluation is not None
        holds, evaluation = self._evaluate(values, InvalidSpec)
        if holds == excusing and not is_nested and any(not unit.is_bound for unit in evaluation.called):
            try:
                with contextlib.suppress(InvalidInput, ResourceExhausted):
                    self._evaluate(values, InvalidSpec, "example")
            except Violation as violation:
                violation.message = f"in a call that {self.text} makes, {violation.message}"
                raise
        return holds

    def _evaluate(
        self, values: Mapping[str, Any], blame: type[CheckFailure], mode: Mode = "condition"
    ) -> tuple[bool, Evaluation]:
        run = self._run
        memo: dict[int, Any] = {}
        copies = {name: copied(values[name], memo, self.id) for name in self.names}
        run.most_copied = max(run.most_copied, len(memo))
        self._explainer.kept.clear()
        evaluation = Evaluation(self.source, self._outputs, copies)
        outer, run.evaluation = run.evaluation, evaluation
        try:
            answer = run.enter(mode, self._function, *copies.values())
        except (Exception, SystemExit) as error:
            if evaluation.breach:
                raise outside_preconditions(self.text, self.id, evaluation.breach) from None
            self._refuse_second_reading(values, copies)
            raise raised_within(run, self.text, self.id, error, blame) from None
        except ResourceExhausted as why:
            if evaluation.breach and why.endless:
                raise outside_preconditions(self.text, self.id, evaluation.breach) from None
            raise
        finally:
            run.evaluation = outer
        if is_bool(answer) or isinstance(answer, re.Match) or (answer is None and self._may_be_match):
            if not answer:
                self._refuse_second_reading(values, copies)
            return bool(answer), evaluation
        message = f"{self.text} must give True or False, and gives {self._run.show(answer)}"
        raise InvalidSpec("not-a-bool", message, self.id).with_help(
            "compare it with something, or use `bool(...)`"
        )

    @functools.cached_property
    def _may_be_match(self) -> bool:
        """Whether None may come from a regular expression, here or in a helper."""
        nodes = (node for text in (self.source, *self._run.helpers) for node in ast.walk(ast.parse(text)))
        return any(map(is_regex_call, nodes))

    def _refuse_second_reading(self, values: Mapping[str, Any], copies: Mapping[str, Any]) -> None:
        """Blame the spec if the condition fails only because an iterator is empty when it is read again."""
        names = [name for name, each in copies.items() if type(each) is ReplayIterator and each.was_reread]
        if not names:
            return
        lists = {name: list(itertools.islice(clone(values[name]), len(copies[name].seen))) for name in names}
        try:
            holds = self.holds({**values, **lists}, InvalidSpec)
        except CheckFailure:
            return
        if holds:
            name = names[0]
            message = f"{self.text} reads the iterator `{name}` twice, and it is empty the second time"
            raise InvalidSpec("iterator-read-twice", message, self.id).with_help(
                f"read it once, as in `(items := list({name})) == sorted(items)`, or write two conditions"
            )

    def require(self, values: Mapping[str, Any], rule: str) -> None:
        """Raise a `Violation` unless it holds."""
        holds, evaluation = self._evaluate(values, Violation)
        self._run.reached[self.id] += 1
        if not holds and evaluation.breach:
            raise outside_preconditions(self.text, self.id, evaluation.breach)
        if not holds:
            raise Violation(
                rule, f"{self.text} is false{self._explainer.explanation(self._run.show)}", self.id
            )


def copied(value: Any, memo: dict[int, Any] | None, clause: str) -> Any:
    """Make a deep copy. A value that cannot be copied cannot be checked, so that is a violation."""
    try:
        return clone(value, memo)
    except RecursionError:
        raise
    except Exception as error:
        message = f"a {type(value).__name__} cannot be copied, so it cannot be checked: {error}"
        raise Violation("uncopyable", message, clause) from None


def outside_preconditions(text: str, clause: str, breach: str) -> CheckFailure:
    """The failure of a condition or an example that passed the candidate's output to a unit in vain."""
    message = f"{text} does not hold: what the code gave leads to {breach}"
    return Violation("result-breaks-precondition", message, clause).with_help(
        "correct the code that gave this value; if the value is right, the spec must rule this input out"
    )


def raised_within(
    run: RunState, text: str, clause: str, error: BaseException, blame: type[CheckFailure]
) -> CheckFailure:
    """The failure to report when a condition or an example raises. It blames the spec or the candidate."""
    shown = run.show(error)
    if not run.escaped or run.escaped.error is not error:
        failure = blame("condition-raised", f"{text} raised {shown}", clause)
        return failure.with_help("guard it with an earlier precondition") if blame is InvalidSpec else failure
    _, unit, due = run.escaped
    if due:
        message = f"{text} calls {unit} where its `raises` says that it must raise {type(error).__name__}"
        return InvalidSpec("calls-to-raise", message, clause).with_help("leave such inputs out of it")
    return run.unexpected(f"in {text}, {unit}", error, clause)


class _OldValues(ast.NodeTransformer):
    def __init__(self, variables: Collection[str]) -> None:
        self.variables = variables

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and (name := f"{node.value.id}.{node.attr}") in self.variables:
            return ast.Name(name, ast.Load())
        return self.generic_visit(node)
