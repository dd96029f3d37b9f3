"""How many wrong programs `specc verify` catches with its default budgets, and what it says of right ones.

    python -m bench.catches DATA [--repeat 3] [--tasks N] [--labels wrong,reference,right]

A program is caught only if its reported call replays. With `--repeat`, the last run shares the machine with a
busy process for each core. Exit 1 if a reference fails, a rejection is unfounded, or two runs differ.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bench.cases import LABELS, Case, load
from bench.replay import Replay, replaying

OUTCOMES = (
    "passed",
    "rejected, and the call replays",
    "rejected otherwise",
    "incomplete",
    "rejected as endless",
)


class Said(NamedTuple):
    """What specc said of one program."""

    verdict: str
    errors: tuple[tuple[str, str | None], ...]
    """Each rule, with its call."""


def verified(case: Case, labels: list[str], only: str) -> list[Said]:
    """One run of the command, on all of a task's programs."""
    programs = case.labelled(labels)
    with tempfile.TemporaryDirectory() as folder:
        files = [f"program_{index}.py" for index in range(len(programs))]
        for name, text in zip(
            ["task.yaml", *files], [case.text, *(each.code for _, each in programs)], strict=True
        ):
            Path(folder, name).write_text(text, "utf-8")
        command = [
            sys.executable,
            "-m",
            "specc",
            "verify",
            "task.yaml",
            *files,
            "--only",
            only,
            "--format",
            "json",
        ]
        settled = {key: value for key, value in os.environ.items() if not key.startswith("SPECC_")}
        ran = subprocess.run(command, cwd=folder, env=settled, capture_output=True, text=True)
    results = {each.get("file"): each for each in map(json.loads, ran.stdout.splitlines())}
    if results.keys() != set(files):
        raise SystemExit(f"specc could not verify {case.task}:\n{ran.stdout}{ran.stderr}")
    return [_said(results[name]) for name in files]


def _said(result: dict[str, Any]) -> Said:
    errors = (each for each in result["findings"] if each["severity"] == "error")
    return Said(result["verdict"], tuple((each["rule"], each["call"]) for each in errors))


def outcome(replay: Replay, case: Case, code: str, said: Said) -> str:
    """One of `OUTCOMES`."""
    if said.verdict != "rejected":
        return "incomplete" if said.verdict == "incomplete" else "passed"
    if all(rule == "endless" for rule, _ in said.errors):
        return OUTCOMES[4]  # a replay cannot confirm that, so it is neither a catch nor unfounded
    return OUTCOMES[1 if any(replay(case.spec(), code, call) for _, call in said.errors) else 2]


@contextlib.contextmanager
def busy_machine() -> Iterator[None]:
    """Keep every core busy."""
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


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
    counts: Counter[tuple[str, str]] = Counter()
    first: dict[str, list[Said]] = {}
    with replaying() as replay:
        for case in cases:
            first[case.task] = verified(case, labels, args.only)
            for (label, program), said in zip(case.labelled(labels), first[case.task], strict=True):
                counts[label, words := outcome(replay, case, program.code, said)] += 1
                print(f"{case.task} {label} {program.id}: {words} {said.errors!s:.200}", file=sys.stderr)
    print(f"| Programs | {' | '.join(map(str.capitalize, OUTCOMES))} |\n{'|---' * 6}|")
    for label in labels:
        row = [counts[label, words] for words in OUTCOMES]
        print(f"| {sum(row)} {label} | {' | '.join(map(str, row))} |", flush=True)
    differences = 0
    print(
        "\n| Run | Programs whose verdict or counterexample differs from the first run |\n|---|---|"
        * (args.repeat > 1)
    )
    for run in range(2, args.repeat + 1):
        with busy_machine() if run == args.repeat else contextlib.nullcontext():
            pairs = [
                pair
                for case in cases
                for pair in zip(first[case.task], verified(case, labels, args.only), strict=True)
            ]
        changed = [pair for pair in pairs if pair[0] != pair[1]]
        print(*changed, sep="\n", file=sys.stderr)
        print(f"| {run}{', loaded' * (run == args.repeat)} | {len(changed)} of {len(pairs)} |", flush=True)
        differences += len(changed)
    unfounded = [("reference", words) for words in OUTCOMES[1:]] + [("right", OUTCOMES[2])]
    return int(differences > 0 or any(counts[key] for key in unfounded))


if __name__ == "__main__":
    sys.exit(main())
