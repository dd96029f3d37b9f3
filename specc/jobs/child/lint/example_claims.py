"""Follows an example as far as that needs no code, and collects what it states about calls."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from specc.contracts.conditions.expressions import compiled
from specc.contracts.conditions.functions import Contract
from specc.contracts.session import Session
from specc.contracts.values.copying import clone, replayable
from specc.contracts.values.plans import Case
from specc.contracts.values.printing import brief
from specc.jobs.child.lint.stubs import MISSING, NeedsRealCode, check_preconditions
from specc.pycode.parsing import parse


@dataclass
class CallClaim:
    """A call that an example makes, and what it says of the outcome."""

    contract: Contract
    values: Case
    call: str
    admitted: bool
    """Whether the preconditions are known to hold."""
    stated: Any = MISSING
    """What the result equals."""
    raises: Any = None


class ExampleWalker:
    """Runs one example without its units. Its statements raise whatever they would raise with any code."""

    def __init__(self, session: Session, code: str, **variables: Any) -> None:
        self.claims: list[CallClaim] = []
        self.real_calls = 0
        """How many times real code would have run."""
        self.last: CallClaim | None = None
        """The last statement, if that is just a call."""
        self._session = session
        self._code = code
        self._namespace = {**session.scope.namespace, **variables}
        self._unknown_names: set[str] = set()
        """The variables whose values depend on real code."""
        self._classes: dict[str, str] = {}
        """The class of each variable that holds an instance."""

    def walk(self) -> None:
        """Fill in `claims`."""
        bound: set[str] = set()
        for statement in parse(self._code).body:
            real_calls, stored = self.real_calls, set(_stored(statement))
            self.last = None
            made = self._statement(statement)
            bound |= stored
            self._classes = {name: cls for name, cls in self._classes.items() if name not in stored} | made
            if self.real_calls == real_calls:
                self._unknown_names -= stored
            else:  # real code may have changed any value that can change
                fixed = (int, float, str, bytes, bool)
                self._unknown_names |= stored | {
                    key for key in bound if type(self._namespace.get(key)) not in fixed
                }

    def _statement(self, statement: ast.stmt) -> dict[str, str]:
        match statement:
            case ast.Expr(value=value) | ast.Assert(test=value):
                self._expectation(value)
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if self._contract(value):
                cls = self._class_of(value)
                self._value(value)
                return {name: cls} if cls else {}
            case _:
                self._run(ast.Module([statement], []))
        return {}

    def _expectation(self, node: ast.expr) -> None:
        match node:
            case ast.BoolOp(op=ast.And(), values=values) if all(map(_is_bool, values)):
                for value in values:
                    self._expectation(value)
            case (
                ast.Compare(left=one, ops=[ast.Eq()], comparators=[other])
                | ast.Compare(left=one, ops=[ast.Is()], comparators=[ast.Constant() as other])
            ):
                (left, first), (right, second) = self._value(one), self._value(other)
                for claim, stated in ((first, right), (second, left)):
                    if claim:
                        claim.stated = stated
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self._answer(operand, False)
            case _:
                self.last = self._answer(node, True)

    def _answer(self, node: ast.expr, stated: bool) -> CallClaim | None:
        _, claim = self._value(node)
        if claim and claim.contract.signature.return_annotation == "bool":
            claim.stated = stated
        return claim

    def _value(self, node: ast.expr) -> tuple[Any, CallClaim | None]:
        """What an expression gives, or the claim if it is a call of a unit."""
        call = node.value if isinstance(node, ast.Await) else node
        contract = self._contract(call)
        if contract is None or not isinstance(call, ast.Call):
            return self._run(ast.Expression(node)), None
        text = brief(ast.unparse(call))
        if isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Call):
            self._value(call.func.value)
        args = [replayable(self._value(each)[0], drain=False) for each in call.args]
        kwargs = {
            each.arg or "": replayable(self._value(each.value)[0], drain=False) for each in call.keywords
        }
        self.real_calls += 1
        values = contract.values((MISSING, *args) if contract.is_bound else tuple(args), kwargs)
        self.claims.append(CallClaim(contract, values, text, check_preconditions(contract, values)))
        return MISSING, self.claims[-1]

    def _contract(self, node: ast.expr) -> Contract | None:
        """The unit that a plain call names."""
        if not isinstance(node, ast.Call) or not all(each.arg for each in node.keywords):
            return None
        if any(isinstance(each, ast.Starred) for each in node.args):
            return None
        contracts = self._session.contracts
        match node.func:
            case ast.Name(id=name) if self._is_unit(name):
                return contracts.get(name) or contracts.get(f"{name}.__init__")
            case ast.Attribute(value=receiver, attr=method):
                contract = contracts.get(f"{self._class_of(receiver)}.{method}")
                return contract if contract and not contract.is_property else None
        return None

    def _class_of(self, node: ast.expr) -> str | None:
        match node:
            case ast.Name(id=name):
                return self._classes.get(name)
            case ast.Call(func=ast.Name(id=name)) if name in self._session.classes and self._is_unit(name):
                return name
        return None

    def _is_unit(self, name: str) -> bool:
        own = self._session.scope.namespace.get(name)
        return name not in self._unknown_names and self._namespace.get(name) is own

    def _run(self, tree: ast.Module | ast.Expression) -> Any:
        run = self._session.run
        try:
            if any(isinstance(node, ast.Name) and node.id in self._unknown_names for node in ast.walk(tree)):
                raise NeedsRealCode
            return run.enter("condition", eval, compiled(clone(tree), run), self._namespace)
        except NeedsRealCode:
            self.real_calls += 1
            return MISSING


def _is_bool(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not)


def _stored(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.AsyncFunctionDef(name=name):
                yield name
