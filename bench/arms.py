"""The arms of an experiment: ways of getting code from one model, each run through specc's attempt loop."""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from bench.output import log
from bench.replies import Recorded
from bench.scorer import Scorer, open_scorer
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report
from specc.models import open_model
from specc.progress import Progress
from specc.project import layout
from specc.project.settings import Settings
from specc.spec.model import Spec
from specc.synth.earlier_builds import ProjectKnowledge
from specc.synth.loop import synthesize
from specc.synth.model_client import ModelClient
from specc.synth.task import Task

T = TypeVar("T")


class NoGate(Gate):
    """Takes whatever it is given."""

    def judge(
        self, candidate: Candidate, only: Collection[str] | None = None, on_check: object = None
    ) -> Report:
        return Report("accepted", ())


@dataclass(frozen=True)
class Run:
    """What one arm made of one task."""

    source: str
    """The accepted module, or else the one that came furthest. Empty if no reply had code."""
    code: str
    accepted: bool
    attempts: int
    repair: str
    tokens: int
    model_seconds: float
    other_seconds: float

    @property
    def verdict(self) -> str:
        return "accepted" if self.accepted else "not accepted"


class Bench:
    """One model and one scorer, for any number of arms."""

    def __init__(self, model: Recorded, scorer: Scorer, stack: ExitStack) -> None:
        self.model = model
        self.scorer = scorer
        self._stack = stack

    def arm(self, kind: type[Gate] = Gate, **settings: Any) -> Gate:
        """A gate whose settings differ from the defaults as given."""
        root = self._stack.enter_context(tempfile.TemporaryDirectory())
        return self._stack.enter_context(kind(Settings(Path(root), model=("none",), **settings)))

    def run(self, gate: Gate, spec: Spec) -> Run:
        """No task learns from another: the bank has its built-in entries alone, and there is no rule."""
        model, (unit,) = self.model, spec.units
        tokens, seconds, started = model.tokens, model.seconds, time.perf_counter() - model.waited
        client = ModelClient(gate.settings, print)
        client.models = [model]
        task = ProjectKnowledge(gate.settings, (), read_only=True).add_to(Task(spec))
        outcome = synthesize(task, gate, client, Progress(log))
        shutil.rmtree(layout.private_folder(gate.settings))
        written = outcome.units.get(unit.name)
        return Run(
            outcome.source,
            written.code if written else "",
            outcome.report is not None,
            outcome.efforts[unit.name].attempts,
            written.repair if written else "",
            model.tokens - tokens,
            model.seconds - seconds,
            time.perf_counter() - model.waited - started,
        )


def arguments(description: str | None, tasks: int) -> argparse.Namespace:
    """The command line of a benchmark that asks a model."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("replies", type=Path, help="the folder that keeps the model's replies")
    parser.add_argument("--tasks", type=int, default=tasks, metavar="N")
    parser.add_argument("--seed", type=int, default=0, help="chooses the tasks")
    parser.add_argument("--model", default="local")
    return parser.parse_args()


@contextmanager
def open_bench(args: argparse.Namespace) -> Iterator[Bench]:
    model = open_model(args.model, None, log)
    if model is None:
        sys.exit("this benchmark needs a model")
    with closing(Recorded(model, args.replies)) as recorded, open_scorer() as scorer, ExitStack() as stack:
        yield Bench(recorded, scorer, stack)


def chosen(tasks: Sequence[T], args: argparse.Namespace) -> list[T]:
    """A longer run starts with the tasks of a shorter one."""
    return random.Random(args.seed).sample(tasks, len(tasks))[: args.tasks]
