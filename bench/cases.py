"""Recorded solutions with their specs, from a gzipped file of one JSON object a line."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
    oracle_text: str
    """The spec that decides what is really wrong. It may be stronger than `text`."""
    other_models: tuple[Program, ...] = ()
    one_model: tuple[Program, ...] = ()
    """Solutions without labels, by several models and by one."""

    def labelled(self, labels: Sequence[str]) -> list[tuple[str, Program]]:
        """The programs with these of `LABELS`."""
        programs = {
            "wrong": self.wrong,
            "reference": [Program("reference", self.reference)],
            "right": self.right,
        }
        return [(label, program) for label in labels for program in programs[label]]

    def spec(self) -> Spec:
        return parsed_spec(self.text)

    def oracle(self) -> Spec:
        return parsed_spec(self.oracle_text)


def parsed_spec(text: str) -> Spec:
    """Parse a spec that must have no fault."""
    spec, findings = parse_spec(text.encode(), "task", "specs/task.yaml")
    if spec is None:
        raise SpeccError(*findings)
    return spec


def read_rows(path: Path) -> list[dict[str, Any]]:
    """The objects in a gzipped file of one JSON object a line."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def load(path: Path) -> list[Case]:
    """Read objects with `task`, `spec`, `reference`, `right`, `wrong`, and perhaps `oracle`."""
    return [
        Case(
            task=row["task"],
            text=row["spec"],
            reference=row["reference"],
            right=_programs(row["right"]),
            wrong=_programs(row["wrong"]),
            oracle_text=row.get("oracle", row["spec"]),
            other_models=_programs(row.get("other_models", [])),
            one_model=_programs(row.get("one_model", [])),
        )
        for row in read_rows(path)
    ]


def _programs(rows: list[dict[str, str]]) -> tuple[Program, ...]:
    return tuple(Program(row["id"], row["code"]) for row in rows)
