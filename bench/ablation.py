"""What each check, and each source of inputs, catches alone, what only it catches, and what it costs.

    python -m bench.ablation DATA [--tasks N] [--labels wrong,reference,right] [--rows NAME,...] [--seed N]

A row runs by itself, with the default budgets. A catch is a wrong program whose reported call replays.
A false alarm is a reference that does not pass, or a right program that does not and has no such call.
It runs on Linux.
"""

import argparse
import functools
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from bench.cases import LABELS, Case, Program, load
from bench.machine import cpu_seconds
from bench.output import log, print_table
from bench.replay import Replay, replaying
from specc.gate.checks import CHECKS
from specc.gate.checks.properties import check_properties
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.search.engine import SOURCES

LabelledProgram = tuple[Case, str, Program]
TABLES: dict[str, dict[str, tuple[str, Sequence[str]]]] = {
    "Check": {check: (check, SOURCES) for check in CHECKS},
    "Search": {f"no-{name}": ("properties", [each for each in SOURCES if each != name]) for name in SOURCES},
    "Source": {name: ("properties", [name]) for name in SOURCES},
}
"""Each row's check and sources. Sources feed each other, so each is also left out in turn."""


@dataclass
class Row:
    """`caught` holds indexes into the list of programs."""

    caught: set[int] = field(default_factory=set)
    without_call: int = 0
    """Wrong programs that were rejected with no call that replays."""
    false_alarms: int = 0
    seconds: float = 0.0


def measure(gate: Gate, replay: Replay, programs: list[LabelledProgram], check: str) -> Row:
    """Run one check on every program."""
    candidates = [Candidate(case.spec(), program.code) for case, _, program in programs]
    gate.judge(candidates[0], [check])  # so that loading the sandbox is not counted
    started = cpu_seconds()
    with ThreadPoolExecutor(gate.cores) as pool:
        reports = list(pool.map(lambda candidate: gate.judge(candidate, [check]), candidates))
    row = Row(seconds=cpu_seconds() - started)
    for index, ((_, label, _), candidate, report) in enumerate(
        zip(programs, candidates, reports, strict=True)
    ):
        if report.verdict == "rejected":
            replays = any(replay(candidate.spec, candidate.source, each.call) for each in report.errors)
            if label == "wrong" and replays:
                row.caught.add(index)
            elif label == "wrong":
                row.without_call += 1
            elif label == "reference" or not replays:
                row.false_alarms += 1
        elif label != "wrong" and any(result.status == "incomplete" for result in report.results):
            row.false_alarms += 1
    return row


def print_rows(title: str, rows: dict[str, Row]) -> None:
    """`Only it` counts the programs that no other row of this table catches."""
    cells = []
    for name, row in rows.items():
        only = row.caught.difference(*(other.caught for other in rows.values() if other is not row))
        cells.append(
            (f"`{name}`", len(row.caught), len(only), row.without_call, row.false_alarms, round(row.seconds))
        )
    print_table((title, "Catches alone", "Only it", "Rejects with no call", "False alarms", "CPU s"), cells)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a gzipped file of cases, as `bench.cases` reads")
    parser.add_argument("--tasks", type=int, help="take only the first so many")
    parser.add_argument("--labels", default=",".join(LABELS))
    parser.add_argument("--rows", help="run only these checks and sources, in this order")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    programs = [
        (case, label, program)
        for case in load(args.data)[: args.tasks]
        for label, program in case.labelled(args.labels.split(","))
    ]
    print(
        ", ".join(f"{sum(each == label for _, each, _ in programs)} {label}" for label in LABELS), end="\n\n"
    )
    with (
        tempfile.TemporaryDirectory() as root,
        replaying() as replay,
        Gate(Settings(Path(root), seed=args.seed)) as gate,
    ):
        for title, plans in TABLES.items():
            rows = {}
            for name in (name for name in (args.rows.split(",") if args.rows else plans) if name in plans):
                check, sources = plans[name]
                gate.checks["properties"] = functools.partial(check_properties, input_sources=sources)
                rows[name] = measure(gate, replay, programs, check)
                log(title, name, len(rows[name].caught))
            if rows:
                print_rows(title, rows)


if __name__ == "__main__":
    main()
