"""Holds the calls that the candidate's own code makes to the preconditions of the units that it calls."""

import ast
import sys
from collections.abc import Callable, Collection, Mapping
from types import CodeType, FrameType
from typing import Any

from specc.contracts.exceptions import Violation
from specc.contracts.execution.instrument import hook_call

# A check copies the arguments, so a long loop cannot afford one for each call. After the first calls, the
# gaps between checks grow.
ALWAYS_CHECKED_CALLS = 32
CHECK_GAP_GROWTH = 1.25


def with_entry_hooks(tree: ast.Module, names: Collection[str]) -> ast.Module:
    """Make these functions report each call. Unlike a wrapper, this follows aliases and uses no stack."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in names:
            start = 0 if ast.get_docstring(node) is None else 1
            node.body.insert(start, ast.copy_location(ast.Expr(hook_call("__entered__")), node.body[0]))
    return ast.fix_missing_locations(tree)


class InnerCalls:
    """`boundary` is the code of the function through which specc calls the candidate."""

    def __init__(self, boundary: CodeType, *, checks_all: bool) -> None:
        self.units: dict[tuple[str, str], Any] = {}
        """Each contract, by the file name and the qualified name of its code."""
        self.candidate_units: set[str] = set()
        """The units that answer for their calls, which those of the used specs do not."""
        self._boundary = boundary
        self._checks_all = checks_all
        self._outermost: str | None = None
        self._breach: Violation | None = None
        self._count, self._next_checked = 0, 0.0

    def watching(self, name: str | None, call: Callable[[], Any]) -> Any:
        """Make a call to the unit `name`, or with None an unwatched call. A breach outlives any `except`."""
        before = self._outermost, self._breach, self._count, self._next_checked
        self._outermost, self._breach, self._count, self._next_checked = name, None, 0, 0.0
        try:
            return call()
        finally:
            breach = self._breach
            self._outermost, self._breach, self._count, self._next_checked = before
            if breach:
                raise breach

    @property
    def is_watching(self) -> bool:
        return self._outermost is not None

    def entered(self) -> None:
        """The hook at the start of a function."""
        if self._outermost is not None:
            frame = sys._getframe(1)
            if unit := self._unit_of(frame):
                self.check(unit, frame.f_back, lambda: frame.f_locals)

    def check(self, unit: Any, frame: FrameType | None, values: Callable[[], Mapping[str, Any]]) -> None:
        """Raise a `Violation` if the code in `frame` calls `unit` outside its preconditions."""
        caller = self._caller(frame)
        if caller == unit.name or caller not in self.candidate_units:
            return
        self._count += 1
        if self._count > ALWAYS_CHECKED_CALLS and self._count < self._next_checked and not self._checks_all:
            return
        self._next_checked = self._count * CHECK_GAP_GROWTH
        outermost, self._outermost = self._outermost, None
        try:
            broken = unit.broken_call(values)
        finally:
            self._outermost = outermost
        if broken:
            breach = Violation("inner-precondition", f"{caller} calls {broken}", caller)
            breach.with_help(
                f"{unit.name} may do anything on such a call, so handle this case in {caller}; "
                "if the input is not meant to be valid, the spec needs a precondition"
            )
            self._breach = self._breach or breach
            raise breach

    def _caller(self, frame: FrameType | None) -> str | None:
        """The nearest unit on the stack. Private helpers count as part of the unit that calls them."""
        while frame and frame.f_code is not self._boundary:
            if unit := self._unit_of(frame):
                return str(unit.name)
            frame = frame.f_back
        return self._outermost

    def _unit_of(self, frame: FrameType) -> Any:
        code = frame.f_code
        return self.units.get((code.co_filename, code.co_qualname.partition(".<locals>")[0]))
