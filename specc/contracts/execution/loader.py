"""Loads a candidate as a private module, separate from every other copy of it."""

import ast
import contextlib
import itertools
import sys
from collections.abc import Collection, Mapping
from types import ModuleType

from specc.contracts.exceptions import ResourceExhausted, Violation
from specc.contracts.execution.identity import identical, with_identity_decided
from specc.contracts.execution.inner_calls import with_entry_hooks
from specc.contracts.execution.instrument import instrumented
from specc.contracts.execution.interpreter_state import InterpreterState, left_changed, modules_imported_by
from specc.contracts.execution.run import RunState
from specc.contracts.execution.set_order import reversed_set

_COPIES = itertools.count()


def load_program(
    sources: Mapping[str, str], run: RunState, guarded: Collection[str] = (), types: str = ""
) -> dict[str, ModuleType]:
    """Run each source as a module of a new private package. A module comes after those that it uses.

    `guarded` names the functions that have preconditions, and `types` is that of the last module's spec.
    """
    package = f"_specc_{next(_COPIES)}"
    modules = {name: new_module(f"{package}.{name}", run) for name in sources}
    *used, own = sources
    run.candidate_file = f"<{own}>"
    for name in used:
        _execute(name, sources[name], modules[name], run, guarded)
    state = InterpreterState(modules_imported_by(sources[own]))
    before = state.read()
    _execute(own, sources[own], modules[own], run, guarded)
    after = state.read()
    if state.restore(before):
        # A library's first import, or the spec's own `types`, may have made the change. Run it again to see.
        with contextlib.suppress(Violation):
            _execute(own, types, new_module(f"{package}.{own}_types", run), run, ())
        allowed = state.read()
        _execute(own, sources[own], new_module(f"{package}.{own}_again", run), run, ())
        if changed := state.restore(allowed):
            raise left_changed(f"importing {own}", changed)
        state.restore(after)
    return modules


def new_module(name: str, run: RunState) -> ModuleType:
    """An empty module that can be imported and can hold metered code."""
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(run.meter.hooks(), __reversed_set__=reversed_set, __entered__=run.inner_calls.entered)
    vars(module).update(__identical__=identical)
    parent, _, last = name.rpartition(".")
    if parent:
        package = sys.modules.get(parent) or new_module(parent, run)
        package.__path__ = []
        setattr(package, last, module)
    module.__package__ = parent
    return module


def _execute(name: str, source: str, module: ModuleType, run: RunState, guarded: Collection[str]) -> None:
    def execute() -> None:
        tree = ast.parse(source)
        if run.metering in ("merged_values", "separate_values"):
            tree = with_identity_decided(tree, is_merged=run.metering == "merged_values")
        tree = instrumented(tree, name, run.meter, run.metering)
        if run.metering != "none":
            tree = with_entry_hooks(tree, guarded)
        exec(compile(tree, f"<{name}>", "exec", dont_inherit=True), vars(module))

    try:
        _, error = run.candidate("", execute)
    except ResourceExhausted:
        raise Violation("endless", f"importing {name} does not finish") from None
    if error is not None:
        failure = Violation("import-failed", f"importing {name} raised {run.show(error)}")
        raise failure.at_line(run.line_of(error)) from error
