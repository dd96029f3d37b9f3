"""Runs tests as pytest would, on a copy of the module that has no instrumentation and no contracts."""

import contextlib
import importlib
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, Literal

import hypothesis

from specc.contracts.exceptions import ResourceExhausted
from specc.contracts.execution.meter import Meter
from specc.emit.generated_tests import SHARED_MODULE, shared_source
from specc.jobs.child.test_writer.source_file import SourceFile, block
from specc.jobs.protocol import ModuleUnderTest
from specc.search.generate.draws import without_local_constants

Ending = Literal["passed", "failed", "too costly"]

SECONDS = 5.0
"""The CPU time for one test. Nearly all take a small fraction of it."""
STACK_DEPTH = 700
"""Of Python's usual 1,000 frames, this leaves the rest to pytest and its plugins."""


class Trial:
    """Makes the module and the shared file importable in this process."""

    def __init__(self, module: ModuleUnderTest, file: SourceFile) -> None:
        self._file = file
        *used, own = module.sources
        for name in used:
            if name in module.project:
                importlib.import_module(name)
            else:
                _install(name, module.sources[name], module)
        _install(own, module.sources[own], module)
        self._support = vars(_install(SHARED_MODULE, shared_source(), module))
        self._repeatable = self._support["repeatable"]

    def load(self, parts: Sequence[str], more_draws: int = 1) -> dict[str, Any]:
        """Import a file of these parts. Its tests draw `more_draws` times as many inputs as they say."""

        def repeatable(examples: int) -> hypothesis.settings:
            settings = self._repeatable(examples * more_draws)
            return hypothesis.settings(settings, phases=[hypothesis.Phase.generate])

        self._support["repeatable"] = repeatable
        module = sys.modules["generated_tests"] = ModuleType("generated_tests")
        module.__file__ = "generated_tests.py"
        path = list(sys.path)
        try:
            exec(compile(self._file.text(parts), "<tests>", "exec", dont_inherit=True), vars(module))
        finally:
            sys.path[:] = path
        return vars(module)

    def endings(self, parts: Sequence[str], bodies: Sequence[str], **names: Any) -> list[Ending]:
        """How a test with each body ends, in a file that has `parts` and `names`."""
        tests = {
            f"__test_{index}": block(f"def __test_{index}()", [body]) for index, body in enumerate(bodies)
        }
        namespace: dict[str, Any] = {}
        try:
            namespace = self.load([*parts, *filter(is_python, tests.values())])
        except Exception:
            return ["failed"] * len(bodies)
        namespace.update(names)
        return [ending_of(namespace[name]) if name in namespace else "failed" for name in tests]


def ending_of(test: Callable[[], object]) -> Ending:
    try:
        with without_local_constants(), _short_stack(), Meter().clock(SECONDS, kill=False):
            test()
    except (ResourceExhausted, RecursionError, MemoryError):
        return "too costly"
    except (Exception, SystemExit):
        return "failed"
    return "passed"


def is_python(source: str) -> bool:
    """Some values have no form in Python, and are printed as `<Thing>`."""
    try:
        compile(source, "<tests>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


@contextlib.contextmanager
def _short_stack() -> Iterator[None]:
    depth, frame = 0, inspect.currentframe()
    while frame:
        depth, frame = depth + 1, frame.f_back
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(depth + STACK_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def _install(name: str, source: str, under_test: ModuleUnderTest) -> ModuleType:
    """Run `source` as the module with that name, after the packages above it."""
    parent, _, last = name.rpartition(".")
    if parent in under_test.project:
        importlib.import_module(parent)
    elif parent and parent not in sys.modules:
        _install(parent, "__path__ = []", under_test)
    module = sys.modules[name] = ModuleType(name)
    module.__package__ = parent
    if parent:
        setattr(sys.modules[parent], last, module)
    exec(compile(source, f"<{name}>", "exec", dont_inherit=True), vars(module))
    return module
