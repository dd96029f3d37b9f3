"""Runs the jobs of `bench.scoring` in a sandbox, since they run a model's code."""

import inspect
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from bench import scoring
from specc.sandbox import Limits, Sandbox


class Scorer:
    """Runs scoring jobs, and caches their answers."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._answers: dict[str, Any] = {}

    def ask(self, job: str, payload: Any, preload: tuple[str, ...] = ()) -> Any:
        """Return what the job sent, or `WRONG` if the code ended its process."""
        key = json.dumps([job, payload])
        if key not in self._answers:
            ended = self._sandbox.run(f"scoring:{job}", payload, preload=preload, limits=Limits(seconds=120))
            self._answers[key] = next(iter(ended.messages), scoring.WRONG)
        return self._answers[key]


@contextmanager
def open_scorer() -> Iterator[Scorer]:
    with importable(scoring), Sandbox() as sandbox:
        yield Scorer(sandbox)


@contextmanager
def importable(module: ModuleType) -> Iterator[None]:
    """Let sandboxes that start in this block run the jobs in `module`.

    They cannot read the project, so they get a copy of its file, as a top-level module.
    """
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(inspect.getfile(module), folder)
        sys.path.append(folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
