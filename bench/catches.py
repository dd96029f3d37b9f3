"""How many wrong programs `specc verify` catches with its default budgets, and what it says of right ones.

    python -m bench.catches DATA [--repeat 3] [--tasks N] [--labels wrong,reference,right]

A program is caught only if its reported call replays: run again in plain Python, the call must break the
task's `oracle`, or its `spec` where the data has no oracle. With `--repeat`, the last run shares the machine
with a busy process for each core. Exit 1 if a reference fails, a rejection is unfounded, or two runs differ.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from bench.cases import LABELS, Case, load
from bench.machine import loaded
from bench.output import log, print_table
from bench.replay import Replay, replaying

PASSED, CAUGHT, UNFOUNDED, INCOMPLETE, ENDLESS = OUTCOMES = (
    "Passed",
    "Rejected, and the call replays",
    "Rejected otherwise",
    "Incomplete",
    "Rejected as endless",
)


class Result(NamedTuple):
    """What specc said of one program."""

    verdict: str
    errors: tuple[tuple[str, str | None], ...]
    """Each rule, with its call."""


def verify(case: Case, labels: list[str], only: str) -> list[Result]:
    """Run the command once, on all of a task's programs."""
    files = {f"program_{index}.py": each.code for index, (_, each) in enumerate(case.labelled(labels))}
    command = [
        sys.executable,
        "-m",
        "specc",
        "verify",
        "task.yaml",
        *files,
        f"--only={only}",
        "--format=json",
    ]
    no_settings = {key: value for key, value in os.environ.items() if not key.startswith("SPECC_")}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"task.yaml": case.text, **files}.items():
            Path(folder, name).write_text(text, "utf-8")
        ran = subprocess.run(command, cwd=folder, env=no_settings, capture_output=True, text=True)
    lines = {each.get("file"): each for each in map(json.loads, ran.stdout.splitlines())}
    if lines.keys() != files.keys():
        raise SystemExit(f"specc could not verify {case.task}:\n{ran.stdout}{ran.stderr}")
    return [_result(lines[name]) for name in files]


def _result(line: dict[str, Any]) -> Result:
    errors = (each for each in line["findings"] if each["severity"] == "error")
    return Result(line["verdict"], tuple((each["rule"], each["call"]) for each in errors))


def outcome(replay: Replay, case: Case, code: str, result: Result) -> str:
    """One of `OUTCOMES`."""
    if result.verdict == "incomplete":
        return INCOMPLETE
    if result.verdict != "rejected":
        return PASSED
    if all(rule == "endless" for rule, _ in result.errors):
        return ENDLESS  # A replay cannot confirm that, so it is neither a catch nor unfounded.
    return CAUGHT if any(replay(case.oracle(), code, call) for _, call in result.errors) else UNFOUNDED


def count_changes(cases: list[Case], first: dict[str, list[Result]], labels: list[str], only: str) -> int:
    """Verify every program again, and count those whose result differs from the first run."""
    changes = 0
    for case in cases:
        for before, now in zip(first[case.task], verify(case, labels, only), strict=True):
            if before != now:
                log(case.task, before, now)
                changes += 1
    return changes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a gzipped file of cases, as `bench.cases` reads")
    parser.add_argument("--repeat", type=int, default=1, help="how many runs to compare")
    parser.add_argument("--tasks", type=int, help="take only the first so many")
    parser.add_argument("--labels", default=",".join(LABELS))
    parser.add_argument("--only", default="properties,symbolic")
    args = parser.parse_args()
    labels = args.labels.split(",")
    cases = [case for case in load(args.data)[: args.tasks] if case.labelled(labels)]

    counts = {label: Counter[str]() for label in LABELS}
    first: dict[str, list[Result]] = {}
    with replaying() as replay:
        for case in cases:
            first[case.task] = verify(case, labels, args.only)
            for (label, program), result in zip(case.labelled(labels), first[case.task], strict=True):
                found = outcome(replay, case, program.code, result)
                counts[label][found] += 1
                log(case.task, label, program.id, found, f"{result.errors!s:.200}")
    rows = [
        [f"{counts[label].total()} {label}", *(counts[label][each] for each in OUTCOMES)] for label in labels
    ]
    print_table(["Programs", *OUTCOMES], rows)
    failed = counts["reference"][PASSED] < counts["reference"].total() or counts["right"][UNFOUNDED] > 0

    rows = []
    for run in range(2, args.repeat + 1):
        is_last = run == args.repeat
        with loaded((os.cpu_count() or 1) if is_last else 0):
            changes = count_changes(cases, first, labels, args.only)
        rows.append([f"{run}, loaded" if is_last else run, f"{changes} of {sum(map(len, first.values()))}"])
        failed = failed or changes > 0
    if rows:
        print()
        print_table(["Run", "Programs whose verdict or counterexample differs from the first run"], rows)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
