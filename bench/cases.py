"""Recorded solutions with their specs, from a gzipped file of one JSON object a line."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from specc.findings import SpeccError
from specc.spec.model import Spec
from specc.spec.reader import parse_spec

LABELS = ("wrong", "reference", "right")


@dataclass(frozen=True)
class Program:
    """A recorded solution."""

    id: str
    code: str


@dataclass(frozen=True)
class Case:
    """One task: its spec as YAML, a correct solution, and solutions labelled right and wrong."""

    task: str
    text: str
    reference: str
    right: tuple[Program, ...]
    wrong: tuple[Program, ...]

    def labelled(self, labels: Sequence[str]) -> list[tuple[str, Program]]:
        """The programs with these of `LABELS`."""
        programs = {
            "wrong": self.wrong,
            "reference": [Program("reference", self.reference)],
            "right": self.right,
        }
        return [(label, program) for label in labels for program in programs[label]]

    def spec(self) -> Spec:
        """The spec, parsed."""
        spec, findings = parse_spec(self.text, "task", "specs/task.yaml")
        if spec is None:
            raise SpeccError(*findings)
        return spec


def load(path: Path) -> list[Case]:
    """Every case in a file whose objects have `task`, `spec`, `reference`, `right` and `wrong`."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [
        Case(row["task"], row["spec"], row["reference"], _programs(row["right"]), _programs(row["wrong"]))
        for row in rows
    ]


def _programs(rows: list[dict[str, str]]) -> tuple[Program, ...]:
    return tuple(Program(row["id"], row["code"]) for row in rows)
