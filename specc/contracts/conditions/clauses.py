"""Compiles and evaluates one condition."""

import ast
from collections.abc import Collection, Mapping
from typing import Any

from specc.contracts.conditions.expressions import Explainer, compiled, parse_expression
from specc.contracts.exceptions import CheckFailure, InvalidSpec, Violation
from specc.contracts.execution.run import RunState
from specc.contracts.values.compare import is_bool
from specc.contracts.values.copying import clone


class Clause:
    """A condition over some `variables`. The value before a call is the variable `old.NAME`."""

    def __init__(
        self, run: RunState, namespace: dict[str, Any], id: str, text: str, variables: Collection[str]
    ) -> None:
        self.id = id
        self.text = " ".join(map(str.strip, text.splitlines()))
        self.source = f"(\n{text}\n)"
        self._run = run
        self._explainer = Explainer(namespace)
        body = _OldValues(variables).visit(parse_expression(text))
        mentioned = {node.id for node in ast.walk(body) if isinstance(node, ast.Name)}
        self.names = [name for name in variables if name in mentioned]
        parameters = ast.arguments([], [ast.arg(name) for name in self.names], None, [], [], None, [])
        function = ast.Lambda(parameters, self._explainer.watched(body))
        self._function = eval(compiled(ast.Expression(function), run), namespace)

    def holds(self, values: Mapping[str, Any], blame: type[CheckFailure]) -> bool:
        """Evaluate it on copies of the values. If the condition itself raises, raise a `blame`."""
        memo: dict[int, Any] = {}
        copies = [copied(values[name], memo, self.id) for name in self.names]
        self._explainer.kept.clear()
        try:
            answer = self._run.enter("condition", self._function, *copies)
        except (Exception, SystemExit) as error:
            raise raised_within(self._run, self.text, self.id, error, blame) from None
        if is_bool(answer):
            return bool(answer)
        message = f"{self.text} must give True or False, and gives {self._run.show(answer)}"
        raise InvalidSpec("not-a-bool", message, self.id).with_help(
            "compare it with something, or use `bool(...)`"
        )

    def require(self, values: Mapping[str, Any], rule: str) -> None:
        """Raise a `Violation` unless it holds."""
        holds = self.holds(values, Violation)
        self._run.reached[self.id] += 1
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
    return Violation("unexpected-exception", f"in {text}, {unit} raised {shown}", clause)


class _OldValues(ast.NodeTransformer):
    def __init__(self, variables: Collection[str]) -> None:
        self.variables = variables

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and (name := f"{node.value.id}.{node.attr}") in self.variables:
            return ast.Name(name, ast.Load())
        return self.generic_visit(node)
