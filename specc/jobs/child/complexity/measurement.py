"""Evaluates the `call` of a `complexity` at one size, with a measure on the unit alone."""

import ast
import contextlib
import functools
import gc
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from specc.contracts.conditions.expressions import compiled, parse_expression
from specc.contracts.exceptions import InvalidInput, InvalidSpec, ResourceExhausted, Violation, exhausted_by
from specc.contracts.execution.event_loop import run_async
from specc.contracts.session import Session
from specc.jobs.child.complexity.measures import Measure, cpu_time

SECONDS = 5.0
STEPS = 2_000_000
"""The limits on time and on steps for one size."""
LONG_BITS = 1024
"""Arithmetic on longer integers is far from the single step that a bound takes it for."""

_END = object()


@dataclass
class Measurement:
    """What one size cost, as far as it got."""

    cost: float = 0
    seconds: float = 0
    """Of the whole expression."""
    calls: int = 0
    is_long: bool = False
    """Whether the result has an integer that is too long."""
    exhausted: str | None = None
    """The resource that ran out."""
    in_unit: bool = False
    """Whether the unit was running when the measurement ended."""
    streams: int = 0
    """How many lazy results are being read."""

    @property
    def blames_unit(self) -> bool:
        """A budget that ends between two of the unit's items is its doing too."""
        return self.in_unit or (self.streams > 0 and self.calls > 0)


class Probe:
    """`amortised` takes the cheaper of two calls in a row, since one may pay for a resize."""

    def __init__(
        self, session: Session, name: str, call: str, measure: type[Measure], *, amortised: bool
    ) -> None:
        self.note: Callable[[str], None] = lambda _: None
        """Told whether the "unit" or the "spec" is about to run."""
        self._session = session
        self._contract = contract = session.contracts[name]
        self._function = contract.function
        self._kind = measure
        self._last: tuple[tuple[Any, ...], dict[str, Any]] = (), {}
        self._amortised = amortised and (contract.is_bound or bool(contract.spec.mutates))
        owner, _, method = name.rpartition(".")
        marker = _Marker(owner if method == "__init__" else method, bool(owner) and method != "__init__")
        self._code = compiled(ast.Expression(marker.visit(parse_expression(call))), session.run)
        self._everywhere = not marker.found
        """A helper, an operator or a property makes the calls, so all of them count."""

    def read(self, size: int) -> Measurement:
        """Raises `InvalidInput` if this size is not a valid input, and a `CheckFailure` if it raises."""
        run, start = self._session.run, cpu_time()
        self._measurement = measurement = Measurement()
        self._armed = self._everywhere
        self._contract.function = self._call
        namespace = {**self._session.scope.namespace, "n": size, "__counted__": self._counted}
        run.steps = STEPS
        self.note("spec")
        gc.disable()
        try:
            with run.meter.clock(SECONDS, kill=True):
                measurement.cost = self._cost(lambda: eval(self._code, namespace))
                if self._amortised and measurement.calls == 1:
                    self._again()
        except ResourceExhausted as why:
            measurement.exhausted, measurement.cost = why.resource, self._measure.cost
        finally:
            self._last = (), {}
            gc.enable()
        measurement.seconds = cpu_time() - start
        return measurement

    def _cost(self, evaluate: Callable[[], Any]) -> float:
        def drained() -> None:
            value = evaluate()
            if self._is_lazy(value):
                with self._streaming():
                    deque(value, 0)

        run = self._session.run
        with contextlib.closing(self._kind(run.meter)) as self._measure:
            _, error = run.candidate(self._contract.name, drained)
        if error is None:
            return self._measure.cost
        if self._measurement.in_unit:
            raise run.unexpected(self._contract.name, error, None)
        raise InvalidSpec("spec-raised", f"building the input raised {run.show(error)}")

    def _again(self) -> None:
        (args, kwargs), self._armed = self._last, True
        self._measurement.calls = 0
        with contextlib.suppress(InvalidInput, Violation, InvalidSpec, ResourceExhausted):
            self._measurement.cost = min(
                self._measurement.cost, self._cost(lambda: self._call(*args, **kwargs))
            )
        self._measurement.calls, self._measurement.in_unit, self._measurement.streams = 1, False, 0

    def _counted(self, callee: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        self._armed = True
        try:
            return callee(*args, **kwargs)
        finally:
            self._armed = False

    def _call(self, /, *args: Any, **kwargs: Any) -> Any:
        """Stands in for the unit. Only the first call of a size is held to the preconditions."""
        if not self._armed:
            return self._function(*args, **kwargs)
        contract, measurement = self._contract, self._measurement
        contract.function = self._function
        try:
            if not measurement.calls:
                self._admit(args, kwargs)
                self._last = args, kwargs
            measurement.calls += 1
            function = self._waited if contract.is_async else self._function
            result = self._measured(functools.partial(function, *args, **kwargs))
        finally:
            contract.function = self._call
        return self._items(result) if self._is_lazy(result) else result

    def _admit(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        contract = self._contract
        values = contract.values(args, kwargs)
        if not any(map(self._is_lazy, (*args, *kwargs.values()))):  # a condition would use it up
            contract.admit(values)
            if due := contract.due(values):
                raise InvalidInput(due[0][1].id)

    def _waited(self, /, *args: Any, **kwargs: Any) -> Any:
        return run_async(self._function(*args, **kwargs))

    def _items(self, iterator: Iterator[Any]) -> Iterator[Any]:
        step = functools.partial(next, iterator, _END)
        with self._streaming():
            while (item := self._measured(step)) is not _END:
                yield item

    @contextlib.contextmanager
    def _streaming(self) -> Iterator[None]:
        measurement = self._measurement
        measurement.streams += 1
        self._note_blame()
        try:
            yield
        finally:
            if not self._session.run.meter.stopped:
                measurement.streams -= 1
                self._note_blame()

    def _note_blame(self) -> None:
        """The process may be killed at any moment, and then its last note decides."""
        self.note("unit" if self._measurement.blames_unit else "spec")

    def _measured(self, function: Callable[[], Any]) -> Any:
        measurement, measure = self._measurement, self._measure
        if measurement.in_unit:  # it is reading what an earlier call yields
            return function()
        measurement.in_unit = True
        self._note_blame()
        measure.start()
        try:
            result = function()
        except Exception as error:
            raise exhausted_by(error) or error from None
        finally:
            measure.stop()
        measurement.in_unit = False
        self._note_blame()
        ends = (*result[:1], *result[-1:]) if type(result) in (list, tuple) else (result,)
        measurement.is_long |= any(type(each) is int and each.bit_length() > LONG_BITS for each in ends)
        return result

    def _is_lazy(self, value: Any) -> bool:
        return hasattr(type(value), "__next__") and type(value) not in self._session.run.declared


class _Marker(ast.NodeTransformer):
    """Finds the outermost calls of the unit. Their arguments and receivers are only the input."""

    def __init__(self, name: str, is_method: bool) -> None:
        self.name = name
        self.is_method = is_method
        self.found = False

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "attr" if self.is_method else "id", None) != self.name:
            return self.generic_visit(node)
        self.found = True
        return ast.Call(ast.Name("__counted__", ast.Load()), [node.func, *node.args], node.keywords)
