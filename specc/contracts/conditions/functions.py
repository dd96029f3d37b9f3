"""Checks each call of a function or a method against its contract."""

import ast
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from specc.contracts.conditions.clauses import Clause, copied
from specc.contracts.conditions.differences import place_of_difference
from specc.contracts.conditions.domain import Domain
from specc.contracts.exceptions import EarlyExit, InvalidInput, InvalidSpec, ResourceExhausted, Violation
from specc.contracts.execution.event_loop import run_async
from specc.contracts.execution.run import Escaped, RunState
from specc.contracts.lowered import Function
from specc.contracts.values.compare import same
from specc.contracts.values.copying import DRAIN_CAP, ReplayIterator, replayable
from specc.contracts.values.plans import Case, is_scalar, walk_plan
from specc.contracts.values.printing import ValuePrinter
from specc.contracts.values.type_checks import Offender, TypeChecker

Outcome = tuple[Any, BaseException | None]
"""What a call returned, or raised."""
STEPS_PER_ITEM = 20
"""What a condition pays for each item that it reads past the cap of an iterator that the call returned."""
_NO_ITEM = object()


class Contract(Domain):
    """The contract of `spec`, and the candidate's `function` for it. `owner` names a method's class."""

    def __init__(self, run: RunState, namespace: dict[str, Any], spec: Function, owner: str = "") -> None:
        node: Any = ast.parse(f"{spec.signature}: ...").body[0]
        for part in ast.walk(node):
            if owner and isinstance(part, ast.Name) and part.id == "Self":
                part.id = owner
        decorators = {ast.unparse(each).rpartition(".")[2] for each in node.decorator_list}
        self.spec = spec
        self.is_property = bool(decorators & {"property", "cached_property"})
        self.is_bound = bool(owner) and not decorators & {"staticmethod", "classmethod"}
        """Whether it takes `self`."""
        self.is_async = isinstance(node, ast.AsyncFunctionDef)
        if "classmethod" in decorators:
            del (node.args.posonlyargs or node.args.args)[0]
        name = f"{owner}.{spec.name}" if owner else spec.name
        super().__init__(
            run, namespace, name, node, receiver=self.is_bound, inputs=spec.inputs, regions=spec.regions
        )
        self.function: Callable[..., Any]
        self.preconditions = self.clauses("preconditions", spec.preconditions)
        conditions = self.clauses("raises", [text for _, text in spec.raises])
        self.raises = [
            (self._exception(key, each), each) for (key, _), each in zip(spec.raises, conditions, strict=True)
        ]
        afterwards = ["result", *(f"old.{key}" for key in self.variables)]
        self._self = self.variables[0] if self.is_bound else None
        outputs = ["result", *spec.mutates, *self.variables[: self.is_bound]]
        self.postconditions = self.clauses("postconditions", spec.postconditions, afterwards, outputs)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """A call from an example, from a condition, or from the candidate itself."""
        run, mode = self.run, self.run.mode
        if mode == "raw":
            if self.preconditions and run.inner_calls.is_watching:
                run.inner_calls.check(self, sys._getframe(), lambda: self.values(args, kwargs))
            return self.function(*args, **kwargs)
        run.mode = "raw"
        try:
            args = tuple(replayable(value, drain=False) for value in args)
            kwargs = {key: replayable(value, drain=False) for key, value in kwargs.items()}
            result, error = self.checked(args, kwargs) if mode == "example" else self.admitted(args, kwargs)
        finally:
            run.mode = mode
        if error is not None:
            raise error
        return result

    def admitted(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        """Make a call, checking only its preconditions.

        If the candidate's own output breaks them, the input stays. The call is made all the same, and the
        condition that makes it must still hold.
        """
        values, evaluation = self.values(args, kwargs), self.run.evaluation
        if breach := self._admit_or_describe(values):
            evaluation.breach = evaluation.breach or breach
        due = [] if breach else self.due(values)
        result, error = self.outcome(args, kwargs)
        if evaluation:
            evaluation.called.add(self)
        if error is not None:
            self.run.escaped = Escaped(error, self.name, any(isinstance(error, kind) for kind, _ in due))
        return result, error

    def checked(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        """Make a call under the whole contract. An exception is returned only if `raises` calls for it."""
        values, evaluation = self.values(args, kwargs), self.run.evaluation
        if breach := self._admit_or_describe(values):
            evaluation.breach = breach
            raise InvalidInput(self.name)
        if evaluation:
            evaluation.called.add(self)
        if self.run.observer:
            self.run.observer(self.name, args, kwargs)
        due = self.due(values)
        before = {
            key: copied(value, None, self.name) for key, value in values.items() if not self._is_unborn(key)
        }
        result, error = self.outcome(args, kwargs)
        self.judge_raising(due, result, error)
        self.judge_changes(before, values, error)
        if self._self and (error is None or not self._is_unborn(self._self)):
            self.run.inspect(values[self._self])
        if error is None and (result is not NotImplemented or not self.spec.name.endswith("__")):
            self.judge_result(before, values, result)
        return result, error

    def broken_call(self, values: Callable[[], Mapping[str, Any]]) -> str:
        """Describe a call that the candidate is making, if it is sure to break a precondition.

        A precondition may give no answer here, for example on an instance that is only half updated.
        """
        with self.run.meter.aside():
            try:
                given = values()
                for clause in self.preconditions:
                    if not clause.holds(given, InvalidSpec):
                        return self._described(given, clause)
            except (EarlyExit, KeyError, RecursionError):
                pass
        return ""

    def values(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Case:
        """The value of every parameter."""
        try:
            return dict(self.bind(*args, **kwargs))
        except TypeError as error:
            fault = InvalidSpec("bad-call", f"a call does not fit the signature of {self.name}: {error}")
            if self.spec.name == "__init__":
                fault.with_help("correct the call, or list `__init__` under `methods`, with its defaults")
            raise fault from None

    def due(self, values: Mapping[str, Any]) -> list[tuple[Any, Clause]]:
        """The entries of `raises` whose conditions hold."""
        return [(kind, clause) for kind, clause in self.raises if clause.decides(values, excusing=True)]

    def outcome(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        """Call the candidate with no checks, await its result, and read ahead in an iterator."""

        def call() -> Any:
            result = self.function(*args, **kwargs)
            return replayable(run_async(result) if self.is_async else result)

        is_outside = self.run.evaluation and self.run.evaluation.breach
        result, error = self.run.inner_calls.watching(
            None if is_outside else self.name, lambda: self.run.candidate(self.name, call)
        )
        if type(result) is ReplayIterator and len(result.seen) >= DRAIN_CAP:
            result.source = iter(functools.partial(self._one_more, result.source), _NO_ITEM)
        return result, error

    def judge_result(self, before: Case, after: Case, result: Any) -> None:
        """Check a result against the return type and the postconditions."""
        run = self.run
        if not run.judges_results:
            return
        self.judge_type(result)
        if run.inspectors:
            for value in walk_plan(result):
                run.inspect(value)
        values = self.afterwards(before, after, result)
        too_slow = None
        for clause in self.postconditions:
            try:
                clause.require(values, "postcondition")
            except Violation as violation:
                if result is not None and violation.rule != "result-breaks-precondition":
                    violation.with_help(f"it returned {run.show(result)}")
                raise
            except ResourceExhausted as why:
                if why.culprit or (why.resource == "time" and not run.observer):
                    raise
                too_slow = why  # A wrong result may be the cause, so the other conditions still judge it.
                run.meter.grant(run.steps)
        if too_slow and not run.observer:  # An example skips a condition that is too slow.
            raise too_slow

    def judge_type(self, result: Any) -> None:
        """Check a result against the return type."""
        run = self.run
        check = TypeChecker(self.namespace, run.declared)
        if not check.fits(result, self.evaluated(self.signature.return_annotation)):
            offender = check.offender or Offender(result, self.signature.return_annotation)
            what = "which" if offender.value is result else f"in which {run.show(offender.value)}"
            message = f"{self.name} returned {run.show(result)}, {what} {offender.fault}"
            raise Violation("return-type", message, self.name)

    def afterwards(self, before: Case, after: Case, result: Any) -> Case:
        """The variables of the postconditions."""
        values = {
            key: before[key] if isinstance(value, ReplayIterator) else value for key, value in after.items()
        }
        return values | {f"old.{key}": value for key, value in before.items()} | {"result": result}

    def written(self, printer: ValuePrinter, case: Case, receiver: str = "") -> str:
        """The call, as Python."""
        callee = f"{receiver}.{self.spec.name}" if receiver else self.name
        call = callee if self.is_property else f"{callee}({printer.arguments(self.signature, case)})"
        if any(word in self.signature.return_annotation for word in ("AsyncIter", "AsyncGenerator")):
            call = f"anext([item async for item in items] for items in [{call}])"
            return f"__import__('asyncio').run(__import__('asyncio').wait_for({call}, None))"
        return f"__import__('asyncio').run({call})" if self.is_async else call

    def _admit_or_describe(self, values: Case) -> str:
        """Like `admit`, but describe the call in place of raising if the candidate made its arguments."""
        try:
            self.admit(values)
        except InvalidInput as invalid:
            clause = next((each for each in self.preconditions if each.id == invalid.clause), None)
            evaluation = self.run.evaluation
            if clause is None or evaluation is None:
                raise
            if not evaluation.is_from_candidate(self.run, self, {key: values[key] for key in clause.names}):
                raise
            with self.run.meter.aside():
                return self._described(values, clause)
        return ""

    def _described(self, values: Mapping[str, Any], broken: Clause) -> str:
        arguments = ", ".join(f"{key}={self.run.show(values[key])}" for key in self.annotations)
        call = f"{self.name.removesuffix('.__init__')}({arguments})"
        return f"{call}, which breaks its precondition {broken.text}"

    def _one_more(self, source: Iterator[Any]) -> Any:
        try:
            self.run.meter.charge(STEPS_PER_ITEM)
            return next(source, _NO_ITEM)
        except ResourceExhausted as why:
            why.culprit = why.culprit or self.name
            raise

    def _is_unborn(self, key: str) -> bool:
        return key == self._self and self.spec.name == "__init__"

    def _exception(self, name: str, clause: Clause) -> Any:
        kind = eval(name, self.namespace)
        if not (isinstance(kind, type) and issubclass(kind, Exception)):
            raise InvalidSpec("not-an-exception", f"{name} is not a subclass of Exception", clause.id)
        return kind

    def judge_raising(self, due: list[tuple[Any, Clause]], result: Any, error: BaseException | None) -> None:
        """The call must raise one of the exceptions that are `due`, and no other."""
        run = self.run
        if not due:
            if error is not None:
                raise run.unexpected(self.name, error, self.name)
            return
        run.reached.update(clause.id for _, clause in due)
        if not any(isinstance(error, kind) for kind, _ in due):
            kind, clause = due[0]
            instead = f"returned {run.show(result)}" if error is None else f"raised {run.show(error)}"
            message = f"{self.name} must raise {kind.__name__} when {clause.text}, but it {instead}"
            raise Violation("missing-exception", message, clause.id).at_line(run.line_of(error))
        assert error is not None
        run.escaped = Escaped(error, self.name, is_expected=True)

    def judge_changes(self, before: Case, after: Case, error: BaseException | None) -> None:
        """A method may change `self`, though not in a call that fails."""
        for key, value in before.items():
            if is_scalar(value) or key in self.spec.mutates or (key == self._self and error is None):
                continue
            if not same(value, after[key], strict=True):
                change = f"from {self.run.show(value)} to {self.run.show(after[key])}"
                change += place_of_difference(value, after[key], self.run.show)
                if key == self._self:
                    message = f"{self.name} raised {type(error).__name__}, but changed `{key}` {change}"
                else:
                    message = f"{self.name} changed its argument `{key}` {change}"
                raise Violation("mutation", message, self.name).with_help(
                    f"if that is meant, list `{key}` under `mutates`"
                )
