"""What each check, and each source of inputs, catches alone, what only it catches, and what it costs.

    python -m bench.ablation DATA [--tasks N] [--labels wrong,reference,right] [--rows NAME,...]

A row runs by itself, with the default budgets. A catch is a wrong program whose reported call replays.
A false alarm is a reference that does not pass, or a right program that does not and has no such call.
It runs on Linux.
"""

import argparse
import functools
import os
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from bench.cases import LABELS, Case, Program, load
from bench.replay import Replay, replaying
from specc.gate.checks import CHECKS
from specc.gate.checks.properties import check_properties
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.search.engine import SOURCES

Entry = tuple[Case, str, Program]
TABLES: dict[str, dict[str, tuple[str, Sequence[str]]]] = {
    "Check": {check: (check, SOURCES) for check in CHECKS},
    "Search": {f"no-{name}": ("properties", [each for each in SOURCES if each != name]) for name in SOURCES},
    "Source": {name: ("properties", [name]) for name in SOURCES},
}
"""Each row's check and sources. Sources feed each other, so each is also left out in turn."""


@dataclass
class Row:
    """Programs are known by their place in the list."""

    caught: set[int] = field(default_factory=set)
    unshown: int = 0
    """Wrong programs that were rejected with no call that replays."""
    alarms: int = 0
    seconds: float = 0.0


def cpu_seconds(pid: int) -> float:
    """Used so far by a process and all its descendants."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = [
            each for path in Path(f"/proc/{pid}/task").glob("*/children") for each in path.read_text().split()
        ]
    except OSError:
        return 0.0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(each)) for each in children)


def measured(gate: Gate, replay: Replay, entries: list[Entry], check: str) -> Row:
    """Run one check on every program."""
    subjects = [Candidate(case.spec(), program.code) for case, _, program in entries]
    gate.judge(subjects[0], [check])  # so that loading the sandbox is not counted
    started = cpu_seconds(os.getpid())
    with ThreadPoolExecutor(gate.cores) as pool:
        reports = list(pool.map(lambda subject: gate.judge(subject, [check]), subjects))
    row = Row(seconds=cpu_seconds(os.getpid()) - started)
    for index, ((_, label, _), subject, report) in enumerate(zip(entries, subjects, reports, strict=True)):
        if report.verdict == "rejected":
            shown = any(replay(subject.spec, subject.source, each.call) for each in report.errors)
            row.caught.update([index] * (shown and label == "wrong"))
            row.unshown += not shown and label == "wrong"
            row.alarms += label == "reference" or (not shown and label == "right")
        elif label != "wrong":
            row.alarms += any(result.status == "incomplete" for result in report.results)
    return row


def table(title: str, rows: dict[str, Row]) -> str:
    """`Only it` is against the other rows of this table."""
    lines = [
        f"| {title} | Catches alone | Only it | Rejects with no call | False alarms | CPU s |",
        "|---" * 6 + "|",
    ]
    for name, row in rows.items():
        only = row.caught.difference(*(other.caught for other in rows.values() if other is not row))
        cells = (f"`{name}`", len(row.caught), len(only), row.unshown, row.alarms, round(row.seconds))
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a gzipped file of cases, as `bench.cases` reads")
    parser.add_argument("--tasks", type=int, help="take only the first so many")
    parser.add_argument("--labels", default=",".join(LABELS))
    parser.add_argument("--rows", help="run only these checks and sources, in this order")
    args = parser.parse_args()
    entries = [
        (case, label, program)
        for case in load(args.data)[: args.tasks]
        for label, program in case.labelled(args.labels.split(","))
    ]
    print(
        ", ".join(f"{sum(each == label for _, each, _ in entries)} {label}" for label in LABELS), end="\n\n"
    )
    with (
        tempfile.TemporaryDirectory() as root,
        replaying() as replay,
        Gate(Settings(Path(root))) as gate,
    ):
        for title, plans in TABLES.items():
            rows = {}
            for name in (name for name in (args.rows.split(",") if args.rows else plans) if name in plans):
                check, sources = plans[name]
                gate.checks["properties"] = functools.partial(check_properties, input_sources=sources)
                rows[name] = measured(gate, replay, entries, check)
                print(table(title, rows), file=sys.stderr)
            print(table(title, rows) if rows else "", flush=True)


if __name__ == "__main__":
    main()
