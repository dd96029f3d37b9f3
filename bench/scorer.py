"""Runs the jobs of `bench.scoring` in a sandbox, since they run a model's code."""

import inspect
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench import scoring
from specc.sandbox import Limits, Sandbox


class Scorer:
    """Asks each question once."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._answers: dict[str, Any] = {}

    def ask(self, job: str, payload: Any, preload: tuple[str, ...] = ()) -> Any:
        """What the job sent. Code that takes its process down is `WRONG`."""
        key = json.dumps([job, payload])
        if key not in self._answers:
            ended = self._sandbox.run(f"scoring:{job}", payload, preload=preload, limits=Limits(seconds=120))
            self._answers[key] = next(iter(ended.messages), scoring.WRONG)
        return self._answers[key]


@contextmanager
def open_scorer() -> Iterator[Scorer]:
    with importable("scoring", inspect.getsource(scoring)), Sandbox() as sandbox:
        yield Scorer(sandbox)


@contextmanager
def importable(module: str, source: str) -> Iterator[None]:
    """Let sandboxes that start in this block run the jobs in `source`. They cannot read the project."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"{module}.py").write_text(source, "utf-8")
        sys.path.append(folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
